"""One command over several recordings, where a bad one does not stop the rest."""

import argparse
import logging
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from binloc_ros.core.errors import BinlocError

_PLACEHOLDER = re.compile(r"\{(folder|stem|name)\}")
PATTERN_HELP = (
    "In --head-angles and --plot, {folder} and {stem} stand for those of each recording, "
    "and {name} for the name of its result."
)


def check_patterns(args: argparse.Namespace) -> None:
    """Several recordings cannot share a neck's log or a picture."""
    examples = {"head_angles": "'{folder}/{stem}.csv'", "plot": "'plots/{name}.png'"}
    for option, example in examples.items():
        if (value := getattr(args, option)) and not _PLACEHOLDER.search(str(value)):
            flag = f"--{option.replace('_', '-')}"
            raise BinlocError(f"each recording needs its own {flag}, as in {flag} {example}")


def for_one(args: argparse.Namespace, path: Path, name: str) -> argparse.Namespace:
    """The arguments as if only this recording had been given."""
    from binloc_ros.io.inputs import stem_of

    words = {"folder": str(path.parent), "stem": stem_of(path), "name": name}
    filled = {
        option: _PLACEHOLDER.sub(lambda match: words[match[1]], str(value))
        for option in ("head_angles", "plot")
        if (value := getattr(args, option))
    }
    return argparse.Namespace(**vars(args) | filled | {"input": path})


def run_each(names: Mapping[Path, str], job: Callable[[Path, str], None]) -> None:
    """Say why each one fails as it does, and fail at the end if any did."""
    failures = 0
    for path, name in names.items():
        try:
            with _naming_warnings(path):
                job(path, name)
        except (BinlocError, PermissionError) as error:
            failures += 1
            print(f"binloc: {_about(path, str(error))}", file=sys.stderr)
    if failures:
        raise BinlocError(f"{failures} of {len(names)} recordings failed")


@contextmanager
def _naming_warnings(path: Path) -> Iterator[None]:
    def name(record: logging.LogRecord) -> bool:
        record.msg, record.args = _about(path, record.getMessage()), ()
        return True

    handlers = list(logging.root.handlers)
    for handler in handlers:
        handler.addFilter(name)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(name)


def _about(path: Path, message: str) -> str:
    return (
        message if re.search(rf"(^| ){re.escape(str(path))}[ :]", message) else f"{path}: {message}"
    )
