"""The executables for Gazebo. As in `main`, imports wait until signals are set up."""

from typing import Any

from binloc_ros.core.errors import BinlocError
from binloc_ros.ros.main import run, with_hearing


def gazebo() -> None:
    """Ears for the head in Gazebo, localiser, tracker and head controller."""

    def build() -> list[Any]:
        from binloc_ros.ros.gazebo_ears import GazeboEarsNode

        ears, localiser, tracker, controller = with_hearing(GazeboEarsNode(alone=False))
        _log_speech(tracker)
        return [ears, localiser, tracker, controller]

    run(build)


def bridge() -> None:
    """What this package needs of ros_gz_bridge."""

    def build() -> list[Any]:
        try:
            from binloc_ros.ros.gazebo_bridge import GazeboBridgeNode
        except ImportError as error:
            raise BinlocError(
                f"install ros_gz_bridge, or the Python bindings of Gazebo 9 ({error})"
            ) from None
        return [GazeboBridgeNode()]

    run(build)


def _log_speech(tracker: Any) -> None:
    """Say who spoke from where, since Gazebo's window shows only the head's turns."""
    from binloc_ros.core.turns import Turns
    from binloc_ros.display.turns import table_heading, table_row

    turns, log = Turns(), tracker.get_logger()
    log.info(table_heading())

    def note(state: Any) -> None:
        for event in turns.push([state]):
            if event.kind == "turn_ended":
                log.info(table_row(event))

    tracker.listeners.append(note)
