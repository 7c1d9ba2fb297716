"""Each step of the room filter, run as plain Python, against the textbook's expression."""

import os
import subprocess
import sys

import numpy as np
import pytest
from ideal_ears import hear, times
from scipy.stats import norm

from binloc_ros.core.angles import AZIMUTHS, lateral, wrap
from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.tracking import births, deaths, kalman, measure, particles, predict, update
from binloc_ros.core.tracking.associate import associate
from binloc_ros.core.tracking.estimate import estimate
from binloc_ros.core.tracking.neck import Neck, move_neck
from binloc_ros.core.tracking.observation import Peak, innovate, likelihood
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.state import (
    AZIMUTH,
    BIAS,
    CUE_BIAS,
    FREE,
    KINDS,
    MOTIONS,
    NEARNESS,
    NOBODY,
    RATE,
    RESTING,
    SCALE,
    TENTATIVE,
    TURNING,
    Input,
    View,
    empty_state,
)

MODEL, TRAITS, AHEAD = Parameters(), Traits(), View(0.0, 0.0, 0.0)
GIVEN = Input(0.04, 0.0, 0.0, 0j, 0.0, -1.0, True, False, 0.0, 0.0, 30.0, 0.5)


def belief(seed=0):
    rng = np.random.default_rng(seed)
    root = 0.03 * rng.standard_normal((6, 6))
    return np.array([0.6, 0.2, 0.5, 0.05, 0.01, 0.1]) + 0.03 * rng.random(6), root @ root.T


def jacobian(function, at):
    return np.transpose([(function(at + d) - function(at - d)) / 2e-6 for d in 1e-6 * np.eye(6)])


def peak(degrees, mass=1.0, cue=0.0):
    return Peak(mass, np.sin(np.radians(degrees)), 0.03**2, cue)


def with_talkers(*degrees):
    state = empty_state()
    for row, each in enumerate(degrees):
        births.initiate(state.tracks, peak(each), AHEAD, 0.0, MODEL, TRAITS)
        births.name(state.tracks, row)
    return state


def hypotheses(state, row=0):
    return state.tracks.weight[row], state.tracks.mean[row], state.tracks.covariance[row]


def test_measure_gives_the_moments_of_each_peak_of_the_folded_posterior():
    state, frames = empty_state(), hear(times(0.4), [(30, 0, 1), (-160, 0, 1)])
    frames.probability[:, np.cos(AZIMUTHS) < 0] *= 0.5
    traits = TRAITS._replace(floor=0.0, shortfall=0.0, gain=1.0)
    measure.fold(state.memory, frames.probability, frames.count, 0.0, MODEL, traits)
    measure.find_peaks(state.memory, state.peaks, MODEL, traits)
    for row, side in zip(np.argsort(state.peaks.sine[:2]), (-1, 1), strict=True):
        mass = frames.intensity[-1] * (np.sign(lateral(AZIMUTHS)) == side)
        centre = np.average(lateral(AZIMUTHS), weights=mass)
        cue = np.average(np.sign(np.cos(AZIMUTHS)), weights=mass)
        found = state.peaks.mass[row], state.peaks.sine[row], state.peaks.cue[row]
        assert found == pytest.approx((mass.sum(), np.sin(centre), cue), abs=1e-3)
    assert not state.peaks.mass[2:].any()


def test_measure_leaves_out_what_stays_put_through_a_turn():
    state, frames = empty_state(), hear(times(0.4), [(30, 0, 1)])
    for turned in 0.0, MODEL.swept:
        measure.fold(state.memory, frames.probability[:4], frames.count[:4], turned, MODEL, TRAITS)
    assert state.memory.free.sum() < 0.1 * state.memory.mass.sum()


