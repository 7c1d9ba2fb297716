"""Every node's parameters. Nothing here imports ROS."""

from dataclasses import dataclass

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.settings import Settings, setting
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.turning.settings import NO_JOINT, TurnSettings
from binloc_ros.core.voices.settings import VoiceSettings
from binloc_ros.io.microphone_settings import MicrophoneSettings, check_ears, reference_setting


@dataclass(frozen=True)
class HeadSettings(Settings):
    """What several nodes must agree on."""

    model: str = setting("default", "default, gmm, or the path of a model file")
    joint: str = setting(
        "head_yaw", f"The neck's yaw joint in joint_states, or {NO_JOINT} for a fixed head"
    )
    head_frame: str = setting("head", "The frame that turns with the ears: x ahead, y to the left")


@dataclass(frozen=True)
class SourceSettings(Settings):
    """Of whatever makes the audio."""

    publish_audio: bool = setting(
        False, "Publish the audio even though the localiser shares this process"
    )


@dataclass(frozen=True)
class AudioTopicSettings(Settings):
    """How to read another driver's audio."""

    audio_channels: tuple[int, ...] = setting(
        (0, 1), "Channels of the left and the right ear on the audio topic", limits=(0, 63)
    )
    audio_format: str = setting(
        "", "Sample format to assume until an AudioInfo comes, such as S16LE. Empty: wait for one"
    )
    audio_rate: int = setting(
        16_000, "Sample rate that goes with audio_format", unit="Hz", limits=(8000, 192_000)
    )
    audio_channel_count: int = setting(
        2, "Channel count that goes with audio_format", limits=(2, 64)
    )
    restamp: bool = setting(False, "Ignore the driver's stamps, and stamp audio as it arrives")
    reference_channel: int = reference_setting()

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ears("audio_channels", self.audio_channels, self.reference_channel)


@dataclass(frozen=True)
class RobotAudioSettings(Settings):
    """How to read what the robot plays, from a publisher that does not describe it."""

    robot_audio_format: str = setting(
        "", "Sample format to assume on robot_audio until an AudioInfo comes. Empty: wait for one"
    )
    robot_audio_rate: int = setting(
        16_000, "Sample rate that goes with robot_audio_format", unit="Hz", limits=(8000, 192_000)
    )
    robot_audio_channel_count: int = setting(
        1, "Channel count that goes with robot_audio_format", limits=(1, 64)
    )


@dataclass(frozen=True)
class PosteriorSettings(Settings):
    """Of the localiser's output."""

    posterior_period_s: float = setting(
        0.04, "The least audio in one posterior message", unit="s", limits=(0.01, 1.0), live=True
    )


@dataclass(frozen=True)
class OutputSettings(Settings):
    """Where talkers are drawn, since only their direction is known."""

    fixed_frame: str = setting(
        "base_link", "The frame that the neck turns in. With odometry, its frame is used instead"
    )
    head_position_m: tuple[float, ...] = setting(
        (0.0, 0.0, 0.0), "The head's x, y and z in fixed_frame", unit="m", limits=(-10, 10)
    )
    range_m: float = setting(
        1.5, "The nominal distance of every talker", unit="m", limits=(0.1, 100), live=True
    )
    publish_tf: bool = setting(False, "Publish a TF frame for each talker (REP-155)", live=True)
    voice_prefix: str = setting("voice_", "What comes before the id in a talker's TF frame")
    hri: bool = setting(
        False, "Publish voices and their matches with faces under /humans (ROS4HRI; needs hri_msgs)"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.head_position_m) != 3:
            raise BinlocError("head_position_m must be three numbers: x, y and z")


@dataclass(frozen=True)
class SpeechSettings(Settings):
    """Speech is personal, so it is neither separated nor published unless that is asked for."""

    separate: bool = setting(
        False, "Publish the speaker's own speech on speaker/audio, and turn to part two talkers"
    )
    separator: str = setting("default", "default, or a file from binloc train --separator")


@dataclass(frozen=True)
class CommandSettings(Settings):
    """What the neck's controller takes."""

    command_type: str = setting(
        "trajectory",
        "head_command is a JointTrajectory, a Float64MultiArray or a Float64",
        choices=("trajectory", "array", "float"),
    )
    command_joints: tuple[str, ...] = setting(
        (), "All the controller's joints, in its order, if it has more than the yaw joint"
    )


@dataclass(frozen=True)
class SceneSettings(Settings):
    """What the simulated head hears."""

    scene: str = setting("demo", "demo, or the path of a scene file")
    loop: bool = setting(True, "Play the scene again when it ends, rather than exit")
    seed: int = setting(0, "Seed of the scene's noises", limits=(0, 2**31 - 1))


@dataclass(frozen=True)
class GazeboSettings(Settings):
    """Where the ears are in Gazebo's world."""

    head_model: str = setting("dummy_head", "The model that carries the neck")


@dataclass(frozen=True)
class SweepSettings(Settings):
    """The neck's path while a calibration is recorded."""

    out: str = setting("sweep", "The bag to write. It must not exist yet")
    sweep_deg: float = setting(
        80.0, "How far to turn each way, within the neck's limits", unit="degrees", limits=(10, 180)
    )
    sweep_speed_deg: float = setting(20.0, "How fast to turn", unit="degrees/s", limits=(1, 180))
    sweep_s: float = setting(60.0, "How long to record", unit="s", limits=(1, 600))


NODES: dict[str, tuple[type[Settings], ...]] = {
    "capture": (HeadSettings, MicrophoneSettings, SourceSettings),
    "localiser": (
        HeadSettings,
        EarSettings,
        AudioTopicSettings,
        RobotAudioSettings,
        PosteriorSettings,
    ),
    "tracker": (
        *(HeadSettings, EarSettings, TrackerSettings),
        *(OutputSettings, SpeechSettings, VoiceSettings),
    ),
    "head_controller": (HeadSettings, EarSettings, TurnSettings, CommandSettings, SpeechSettings),
    "simulated_head": (HeadSettings, SceneSettings, SourceSettings, CommandSettings),
    "gazebo_ears": (HeadSettings, SceneSettings, SourceSettings, GazeboSettings),
    "sweep": (HeadSettings, AudioTopicSettings, TurnSettings, CommandSettings, SweepSettings),
}
SHARED = (HeadSettings, EarSettings)


def parameter_name(group: type[Settings], field: str) -> str:
    """What ROS calls a setting."""
    return f"ears.{field}" if group is EarSettings else field


def parameter_names(groups: tuple[type[Settings], ...]) -> list[str]:
    """What ROS calls all of these settings."""
    return [parameter_name(group, name) for group in groups for name, _, _ in group().described()]
