"""ROS ignores a parameter that no node declares. Here a misspelt one is an error."""

import re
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
_SAFEGUARDS = {"min_angle_deg", "max_angle_deg", "max_speed_deg", "policy"}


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
    namespace = next(iter(_remapped(arguments, "__ns")), "").rstrip("/")
    renamed = _remapped(arguments, "__node") + _remapped(arguments, "__name")
    nodes = [f"{namespace}/{node}" for node in (*NODES, *renamed)]
    for flag, path in pairwise(arguments):
        if flag != "--params-file":
            continue
        sections = list(_sections(_load(path), "", path))
        reached = {section for section, _ in sections if _reaches(section, nodes)}
        # A file that names this head's namespace may well hold other heads too.
        several_heads = bool(namespace) and any(x.startswith(f"{namespace}/") for x in reached)
        for section, names in sections:
            if "joints" in names:  # ros2_control users often have a head_controller of their own.
                continue
            _check_section(section, names, path)
            if section not in reached:
                _check_unreached(section, names, path, namespace, several_heads)


def _remapped(arguments: Sequence[str], name: str) -> list[str]:
    return [x.partition(f"{name}:=")[2] for x in arguments if re.match(rf"(\w+:)?{name}:=", x)]


def _load(path: str) -> Any:
    try:
        return yaml.load(Path(path).read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise BinlocError(f"cannot read the parameter file {path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise BinlocError(f"cannot read the parameter file {path}: {error}") from None


def _reaches(section: str, nodes: Sequence[str]) -> bool:
    """Whether ROS gives a section to any of these nodes: * is one name, and ** any number."""
    wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
    pattern = "".join(wildcards.get(x, f"/{re.escape(x)}") for x in section.split("/")[1:])
    return any(re.fullmatch(pattern, node) for node in nodes)


def _check_section(section: str, names: list[str], path: str) -> None:
    """Refuse a slip in the section of one of our nodes, or in that node's name."""
    node = section.rpartition("/")[2]
    for nearest in get_close_matches(node, NODES, n=1, cutoff=0.8):
        known = parameter_names(NODES[nearest])
        if node == nearest:
            check_names(names, known, f" under {node} in {path}")
        elif set(names) <= set(known):
            raise BinlocError(f"unknown node {node!r} in {path}; did you mean {nearest!r}?")


def _check_unreached(
    section: str, names: list[str], path: str, namespace: str, several_heads: bool
) -> None:
    """Refuse a section that ROS would pass over, if it is meant for these nodes."""
    place, _, node = section.rpartition("/")
    if node in NODES and not place:
        raise BinlocError(f"{node} in {path} has no namespace; write /**/{node}")
    if several_heads and place not in ("", "/**", namespace):
        return
    ours = set(names) & set(parameter_names(sum(NODES.values(), ())))
    named_for_us = node.startswith("binloc") or section == namespace
    if (ours and named_for_us) or (ours & _SAFEGUARDS and 2 * len(ours) >= len(names)):
        raise BinlocError(
            f"no node here is called {section}, so its {', '.join(sorted(ours))} in {path} would "
            f"be ignored; write /** in its place, or a node such as {namespace}/head_controller"
        )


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