def test_predict_walks_as_the_constant_velocity_model_does():
    mean, covariance = belief()
    dt, kept = 0.5, np.exp(-0.5 / 2)
    move = np.diag([1, 1, kept, 1, 1, 1.0])
    move[AZIMUTH, RATE] = dt
    noise = np.diag([0, MODEL.pace_change**2 * dt, 0, 0, 0, 0])
    expected = move @ (covariance + noise) @ move.T
    expected[NEARNESS, NEARNESS] += (1 - kept**2) * predict.NEARNESS_VARIANCE
    azimuth = mean[AZIMUTH] + dt * mean[RATE]
    predict.walk(mean, covariance, dt, MODEL)
    assert mean[AZIMUTH] == pytest.approx(azimuth)
    np.testing.assert_allclose(covariance, expected, atol=1e-12)


def test_predict_keeps_a_talker_where_they_are_as_the_base_drives():
    def seen_after(x):
        place = np.exp(1j * x[AZIMUTH]) / x[NEARNESS] - (0.4 - 0.3j)
        return np.array([np.angle(place), x[RATE], 1 / abs(place), *x[SCALE:]])

    mean, covariance = belief()
    move, expected = jacobian(seen_after, mean), seen_after(mean)
    expected_covariance = move @ covariance @ move.T
    predict.drive(mean, covariance, 0.4 - 0.3j)
    np.testing.assert_allclose(mean, expected)
    np.testing.assert_allclose(covariance, expected_covariance, atol=1e-9)


def test_merging_matches_the_moments_of_the_mixture_across_the_seam_behind():
    (first, spread), (second, other) = belief(1), belief(2)
    first[AZIMUTH], second[AZIMUTH] = 3.1, 3.3
    mean, apart = 0.7 * first + 0.3 * second, second - first
    expected = 0.7 * spread + 0.3 * other + 0.21 * np.outer(apart, apart)
    second[AZIMUTH] = wrap(3.3)
    kalman.merge(first, spread, second, other, 0.3)
    np.testing.assert_allclose(wrap(first - mean), 0, atol=1e-12)
    np.testing.assert_allclose(spread, expected)


def expected_sine(x, view=AHEAD):
    angle = x[AZIMUTH] - view.yaw - TRAITS.lag_s * (x[RATE] - view.rate)
    return (1 + x[SCALE]) * np.sin(angle) + x[BIAS]


def test_the_observation_model_is_linearised_as_in_the_extended_kalman_filter():
    (mean, covariance), view = belief(), View(-0.2, 1.0, 0.0)
    gradient = jacobian(lambda x: expected_sine(x, view), mean)
    found = innovate(mean, covariance, peak(50), view, TRAITS)
    assert found.sine == pytest.approx(peak(50).sine - expected_sine(mean, view))
    assert found.gradient == pytest.approx(gradient, abs=1e-6)
    assert found.variance == pytest.approx(gradient @ covariance @ gradient + 0.03**2)


def test_associate_shares_a_peak_by_bayes_rule():
    state, heard = with_talkers(20, 26), peak(22, mass=0.8)
    state.tracks.speaking[:2] = 0.1, 0.9
    state.peaks.mass[0], state.peaks.sine[0], state.peaks.variance[0] = heard[:3]
    associate(state.peaks, state.tracks, AHEAD, NOBODY, 1.0, False, MODEL, TRAITS)
    densities = [likelihood(*hypotheses(state, k), heard, AHEAD, MODEL, TRAITS) for k in (0, 1)]
    claims = np.append((MODEL.onset + np.array([0.1, 0.9])) * densities, MODEL.newcomer)
    assert state.peaks.share[0, [0, 1, NOBODY]] == pytest.approx(0.8 * claims / claims.sum())


def test_the_likelihood_is_the_mixture_of_the_hypotheses_densities():
    weight, mean, covariance = hypotheses(with_talkers(20))
    found = [
        innovate(*each, peak(23), AHEAD, TRAITS) for each in zip(mean, covariance, strict=True)
    ]
    densities = [norm.pdf(each.sine, 0, each.variance**0.5) for each in found]
    total = likelihood(weight, mean, covariance, peak(23), AHEAD, MODEL, TRAITS)
    assert total == pytest.approx(weight @ densities, rel=1e-3)


