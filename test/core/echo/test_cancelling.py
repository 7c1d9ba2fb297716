"""People can interrupt the robot."""

import numpy as np
import pytest
from scipy import signal
from talking_robot import VISITOR_S, assert_only_the_visitor_is_heard, take

from binloc_ros import AudioBlock, BinlocError, Pipeline, RobotAudio, RobotSpeaking, TrackerSettings
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise

S = 10**9


def run(ears, reference=None, size=640, others=(), **options):
    """`others` are events, each with the time at which it is fed."""
    pipeline, updates, others = Pipeline(**options), [], list(others)
    for first in range(0, len(ears), size):
        while others and others[0][0] < (first + size) / 16000:
            pipeline.feed(others.pop(0)[1])
        played = None if reference is None else reference[first : first + size]
        updates.append(pipeline.push(ears[first : first + size], first * S // 16000, played))
    updates += [pipeline.feed(event) for _, event in others]
    return pipeline, [*updates, pipeline.flush()]


def heard(updates):
    states = (state for update in updates for state in update.states)
    return [(x.stamp_ns / S, t.azimuth) for x in states for t in x.talkers if t.speaking]


def audio(updates):
    return np.concatenate([update.hops.samples for update in updates if update.hops])


def interruptions(updates):
    return [x for update in updates for x in update.events if x.kind == "interruption"]


def messages(reference, rate, arrival, stamp=lambda start_s: round(start_s * S), size=1000):
    starts = range(0, len(reference), size)
    return [
        (arrival(n / rate), RobotAudio(stamp(n / rate), reference[n : n + size], rate))
        for n in starts
    ]


def test_without_its_reference_the_robot_is_taken_for_a_talker():
    assert heard(run(take().ears)[1])[0][0] < 1.5


@pytest.mark.parametrize("delay_s", [0.0, 0.12, 0.5])
def test_the_visitor_is_heard_over_the_robot_and_the_delay_is_found(delay_s):
    pipeline, updates = run(*take(delay_s=delay_s))
    assert_only_the_visitor_is_heard(heard(updates))
    assert pipeline.echo.delay_s == pytest.approx(delay_s, abs=0.004)
    assert pipeline.echo.removed_db > 15
    (event,) = interruptions(updates)
    assert VISITOR_S < event.stamp_ns / S < VISITOR_S + 0.7
    assert not any(update.findings for update in updates)


def test_what_is_left_is_the_visitors_own_sound_at_both_ears():
    during = slice(round(VISITOR_S * 16000), 6 * 16000)
    clean, alone = audio(run(*take())[1])[during], audio(run(take(robot=False).ears)[1])[during]
    # The simulator draws the room's noise and reverberation alike in both.
    assert np.all(np.square(clean - alone).sum(0) < 0.2 * np.square(alone).sum(0))


def test_turning_the_head_makes_no_talker_of_the_robot():
    _, updates = run(*take(visitor=False, turn=True))
    assert not heard(updates) and not interruptions(updates)


def test_a_robot_that_clips_its_microphones_is_told_so_and_is_no_talker():
    ears, reference = take(visitor=False)
    _, updates = run((3 * ears).clip(-1, 1), reference)
    assert not heard(updates)
    assert {item.code for update in updates for item in update.findings} == {"clipping"}


@pytest.mark.parametrize("size", [100, 16000, 10**6])
def test_block_size_does_not_change_the_audio(size):
    np.testing.assert_array_equal(audio(run(*take(), size)[1]), audio(run(*take())[1]))


@pytest.mark.parametrize("arrival", [lambda _: 0, lambda t: np.ceil(t / 0.25) * 0.25])
def test_a_reference_that_comes_early_or_in_late_bursts_gives_the_same_audio(arrival):
    ears, reference = take(delay_s=0.0)
    _, updates = run(ears, others=messages(reference, 16000, arrival))
    np.testing.assert_allclose(audio(updates), audio(run(ears, reference)[1]), atol=1e-5)


@pytest.mark.parametrize(("rate", "ppm", "is_stamped"), [(22050, 200, True), (48000, -200, False)])
def test_a_reference_at_another_rate_on_a_clock_of_its_own(rate, ppm, is_stamped):
    ears, reference = take()
    played = signal.resample(reference, round(7 * rate * (1 + ppm * 1e-6)))
    stereo = (np.column_stack([played, played]) * 2**15).astype(np.int16)
    stamp = (lambda t: round(t * S)) if is_stamped else lambda _: None
    pipeline, updates = run(ears, others=messages(stereo, rate, lambda t: t // 0.2 * 0.2, stamp))
    assert_only_the_visitor_is_heard(heard(updates))
    assert pipeline.echo.drift_ppm == pytest.approx(ppm, abs=25)


def test_each_utterance_may_follow_its_stamp_by_another_delay():
    ears, reference = take(visitor=False)
    pause, said = np.zeros((16000, 2), np.float32), reference[:64000]
    stamps_s = 0.0, 4.93, 10.06
    others = [(t, RobotAudio(round(t * S), said, 16000)) for t in stamps_s]
    pipeline, updates = run(np.tile(np.concatenate([ears[:64000], pause]), (3, 1)), others=others)
    assert not heard(updates)
    assert pipeline.echo.delay_s == pytest.approx(0.06, abs=0.004)


def test_the_echo_is_found_again_after_the_reference_skips():
    ears, reference = take()
    pipeline, updates = run(ears, np.pad(np.delete(reference, slice(32000, 32800)), (0, 800)))
    assert_only_the_visitor_is_heard(heard(updates))
    assert pipeline.echo.delay_s == pytest.approx(0.17, abs=0.004)


@pytest.mark.parametrize("state", ["silent", "unrelated"])
def test_a_useless_reference_leaves_the_audio_as_it_is_and_is_named(state):
    ears, other = take().ears, np.concatenate(demo_speech("reader")[1:])
    pipeline, updates = run(ears, other[: len(ears)] * (state == "unrelated"))
    np.testing.assert_array_equal(audio(updates), audio(run(ears)[1]))
    assert pipeline.echo.state == state and state in updates[-1].findings[0].message


def test_a_reference_on_another_clock_is_named():
    ears, reference = take()
    others = messages(reference, 16000, lambda t: t, lambda t: round((1000 + t) * S))
    assert "another clock" in run(ears, others=others)[1][-1].findings[0].message


def test_robot_speaking_mutes_only_while_nothing_is_cancelled():
    (ears, reference), flag = take(), [(0, RobotSpeaking(0, True))]
    assert_only_the_visitor_is_heard(heard(run(ears, reference, others=flag)[1]))
    assert not heard(run(ears, 0 * reference, others=flag)[1])
    failing = reference * (np.arange(len(reference)) < 32000)
    assert all(time_s < 3.5 for time_s, _ in heard(run(ears, failing, others=flag)[1]))


@pytest.mark.parametrize("tail_s", [0.0, 1.5])
def test_the_tail_of_robot_speaking_is_a_setting(tail_s):
    flags = [(0, RobotSpeaking(0, True)), (4, RobotSpeaking(4 * S, False))]
    tracker = TrackerSettings(robot_speaking_tail_s=tail_s)
    first_s = heard(run(take(robot=False).ears, others=flags, tracker=tracker)[1])[0][0]
    assert 4 + tail_s < first_s < 4.7 + tail_s


def test_a_loudspeaker_beside_one_ear_is_no_fault_of_the_ears():
    reference = np.concatenate(demo_speech("reader"))[:128000]
    ears = spatialise(demo_head(), reference, 0.0) * np.float32([1, 0.3])
    assert any(update.findings for update in run(ears)[1])
    assert not any(update.findings for update in run(ears, reference)[1])


def test_damage_and_a_break_in_time_do_not_stop_the_cancelling():
    ears, reference = take()
    reference = reference.copy()
    reference[20000:20003] = np.nan, np.inf, 1e30
    pipeline = Pipeline()
    for _ in range(2):
        pipeline.feed(RobotAudio(0, reference, 16000))
        update = pipeline.feed(AudioBlock(0, ears))
        assert np.isfinite(update.hops.samples).all()
    assert_only_the_visitor_is_heard(heard([update]))


@pytest.mark.parametrize("reference", [np.zeros(9), np.zeros((10, 1, 1)), ["a"] * 10, 0.0])
def test_a_misshapen_reference_is_refused(reference):
    with pytest.raises(BinlocError):
        Pipeline().push(np.zeros((10, 2)), reference=reference)
