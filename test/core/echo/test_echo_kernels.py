"""The canceller's own sums, against the libraries'."""

import numpy as np
import pytest

from binloc_ros.core import fft
from binloc_ros.core.echo.cues import BANDS, CUE_COUNT
from binloc_ros.core.echo.echo_filter import EchoFilter
from binloc_ros.core.echo.tape import Tape
from binloc_ros.io.suppressor import load_suppressor

RNG = np.random.default_rng


def test_the_transform_is_numpys():
    work, signals = np.zeros(1, fft.FFT).view(np.recarray)[0], RNG(0).normal(size=(2, fft.SIZE))
    expected = np.fft.rfft(signals)[:, : fft.BINS]
    work.signals[:], spectra = signals, np.zeros((2, 2, fft.BINS), np.float32)
    fft.forward(work, spectra)
    np.testing.assert_allclose(spectra[:, 0] + 1j * spectra[:, 1], expected, atol=1e-4)
    fft.inverse(work, spectra)
    fft.read_half(work, 1, half := np.zeros((2, fft.STEP)))
    np.testing.assert_allclose(half, np.fft.irfft(expected, fft.SIZE)[:, fft.STEP :], atol=1e-5)


def steps(reference, ears):
    echo_filter = EchoFilter(load_suppressor().weights)
    echo_filter.start(1.0)
    reference = np.pad(reference, 8000).astype(np.float32)
    echo_filter.seek(reference, -8000, 0)
    for step in ears.astype(np.float32).reshape(-1, fft.STEP, 2):
        yield echo_filter, echo_filter.step(reference, -8000, step)


def test_the_filter_finds_each_ears_response_through_a_saturating_loudspeaker():
    reference, response = RNG(0).normal(0, 0.1, 64000), RNG(1).normal(0, 0.1, (2, 100))
    sound = 0.3 * np.tanh(reference / 0.3)
    ears = np.column_stack([np.convolve(sound, ear)[: len(sound)] for ear in response])
    *_, (echo_filter, (*_, before, after)) = steps(reference, ears)
    assert after < before * 1e-3  # A linear filter would leave 1e-2.
    assert np.corrcoef(echo_filter.response()[:, :100].ravel(), response.ravel())[0, 1] > 0.99


@pytest.mark.torch
def test_the_network_is_the_one_that_torch_trains():
    import torch

    from binloc_ros.training.suppressor.train import Network

    cues, said, reference = [], [], RNG(0).normal(0, 0.1, 6400)
    for echo_filter, _ in steps(reference, reference[:, None] + RNG(1).normal(0, 0.03, (6400, 2))):
        state = echo_filter.state[0]
        cues.append(state["cues"]["values"].reshape(1, -1, CUE_COUNT)[:, 1:-1].copy())
        said.append(state["suppressor"]["outputs"][: BANDS + 1].copy())
    expected = Network(load_suppressor().weights)(torch.tensor(np.array(cues))).sigmoid()
    np.testing.assert_allclose(said, expected[:, 0].detach(), atol=2e-3)


def test_a_tape_reads_as_an_endless_array_would():
    rng, tape, whole = RNG(0), Tape(0), np.zeros(3_000_000, np.float32)
    for _ in range(100):
        start = tape.end + rng.choice([0, 0, 0, 100, 70_000])
        whole[start : start + 5000] = samples = rng.random(5000)
        tape.needed_from = max(start - 20_000, 0)
        tape.write(start, samples)
        first = rng.integers(tape.needed_from, tape.end + 1000)
        np.testing.assert_array_equal(tape.read(first, first + 9000), whole[first : first + 9000])