def test_update_is_that_of_probabilistic_data_association():
    state, heard, share = with_talkers(30), peak(34), 0.7
    weight, mean, covariance = hypotheses(state)
    weight[:] = np.eye(len(weight))[0]
    x, p = mean[0].copy(), covariance[0].copy()
    h, innovation = jacobian(expected_sine, x), heard.sine - expected_sine(x)
    gain = p @ h / (h @ p @ h + heard.variance)
    spread = share * (1 - share) * innovation**2 * np.outer(gain, gain)
    update.update_place(
        weight, mean, covariance, heard, share, AHEAD, MODEL, TRAITS, state.tracks.work
    )
    np.testing.assert_allclose(mean[0], x + share * gain * innovation, atol=1e-8)
    np.testing.assert_allclose(covariance[0], p - share * np.outer(gain, h @ p) + spread, atol=1e-8)


def test_update_weighs_the_sides_by_the_cue_but_never_settles_them_by_it():
    state, heard = with_talkers(30), peak(30, cue=0.3)
    weight = state.tracks.weight[0]
    update.update_side(*hypotheses(state), heard, 1.0, AHEAD, MODEL, TRAITS, state.tracks.work)
    sigma = np.sqrt(TRAITS.cue_bias**2 + MODEL.cue_steps * TRAITS.cue_spread**2)
    odds = norm.pdf(0.3, TRAITS.cue, sigma) / norm.pdf(0.3, -TRAITS.cue, sigma)
    assert weight[:KINDS].sum() / weight[KINDS:].sum() == pytest.approx(odds)
    for _ in range(50):
        arguments = peak(30, cue=1.0), 1.0, AHEAD, MODEL, TRAITS, state.tracks.work
        update.update_side(*hypotheses(state), *arguments)
    assert weight[:KINDS].sum() == pytest.approx(update.CUE_SURE)
    assert state.tracks.mean[0, KINDS, CUE_BIAS] > 1


def test_speaking_is_the_forward_step_of_a_hidden_markov_model():
    on, off = MODEL.speaks_per_s * 0.04, MODEL.pauses_per_s * 0.04
    prior = np.array([0.7, 0.3]) @ [[1 - on, on], [off, 1 - off]]
    news = np.sqrt(0.4) - MODEL.lingering * np.sqrt(0.1)
    ratio = np.exp(MODEL.heard_odds * news - MODEL.unheard_odds + MODEL.masked_odds * 0.5)
    posterior = prior * [1, ratio]
    found = update.update_speaking(0.3, 0.4, 0.1, 0.5, 0.04, MODEL)
    assert found == pytest.approx(posterior[1] / posterior.sum())


def test_every_hypothesis_is_born_expecting_its_peak_and_little_else():
    state = with_talkers(25)
    for mean, covariance in zip(*hypotheses(state)[1:], strict=True):
        found = innovate(mean, covariance, peak(25), AHEAD, TRAITS)
        assert found.sine == pytest.approx(0, abs=1e-9)
        assert found.variance == pytest.approx(2 * 0.03**2, rel=0.5)
    assert np.degrees(state.tracks.mean[0, ::KINDS, AZIMUTH]) == pytest.approx([25, 155])


@pytest.mark.parametrize("heard", [0.7, 1.0])
def test_a_tentative_talker_is_confirmed_when_the_evidence_adds_up(heard):
    tracks = empty_state().tracks
    births.initiate(tracks, peak(0, heard), AHEAD, 0.0, MODEL, TRAITS)
    for _ in range(int(np.ceil(MODEL.proof_s / (heard - MODEL.bar) / 0.04))):
        assert tracks.id[0] == TENTATIVE
        births.confirm(tracks, 0, MODEL.bar, 0.04, MODEL)
    assert tracks.id[0] == 0


