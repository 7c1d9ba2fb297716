"""Which of a bag's topics hold the ears and the neck."""

import re
from posixpath import basename, dirname, join

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.turning.settings import NO_JOINT
from binloc_ros.io.bags import types
from binloc_ros.io.bags.joint_states import position_offsets
from binloc_ros.io.bags.storage import Bag
from binloc_ros.io.pcm import AUDIO_TYPES

_SURVEY_NS = 5 * 10**9
_REFERENCE = "robot_audio"
_HEAD_WORDS = {"head", "neck", "ptu"}
_YAW_WORDS = {"yaw", "pan"}
_OTHER_WORDS = {"wheel", "pitch", "tilt", "roll", "shoulder", "elbow", "wrist", "finger", "gripper"}


def choose_audio(bag: Bag, topic: str | None, reference_topic: str | None = None) -> str:
    """The topic named, or else the only one with audio that is not what the robot played."""
    topics = bag.topics(*AUDIO_TYPES)
    if not topics:
        raise BinlocError(f"the bag {bag.path} has no audio of type {' or '.join(AUDIO_TYPES)}")
    if topic is None:
        # audio_common sends the same sound twice, with and without stamps.
        twins = {name.removesuffix("_stamped") for name in topics if name.endswith("_stamped")}
        others = {*twins, join("/", reference_topic or "")}
        ears = [name for name in topics if name not in others and basename(name) != _REFERENCE]
        topics = ears or topics
    return _one_of(topics, topic and join("/", topic), "audio topic", bag)


def choose_reference(bag: Bag, audio_topic: str, topic: str | None) -> str | None:
    """The topic named, or else `robot_audio` beside the ears."""
    topics = [name for name in bag.topics(*AUDIO_TYPES) if name != audio_topic]
    if topic is not None:
        return _one_of(topics, join("/", topic), "reference topic", bag)
    beside = join(dirname(audio_topic), _REFERENCE)
    return beside if beside in topics else None


def choose_audio_info(bag: Bag, audio_topic: str, guess: bool = True) -> str | None:
    """The topic that describes `audio_topic`, unless its messages describe themselves.

    Without `guess`, it must be named after that.
    """
    if audio_topic not in bag.topics(types.AUDIO, types.UNSTAMPED_AUDIO):
        return None
    topics = bag.topics(types.AUDIO_INFO)
    if (named := f"{audio_topic.removesuffix('_stamped')}_info") in topics:
        return named
    topics = [name for name in topics if guess and basename(name) != f"{_REFERENCE}_info"]
    for likely in [name for name in topics if dirname(name) == dirname(audio_topic)], topics:
        if len(likely) == 1:
            return likely[0]
    raise BinlocError(
        f"the bag {bag.path} does not say what format {audio_topic} is in: record the "
        "AudioInfo topic beside it too"
    )


def choose_beside(bag: Bag, audio_topic: str, name: str, message_type: str) -> str | None:
    """The optional input `name` in the audio's namespace, where the nodes would look for it."""
    topic = join(dirname(audio_topic), name)
    return topic if topic in bag.topics(message_type) else None


def choose_odometry(bag: Bag, audio_topic: str, topic: str | None) -> str | None:
    """The topic named, or else `odom` beside the audio. Odometry changes the fixed frame."""
    if topic is None:
        return choose_beside(bag, audio_topic, "odom", types.ODOMETRY)
    return _one_of(bag.topics(types.ODOMETRY), join("/", topic), "odom topic", bag)


def choose_joint(bag: Bag, topic: str | None, joint: str | None) -> tuple[str, str] | None:
    """The topic and the name of the joint that turns the head, if the bag has joint states."""
    topics = bag.topics(types.JOINT_STATE)
    if joint == NO_JOINT or not (topics or topic or joint):
        return None
    if topic is not None:
        topics = [_one_of(topics, join("/", topic), "joint topic", bag)]
    joints = {name: _joints_on(bag, name) for name in topics}
    names = sorted(set().union(*joints.values()))
    if joint is None:
        likely = [name for name in names if _turns_a_head(name, alone=len(names) == 1)]
        if len(likely) != 1:
            raise BinlocError(
                f"which joint in {bag.path} turns the head? Give --joint one of: "
                f"{', '.join([*names, NO_JOINT])}"
            )
        joint = likely[0]
    joint = _one_of(names, joint, "joint", bag)
    carriers = [name for name in topics if joint in joints[name]]
    return _one_of(carriers, None, "joint topic", bag), joint


def _joints_on(bag: Bag, topic: str) -> set[str]:
    """The joints with a position in the topic's first seconds. It may have several publishers."""
    names: set[str] = set()
    end_ns = None
    for _, recorded_ns, data in bag.messages([topic], raw=topic):
        end_ns = end_ns or recorded_ns + _SURVEY_NS
        if recorded_ns > end_ns:
            break
        names.update(position_offsets(data)[0])
    return names


def _turns_a_head(name: str, alone: bool) -> bool:
    """True of head_pan_joint, HeadYaw and neck; not of an arm's shoulder_pan_joint."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name)} - {"joint"}
    if words & _OTHER_WORDS:
        return False
    plain = bool(words) and words <= _HEAD_WORDS | _YAW_WORDS
    return alone or plain or bool(words & _HEAD_WORDS and words & _YAW_WORDS)


def _one_of(choices: list[str], wanted: str | None, kind: str, bag: Bag) -> str:
    listed = ", ".join(choices) or "none"
    if wanted is None and len(choices) > 1:
        option = f"--{kind.replace(' ', '-')}"
        raise BinlocError(f"the bag {bag.path} has several {kind}s. Give {option} one of: {listed}")
    if wanted is not None and wanted not in choices:
        raise BinlocError(f"the bag {bag.path} has no {kind} {wanted}; it has: {listed}")
    return wanted or choices[0]
