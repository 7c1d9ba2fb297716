"""Hearing for a ROS 2 robot with two ears and a neck."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from binloc_ros.api import Localiser, Pipeline
    from binloc_ros.core.errors import BinlocError
    from binloc_ros.core.events import (
        Attend,
        AudioBlock,
        BasePose,
        BaseYaw,
        Faces,
        Forget,
        HeadAngles,
        RobotAudio,
        RobotSpeaking,
    )
    from binloc_ros.core.hearing.settings import EarSettings
    from binloc_ros.core.tracking.settings import TrackerSettings
    from binloc_ros.core.tracking.tracker import Tracker
    from binloc_ros.core.turning.settings import TurnSettings
    from binloc_ros.notebook import track

__all__ = [
    "Attend",
    "AudioBlock",
    "BasePose",
    "BaseYaw",
    "BinlocError",
    "EarSettings",
    "Faces",
    "Forget",
    "HeadAngles",
    "Localiser",
    "Pipeline",
    "RobotAudio",
    "RobotSpeaking",
    "Tracker",
    "TrackerSettings",
    "TurnSettings",
    "track",
]

_HOMES = {
    "Attend": "core.events",
    "AudioBlock": "core.events",
    "BasePose": "core.events",
    "BaseYaw": "core.events",
    "BinlocError": "core.errors",
    "EarSettings": "core.hearing.settings",
    "Faces": "core.events",
    "Forget": "core.events",
    "HeadAngles": "core.events",
    "Localiser": "api",
    "Pipeline": "api",
    "RobotAudio": "core.events",
    "RobotSpeaking": "core.events",
    "Tracker": "core.tracking.tracker",
    "TrackerSettings": "core.tracking.settings",
    "TurnSettings": "core.turning.settings",
    "track": "notebook",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `binloc --help` does not wait for numba."""
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
