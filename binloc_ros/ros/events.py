"""The `events` topic: turns and interruptions, for a dialogue manager or a person."""

from collections.abc import Iterable

from std_msgs.msg import String

from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.display.turns import event_json
from binloc_ros.ros.node import BinlocNode


class EventOutput:
    """Publishes each event as one short JSON object."""

    def __init__(self, node: BinlocNode) -> None:
        self._publisher = node.advertise(String, "events")

    def send(self, events: Iterable[TurnEvent]) -> None:
        """In their order."""
        for event in events:
            self._publisher.publish(String(data=event_json(event)))
