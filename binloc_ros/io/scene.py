"""Scene files: YAML whose keys are the fields of `sim.scene.Scene`."""

import math
import os
from dataclasses import is_dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import yaml

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.head import Head
from binloc_ros.io.audio import read_mono
from binloc_ros.io.files import existing_file
from binloc_ros.sim import bundled
from binloc_ros.sim.scene import NOISE_KINDS, Scene

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
"""Counted with aliases expanded."""

_field_types = cache(get_type_hints)


def load_scene(path: str | Path = "demo") -> Scene:
    """Read a scene file, or a bundled scene by name. Sounds and heads are found beside the file."""
    return read_scene(path)[0]


def read_scene(path: str | Path) -> tuple[Scene, list[Path]]:
    """The scene, and the user's files that it was read from, its own first."""
    named = {file.stem: file for file in bundled.SCENES.glob("*.yaml")}
    file = existing_file(named.get(str(path), path), "scene file", MAX_BYTES)
    try:
        # Nodes keep their lines and their text: `045` is not yet octal, nor `1e-4` a string.
        root = yaml.compose(file.read_bytes(), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BinlocError(f"{file}, line {line}: this is not YAML: {error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise BinlocError(f"{file} is not YAML in UTF-8: {str(error).splitlines()[0]}") from error
    if root is None:
        raise BinlocError(f"the scene file {file} is empty")
    reader = _Reader(file)
    scene = reader.read(root, Scene, "the scene")
    return scene, [] if str(path) in named else [file, *reader.files]


class _Reader:
    """Builds each value as the type that its field declares."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._values = 0
        self._read_mono = cache(read_mono)
        self._bundled = {file.stem: file for file in sorted(bundled.SPEECH.iterdir())}
        self.files: set[Path] = set()

    def read(self, node: yaml.Node, kind: Any, name: str) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise self._error(node, f"a scene holds at most {MAX_VALUES} values")
        if NoneType in get_args(kind):
            return self.read(node, get_args(kind)[0], name)
        if get_origin(kind) is tuple:
            if not isinstance(node, yaml.SequenceNode):
                raise self._error(node, f"{name} must be a list")
            each = f"each item of {name}"
            return tuple(self.read(item, get_args(kind)[0], each) for item in node.value)
        if is_dataclass(kind) and kind is not Head:
            return self._read_fields(node, kind, name)
        if not isinstance(node, yaml.ScalarNode):
            raise self._error(node, f"{name} must be a single value")
        try:
            return self._read_text(node.value.strip(), kind, name)
        except BinlocError as error:
            raise self._error(node, str(error)) from error

    def _read_fields(self, node: yaml.Node, kind: Any, name: str) -> Any:
        types = _field_types(kind)
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, f"{name} must be a mapping with keys among {', '.join(types)}")
        values: dict[str, Any] = {"head": bundled.demo_head()} if kind is Scene else {}
        for key, value in self._entries(node):
            if key.value not in types:
                raise self._error(key, _unknown_key(key.value, list(types)))
            if not value.tag.endswith(":null"):
                values[key.value] = self.read(value, types[key.value], key.value)
            elif types[key.value] in (float, bool, str):
                raise self._error(key, f"{key.value} has no value")
        try:
            return kind(**values)
        except BinlocError as error:
            raise self._error(node, str(error)) from error

    def _entries(self, node: yaml.MappingNode) -> list[tuple[yaml.Node, yaml.Node]]:
        """A mapping's keys and values, after those that it takes from another with `<<`."""
        merged, own = [], {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be a word")
            if key.value == "<<" and isinstance(value, yaml.MappingNode):
                merged += value.value
            elif key.value in own:
                raise self._error(key, f"{key.value} is given twice")
            else:
                own[key.value] = key, value
        return [*(entry for entry in merged if isinstance(entry[0].value, str)), *own.values()]

    def _read_text(self, text: str, kind: Any, name: str) -> Any:
        if kind is float:
            return _number(text, name)
        if kind is bool:
            if text.lower() not in yaml.SafeLoader.bool_values:
                raise BinlocError(f"{name} must be true or false, not {text!r}")
            return yaml.SafeLoader.bool_values[text.lower()]
        if kind is Head:
            return self._read_head(text)
        if kind is str or (str in get_args(kind) and text in NOISE_KINDS):
            return text
        return self._read_sound(text, NOISE_KINDS if str in get_args(kind) else ())

    def _read_head(self, text: str) -> Head:
        from binloc_ros.io.sofa import read_sofa

        return bundled.demo_head() if text == "demo" else read_sofa(self._beside(text, "SOFA file"))

    def _read_sound(self, text: str, other_names: tuple[str, ...]) -> np.ndarray:
        if text not in self._bundled and not Path(text).suffix:
            names = ", ".join([*other_names, *self._bundled])
            raise BinlocError(f"sound must be an audio file or one of {names}, not {text!r}")
        return self._read_mono(self._bundled.get(text) or self._beside(text, "audio file"))

    def _beside(self, text: str, kind: str) -> Path:
        """One path for each file, however it is spelt, so that no sound is held twice."""
        name = os.path.expanduser(text)  # noqa: PTH111 (Path's raises for an unknown user)
        path = existing_file(self._file.parent / name, kind)
        self.files.add(path := path.parent.resolve() / path.name)
        return path

    def _error(self, node: yaml.Node, message: str) -> BinlocError:
        return BinlocError(f"{self._file}, line {node.start_mark.line + 1}: {message}")


def _number(text: str, name: str) -> float:
    try:
        number = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BinlocError(f"{name} must be a plain number such as -1.5, not {text!r}")
    return number


def _unknown_key(key: str, known: list[str]) -> str:
    if key.isdigit():
        return f"a stray {key!r}: write decimals with a point, not a comma"
    longer = [name for name in known if name.startswith(key.lower())]
    if nearest := longer or get_close_matches(key.lower(), known, n=1):
        return f"unknown key {key!r}; did you mean {nearest[0]!r}?"
    return f"unknown key {key!r}; the keys here are {', '.join(known)}"
