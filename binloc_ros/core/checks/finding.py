"""What a check reports."""

import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from binloc_ros.core.hearing.settings import EarSettings

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finding:
    """One fault, its likely cause and its cure."""

    code: str
    message: str
    fatal: bool = False
    """Whether the ears can give no true bearing until it is fixed."""
    fix: dict[str, Any] = field(default_factory=dict)
    """The fields of `EarSettings` that cure it, if any can."""

    @property
    def is_hopeless(self) -> bool:
        """Whether it is fatal, and no setting can cure it."""
        return self.fatal and not self.fix

    @staticmethod
    def cured_by(code: str, fault: str, *, fatal: bool = False, **fix: Any) -> "Finding":
        """A finding whose message ends by naming the setting that cures it."""
        cure = " and ".join(f"{name} to {json.dumps(value)}" for name, value in fix.items())
        return Finding(code, f"{fault} Set {cure}.", fatal, fix)


class FindingLog:
    """Warns of each kind of fault once."""

    def __init__(self) -> None:
        self._codes: set[str] = set()

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if finding.code not in self._codes:
                self._codes.add(finding.code)
                _log.warning("%s", finding.message)


def corrected(ears: EarSettings, findings: Iterable[Finding]) -> EarSettings:
    """`ears` with the cure of every finding that has one."""
    for finding in findings:
        ears = replace(ears, **finding.fix)
    return ears