def test_a_talker_dies_of_silence_and_a_tentative_one_of_disproof_too():
    tracks = with_talkers(0, 40).tracks
    tracks.id[1], tracks.evidence_s[:2], tracks.silent_s[:2] = TENTATIVE, -1.0, 5.0
    assert [deaths.is_gone(tracks, row, 30.0, MODEL) for row in (0, 1)] == [False, True]
    assert deaths.is_gone(tracks, 0, 4.0, MODEL)


@pytest.mark.parametrize(("degrees", "survivor"), [(24, FREE), (40, 1)])
def test_two_talkers_in_one_place_become_the_elder(degrees, survivor):
    tracks = with_talkers(20, degrees).tracks
    deaths.join_elder(tracks, 1, MODEL)
    assert tracks.id[:2].tolist() == [0, survivor]


def test_a_turning_neck_is_a_kalman_filter_over_its_angle_and_speed():
    x, p, dt = np.array([0.1, 2.0]), np.array([[0.01, 0.02], [0.02, 1.0]]), GIVEN.dt
    given = GIVEN._replace(neck=0.2, precision=100.0)
    neck, chance = move_neck(Neck(*x, *p[np.triu_indices(2)]), TURNING, TURNING, given, MODEL)
    move = np.array([[1, dt], [0, 1]])
    x, p = move @ x, move @ (p + np.diag([0, MODEL.turn_change**2 * dt])) @ move.T
    innovation, variance = 0.2 - (x[0] - x[1] * dt / 2), p[0, 0] + 0.01
    x, p = x + p[0] / variance * innovation, p - np.outer(p[0], p[0]) / variance
    assert neck == pytest.approx((*x, *p[np.triu_indices(2)]))
    prior = np.exp(-MODEL.rests_per_s * dt)
    assert chance == pytest.approx(prior * norm.pdf(innovation, 0, variance**0.5))


def test_resampling_keeps_the_weight_of_each_speaker_and_motion():
    state, given = with_talkers(0, 25), GIVEN._replace(precision=20.0)
    state.peaks.mass[0], state.peaks.sine[0], state.peaks.variance[0] = peak(25)[:3]
    for _ in range(4):
        particles.propose(state, given, MODEL, TRAITS)
        particles.resample(state, given, TRAITS)
    total, drawn = state.proposals.total, state.particles
    found = np.bincount(drawn.speaker * MOTIONS + drawn.motion, drawn.weight, len(total))
    np.testing.assert_allclose(found, total / total.sum(), atol=1e-8)
    assert total.argmax() == 1 * MOTIONS + RESTING


def test_the_estimate_has_the_moments_of_the_likelier_side():
    state = with_talkers(35)
    weight, mean, covariance = hypotheses(state)
    weight[:] = 0.05, 0.03, 0.02, 0.5, 0.1, 0.3
    behind, share = mean[KINDS:, AZIMUTH], weight[KINDS:] / 0.9
    variance = share @ (covariance[KINDS:, AZIMUTH, AZIMUTH] + (behind - share @ behind) ** 2)
    found = estimate(state.tracks, 0, 0.0, 0.0, TRAITS)
    assert (found.azimuth, found.side_probability) == pytest.approx((share @ behind, 0.9))
    assert found.sigma**2 == pytest.approx(variance + TRAITS.offset**2)
    assert found.range_m == 0


SCRIPT = """
from ideal_ears import *
time_s = times(1.2)
head = ramp(time_s, (0.6, 0), (0.8, 20))
for sigma in 0, 3:
    print(track(hear(time_s, [(140, 0, 2)], head), head, head_sigma_deg=sigma)[-1].speaker.azimuth)
"""


def test_the_whole_filter_gives_the_same_without_the_compiler(capsys):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    plain = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)
    exec(SCRIPT, {})
    compiled = np.array(capsys.readouterr().out.split(), float)
    assert np.array(plain.split(), float) == pytest.approx(compiled, abs=1e-4)
    assert np.degrees(compiled) == pytest.approx(140, abs=3)
