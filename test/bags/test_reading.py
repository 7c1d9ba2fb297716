"""Bags as other programs write them, read with no ROS."""

import re
import sqlite3
import tempfile
from contextlib import closing

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.bags import read_bag, types
from binloc_ros.io.bags.joint_states import JointReader
from binloc_ros.io.events import AudioBlock, HeadAngles

STORE = types.known_types()
START_NS = 1_700_000_000 * 10**9
STEP_NS = 20_000_000
PCM = np.random.default_rng(0).integers(-20000, 20000, (250, 320, 2)).astype("<i2")
SAMPLES = PCM.reshape(-1, 2) / 32768


def new(name, *fields):
    return STORE.types[name](*fields)


def header(stamp_ns):
    stamp = new("builtin_interfaces/msg/Time", *divmod(stamp_ns, 10**9))
    return new("std_msgs/msg/Header", stamp, "")


def octets(pcm):
    return np.frombuffer(pcm.tobytes(), np.uint8)


def stamped(stamp_ns, pcm):
    return new(types.AUDIO, header(stamp_ns), unstamped(stamp_ns, pcm))


def unstamped(_, pcm):
    return new(types.UNSTAMPED_AUDIO, octets(pcm))


def frame(stamp_ns, pcm):
    fields = "signed_16", pcm.shape[1], 16000, len(pcm), octets(pcm)
    end_ns = stamp_ns + len(pcm) * 10**9 // 16000
    return new("audio_utils_msgs/msg/AudioFrame", header(end_ns), *fields)


def typed(stamp_ns, pcm):
    arrays = np.empty(0, "f4"), np.empty(0, "i4"), pcm.ravel(), np.empty(0, "i1"), np.empty(0, "u1")
    info = new("typed/msg/AudioInfo", 8, pcm.shape[1], 16000, len(pcm))
    audio = new("typed/msg/Audio", new("typed/msg/AudioData", *arrays), info)
    return new("audio_common_msgs/msg/AudioStamped", header(stamp_ns), audio)


def info(topic="/audio_info", at_s=4, channels=2, rate=16000, coding="wave"):
    message = new(types.AUDIO_INFO, channels, rate, "S16LE", 0, coding)
    return [(topic, START_NS + at_s * 10**9, message)]


def audio(topic="/audio", family=stamped, pcm=PCM):
    return [
        (topic, START_NS + (index + 1) * STEP_NS, family(START_NS + index * STEP_NS, block))
        for index, block in enumerate(pcm)
    ]


def joints(*names, topic="/joint_states", late_ns=0, stamp=int, angle=float):
    """The first joint turns at 0.1 radians a second, and the others are at 1, 2, ..."""
    messages = []
    for since_ns in range(0, 5 * 10**9 + 1, STEP_NS):
        positions, none = np.array([angle(since_ns / 1e10), *range(1, len(names))]), np.empty(0)
        fields = header(stamp(START_NS + since_ns)), list(names), positions, none, none
        messages.append((topic, START_NS + since_ns + late_ns, new(types.JOINT_STATE, *fields)))
    return messages


@pytest.fixture
def record(tmp_path):
    def record(messages, storage="MCAP", compression="NONE"):
        writer = Writer(tmp_path / "bag", version=8, storage_plugin=StoragePlugin[storage])
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
        connections = {}
        with writer:
            for topic, recorded_ns, message in sorted(messages, key=lambda item: item[1]):
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
                writer.write(connections[topic], recorded_ns, STORE.serialize_cdr(message, kind))
        return tmp_path / "bag"

    return record


def events_of(kind, path, **options):
    return [event for event in read_bag(path, **options) if isinstance(event, kind)]


def heard(path, **options):
    return np.concatenate([block.samples for block in events_of(AudioBlock, path, **options)])


def assert_neck_is_aligned(path, **options):
    stamps, angles = map(np.concatenate, zip(*events_of(HeadAngles, path, **options), strict=True))
    assert len(stamps) == 251
    np.testing.assert_allclose(angles, stamps / 1e10, atol=1e-9)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("MCAP", "NONE"), ("MCAP", "STORAGE"), ("SQLITE3", "NONE"), ("SQLITE3", "FILE")],
)
def test_every_storage_gives_the_same_ears_and_neck(record, storage, compression):
    bag = record(audio() + info() + joints("head_yaw"), storage, compression)
    np.testing.assert_array_equal(heard(bag), SAMPLES)
    assert_neck_is_aligned(bag)


@pytest.mark.parametrize("name", ["bag.mcap", "metadata.yaml"])
def test_a_file_in_the_bag_serves_as_well_as_its_folder(record, name):
    np.testing.assert_array_equal(heard(record(audio() + info()) / name), SAMPLES)


