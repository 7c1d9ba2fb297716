"""How each part of a running system is doing, in plain words."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from binloc_ros.core.checks.finding import Finding

Level = Literal["ok", "warning", "error"]

CAPTURE, HEARING, HEAD = "capture", "localiser", "head_controller"

_TITLES = {
    CAPTURE: "Microphones",
    "simulated_head": "Simulation",
    HEARING: "Hearing",
    "tracker": "Tracking",
    HEAD: "Head",
}
"""In the order that sound passes through them."""
_LABELS = {
    "rate_hz": "updates",
    "joint_rate_hz": "neck's updates",
    "joint_readings": "neck's readings",
    "left_dbfs": "left ear",
    "right_dbfs": "right ear",
    "attended": "told to stay with talker",
    "head_deg": "head points at",
    "reference": "robot's own audio",
}
_UNITS = {"hz": " Hz", "db": " dB", "dbfs": " dBFS", "deg": "°"}
_UNITS |= {unit: f" {unit}" for unit in ("s", "ms", "m", "cm", "mm", "ppm")}
_LONGEST = 600


class Status(NamedTuple):
    """One part's diagnostics. Its text may come from anybody, so show it through the properties."""

    part: str
    """The name of the node that does this job."""
    level: Level
    message: str
    values: Sequence[tuple[str, str]] = ()

    @staticmethod
    def of_findings(findings: Sequence[Finding]) -> "Status":
        """That of the hearing, when it runs in this process."""
        if not findings:
            return Status(HEARING, "ok", "no fault is found in the ears")
        level: Level = "error" if any(finding.fatal for finding in findings) else "warning"
        return Status(HEARING, level, " ".join(finding.message for finding in findings))

    @property
    def title(self) -> str:
        return printable(_TITLES.get(self.part) or self.part.replace("_", " ").capitalize())

    @property
    def text(self) -> str:
        return printable(self.message)

    @property
    def details(self) -> list[tuple[str, str]]:
        """The values, with `latency_ms` and `4.0` as `latency` and `4.0 ms`."""
        details = []
        for key, value in self.values:
            stem, _, suffix = key.rpartition("_")
            label, unit = (stem, _UNITS[suffix]) if stem and suffix in _UNITS else (key, "")
            if " " not in key:  # One with spaces is in words already, and may name a parameter.
                label = _LABELS.get(key) or label.replace("_", " ")
            details.append((printable(label), printable(value) + unit))
        return details


def in_order(statuses: Iterable[Status]) -> list[Status]:
    """From the ears to the neck, and then any others."""
    rank = {part: index for index, part in enumerate(_TITLES)}
    return sorted(statuses, key=lambda status: rank.get(status.part, len(rank)))


def printable(text: str) -> str:
    """One line of bounded length, with nothing that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text[:_LONGEST])
