"""One stage's output as the next one's input: handed over in a process, or read from a topic."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from binloc_ros.core.errors import BinlocError
from binloc_ros.ros.diagnostics import Pulse, Report, type_name, why_silent
from binloc_ros.ros.node import BinlocNode

Item = TypeVar("Item")


class StageInput(Generic[Item]):
    """Joins `listeners` if there are any to join, and otherwise subscribes and converts."""

    def __init__(
        self,
        node: BinlocNode,
        listeners: list[Callable[[Item], None]] | None,
        topic: tuple[type, str, Callable[[Any], Item]],
        callback: Callable[[Item], None],
    ) -> None:
        """`topic` is the message type, the topic's name, and what makes an item of a message."""
        self._node, self._callback = node, callback
        message_type, self._name, self._convert = topic
        self._pulse = Pulse()
        self._refusal = ""
        self._subscription = None
        if listeners is None:
            self._subscription = node.subscribe(message_type, self._name, self._receive)
        else:
            listeners.append(self._push)

    @property
    def silent(self) -> bool:
        """Whether the input has stopped, or has not begun."""
        return self._pulse.silent

    @property
    def age_s(self) -> float:
        """The time since the last item, or since the start."""
        return self._pulse.age_s

    def report(self, report: Report) -> None:
        """Add the rate, and the reason for any silence."""
        report.values["rate_hz"] = self._pulse.rate_hz()
        refusal, self._refusal = self._refusal, ""
        if refusal:
            report.errors["refused"] = f"{self._name} refused: {refusal}"
        elif self._pulse.silent and self._subscription:
            types = (type_name(self._subscription.msg_type),)
            cause = why_silent(self._node, self._subscription, types)
            report.errors[cause] = f"no {self._name}: {cause}"
        elif self._pulse.silent:
            report.waiting = f"no {self._name}, as there is no audio"

    def _receive(self, message: Any) -> None:
        try:
            item = self._convert(message)
        except BinlocError as error:
            self._refusal = str(error)
        else:
            self._push(item)

    def _push(self, item: Item) -> None:
        self._pulse.beat()
        self._callback(item)
