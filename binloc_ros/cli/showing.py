"""The live views of `demo`, `listen` and `watch`: the compass, and with --web the page."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from binloc_ros.display.monitor import Monitor
    from binloc_ros.web.server import Server

_PORT = 8360


def add_web_argument(parser: argparse._ActionsContainer, more: str = "") -> None:
    """--web [PORT]."""
    parser.add_argument(
        "--web",
        metavar="PORT",
        nargs="?",
        const=_PORT,
        type=_port,
        help=f"show it in a browser too{more} (default port: {_PORT}; 0 takes any that is free)",
    )


@contextmanager
def serving(monitor: "Monitor", port: int | None) -> Iterator["Server | None"]:
    """Serve the page and say where, if there is a port."""
    if port is None:
        yield None
        return
    from binloc_ros.web.server import Server

    with Server(monitor, port) as server:
        tunnel = f"ssh -L {server.port}:localhost:{server.port}"
        print(f"Open {server.url} (from another host, through {tunnel}).", file=sys.stderr)
        yield server


def note(subject: str, server: "Server | None") -> str:
    """The compass's last line, which keeps the page's address on the screen."""
    return f"{subject}{f', also on {server.url}' if server else ''} (Ctrl-C stops)"


def _port(word: str) -> int:
    if not (word.isdecimal() and int(word) < 2**16):
        raise argparse.ArgumentTypeError(f"{word!r} is not a port, from 0 to 65535")
    return int(word)
