"""Picks the command, and turns whatever goes wrong into one message and an exit status."""

import argparse
import atexit
import gc
import io
import logging
import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from threading import current_thread, main_thread
from typing import NoReturn

from binloc_ros.core.errors import BinlocError

COMMANDS = {
    "demo": "watch a simulated head find and face three talkers",
    "localise": "directions of speech in each chunk of a recording",
    "track": "talkers over time in a recording",
    "separate": "each talker's own speech from a recording",
    "score": "angular error, F1 and diarisation error against your own labels",
    "listen": "talkers around a live microphone, on a compass",
    "watch": "what a running robot hears, and why its head does or does not turn",
    "simulate": "render a scene to audio, head angles and truth",
    "check": "find faults in the wiring and the set-up",
    "calibrate": "adapt to this head from a sweep of the neck",
    "train": "fit a model to a head",
    "evaluate": "measure accuracy under the papers' protocols and ours",
}
"""Each is a module here with `add_arguments(parser)` and `run(args)`, imported only if chosen."""

_SIGNALLED = 128
"""As in the shell, the exit status after a signal is this plus its number."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # Our matrices are small: further BLAS threads would only spin. Numpy reads this on import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Numba's imports make many objects and no garbage. Searching them takes a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115 (it was closed)
    status = 1
    try:
        with _stopping_cleanly():
            return _run(sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:
        return _SIGNALLED + signal.SIGPIPE
    except _Stopped as stop:
        status, message = _SIGNALLED + stop.args[0], f"stopped by {stop.args[0].name}"
    except KeyboardInterrupt:
        return _SIGNALLED + signal.SIGINT
    except BinlocError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        message = "out of memory"
    finally:
        _settle_stdout()
    print(f"binloc: {message}", file=sys.stderr)
    return status


def _run(words: Sequence[str]) -> int:
    if sys.stdout is None:
        raise BinlocError("stdout is closed; to discard the results, send them to /dev/null")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = parse(words)
    logging.basicConfig(handlers=[_Warnings()])
    from binloc_ros.cli.compiling import first_run
    from binloc_ros.io.outputs import check_output

    if picture := getattr(args, "plot", None):
        check_output(picture, "picture")  # Before the work, which may be long or live.
    with first_run(tracks=args.command in ("demo", "track", "separate", "listen")):
        status = args.run(args)
    sys.stdout.flush()
    return status or 0


class _Stopped(KeyboardInterrupt):
    """A signal that asks us to end. It unwinds as Ctrl-C does, so that drafts are removed."""


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    def stop(number: int, _: object) -> NoReturn:
        signal.signal(number, signal.SIG_IGN)  # `timeout` sends two; let the clean-up finish.
        raise _Stopped(signal.Signals(number))

    with ExitStack() as restore:
        for number in (signal.SIGTERM, signal.SIGHUP):
            # One that is ignored, as under nohup, stays so. Only the main thread takes signals.
            if signal.getsignal(number) == signal.SIG_DFL and current_thread() is main_thread():
                restore.callback(signal.signal, number, signal.signal(number, stop))
        yield


def _settle_stdout() -> None:
    """Python flushes stdout as it exits, and would report a full disk or a closed pipe again."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Warnings(logging.Handler):
    """Writes to whatever stderr is now, so that a live display can make room for the line."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"binloc: {record.getMessage()}", file=sys.stderr)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"binloc: {message} (see `{self.prog} --help`)\n")


class _Version(argparse.Action):
    """Looks the version up only when it is asked for, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from binloc_ros import __version__

        print(f"binloc {__version__}")
        parser.exit()


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The arguments, among them the `command` and the function that will `run` it."""
    parser = _Parser(
        prog="binloc",
        description="Hearing for a robot with two ears and a neck.",
        epilog="Angles are in degrees: 0 is ahead and left is positive.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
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
