"""Picks the command, and turns whatever goes wrong into one message and an exit status."""

import argparse
import atexit
import gc
import io
import logging
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from binloc_ros.core.errors import BinlocError

COMMANDS = {
    "demo": "watch a simulated head find and face three talkers",
    "localise": "directions of speech in each chunk of a recording",
    "track": "talkers over time in a recording",
    "listen": "talkers around a live microphone, on a compass",
    "simulate": "render a scene to audio, head angles and truth",
    "check": "find faults in the wiring and the set-up",
    "calibrate": "adapt to this head from a sweep of the neck",
    "train": "fit a model to a head",
    "evaluate": "measure accuracy under the papers' protocols and ours",
}
"""Each is a module here with `add_arguments(parser)` and `run(args)`, imported only if chosen."""

_INTERRUPTED = 130
_BROKEN_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # Our matrices are small: further BLAS threads would only spin. Numpy reads this on import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Numba's imports make many objects and no garbage. Searching them takes a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = parse(sys.argv[1:] if argv is None else argv)
        logging.basicConfig(handlers=[_Warnings()])
        from binloc_ros.cli.compiling import first_run

        with first_run(tracks=args.command in ("demo", "track", "listen")):
            status = args.run(args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BinlocError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print(f"binloc: {message}", file=sys.stderr)
    return 1


class _Warnings(logging.Handler):
    """Writes to whatever stderr is now, so that a live display can make room for the line."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"binloc: {record.getMessage()}", file=sys.stderr)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"binloc: {message} (see `{self.prog} --help`)\n")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The arguments, among them the `command` and the function that will `run` it."""
    parser = _Parser(
        prog="binloc",
        description="Hearing for a robot with two ears and a neck.",
        epilog="Angles are in degrees: 0 is ahead and left is positive.",
    )
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True
    )
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        if name in words[:1]:
            module = import_module(f"binloc_ros.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(_attach_negative_values(words) or ["--help"])


def _attach_negative_values(words: Sequence[str]) -> list[str]:
    """`--seats -30,40` as `--seats=-30,40`, since argparse takes the former for two options."""
    attached: list[str] = []
    for word in words:
        if attached and re.fullmatch(r"--[\w-]+", attached[-1]) and re.match(r"-\.?\d", word):
            attached[-1] += f"={word}"
        else:
            attached.append(word)
    return attached
