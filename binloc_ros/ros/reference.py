"""Rewrites the parameter tables of the reference page from the settings.

python -m binloc_ros.ros.reference docs/reference.md
"""

import json
import sys
from pathlib import Path

from binloc_ros.core.settings import Settings, Spec
from binloc_ros.io.atomic import atomic_path
from binloc_ros.ros.settings import NODES, parameter_name

_MARK = "<!-- From here on, this page is written by python -m binloc_ros.ros.reference. -->\n"


def reference() -> str:
    """Markdown: a table for each set of nodes that share parameters."""
    tables: dict[tuple[str, ...], list[str]] = {}
    for group in dict.fromkeys(sum(NODES.values(), ())):
        nodes = tuple(node for node, groups in NODES.items() if group in groups)
        tables.setdefault(nodes, []).extend(_rows(group))
    lines = [_MARK]
    for nodes, rows in tables.items():
        title = "Every node" if len(nodes) == len(NODES) else ", ".join(f"`{x}`" for x in nodes)
        lines += [f"### {title}", "", "| Name | Default | Allowed | Live | Meaning |"]
        lines += ["|---|---|---|---|---|", *rows, ""]
    return "\n".join(lines)


def _rows(group: type[Settings]) -> list[str]:
    return [
        f"| `{parameter_name(group, name)}` | `{json.dumps(value)}` | {_allowed(spec)} "
        f"| {'yes' if spec.live else ''} | {spec.description} |"
        for name, value, spec in group().described()
    ]


def _allowed(spec: Spec) -> str:
    if spec.limits:
        return f"{spec.limits[0]:.10g} to {spec.limits[1]:.10g} {spec.unit}".rstrip()
    return ", ".join(spec.choices)


if __name__ == "__main__":
    page = Path(sys.argv[1])
    text = page.read_text(encoding="utf-8").partition(_MARK)[0] + reference()
    with atomic_path(page) as draft:
        draft.write_text(text, encoding="utf-8")