@pytest.mark.parametrize("compression", ["FILE", "MESSAGE"])
@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_one_file_of_a_compressed_bag_is_read_alone(record, storage, compression, monkeypatch):
    bag = record(audio() + info() + joints("head_yaw"), storage, compression)
    (bag / "metadata.yaml").unlink()
    (file,) = bag.iterdir()
    monkeypatch.setattr(tempfile, "tempdir", str(bag))
    np.testing.assert_array_equal(heard(file), SAMPLES)
    assert_neck_is_aligned(file)
    assert list(bag.iterdir()) == [file]


@pytest.mark.parametrize("definitions", [True, False])
@pytest.mark.parametrize("family", [stamped, unstamped, frame, typed])
def test_every_audio_family_is_read_with_or_without_definitions(record, family, definitions):
    described = info() if family in (stamped, unstamped) else []
    bag = record(audio(family=family) + described + joints("neck"), "SQLITE3")
    if not definitions:
        with closing(sqlite3.connect(bag / "bag.db3")) as database:
            database.executescript(
                "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3"
            )
    np.testing.assert_array_equal(heard(bag), SAMPLES)
    assert_neck_is_aligned(bag)


def test_ears_are_picked_from_six_channels_and_never_guessed(record):
    six = np.zeros((*PCM.shape[:2], 6), "<i2")
    six[:, :, [2, 4]] = PCM
    bag = record(audio(family=frame, pcm=six))
    np.testing.assert_array_equal(heard(bag, channels=[2, 4]), SAMPLES)
    with pytest.raises(BinlocError, match="6 channels"):
        read_bag(bag)


def test_audio_after_a_lost_message_keeps_its_time(record):
    messages = audio()
    del messages[70]
    blocks = events_of(AudioBlock, record(messages + info()))
    assert sum(len(block.samples) for block in blocks) == len(SAMPLES) - 320
    for stamp_ns, samples in blocks:
        start = stamp_ns * 16000 // 10**9
        np.testing.assert_array_equal(samples, SAMPLES[start : start + len(samples)])


def test_readings_recorded_late_still_come_before_the_audio_they_cover(record):
    newest_ns = -1
    for event in read_bag(record(audio() + info() + joints("neck", late_ns=1_500_000_000))):
        if isinstance(event, HeadAngles):
            newest_ns = event.stamp_ns[-1]
        else:
            assert newest_ns >= event.stamp_ns + len(event.samples) * 10**9 // 16000


def test_joint_states_without_stamps_are_timed_by_the_recorder(record):
    assert_neck_is_aligned(record(audio() + info() + joints("neck", stamp=lambda _: 0)))


def test_joint_states_on_another_clock_are_refused(record):
    bag = record(audio() + info() + joints("neck", stamp=lambda true_ns: true_ns - START_NS + 1))
    with pytest.raises(BinlocError, match="different clocks"):
        heard(bag)


@pytest.mark.parametrize("step_s", [-100, -0.4, 0.4, 3])
def test_a_clock_that_steps_in_mid_run_is_named(record, step_s):
    def stamp(true_ns):
        return true_ns + round(step_s * 1e9) * (true_ns > START_NS + 2 * 10**9)

    with pytest.raises(BinlocError, match=re.escape(f"clocks have parted by {step_s:+.1f} s")):
        heard(record(audio() + info() + joints("neck", stamp=stamp)))


def test_joint_states_that_a_network_holds_up_are_not_on_another_clock(record):
    stall_ns, resume_ns = START_NS + 2 * 10**9, START_NS + 3_500_000_000
    messages = [
        (topic, resume_ns if stall_ns < recorded_ns < resume_ns else recorded_ns, message)
        for topic, recorded_ns, message in joints("neck")
    ]
    bag = record(audio() + info() + messages)
    np.testing.assert_array_equal(heard(bag), SAMPLES)
    assert_neck_is_aligned(bag)


@pytest.mark.parametrize(
    ("angle", "cause"),
    [
        (lambda _: np.nan, "neck in .* unusable readings"),
        (lambda x: 200 * x, "too fast for radians"),
    ],
    ids=["nan", "degrees"],
)
def test_a_joint_with_no_usable_readings_is_refused(record, angle, cause):
    with pytest.raises(BinlocError, match=cause):
        heard(record(audio() + info() + joints("neck", angle=angle)))


@pytest.mark.parametrize(
    "neck",
    [joints("neck")[:101], joints("neck", angle=lambda x: x if x <= 0.2 else np.nan)],
    ids=["stops", "nan"],
)
def test_audio_is_left_out_once_the_joint_has_failed(record, neck, caplog):
    np.testing.assert_array_equal(heard(record(audio() + info() + neck)), SAMPLES[:48000])
    assert "unknown from 3.0 to 5.0 s" in caplog.text


