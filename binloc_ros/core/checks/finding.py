"""What a check reports."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Finding:
    """One fault, its likely cause and its cure."""

    code: str
    message: str
    fatal: bool = False
    """Whether there can be no true bearing until it is fixed."""
    fix: dict[str, bool | float] = field(default_factory=dict)
    """The fields of `EarSettings` that cure it, if any can."""
