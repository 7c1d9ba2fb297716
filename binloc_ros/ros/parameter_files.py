"""ROS ignores a parameter that no node declares. Here a misspelt one is an error."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from binloc_ros.core.errors import BinlocError
from binloc_ros.ros.settings import NODES, parameter_names

ARGUMENT_PREFIX = "launch."
"""A launch file passes `launch.x` for its argument x, so that an empty one overrides nothing."""
_RCLPY_NAMES = ["use_sim_time", "start_type_description_service"]
_SECTION = "ros__parameters"


def check_names(given: Iterable[str], known: Sequence[str], where: str = "") -> None:
    """Refuse the first name that is not known, and suggest the nearest."""
    known = [*known, *_RCLPY_NAMES]
    for name in (name.removeprefix(ARGUMENT_PREFIX) for name in given):
        if name in known or name.startswith("qos_overrides."):
            continue
        owners = [node for node, groups in NODES.items() if name in parameter_names(groups)]
        if owners:
            raise BinlocError(f"the parameter {name!r}{where} belongs to {' and '.join(owners)}")
        nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
        raise BinlocError(f"unknown parameter {name!r}{where}; did you mean {nearest!r}?")


def check_files(arguments: Sequence[str]) -> None:
    """Check each node's own section in the parameter files of a command line.

    Other programs' sections are left alone, unless they look like a slip of the pen.
    """
    namespaced = any(x.startswith("__ns:=") and x != "__ns:=/" for x in arguments)
    for flag, path in pairwise(arguments):
        if flag != "--params-file":
            continue
        try:
            document = yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
        except (OSError, yaml.YAMLError) as error:
            raise BinlocError(f"cannot read the parameter file {path}: {error}") from None
        for section, names in _sections(document, "", path):
            node = section.rsplit("/", 1)[-1]
            nearest = next(iter(get_close_matches(node, NODES, n=1, cutoff=0.8)), None)
            # ros2_control users often have a head_controller of their own.
            if nearest is None or "joints" in names:
                continue
            known = parameter_names(NODES[nearest])
            if node == nearest:
                check_names(names, known, f" under {node} in {path}")
                if section == f"/{node}" and namespaced:
                    raise BinlocError(f"{node} in {path} has no namespace; write /**/{node}")
            elif set(names) <= set(known):
                raise BinlocError(f"unknown node {node!r} in {path}; did you mean {nearest!r}?")


def _sections(tree: Any, node: str, path: str) -> Iterator[tuple[str, list[str]]]:
    """Each section's full node name, and the dotted names of its parameters."""
    if not isinstance(tree, dict):
        raise BinlocError(f"in {path}, parameters must stand under a node's name and {_SECTION}")
    for key, branch in tree.items():
        if key == _SECTION:
            yield node, list(_dotted(branch, ""))
        else:
            yield from _sections(branch, f"{node}/{key.strip('/')}", path)


def _dotted(tree: Any, prefix: str) -> Iterator[str]:
    if isinstance(tree, dict):
        for key, branch in tree.items():
            yield from _dotted(branch, f"{prefix}{key}.")
    elif prefix:
        yield prefix[:-1]
