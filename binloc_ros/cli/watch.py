"""`binloc watch`: a running ROS graph, until Ctrl-C. It is the one command that needs ROS."""

import argparse
import re
import time
from contextlib import suppress

from binloc_ros.cli import showing
from binloc_ros.core.errors import BinlocError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--namespace",
        type=_namespace,
        default="/binloc",
        help="the one that the nodes were launched in (default: %(default)s)",
    )
    parser.add_argument(
        "--duration", metavar="S", type=float, default=float("inf"), help="stop after this long"
    )
    showing.add_web_argument(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.display.compass import Compass
    from binloc_ros.display.monitor import Monitor

    try:
        from binloc_ros.ros.watch import attached
    except ImportError as error:
        raise BinlocError(
            f"watch needs ROS 2 ({error.msg.splitlines()[0]}): source the workspace's "
            "install/setup.bash first. Without ROS, `binloc listen` shows live microphones"
        ) from None

    monitor = Monitor(args.namespace)
    with (
        suppress(KeyboardInterrupt),
        showing.serving(monitor, args.web) as server,
        Compass(monitor, showing.note(f"Watching {args.namespace}", server)) as compass,
        attached(args.namespace, monitor, posterior=bool(server)) as wait,
    ):
        end = time.monotonic() + args.duration
        while time.monotonic() < end:
            wait()
            compass.print_changes()


def _namespace(word: str) -> str:
    """With or without its slashes, as the launch files take it."""
    namespace = "/" + word.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", namespace, re.ASCII) or len(namespace) > 200:
        raise argparse.ArgumentTypeError(f"{word!r} is not a ROS namespace, such as /binloc")
    return namespace
