"""The `binloc` command: arguments and printing only."""
