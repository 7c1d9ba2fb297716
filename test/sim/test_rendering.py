"""The simulated ears hear what real ones would."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.head import Head, lag
from binloc_ros.sim.bundled import DATA, demo_head, demo_speech
from binloc_ros.sim.convolver import Convolver, partition
from binloc_ros.sim.render import spatialise
from binloc_ros.sim.scene import Faults, Neck, Noise, Room, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation, Truth

RATE = 16_000
NOISE = np.random.default_rng(0).standard_normal(RATE)
CLICK = np.eye(1, 160)[0]


def talker(sound=NOISE, azimuth_deg=0.0, **options):
    return Talker(speech=(Utterance(sound),), azimuth_deg=azimuth_deg, **options)


def render(*talkers, head=None, block=640, seed=0, **options):
    scene = Scene(head or demo_head(), talkers, **{"microphone_noise_db": -200} | options)
    return np.concatenate([b.samples for b in Simulation(scene, seed).blocks(block)])


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def similarity(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def test_what_is_bundled_stays_under_two_megabytes():
    assert sum(path.stat().st_size for path in DATA.rglob("*") if path.is_file()) < 2_000_000
    assert [len(demo_speech(voice)) for voice in ("reader", "cards", "orders", "")] == [5, 5, 3, 13]


def test_a_talker_on_the_left_reaches_the_left_ear_first_and_louder():
    left, right = render(talker(azimuth_deg=60)).T
    assert 0.4e-3 < lag(left, right) / RATE < 0.65e-3
    assert decibels(left) > decibels(right) + 6


def test_the_convolver_agrees_with_scipy():
    random = np.random.default_rng(1)
    early, tail = random.standard_normal((2, 300)), random.standard_normal((2, 500))
    sound, convolver = random.standard_normal(1600), Convolver(300, tail)
    filters, rows = partition(early[None]), np.zeros(3, int)
    heard = [convolver.push(part, filters, rows) for part in np.split(sound, 5)]
    expected = signal.fftconvolve(sound[None], tail + np.pad(early, [(0, 0), (0, 200)]), axes=-1)
    np.testing.assert_allclose(np.concatenate(heard), expected[:, :1600].T, atol=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {"neck": Neck(start_deg=70)},
        {"base_path": ((0, 70),)},
        {"neck": Neck(start_deg=20), "base_path": ((0, 30),), "faults": Faults(mount_deg=20)},
    ],
)
def test_turning_the_head_left_moves_the_sound_right(options):
    heard = render(talker(azimuth_deg=27), **options)[:RATE]
    assert similarity(heard, spatialise(demo_head(), NOISE, np.radians(-43))) > 0.9999


def test_a_measured_room_keeps_its_whole_tail():
    head = demo_head()
    tails = np.random.default_rng(2).standard_normal((72, 2, 4000)).astype(np.float32) / 50
    room = replace(head, responses=np.concatenate([head.responses, tails], axis=-1))
    heard = render(talker(azimuth_deg=40), head=room)[:RATE]
    assert similarity(heard, spatialise(room, NOISE, np.radians(40))) > 0.9999


def test_half_a_circle_of_measurements_cannot_render_a_talker_behind():
    head = demo_head()
    front = np.abs(head.azimuth) < 1.6
    half = Head(head.responses[front], head.azimuth[front], head.elevation[front])
    beside = render(talker(azimuth_deg=100), head=half)
    assert similarity(beside, render(talker(azimuth_deg=80))) > 0.9999
    with pytest.raises(BinlocError, match="150 degrees off the nose"):
        render(talker(azimuth_deg=150), head=half)


@pytest.mark.parametrize(
    ("walk", "turn"), [((), ((0, 0), (1, 500))), (((0, 0, 1), (1, 90, 2)), ())]
)
@pytest.mark.parametrize("room", [None, Room(t60_s=0.2)])
def test_nothing_clicks_as_the_neck_or_a_talker_moves(walk, turn, room):
    tone = np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)
    heard = render(talker(tone, path=walk), neck=Neck(path=turn), room=room)
    highs = signal.sosfilt(signal.butter(8, 2000, "high", fs=RATE, output="sos"), heard, axis=0)
    steady = slice(6000, 15000)
    assert np.abs(highs[steady]).max() < 1e-3 * np.abs(heard[steady]).max()


@settings(derandomize=True, max_examples=8, deadline=None)
@given(hops=st.integers(1, 130), start_s=st.floats(0, 0.3))
def test_block_size_does_not_change_the_sound(hops, start_s):
    walker = Talker(speech=(Utterance(NOISE[:7001], start_s),), path=((0, 0), (1, 50)))
    options = {
        "room": Room(t60_s=0.1),
        "neck": Neck(path=((0, 0), (0.5, 60))),
        "noises": (Noise(NOISE[:900], "head", while_turning=True), Noise(NOISE[:999], "room")),
        "faults": Faults(right_delay_s=1e-4, drift_ppm=-500),
        "microphone_noise_db": -60,
        "duration_s": 0.8,
    }
    np.testing.assert_allclose(
        render(walker, block=160 * hops, **options), render(walker, **options), atol=1e-5
    )


def test_the_seed_decides_the_noise():
    first, again, other = (render(noises=(Noise(),), seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert abs(similarity(first, other)) < 0.2


def test_speech_is_as_loud_as_the_scene_says_whatever_its_own_level():
    speech = demo_speech()[0]
    loud = decibels(render(talker(speech / 100, 40, level_db=-20)))
    assert loud == pytest.approx(-20, abs=5)
    assert decibels(render(talker(speech * 100, 40, level_db=-50))) == pytest.approx(loud - 30)


@pytest.mark.parametrize("t60_s", [0.3, 0.8])
def test_a_room_decays_in_its_reverberation_time(t60_s):
    response = render(talker(CLICK), room=Room(t60_s=t60_s), duration_s=1.0)
    remaining = np.cumsum(np.square(response).sum(1)[::-1])[::-1]
    start, end = np.searchsorted(-remaining / remaining[0], [-(10**-1), -(10**-3)])
    assert 3 * (end - start) / RATE == pytest.approx(t60_s, rel=0.15)


def test_a_near_wall_reflects_from_its_own_side_at_the_right_time():
    hall = Room((40, 40, 40), t60_s=3, head_position_m=(20, 1, 20))
    dry = render(talker(CLICK, 90, distance_m=1), duration_s=0.02)
    left, right = (render(talker(CLICK, 90, distance_m=1), room=hall, duration_s=0.02) - dry).T
    assert decibels(right) > decibels(left) + 6
    assert lag(dry[:, 0], right) == pytest.approx(2 / 343 * RATE, abs=1)


def reflection(room, **place):
    """What a room adds in the first 10 ms, against the direct sound."""
    dry = render(talker(CLICK, **place), duration_s=0.01)
    return render(talker(CLICK, **place), room=room, duration_s=0.01) - dry, dry


def test_a_hard_wall_reflects_as_much_as_the_scene_says():
    hall = Room((40, 40, 40), t60_s=0.2, head_position_m=(20, 0.5, 20), near_wall=0.9)
    echo, _ = reflection(hall, azimuth_deg=0, distance_m=3)
    image = render(talker(CLICK, -np.degrees(np.arctan(1 / 3)), distance_m=3), duration_s=0.01)
    assert decibels(echo) - decibels(image) == pytest.approx(20 * np.log10(2.7 / 10**0.5), abs=0.3)


def test_a_table_reflects_a_talker_above_it_and_nobody_below():
    hall = Room((40, 40, 40), t60_s=0.2, table_m=0.4)
    echo, dry = reflection(hall, distance_m=1.5)
    assert lag(dry[:, 0], echo[:, 0]) == pytest.approx(0.2 / 343 * RATE, abs=1)
    assert np.abs(reflection(hall, distance_m=1.5, height_m=-0.6)[0]).max() < 1e-6


def test_a_talker_above_one_ear_sounds_nearer_the_median_plane():
    above = render(talker(azimuth_deg=90, distance_m=2, height_m=2))
    assert similarity(above, render(talker(azimuth_deg=45))) > 0.9999


def test_a_talker_above_is_heard_through_the_ring_that_was_measured_there():
    flat = demo_head()
    elevation = np.repeat([0, 0.5], len(flat.azimuth))
    head = Head(np.vstack([flat.responses, -flat.responses]), np.tile(flat.azimuth, 2), elevation)
    assert similarity(render(talker(height_m=0.8), head=head), render(talker())) < -0.9999


def test_a_near_talker_is_louder_in_the_near_ear_than_a_far_one():
    near, far = (render(talker(azimuth_deg=90, distance_m=metres)).T for metres in (0.25, 1.5))
    assert 5 < decibels(near[0]) - decibels(near[1]) - decibels(far[0]) + decibels(far[1]) < 9


def test_diffuse_noise_is_alike_at_the_two_ears_only_at_low_frequencies():
    left, right = render(noises=(Noise("white"),), duration_s=4).T
    hertz, coherence = signal.coherence(left, right, RATE, nperseg=1024)
    assert coherence[hertz == 125] > 0.5
    assert coherence[hertz > 2000].mean() < 0.15


def test_a_servo_whines_only_while_the_neck_moves():
    servo = Noise("hum", "head", while_turning=True)
    heard = render(noises=(servo,), neck=Neck(path=((0.5, 0), (1.0, 40))))
    assert decibels(heard[9000:15000]) > -60
    assert max(decibels(heard[:8000]), decibels(heard[17000:])) < -150


def test_the_robots_voice_turns_with_its_head_and_is_flagged():
    voice = talker(azimuth_deg=30)
    turning = {"robot_voice": voice, "neck": Neck(path=((0, 0), (1, 80)))}
    np.testing.assert_allclose(render(**turning), render(voice), atol=1e-5)
    flags = [block.robot_speaking for block in Simulation(Scene(demo_head(), **turning)).blocks()]
    assert flags == [True] * 25 + [False] * 13


def test_the_truth_says_who_speaks_and_begins_again_when_the_scene_repeats():
    word = np.concatenate([NOISE[:1600], NOISE[:1600] / 1000])
    speaker = Talker(speech=(Utterance(word, 0.2),), azimuth_deg=-120)
    simulation = Simulation(Scene(demo_head(), (speaker,), duration_s=0.5, repeat=True))
    truth = Truth.join([block.truth for block in simulation.blocks(duration_s=1.0)])
    assert np.array_equal(truth.stamp_ns, np.arange(100) * 10**7)
    assert np.flatnonzero(truth.speaking).tolist() == [*range(20, 40), *range(70, 90)]
    assert np.flatnonzero(truth.audible).tolist() == [*range(20, 30), *range(70, 80)]
    np.testing.assert_allclose(np.degrees(truth.azimuth), -120)


def test_another_simulator_can_move_the_neck_and_the_talkers():
    simulation = Simulation(Scene(demo_head(), (talker(name="guest"),)))
    simulation.step()
    simulation.move_talker("guest", 0.0, 1.5)
    blocks = [simulation.step(1600, head_angle=np.radians(30)) for _ in range(3)]
    expected = spatialise(demo_head(), NOISE, np.radians(60))[3840:5440]
    assert similarity(blocks[-1].samples, expected) > 0.999
    with pytest.raises(BinlocError, match="only: guest"):
        simulation.move_talker("host", 1.0, 1.0)
