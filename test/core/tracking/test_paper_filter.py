import numpy as np
import pytest
from ideal_ears import degrees_off, hear, ramp, state_at, times, track
from scipy import signal

from binloc_ros import Localiser
from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.correlogram import summed_correlogram, true_or_clutter
from binloc_ros.core.tracking.resampling import systematic
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise


@pytest.mark.parametrize("draw", [0.0, 0.4, 0.999999])
def test_systematic_resampling_gives_each_particle_its_share_to_within_one(draw):
    weights = np.array([0.0, 0.5, 0.0, 0.123, 0.377, 0.0])
    parents = np.empty(100, np.int64)
    systematic(7 * weights, draw, parents)
    children = np.bincount(parents, minlength=len(weights))
    assert np.abs(children - 100 * weights).max() <= 1
    assert not children[weights == 0].any()


def test_the_correlogram_is_the_sum_of_scipys_normalised_correlations():
    frame = np.random.default_rng(0).random((2, 320, 64), np.float32)
    correlogram, _ = summed_correlogram(frame)
    left, right = (frame - frame.mean(1, keepdims=True)) / frame.std(1, keepdims=True)
    full = sum(signal.correlate(right[:, band], left[:, band]) for band in range(64)) / 320
    reach = len(correlogram) // 2
    assert correlogram == pytest.approx(full[319 - reach : 320 + reach], abs=1e-3)


def test_each_peak_may_be_the_talker_on_either_side_and_the_rest_is_clutter():
    likelihood = dict(
        zip(np.degrees(AZIMUTHS).round(), true_or_clutter(np.radians([-40, 10])), strict=True)
    )
    assert likelihood[-40] == pytest.approx(likelihood[10], rel=0.01)
    assert likelihood[10] == pytest.approx(likelihood[170])
    assert likelihood[10] > 10 * likelihood[60] > 0


@pytest.mark.parametrize("model", ["correlogram", "gmm"])
def test_either_observation_model_finds_the_seat_that_speaks(model):
    speech, seats = demo_speech("reader")[0][:24_000], (-50, -25, 0, 25, 50)
    localiser = Localiser(model)
    frames = Frames.join(
        [localiser.push(spatialise(demo_head(), speech, np.radians(seats[k]))) for k in (3, 0)]
    )
    states = track(frames, np.zeros(len(frames)), seats_deg=seats, filter="paper")
    current = np.array([state.current for state in states])
    assert np.mean(current == np.repeat([3, 0], 38)[: len(current)]) > 0.8


def test_noisy_head_angles_are_improved_on():
    time_s = times(6)
    head = ramp(time_s, (2, 0), (3, 25))
    readings = np.random.default_rng(0).normal(head, np.radians(20))
    frames = hear(time_s, [(25, 0, 6)], head)
    states = track(frames, readings, seats_deg=(-25, 25), head_sigma_deg=20, filter="paper")
    assert np.degrees(np.std([state.head for state in states] - head[3::4])) < 4


def test_without_seats_one_talker_is_followed_anywhere_on_the_circle():
    time_s = times(6)
    head = np.radians(25) * np.sin(2 * time_s)
    states = track(hear(time_s, [(160, 0, 3), (-30, 3, 6)], head), head, filter="paper")
    assert degrees_off(state_at(states, 2.8).speaker.azimuth, 160) < 4
    assert degrees_off(states[-1].speaker.azimuth, -30) < 4