@pytest.mark.parametrize("neck", ["head_pan_joint", "HeadYaw", "neck_joint", "ptu_pan", "pan"])
def test_the_neck_is_found_among_other_joints_and_publishers(record, neck):
    others = joints("left_wheel", "shoulder_pan_joint", late_ns=-1) + joints()
    assert_neck_is_aligned(record(audio() + info() + others + joints(neck, "head_tilt_joint")))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.lists(st.just("neck") | st.text("abé", max_size=9), max_size=5, unique=True),
            st.integers(0, 6),
        )
    ),
    st.booleans(),
)
def test_the_shortcut_reads_joint_states_as_the_library_writes_them(layouts, little_endian):
    reader, none = JointReader("neck"), np.empty(0)
    for index, (names, count) in enumerate(2 * layouts):
        positions = np.arange(count) + index / 7
        message = new(types.JOINT_STATE, header(START_NS + index), names, positions, none, none)
        data = bytes(STORE.serialize_cdr(message, types.JOINT_STATE, little_endian=little_endian))
        position = dict(zip(names, positions, strict=False)).get("neck")
        assert reader.read(data) == (None if position is None else (START_NS + index, position))


def test_a_wheel_is_never_taken_for_the_neck(record):
    bag = record(audio() + info() + joints("left_wheel_joint"))
    with pytest.raises(BinlocError, match="one of: left_wheel_joint, none"):
        read_bag(bag)
    assert not events_of(HeadAngles, bag, joint="none")


def test_several_candidates_are_listed_and_can_be_chosen(record):
    bag = record(
        audio("/a/audio", pcm=-PCM)
        + info("/a/audio_info", channels=1)
        + audio("/b/audio")
        + info("/b/audio_info")
        + joints("head_2_joint", "head_1_joint", topic="/a/joints")
        + joints("head_1_joint", "head_2_joint", topic="/b/joints")
    )
    options = {}
    for listed, option, choice in [
        ("--audio-topic one of: /a/audio, /b/audio", "audio_topic", "/b/audio"),
        ("--joint one of: head_1_joint, head_2_joint", "joint", "head_1_joint"),
        ("--joint-topic one of: /a/joints, /b/joints", "joint_topic", "b/joints"),
    ]:
        with pytest.raises(BinlocError, match=listed):
            read_bag(bag, **options)
        with pytest.raises(BinlocError, match=r"has no .*wrong; it has: "):
            read_bag(bag, **options, **{option: "wrong"})
        options[option] = choice
    np.testing.assert_array_equal(heard(bag, **options), SAMPLES)
    assert_neck_is_aligned(bag, **options)


def test_the_stamped_twin_of_an_audio_common_topic_is_preferred(record):
    bag = record(audio("/audio", unstamped, -PCM) + audio("/audio_stamped") + info())
    np.testing.assert_array_equal(heard(bag), SAMPLES)


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        (joints("neck"), "has no audio"),
        (audio(), "AudioInfo"),
        (audio() + info(coding="mp3"), "mp3"),
        (audio() + info(channels=1), "mono"),
        (audio() + info(at_s=0) + info(at_s=2, rate=48000), "changes its sample rate"),
    ],
)
def test_audio_that_would_give_garbage_is_refused(record, messages, cause):
    with pytest.raises(BinlocError, match=cause):
        heard(record(messages))


def test_a_recording_that_was_cut_short_says_what_to_do(record):
    bag = record(audio() + info())
    (bag / "metadata.yaml").unlink()
    with pytest.raises(BinlocError, match="ros2 bag reindex"):
        read_bag(bag)


@pytest.mark.parametrize(("storage", "name"), [("MCAP", "bag.mcap"), ("SQLITE3", "bag.db3")])
def test_a_damaged_bag_is_read_or_refused_but_never_crashes(record, storage, name):
    file = record(audio(pcm=PCM[:5]) + info() + joints("neck")[:5], storage) / name
    whole = file.read_bytes()
    refusals = []

    @settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=HealthCheck)
    @given(st.integers(0, len(whole) - 1), st.binary(min_size=1, max_size=8), st.booleans())
    def damage(place, noise, cut):
        file.write_bytes(whole[:place] + (b"" if cut else noise + whole[place + len(noise) :]))
        try:
            list(read_bag(file))
        except BinlocError as error:
            refusals.append(str(error))

    damage()
    assert refusals
    assert all(name in refusal for refusal in refusals)
