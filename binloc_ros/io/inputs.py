"""The recordings in files and folders, and a name of its own for each."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from binloc_ros.core.errors import BinlocError
from binloc_ros.io import audio

_STORAGE = {".mcap", ".db3", ".zstd"}
_UNREADABLE = {".m4a", ".aac", ".wma", ".bag"}
"""These are meant as recordings too, so they get a message rather than being passed over."""
_SUFFIXES = audio.SUFFIXES | _STORAGE | _UNREADABLE
_METADATA = "metadata.yaml"


def find_recordings(paths: Sequence[str | Path]) -> list[Path]:
    """Each path, or for a folder that is no bag, the audio files and bags at any depth in it."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        inside = list(_walk(path)) if os.path.isdir(path) else [path]  # noqa: PTH112 (never raises)
        if not inside and len(paths) == 1:
            raise BinlocError(f"the folder {path} holds no audio files and no bags")
        for recording in inside or [path]:
            found.setdefault(_absolute(recording), recording)
    return list(found.values())


def stem_of(path: Path) -> str:
    """A recording's name without its folder and its format."""
    path = _absolute(path)
    return path.stem if path.suffix.lower() in _SUFFIXES else path.name


def names_of(paths: list[Path]) -> list[str]:
    """Each one's stem. Those that share one also get their folders, and then their formats."""
    paths = [_absolute(path) for path in paths]
    counts = Counter(map(stem_of, paths))
    twins = [path for path in paths if counts[stem_of(path)] > 1]
    top = os.path.commonpath([path.parent for path in twins]) if twins else ""
    placed = {x: "_".join([*x.parent.relative_to(top).parts, stem_of(x)]) for x in twins}
    counts = Counter(placed.values())
    names, taken = [], set()
    for path in paths:
        name = placed.get(path, stem_of(path))
        name += path.suffix if counts[name] > 1 else ""
        while one_word(name) in taken:
            name += "_"
        taken.add(one_word(name))
        names.append(name)
    return names


def one_word(name: str) -> str:
    """A name that readers of RTTM neither split nor unquote."""
    return "".join("_" if letter.isspace() or letter == '"' else letter for letter in name)


def _walk(top: Path) -> Iterator[Path]:
    """A folder that cannot be listed is given too, so that it fails in its turn."""
    unlisted: list[OSError] = []
    for name, folders, files in os.walk(top, onerror=unlisted.append):
        folder = Path(name)
        folders[:] = sorted(each for each in folders if not each.startswith("."))
        if _is_bag(folder, files):
            folders.clear()
            yield folder
            continue
        for file in sorted(files):
            if Path(file).suffix.lower() in _SUFFIXES and not file.startswith("."):
                yield folder / file
    yield from (Path(error.filename) for error in unlisted)


def _is_bag(folder: Path, files: list[str]) -> bool:
    """One that was cut short has no metadata, but its first file is named after it."""
    stems = {Path(file).stem for file in files if Path(file).suffix in _STORAGE}
    return bool(stems) and (_METADATA in files or f"{stem_of(folder)}_0" in stems)


def _absolute(path: Path) -> Path:
    """Links are not followed, since their own names are the ones that the user knows."""
    return Path(os.path.abspath(path.parent if path.name == _METADATA else path))  # noqa: PTH100
