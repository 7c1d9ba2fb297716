"""One router: however events are cut, ordered or shared among stages, the result is the same."""

import numpy as np
import pytest
from takes import SHAKE, record

from binloc_ros import AudioBlock, BinlocError, HeadAngles, Pipeline, RobotSpeaking, TurnSettings
from binloc_ros.core import pipeline as core
from binloc_ros.core.frames import Frames
from binloc_ros.core.tracking.own_voice import OwnVoice

S = 10**9
TAKE = record(30, SHAKE, duration_s=4)
NECK_NS = np.round(TAKE.neck_time_s * S).astype(np.int64)


def audio(samples, size):
    firsts = range(0, len(samples), size)
    return [AudioBlock(first * S // 16000, samples[first : first + size]) for first in firsts]


def events(size, neck_late_s):
    readings = list(map(HeadAngles, NECK_NS.tolist(), TAKE.neck.tolist()))

    def arrival_ns(event):
        is_audio = isinstance(event, AudioBlock)
        return event.stamp_ns + (size * S // 16000 if is_audio else neck_late_s * S)

    return sorted(audio(TAKE.samples, size) + readings, key=arrival_ns)


def azimuths(updates):
    states = [state for update in updates for state in update.states]
    return [state.speaker.azimuth if state.speaker else np.nan for state in states]


def run(events):
    pipeline = Pipeline()
    return [*map(pipeline.feed, events), pipeline.flush()]


@pytest.mark.parametrize(("size", "neck_late_s"), [(97, 0), (640, 0.2), (16000, -1)])
def test_block_size_and_arrival_order_do_not_change_the_talkers(size, neck_late_s):
    expected = azimuths(run(events(64000, 0)))
    assert np.isfinite(expected).mean() > 0.5
    np.testing.assert_allclose(azimuths(run(events(size, neck_late_s))), expected, atol=1e-3)


def test_stages_that_run_alone_give_what_they_give_together():
    together, parts = (Pipeline(turning=TurnSettings("face")) for _ in range(2))
    hearing, tracking = core.Pipeline(parts.localiser), core.Pipeline(tracker=parts.tracker)
    turning = core.Pipeline(controller=parts.controller)
    expected, commands = [], []
    for event in events(640, 0):
        expected.append(together.feed(event).command)
        tracking.feed(event)
        turning.feed(event)
        states = tracking.feed(hearing.feed(event).frames).states
        commands += [turning.feed(state).command for state in states]
    assert list(filter(None, commands)) == list(filter(None, expected)) != []


@pytest.mark.parametrize("size", [333, 64000])
def test_an_inverted_ear_silences_the_api_from_the_same_frame_at_any_block_size(size, caplog):
    samples = record(20, duration_s=4, invert_right=True).samples

    def heard(size):
        updates = run(audio(samples, size))
        assert [finding.code for finding in updates[-2].findings] == ["inverted"]
        return Frames.join([update.frames for update in updates]).count > 0

    live = heard(size)
    assert caplog.text.count("invert_right") == 1
    assert live[:100].all() and not live[-100:].any()
    np.testing.assert_array_equal(live, heard(640))


def test_an_update_unpacks_as_frames_states_and_command():
    frames, states, command = update = Pipeline().push(TAKE.samples[:16000])
    assert frames is update.frames and states is update.states and command is update.command


def test_what_is_not_an_event_is_refused():
    with pytest.raises(BinlocError, match="ndarray"):
        Pipeline().feed(TAKE.samples)


def test_a_robot_that_is_said_to_speak_for_ever_listens_again_and_says_why():
    pipeline = Pipeline()
    pipeline.feed(RobotSpeaking(0, True))
    deaf, later = (pipeline.push(TAKE.samples, start * S) for start in (50, 60))
    assert not deaf.findings and not deaf.states[-1].talkers
    assert later.states[-1].talkers and later.findings[0].code == "robot_speaking"


def test_a_long_speech_lasts_while_it_is_confirmed():
    voice = OwnVoice()
    for second in 0, 50, 100:
        voice.push(second * S, True)
    assert [voice.covers(second * S) for second in (70, 159, 161)] == [True, True, False]
