"""What there is to hear. Scene files have these same names, and docs/reference.md has them.

Positions are in the fixed frame, with the head at its origin unless the base drives. A path is a
tuple of `(time_s, degrees)` points joined by straight lines. Its angles are not wrapped: 170 to 190
passes behind the head, and 170 to -170 goes the long way round.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.core.settings import Settings, Spec, setting
from binloc_ros.sim.loudspeaker import Loudspeaker

MAX_SOURCES = 32
MAX_DURATION_S = 86_400.0
NOISE_KINDS = ("white", "pink", "hum")

Path = tuple[tuple[float, ...], ...]

_TIME = {"unit": "s", "limits": (0, MAX_DURATION_S)}
_ANGLE = {"unit": "degrees", "limits": (-360, 360)}
_DISTANCE = {"unit": "m", "limits": (0.2, 50)}
_LEVEL = {"unit": "dBFS", "limits": (-200, 20)}
_PATH_POINT = {
    "a time": Spec("", "s", (-1e6, 1e6)),
    "an angle": Spec("", "degrees", (-1e8, 1e8)),
    "a distance": Spec("", "m", (0.2, 1000)),
}
_BASE_POINT = {
    **{name: _PATH_POINT[name] for name in ("a time", "an angle")},
    **dict.fromkeys("xy", Spec("", "m", (-1000, 1000))),
}


def _check_sound(sound: np.ndarray) -> None:
    if sound is None:
        raise BinlocError("sound is missing")
    if np.ndim(sound) != 1 or not np.isfinite(sound).all() or not np.any(sound):
        raise BinlocError("sound must be mono, finite and not silent")


def _check_path(path: Path, widths: tuple[int, ...], specs: dict[str, Spec] = _PATH_POINT) -> None:
    if any(len(point) not in widths for point in path):
        counts = " or ".join(map(str, widths))
        raise BinlocError(f"each point of a path takes {counts} numbers: [time_s, degrees]")
    for point in path:
        for value, (name, spec) in zip(point, specs.items(), strict=False):
            spec.check(f"{name} in a path", value)
    if any(later[0] <= earlier[0] for earlier, later in pairwise(path)):
        raise BinlocError("the times in a path must increase; each point is [time_s, degrees]")


@dataclass(frozen=True)
class Utterance(Settings):
    """One stretch of speech."""

    sound: np.ndarray = setting(None, "Mono samples at 16 kHz, at any level")
    start_s: float = setting(0.0, "When it begins", **_TIME)

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_sound(self.sound)

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.sound) / SAMPLE_RATE


@dataclass(frozen=True)
class Talker(Settings):
    """Somebody who speaks, sitting or walking."""

    name: str = setting("talker", "Unique in the scene")
    speech: tuple[Utterance, ...] = setting((), "What they say, and when")
    azimuth_deg: float = setting(0.0, "Where they are, unless they have a path", **_ANGLE)
    distance_m: float = setting(1.5, "From the head", **_DISTANCE)
    level_db: float = setting(-30.0, "About the RMS of their direct sound at first", **_LEVEL)
    path: Path = setting((), "Points (time_s, azimuth_deg) or (time_s, azimuth_deg, distance_m)")
    height_m: float = setting(0.0, "Of their mouth above the ears", unit="m", limits=(-10, 10))

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_path(self.path, (2, 3))


@dataclass(frozen=True)
class Noise(Settings):
    """A sound that is not speech, played in a loop."""

    sound: np.ndarray | str = setting("pink", "white, pink, hum, or mono samples at 16 kHz")
    fixed_to: str = setting(
        "diffuse", "What it stays with, or all round", choices=("diffuse", "room", "head")
    )
    azimuth_deg: float = setting(0.0, "Its direction in the room, or from the nose", **_ANGLE)
    distance_m: float = setting(1.5, "From the head, if it is fixed to the room", **_DISTANCE)
    level_db: float = setting(-50.0, "About its RMS at the ears", **_LEVEL)
    while_turning: bool = setting(False, "Sounds only while the neck moves, as a servo does")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.sound, str):
            _check_sound(self.sound)
        elif self.sound not in NOISE_KINDS:
            raise BinlocError(f"sound must be one of {', '.join(NOISE_KINDS)}, not {self.sound!r}")


@dataclass(frozen=True)
class Room(Settings):
    """A shoebox, with x ahead, y to the left and z up."""

    size_m: tuple[float, ...] = setting((6.0, 5.0, 2.8), "x, y, z", unit="m", limits=(1, 50))
    t60_s: float = setting(0.4, "Reverberation time", unit="s", limits=(0.05, 3))
    head_position_m: tuple[float, ...] = setting(
        (), "From the rear right corner of the floor; by default near the middle", unit="m"
    )
    near_wall: float | None = setting(
        None, "The share of the amplitude that the wall nearest the head reflects", limits=(0, 1)
    )
    table_m: float = setting(
        0.0, "How far below the ears a table lies, if there is one", unit="m", limits=(0, 2)
    )
    directivity: float = setting(
        2.0, "How much more power a source sends to the head than on average", limits=(1, 20)
    )
    softness: float = setting(0.0, "How much treble the surfaces take away", limits=(0, 0.9))

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.size_m) != 3 or len(self.head_position_m) not in (0, 3):
            raise BinlocError("size_m and head_position_m each take three numbers: x, y and z")
        if not all(0 < at < size for at, size in zip(self.head, self.size_m, strict=True)):
            raise BinlocError("head_position_m must be inside the room")

    @property
    def head(self) -> np.ndarray:
        """[3]: where the head is. Dead centre, opposite reflections would arrive together."""
        return np.array(self.head_position_m or np.multiply(self.size_m, (0.47, 0.52, 0.43)), float)

    def holds(self, x: float = 0.0, y: float = 0.0) -> bool:
        """Whether this point of the fixed frame is inside."""
        return 0 < self.head[0] + x < self.size_m[0] and 0 < self.head[1] + y < self.size_m[1]


@dataclass(frozen=True)
class Neck(Settings):
    """A motor with an encoder. It obeys commands, or follows its path exactly if it has one."""

    start_deg: float = setting(0.0, "Its first angle", **_ANGLE)
    limit_deg: float = setting(90.0, "How far it turns each way", unit="degrees", limits=(0, 360))
    speed_deg_s: float = setting(180.0, "Its top speed", unit="degrees/s", limits=(0, 2000))
    acceleration_deg_s2: float = setting(
        1500.0, "How fast it starts and stops", unit="degrees/s^2", limits=(1, 1e6)
    )
    latency_s: float = setting(0.02, "From a command to the motor", unit="s", limits=(0, 5))
    reading_noise_deg: float = setting(
        0.0, "Standard deviation of each reading", unit="degrees", limits=(0, 180)
    )
    path: Path = setting((), "Points (time_s, angle_deg)")

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_path(self.path, (2,))


@dataclass(frozen=True)
class Faults(Settings):
    """What can be wrong with a robot on its first day."""

    mount_deg: float = setting(0.0, "How far left of the neck's zero the nose points", **_ANGLE)
    right_gain_db: float = setting(0.0, "Extra gain of the right ear", unit="dB", limits=(-60, 60))
    right_delay_s: float = setting(
        0.0, "Extra delay of the right ear", unit="s", limits=(-0.1, 0.1)
    )
    drift_ppm: float = setting(
        0.0, "How fast that delay grows, as with two clocks", unit="ppm", limits=(-1000, 1000)
    )
    invert_right: bool = setting(False, "The right ear's polarity is reversed")
    dead_ear: str = setting("none", "Hears nothing", choices=("none", "left", "right"))
    copy_left: bool = setting(False, "Both channels carry the left ear")
    swap_ears: bool = setting(False, "Channel 0 carries the right ear")
    dc_offset: float = setting(0.0, "Added to both channels", unit="of full scale", limits=(-1, 1))
    clip_db: float | None = setting(None, "Where both channels clip", **_LEVEL)
    reverse_encoder: bool = setting(False, "The neck's readings have the wrong sign")
    reading_delay_s: float = setting(
        0.0, "How much too late the readings are stamped", unit="s", limits=(-5, 5)
    )


@dataclass(frozen=True)
class Scene(Settings):
    """A head among talkers and noises."""

    head: Head = setting(None, "Its impulse responses, which may hold a measured room")
    talkers: tuple[Talker, ...] = setting((), "Those to be found")
    noises: tuple[Noise, ...] = setting((), "Those not to be found")
    robot_voice: Talker | None = setting(None, "What the robot says, and from where")
    loudspeaker: Loudspeaker = setting(Loudspeaker(), "By default a perfect one, on the head")
    room: Room | None = setting(None, "Without one, there are no reflections")
    neck: Neck = setting(Neck(), "The motor")
    base_path: Path = setting((), "Points (time_s, yaw_deg) or (time_s, yaw_deg, x_m, y_m)")
    faults: Faults = setting(Faults(), "None by default")
    microphone_noise_db: float = setting(-80.0, "RMS of each microphone's own hiss", **_LEVEL)
    duration_s: float = setting(0.0, "By default, until just after speech and paths end", **_TIME)
    repeat: bool = setting(False, "Past the duration, speech and paths begin again")

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_path(self.base_path, (2, 4), _BASE_POINT)
        if len({len(point) for point in self.base_path}) > 1:
            raise BinlocError("give x_m and y_m in every point of base_path, or in none")
        if self.room and not all(self.room.holds(*point[2:]) for point in self.base_path):
            raise BinlocError("base_path leaves the room")
        if len(self.talkers) + len(self.noises) > MAX_SOURCES:
            raise BinlocError(f"a scene holds at most {MAX_SOURCES} talkers and noises")
        names = [talker.name for talker in self.talkers]
        if twice := [name for name in names if names.count(name) > 1]:
            raise BinlocError(f"two talkers are named {twice[0]!r}; give each its own name")
        if not self.duration_s:
            object.__setattr__(self, "duration_s", round(self._last_event_s() + 0.5, 2))

    @property
    def voices(self) -> tuple[Talker, ...]:
        """The talkers, then the robot if it speaks."""
        return (*self.talkers, self.robot_voice) if self.robot_voice else self.talkers

    def _last_event_s(self) -> float:
        paths = [self.neck.path, self.base_path, *(voice.path for voice in self.voices)]
        ends = [utterance.end_s for voice in self.voices for utterance in voice.speech]
        return max([0.0, *ends, *(path[-1][0] for path in paths if path)])
