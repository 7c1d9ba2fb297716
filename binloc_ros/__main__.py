"""`python -m binloc_ros` is the `binloc` command."""

from binloc_ros.cli.main import main

raise SystemExit(main())
