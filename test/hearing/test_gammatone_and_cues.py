"""The fast kernels, against the obvious scipy expressions."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

from binloc_ros.core.hearing.cues import CENTRES_HZ, CueExtractor
from binloc_ros.core.hearing.gammatone import GammatoneBank, erb_spaced

NOISE = np.random.default_rng(0).standard_normal((4000, 2), np.float32)


def gammatone(samples, centre_hz):
    """scipy's filter. Its four pairs of poles coincide, and multiplied out they lose precision."""
    numerator, denominator = signal.gammatone(centre_hz, "iir", fs=16000)
    poles = [1, denominator[1] / 4, denominator[8] ** 0.25]
    sections = np.tile([1, 0, 0, *poles], (4, 1))
    return signal.sosfilt(sections, signal.lfilter(numerator, 1, samples, axis=0), axis=0)


def test_bands_are_equally_spaced_on_the_erb_scale_from_80_to_5000_hz():
    steps = np.diff(21.4 * np.log10(4.37e-3 * CENTRES_HZ + 1))
    assert len(CENTRES_HZ) == 32
    assert CENTRES_HZ[[0, -1]] == pytest.approx([80, 5000])
    assert steps == pytest.approx(steps.mean(), rel=1e-3)


@pytest.mark.parametrize("centres", [CENTRES_HZ, erb_spaced(50, 7900, 45), np.array([1000.0])])
def test_the_bank_is_scipys_gammatone_half_wave_rectified(centres):
    envelopes = GammatoneBank(centres).push(NOISE)
    for band, centre in enumerate(centres):
        expected = np.maximum(gammatone(NOISE, centre), 0)
        assert np.abs(envelopes[..., band] - expected).max() < 2e-3 * expected.max()


def test_silence_after_sound_decays_to_exact_zeros_and_never_to_denormals():
    bank = GammatoneBank(CENTRES_HZ)
    bank.push(NOISE)
    assert not bank.push(np.zeros((16000, 2), np.float32))[-4000:].any()
    values = np.abs(bank._filters)
    assert values[values > 0].min() >= np.finfo(np.float32).tiny


def test_cues_are_the_peak_of_the_normalised_cross_correlation_and_the_energy_ratio():
    ears = NOISE * np.float32(0.3) + np.stack([NOISE[:, 0], np.roll(NOISE[:, 0], 5)], 1)
    envelopes = np.pad(GammatoneBank(CENTRES_HZ).push(ears), ((160, 0), (0, 0), (0, 0)))
    windows = sliding_window_view(envelopes, 320, axis=0)[::160] * np.hanning(320)
    cues = CueExtractor().push(ears)

    for frame, band in np.ndindex(cues.energy.shape):
        left, right = signal.detrend(windows[frame, :, band], type="constant")
        correlation = signal.correlate(right, left)[319 - 16 : 319 + 17]
        correlation /= np.sqrt((left @ left) * (right @ right))
        best = correlation.argmax()
        lag = best - 16.0
        if 0 < best < 32:
            a, b, _ = np.polyfit([-1, 0, 1], correlation[best - 1 : best + 2], 2)
            lag -= b / (2 * a)
        energy = np.sum(windows[frame, :, band] ** 2, -1)
        ild = 10 * np.log10(energy[0] / energy[1])
        assert cues.features[frame, band] == pytest.approx([lag / 16, ild], abs=2e-3)
        assert cues.energy[frame, band] == pytest.approx(energy.sum(), rel=1e-4)


def test_a_sound_that_is_earlier_and_louder_on_the_left_has_positive_cues():
    ears = np.stack([2 * NOISE[:, 0], np.roll(NOISE[:, 0], 4)], 1)
    itd, ild = np.median(CueExtractor().push(ears).features[5:], (0, 1))
    assert itd == pytest.approx(0.25, abs=0.005)
    assert ild == pytest.approx(6.02, abs=0.05)


def test_one_silent_ear_gives_no_cues():
    cues = CueExtractor().push(NOISE * np.float32([1, 0]))
    assert not cues.energy.any()
    assert not cues.features.any()


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.integers(0, 25), max_size=6))
def test_neither_block_size_nor_audio_before_a_reset_changes_the_cues(cuts):
    extractor = CueExtractor()
    whole = extractor.push(NOISE).features
    extractor.reset()
    parts = [
        extractor.push(block).features for block in np.split(NOISE, 160 * np.sort(cuts).astype(int))
    ]
    assert np.array_equal(np.concatenate(parts), whole)
