"""What a published model, which has heard thousands of speakers, makes of the training voices."""

import sys
from collections.abc import Callable, Sequence

import numpy as np
import torch
from scipy import fft, signal
from torch import Tensor
from torch.nn import functional

from binloc_ros.core.errors import BinlocError
from binloc_ros.training.voices.examples import SPEEDS

Teacher = Callable[[np.ndarray], Tensor]
"""From float32 [excerpts, samples] at unit power to their embeddings."""

_EXCERPTS, _LENGTH = 5, 25_600
_LEVEL = 0.04
_EVENNESS = 0.6
"""A power of the singular values, so that the axes of sex and age do not swamp the rest."""


def resemblyzer() -> Teacher:
    """Resemble AI's voice encoder (Apache-2.0), after Wan et al. 2018."""
    try:
        from resemblyzer import VoiceEncoder, wav_to_mel_spectrogram
    except ImportError as error:
        install = f"{sys.executable} -m pip install resemblyzer"
        raise BinlocError(f"--teacher needs Resemblyzer ({install}): {error}") from error
    encoder = VoiceEncoder("cpu", verbose=False).requires_grad_(False)
    return lambda x: encoder(torch.tensor(np.array([*map(wav_to_mel_spectrogram, _LEVEL * x)])))


def targets(teacher: Teacher, speakers: Sequence[np.ndarray], width: int) -> Tensor:
    """[voices, width]: the teacher's mean for each speaker at each speed, on its main axes."""
    means = [
        teacher(_excerpts(speech)).unflatten(0, (len(SPEEDS), -1)).mean(1) for speech in speakers
    ]
    unit = functional.normalize(torch.cat(means))
    axes, sizes, _ = torch.linalg.svd(unit - unit.mean(0), full_matrices=False)
    return functional.pad(axes * sizes**_EVENNESS, (0, width - len(sizes)))


def _excerpts(speech: np.ndarray) -> np.ndarray:
    """[len(SPEEDS) * _EXCERPTS, _LENGTH], evenly spread."""
    played = []
    for speed in SPEEDS:
        size = fft.next_fast_len(round(_LENGTH * speed), real=True)
        for start in np.linspace(0, max(len(speech) - size, 0), _EXCERPTS, dtype=int):
            excerpt = np.resize(speech[start : start + size].astype(np.float32), size)
            played.append(signal.resample(excerpt, _LENGTH))
    return np.array(played)
