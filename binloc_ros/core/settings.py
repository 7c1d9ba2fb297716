"""Settings are declared once; ROS parameters, options and the reference derive from them.

Modules that declare settings import nothing slow, so that `binloc --help` is instant.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from operator import eq
from typing import Any

from binloc_ros.core.errors import BinlocError


@dataclass(frozen=True)
class Spec:
    """What a user needs to know to set one value."""

    description: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False
    """Whether it may change while running."""
    ranges: bool = False
    """Whether a tuple holds the start and the end of each of some ranges."""

    def check(self, name: str, value: Any) -> None:
        """Refuse a value, or any member of a tuple, that is out of range."""
        if self.ranges and (len(value) % 2 or any(map(eq, value[::2], value[1::2]))):
            raise BinlocError(f"{name} must be pairs of a start and a different end")
        for item in value if isinstance(value, tuple | list) else (value,):
            if self.choices and item is not None and item not in self.choices:
                raise BinlocError(f"{name} must be one of {', '.join(self.choices)}, not {item!r}")
            if self.limits and item is not None and not self.limits[0] <= item <= self.limits[1]:
                allowed = f"{self.limits[0]:g} to {self.limits[1]:g} {self.unit}".rstrip()
                raise BinlocError(f"{name} must be from {allowed}, not {item:g}")


def setting(default: Any, description: str, **spec: Any) -> Any:
    """Declare a field of a `Settings` class; the keywords are those of `Spec`."""
    return field(default=default, metadata={"spec": Spec(description, **spec)})


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields are `setting`s. Instances are always in range."""

    def __post_init__(self) -> None:
        for name, value, spec in self.described():
            spec.check(name, value)

    def described(self) -> Iterator[tuple[str, Any, Spec]]:
        """Each setting's name, value and description."""
        for item in fields(self):
            yield item.name, getattr(self, item.name), item.metadata["spec"]
