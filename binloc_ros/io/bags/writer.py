"""Events into an MCAP bag, as a robot would have recorded them."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.ears import as_float, scaled
from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.bags import types
from binloc_ros.io.events import (
    AudioBlock,
    BasePose,
    Event,
    HeadAngles,
    Recording,
    RobotAudio,
    RobotSpeaking,
)

_EARS, _PLAYED = "/binloc/audio", "/binloc/robot_audio"
_JOINTS, _ODOMETRY, _SPEAKING = "/joint_states", "/binloc/odom", "/binloc/robot_speaking"
_TYPES = {
    **dict.fromkeys([_EARS, _PLAYED], types.AUDIO),
    **dict.fromkeys([f"{_EARS}_info", f"{_PLAYED}_info"], types.AUDIO_INFO),
    _JOINTS: types.JOINT_STATE,
    _ODOMETRY: types.ODOMETRY,
    _SPEAKING: types.BOOL,
}
_MESSAGE_S = 0.04
_INFO_PERIOD_NS = 10**9
_ORIGIN_NS = 10**9
"""Where `write_bag` puts time zero, since a stamp of zero means no stamp in ROS."""


def write_bag(path: str | Path, recording: Recording) -> None:
    """Write a recording whose stamps count from zero."""
    with BagWriter(path, recording.sample_rate) as bag:
        for event in recording:
            bag.write(event._replace(stamp_ns=event.stamp_ns + _ORIGIN_NS))  # type: ignore[arg-type,operator]


class BagWriter:
    """A context manager. The bag appears when it ends well, and never replaces another."""

    def __init__(self, path: str | Path, sample_rate: int, joint: str = "head_yaw") -> None:
        self._path, self._sample_rate, self._joint = Path(path), sample_rate, joint
        self._connections: dict[str, Any] = {}
        self._described: dict[str, tuple[int, tuple[int, int]]] = {}

    def __enter__(self) -> "BagWriter":
        if self._path.exists():
            raise BinlocError(f"{self._path} exists already, and a bag is never overwritten")
        from rosbags.rosbag2 import StoragePlugin, Writer

        self._store = types.known_types()
        with ExitStack() as cleanup:
            draft = cleanup.enter_context(atomic_path(self._path))
            self._writer = cleanup.enter_context(
                Writer(draft, version=8, storage_plugin=StoragePlugin.MCAP)
            )
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._cleanup.__exit__(*exception)

    def write(self, event: Event) -> None:
        if isinstance(event, AudioBlock):
            self._write_audio(_EARS, event.stamp_ns, as_float(event.samples), self._sample_rate)
        elif isinstance(event, RobotAudio) and event.stamp_ns is not None:
            played = scaled(event.samples)
            played = played[:, None] if played.ndim == 1 else played
            self._write_audio(_PLAYED, event.stamp_ns, played, event.sample_rate)
        elif isinstance(event, HeadAngles):
            none = np.empty(0)
            for stamp_ns, angle in zip(event.stamp_ns.tolist(), event.angle, strict=True):
                header, position = self._header(stamp_ns, ""), np.array([angle], float)
                self._write(_JOINTS, stamp_ns, header, [self._joint], position, none, none)
        elif isinstance(event, BasePose):
            self._write_odometry(event)
        elif isinstance(event, RobotSpeaking):
            self._write(_SPEAKING, event.stamp_ns, event.speaking)
        else:
            raise BinlocError(f"a {type(event).__name__} cannot be written to a bag")

    def _write_audio(self, topic: str, first_ns: int, samples: np.ndarray, rate: int) -> None:
        """The ears' messages are recorded when they end, and the robot's when they begin."""
        samples, step = samples.astype("<f4", copy=False), round(_MESSAGE_S * rate)
        for start in range(0, len(samples), step):
            part, channels = samples[start : start + step], samples.shape[1]
            stamp_ns = first_ns + start * 10**9 // rate
            described_ns, layout = self._described.get(topic, (0, None))
            if layout != (channels, rate) or abs(stamp_ns - described_ns) >= _INFO_PERIOD_NS:
                self._described[topic] = stamp_ns, (channels, rate)
                info = channels, rate, "F32LE", 32 * channels * rate, "wave"
                self._write(f"{topic}_info", stamp_ns, *info)
            data = self._new(types.UNSTAMPED_AUDIO, part.view(np.uint8).ravel())
            recorded_ns = stamp_ns + (len(part) * 10**9 // rate if topic == _EARS else 0)
            self._write(topic, recorded_ns, self._header(stamp_ns, "head"), data)

    def _write_odometry(self, base: BasePose) -> None:
        def geometry(name: str, *fields: Any) -> Any:
            return self._new(f"geometry_msgs/msg/{name}", *fields)

        turn = geometry("Quaternion", 0.0, 0.0, math.sin(base.yaw / 2), math.cos(base.yaw / 2))
        pose = geometry("Pose", geometry("Point", base.x, base.y, 0.0), turn)
        zero = geometry("Vector3", 0.0, 0.0, 0.0)
        self._write(
            _ODOMETRY,
            base.stamp_ns,
            self._header(base.stamp_ns, "odom"),
            "base_link",
            geometry("PoseWithCovariance", pose, np.zeros(36)),
            geometry("TwistWithCovariance", geometry("Twist", zero, zero), np.zeros(36)),
        )

    def _header(self, stamp_ns: int, frame: str) -> Any:
        stamp = self._new("builtin_interfaces/msg/Time", *divmod(int(stamp_ns), 10**9))
        return self._new("std_msgs/msg/Header", stamp, frame)

    def _new(self, message_type: str, *fields: Any) -> Any:
        return self._store.types[message_type](*fields)

    def _write(self, topic: str, recorded_ns: int, *fields: Any) -> None:
        message_type = _TYPES[topic]
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                topic, message_type, typestore=self._store
            )
        data = self._store.serialize_cdr(self._new(message_type, *fields), message_type)
        self._writer.write(self._connections[topic], int(recorded_ns), data)
