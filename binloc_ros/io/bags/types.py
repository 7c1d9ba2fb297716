"""The message types in a bag, and the definitions that old bags do not carry."""

from typing import Any

AUDIO = "audio_common_msgs/msg/AudioDataStamped"
UNSTAMPED_AUDIO = "audio_common_msgs/msg/AudioData"
AUDIO_INFO = "audio_common_msgs/msg/AudioInfo"
JOINT_STATE = "sensor_msgs/msg/JointState"
ODOMETRY = "nav_msgs/msg/Odometry"
BOOL = "std_msgs/msg/Bool"

_DEFINITIONS = {
    UNSTAMPED_AUDIO: ["uint8[] data"],
    AUDIO: ["std_msgs/Header header", "AudioData audio"],
    AUDIO_INFO: [
        "uint8 channels",
        "uint32 sample_rate",
        "string sample_format",
        "uint32 bitrate",
        "string coding_format",
    ],
    "audio_utils_msgs/msg/AudioFrame": [
        "std_msgs/Header header",
        "string format",
        "uint32 channel_count",
        "uint32 sampling_frequency",
        "uint32 frame_sample_count",
        "uint8[] data",
    ],
    # The other audio_common_msgs gives its own meaning to AudioData and AudioInfo. Their fields
    # are the same on the wire under any name.
    "audio_common_msgs/msg/AudioStamped": ["std_msgs/Header header", "typed/Audio audio"],
    "typed/msg/Audio": ["AudioData audio_data", "AudioInfo info"],
    "typed/msg/AudioData": [
        f"{kind}[] {kind}_data" for kind in ("float32", "int32", "int16", "int8", "uint8")
    ],
    "typed/msg/AudioInfo": [f"int32 {name}" for name in ("format", "channels", "rate", "chunk")],
}


def known_types() -> Any:
    """A rosbags type store with the standard messages and the three families of audio."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS2_JAZZY)
    definitions: dict[str, Any] = {}
    for name, fields in _DEFINITIONS.items():
        definitions |= get_types_from_msg("\n".join(fields), name)
    store.register(definitions)
    return store


def embedded_types(name: str, definition: str) -> Any:
    """A rosbags type store with one type, from the text that a bag holds for it."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, name))
    return store
