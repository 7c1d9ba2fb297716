"""GCC-PHAT, SRP-PHAT and NormMUSIC beside our models, on the scenes of `binloc evaluate`.

    python benchmarks/peers.py DATA [--split dev] [--quick] [--model gmm ...]

The peers take the ears for two microphones in free air. Each is told the number of talkers, and
the spacing that best fits the delays of the very head under test. They cannot tell front from
back, so they always answer in front, and all are scored on the lateral angle too.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyroomacoustics
from scipy import fft, signal

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import SPEED_OF_SOUND
from binloc_ros.evaluation import all_round, may_ma_brown
from binloc_ros.evaluation.listening import Answer, Answers, Movement, listen, seeded_trials
from binloc_ros.evaluation.mixtures import Condition, trials
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import Study
from binloc_ros.io.models import SHIPPED

FFT_SIZE = 512
BAND_HZ = (200.0, 7500.0)
"""The best of those tried on the dev split."""
LATERAL = np.radians(np.arange(-90.0, 91.0))
SPACINGS = np.arange(0.04, 0.32, 0.002)
MIXTURES, QUICK_MIXTURES = 40, 3

_HERTZ = fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
_BINS = np.flatnonzero((BAND_HZ[0] <= _HERTZ) & (BAND_HZ[1] >= _HERTZ))

Scan = Callable[[np.ndarray], np.ndarray]
"""From spectra [2, bins, frames] to a score for each of `LATERAL`."""


def effective_spacing(condition: Condition) -> float:
    """The distance in metres whose free-field phases best fit those of the direct sound."""
    responses = condition.head.at(condition.azimuths)
    onset = int(np.median(np.abs(responses).max(1).argmax(1)))
    left, right = fft.rfft(responses[..., max(0, onset - 32) : onset + 48], FFT_SIZE).swapaxes(0, 1)
    phases = np.exp(1j * np.angle(left * right.conj()))[:, _BINS]
    fit = [np.sum(steering(spacing, condition.azimuths) * phases).real for spacing in SPACINGS]
    return float(SPACINGS[np.argmax(fit)])


def steering(spacing: float, azimuth: np.ndarray) -> np.ndarray:
    """[azimuths, bins]: what undoes the phase difference between two microphones in free air."""
    delay = spacing * np.sin(azimuth) / SPEED_OF_SOUND
    return np.exp(-2j * np.pi * delay[:, None] * _HERTZ[_BINS])


def gcc_phat(spacing: float) -> Scan:
    """Knapp and Carter's phase transform of the chunk's cross-spectrum."""
    towards = steering(spacing, LATERAL)

    def scan(spectra: np.ndarray) -> np.ndarray:
        cross = np.mean(spectra[0, _BINS] * spectra[1, _BINS].conj(), -1)
        return (towards @ np.exp(1j * np.angle(cross))).real

    return scan


def from_pyroomacoustics(algorithm: str, spacing: float) -> Scan:
    """One of its estimators. With two microphones, MUSIC's signal subspace has one dimension."""
    microphones = np.array([[0, 0], [spacing / 2, -spacing / 2]])
    estimator = pyroomacoustics.doa.algorithms[algorithm](
        microphones, SAMPLE_RATE, FFT_SIZE, c=SPEED_OF_SOUND, num_src=1, azimuth=LATERAL
    )

    def scan(spectra: np.ndarray) -> np.ndarray:
        estimator.locate_sources(spectra, freq_bins=_BINS)
        return estimator.grid.values

    return scan


PEERS = {
    "GCC-PHAT": gcc_phat,
    "SRP-PHAT": partial(from_pyroomacoustics, "SRP"),
    "NormMUSIC": partial(from_pyroomacoustics, "NormMUSIC"),
}


def strongest(scores: np.ndarray, talkers: int) -> np.ndarray:
    """The lateral angles of the highest local maxima, the two ends included."""
    peaks = signal.find_peaks(np.pad(scores, 1, constant_values=-np.inf))[0] - 1
    return LATERAL[peaks[np.argsort(-scores[peaks])][:talkers]]


def hear(condition: Condition, *scenes: object) -> dict[str, list[tuple]]:
    """Each peer's answers to the trials of one condition."""
    spacing = effective_spacing(condition)
    scans = {name: peer(spacing) for name, peer in PEERS.items()}
    heard: dict[str, list[tuple]] = {name: [] for name in PEERS}
    for trial in trials(condition, *scenes):
        spectra = signal.stft(trial.still.T.astype(float), nperseg=FFT_SIZE, boundary=None)[2]
        for name, scan in scans.items():
            estimated = strongest(scan(spectra), condition.talkers)
            heard[name].append((trial.mixture, trial.azimuth, estimated))
    return heard


def compare(study: Study, title: str, conditions: list[Condition], tolerance: float) -> Table:
    """Peers and models on the same chunks, with the head still."""
    mixtures = QUICK_MIXTURES if study.quick else MIXTURES
    answers = {name: Answers() for name in PEERS}
    tasks = [seeded_trials(study, condition, mixtures) for condition in conditions]
    for condition, heard in zip(conditions, study.map(hear, tasks, title), strict=True):
        for name, rows in heard.items():
            answers[name].extend(Answer(condition, *row) for row in rows)
    ours = listen(study, study.models, conditions, mixtures, movements=[Movement.STILL])
    answers |= {model: heard for (model, _), heard in ours.items()}

    rows = []
    for name, heard in answers.items():
        folded = heard.folded()
        by_count = tuple(folded.where(talkers=n).accuracy(tolerance) for n in may_ma_brown.TALKERS)
        scores = heard.accuracy(tolerance), folded.accuracy(tolerance), folded.margin(tolerance)
        rows.append([name, *scores, by_count])
    return Table(title, ["Method", "Azimuth", "Lateral angle", "±", "1 / 2 / 3 talkers"], rows)


def main() -> None:
    """Print the comparison for talkers in front and all round."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="as for binloc evaluate")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--model", nargs="+", default=SHIPPED)
    parser.add_argument("--quick", action="store_true")
    args = parser.parse_args()
    study = Study(args.data, args.split, args.model, quick=args.quick)
    frontal, circle = may_ma_brown.frontal_conditions(study), all_round.circle_conditions(study)
    tables = [
        compare(study, "In front, within 5°, %", frontal, may_ma_brown.TOLERANCE),
        compare(study, "All round, within 10°, %", circle, all_round.TOLERANCE),
    ]
    print(Report(tables).markdown("peers"))


if __name__ == "__main__":
    main()
