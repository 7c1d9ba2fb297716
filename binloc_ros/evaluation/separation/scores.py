"""A separator's streams against what each talker really said."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, signal

from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.speech import Speech
from binloc_ros.sim.loop import closed_loop
from binloc_ros.sim.scene import Scene, Talker
from binloc_ros.sim.simulation import Simulation
from binloc_ros.sim.sounds import Voice

_TAPS = SAMPLE_RATE // 20
_WORST_DB = -15.0
"""What a stream scores that is silent, or missing."""


@dataclass(frozen=True)
class Take:
    """One scene, played in closed loop. All signals are [..., samples], on one clock."""

    dry: np.ndarray
    """Each talker's speech, as it left them."""
    ears: np.ndarray
    streams: np.ndarray
    """One for each id that the tracker gave."""

    def own(self, estimates: np.ndarray | None = None) -> np.ndarray:
        """For each talker, the one of `estimates` or of `streams` that is theirs, or silence."""
        given = self.streams if estimates is None else estimates
        given = np.pad(given, ((0, len(self.dry)), (0, 0)))
        scores = [[sdr_db(dry, each) for each in given] for dry in self.dry]
        return given[optimize.linear_sum_assignment(scores, maximize=True)[1]]

    def better_ears(self) -> np.ndarray:
        """For each talker, the ear with the higher SDR."""
        return np.array([max(self.ears, key=lambda ear: sdr_db(dry, ear)) for dry in self.dry])

    def scores_db(self, estimates: np.ndarray) -> np.ndarray:
        """Each talker's SDR."""
        return np.array([*map(sdr_db, self.dry, estimates)])

    def gains_by_second_db(self) -> np.ndarray:
        """SDR over the better ear's, with a filter for each second of speech, as motion needs."""
        gains = []
        for dry, own in zip(self.dry, self.own(), strict=True):
            for start in range(SAMPLE_RATE, len(dry) - SAMPLE_RATE + 1, SAMPLE_RATE):
                second = slice(start, start + SAMPLE_RATE)
                if dry[second].std() > 0.5 * dry.std():
                    ear = max(sdr_db(dry[second], ear[second]) for ear in self.ears)
                    gains.append(sdr_db(dry[second], own[second]) - ear)
        return np.array(gains)


def record(scene: Scene, pipeline: Pipeline, seed: int = 0) -> Take:
    """Play a scene to a pipeline that separates."""
    blocks, speech = [], []
    for block, update in closed_loop(Simulation(scene, seed), pipeline):
        blocks.append(block.samples)
        speech += update.speech
    ears = np.concatenate(blocks).T
    dry = np.array([_dry(talker, ears.shape[1]) for talker in scene.talkers])
    return Take(dry, ears, streams_of([*speech, *pipeline.flush().speech], ears.shape[1]))


def streams_of(speech: Sequence[Speech], samples: int) -> np.ndarray:
    """[ids, samples]: each talker's pieces at their stamps, in order of id."""
    ids = sorted({piece.id for piece in speech})
    return np.array([_laid_out((p for p in speech if p.id == id), samples) for id in ids]).reshape(
        -1, samples
    )


def sdr_db(dry: np.ndarray, estimate: np.ndarray) -> float:
    """BSS-eval's signal-to-distortion ratio (Vincent et al. 2006), with a filter of 50 ms."""
    if not estimate.any():
        return _WORST_DB
    dry, estimate, lags = dry.astype(float), estimate.astype(float), slice(len(dry) - 1, None)
    own, cross = (signal.correlate(x, dry, method="fft")[lags][:_TAPS] for x in (dry, estimate))
    own[0] *= 1 + 1e-9
    explained = linalg.solve_toeplitz(own, cross) @ cross / (estimate @ estimate)
    return max(float(10 * np.log10(explained / max(1 - explained, 1e-9) + 1e-9)), _WORST_DB)


def auxiva(ears: np.ndarray) -> np.ndarray:
    """pyroomacoustics' offline AuxIVA, with the whole recording to learn from: two estimates."""
    from pyroomacoustics import bss

    frames = {"nperseg": 2048, "noverlap": 1536}
    parted = bss.auxiva(signal.stft(ears, **frames)[2].T, n_iter=30)
    return signal.istft(parted.T, **frames)[1][:, : ears.shape[1]]


def _laid_out(pieces: Iterable[Speech], samples: int) -> np.ndarray:
    stream = np.zeros(samples, np.float32)
    for piece in pieces:
        place = stream[round(piece.stamp_ns * SAMPLE_RATE / 1e9) :][: len(piece.samples)]
        place += piece.samples[: len(place)]
    return stream


def _dry(talker: Talker, samples: int) -> np.ndarray:
    out = np.zeros((samples // HOP_SAMPLES, HOP_SAMPLES), np.float32)
    Voice(talker).read(0, out, *np.zeros((2, len(out)), bool))
    return out.ravel()
