"""The separator's kernels, against numpy's plain expressions and against torch."""

import numpy as np
import pytest

from binloc_ros.core.kernels import aligned_zeros
from binloc_ros.core.separation import beams, cues, stft
from binloc_ros.core.separation.cells import BANDS, BINS, CELL_OF_BIN, CELLS, HOP
from binloc_ros.core.separation.network import Forward
from binloc_ros.core.separation.steering import steering_table
from binloc_ros.io.models import load_model
from binloc_ros.io.separator import load_separator
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.training.separator.examples import Batch, describe

FRAMES = 40


def as_complex(spectra):
    return spectra[..., 0, :] + 1j * spectra[..., 1, :]


def two_talkers():
    said = (np.resize(sound[4000:], (FRAMES + 1) * HOP) for sound in demo_speech()[4::4])
    return 100 * sum(map(spatialise, [demo_head()] * 2, said, [0.7, -0.5]))


def batch_of(spectra, table, angles):
    near = np.empty(FRAMES, np.int64)
    signals = np.zeros((FRAMES, cues.SIGNALS, 2, BINS), np.float32)
    heard = np.empty((FRAMES, BANDS * cues.BAND_CUES), np.float32)
    describe(spectra, table, *angles.T.copy(), signals, heard, near)
    return Batch(
        heard[None],
        signals[None],
        angles[None, :, 0].copy(),
        near[None],
        spectra[None, :, 1].copy(),
    )


def combined(weights, signals):
    """torch's [frames, BANDS, WEIGHTS, cells] on complex [frames, SIGNALS, BINS]."""
    by_bin = weights.transpose(1, 2).flatten(2)[..., CELL_OF_BIN]
    return (by_bin[:, :4] * signals[:, :4]).sum(1) + 1j * by_bin[:, 4] * signals[:, cues.ALIGNED]


def synthesised(spectra):
    """The blocks of complex [frames, BINS], by the plain expression."""
    frames = np.fft.irfft(spectra, 2 * HOP) * stft.WINDOW
    return (frames[:, :HOP] + np.vstack([np.zeros(HOP), frames[:-1, HOP:]])).ravel()


def there_and_back(ears):
    memory = aligned_zeros(1, stft.MEMORY).view(np.recarray)[0]
    blocks = np.empty((len(ears) // HOP - 1, HOP), np.float32)
    for spectra, block in zip(stft.spectra_of(ears), blocks, strict=True):
        memory.voice[0] = spectra[0]
        stft.synthesise(memory, block)
    return blocks.ravel()[HOP:]


def test_synthesis_undoes_analysis():
    ears = two_talkers()[: 4 * HOP] / 200
    plain = np.fft.rfft(ears[HOP : 3 * HOP].T * stft.WINDOW)[:, :BINS]
    np.testing.assert_allclose(as_complex(stft.spectra_of(ears))[1], plain, atol=1e-5)
    np.testing.assert_allclose(there_and_back(ears), ears[HOP:-HOP, 0], atol=1e-3 * ears.max())


def test_a_tone_beyond_full_scale_is_turned_down_and_not_clipped():
    tone = np.tile(3 * np.sin(np.arange(5 * HOP) * np.pi / 16), (2, 1)).T.astype("f4", order="C")
    out = there_and_back(tone)
    assert 0.7 < np.abs(out).max() < 1
    assert np.corrcoef(out, tone[HOP:-HOP, 0])[0, 1] > 0.9999


def test_the_beams_are_the_mvdr_and_wiener_filters():
    rng, memory = np.random.default_rng(0), aligned_zeros(1, beams.MEMORY).view(np.recarray)[0]
    signals = rng.standard_normal((6, cues.SIGNALS, 2, BINS), np.float32)
    masks, sums = rng.random((6, 1, CELLS), np.float32), 0
    for frame, mask in zip(signals, masks, strict=True):
        out = np.empty(BANDS * beams.BAND_CUES, np.float32)
        beams.steer(memory, mask, 0, 0.0, frame, out, beams.BAND_CUES)
        x, m = (
            as_complex(frame[[cues.NEAR, cues.FAR]]).T[..., None],
            mask[0, CELL_OF_BIN, None, None],
        )
        outer = x * x.conj().swapaxes(1, 2) / np.linalg.norm(x, axis=1, keepdims=True)
        sums = np.exp(-0.01) * sums + np.array([m**2, (1 - m) ** 2, m, m**0]) * outer
    mvdr, wiener = np.linalg.solve(sums[1], sums[0]), np.linalg.solve(sums[3], sums[2])
    mvdr /= np.trace(mvdr, axis1=1, axis2=2)[:, None, None]
    for row, filters in (cues.MVDR, mvdr), (cues.WIENER, wiener):
        plain = (filters[..., :1].conj() * x).sum((1, 2))
        np.testing.assert_allclose(as_complex(frame[row]), plain, atol=0.03)


@pytest.mark.torch
def test_the_compiled_network_gives_what_torch_gives():
    import torch

    from binloc_ros.training.separator.architecture import Network

    model, table = load_separator(), steering_table(load_model().model.expected)
    ears = two_talkers() / 1000
    angles = np.column_stack([np.linspace(0.7, -0.4, FRAMES), np.full(FRAMES, -0.5)])
    batch = batch_of(stft.spectra_of(ears), table, angles)
    weights = Network(model.weights)(batch)[1].detach()[:, 0]
    signals = torch.from_numpy(as_complex(batch.signals[0, :-1]))
    theirs = synthesised(combined(weights, signals).numpy())
    ours = Forward(model).push(ears, table, angles)[1:].ravel()
    assert set(batch.near[0]) == {0, 1}
    assert np.linalg.norm(ours - theirs) < 2e-3 * np.linalg.norm(theirs)


@pytest.mark.torch
def test_the_loss_has_the_gradients_of_its_plain_expression():
    import torch

    from binloc_ros.training.separator import loss
    from binloc_ros.training.separator.architecture import Network

    table = steering_table(load_model().model.expected)
    batch = batch_of(stft.spectra_of(two_talkers()), table, np.tile([0.7, -0.5], (FRAMES, 1)))
    given = [x.detach().requires_grad_() for x in Network(load_separator().weights)(batch)[:2]]
    signals, clean = (torch.from_numpy(as_complex(x[0, :-1])) for x in (batch.signals, batch.clean))
    out, near = combined(given[1][:, 0], signals), signals[:, cues.NEAR]
    excess = (out.abs() ** 2 + 1e-3) ** 0.25 - (clean.abs() ** 2 + 1e-3) ** 0.25
    errors = [
        (out - clean).norm() ** 2 / near.norm() ** 2,
        (excess**2 * torch.where(excess < 0, loss._LOST_SPEECH, 1)).sum() / near.abs().sum(),
        (given[0][:-1, 0, CELL_OF_BIN] * near - clean).norm() ** 2 / near.norm() ** 2,
    ]
    plain = 10 * torch.log10(torch.stack(errors) + loss._ENOUGH) @ loss._SHARES
    fused = loss.loss(*given, batch)[0]
    torch.testing.assert_close(fused, plain, atol=1e-3, rtol=0)
    for ours, theirs in zip(*(torch.autograd.grad(x, given) for x in (fused, plain)), strict=True):
        assert (ours - theirs).norm() < 1e-3 * theirs.norm()
