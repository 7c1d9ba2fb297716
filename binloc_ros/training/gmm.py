"""Clean and multi-conditional training of the mixtures (May, Ma and Brown, section 2.3)."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from scipy.signal import oaconvolve
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTHS
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.cues import BANDS, CENTRES_HZ, CueExtractor, Cues
from binloc_ros.core.hearing.gmm import GmmModel

SENTENCES = 20
"""For each azimuth."""
SENTENCE_SAMPLES = 3 * SAMPLE_RATE // 2
LOWEST_UNIT_SNR_DB = -5.0
SILENCE_DB = -40.0
KMEANS_ITERATIONS = 15
EM_ITERATIONS = 5
_ADDED_VARIANCE = 1e-4
_CUE_SHARE = 0.35
"""The part of the work that is cue extraction, for the progress report."""


@dataclass(frozen=True)
class Variant:
    """One of the four models of the paper's section 3.2."""

    cues: int
    """1 for ITD alone, 2 for ITD and ILD."""
    components: int = 1
    snrs_db: tuple[float, ...] = (np.inf,)
    normalised: bool = False


VARIANTS = {
    "clean-itd": Variant(cues=1),
    "clean": Variant(cues=2),
    "mct": Variant(cues=2, components=16, snrs_db=(20, 10, 0)),
    "mct-norm": Variant(cues=2, components=16, snrs_db=(20, 10, 0), normalised=True),
}


def fit_gmm(
    head: Head,
    speech: Sequence[np.ndarray],
    variant: str = "mct-norm",
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
    jobs: int = -1,
    sentences: int = SENTENCES,
) -> GmmModel:
    """Fit one of `VARIANTS` to a head, from mono recordings at 16 kHz.

    `progress` is called with the fraction done. `jobs` is joblib's number of processes, on which
    the result does not depend. `sentences` is the number drawn for each azimuth.
    """
    if variant not in VARIANTS:
        raise BinlocError(f"the variant must be one of {', '.join(VARIANTS)}, not {variant!r}")
    speech = [recording for recording in speech if recording.any()]
    if not speech:
        raise BinlocError("there is no speech to train on: every recording is silent")
    recipe, rng = VARIANTS[variant], np.random.default_rng(seed)
    report = progress or (lambda fraction: None)

    responses = head.at(AZIMUTHS)
    noise = _diffuse_noise(responses, sentences * SENTENCE_SAMPLES, rng)
    features = []
    for index, response in enumerate(responses):
        talk = np.stack([_excerpt(speech, rng) for _ in range(sentences)])
        target = oaconvolve(talk[..., None], response.T[None], axes=1)[:, :SENTENCE_SAMPLES]
        features.append(_training_features(target, rng.permutation(noise), recipe))
        units = [len(band) for band in features[-1]]
        if min(units) < recipe.components + 1:
            raise BinlocError(
                f"the speech has too little energy near {CENTRES_HZ[np.argmin(units)]:.0f} Hz; "
                "train on speech that covers 80 to 5000 Hz"
            )
        report(_CUE_SHARE * (index + 1) / AZIMUTH_COUNT)

    bands = []
    for band in Parallel(jobs, return_as="generator")(
        delayed(_fit_band)(cues, recipe, seed) for cues in zip(*features, strict=True)
    ):
        bands.append(band)
        report(_CUE_SHARE + (1 - _CUE_SHARE) * len(bands) / BANDS)
    return GmmModel(*(np.array(part, np.float32) for part in zip(*bands, strict=True)))


def _diffuse_noise(responses: np.ndarray, samples: int, rng: np.random.Generator) -> np.ndarray:
    """[sentences, samples per sentence, 2]: independent white noise from every direction."""
    ears = np.zeros((samples, 2), np.float32)
    for response in responses:
        white = rng.standard_normal((samples + response.shape[1] - 1, 1), np.float32)
        ears += oaconvolve(white, response.T, "full", axes=0)[response.shape[1] - 1 :][:samples]
    return ears.reshape(-1, SENTENCE_SAMPLES, 2)


def _excerpt(speech: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A random stretch of a random recording, repeated if short. It is never all silence."""
    recording = speech[int(rng.integers(len(speech)))]
    middle = rng.choice(np.flatnonzero(recording))
    return recording.take(np.arange(SENTENCE_SAMPLES) + middle - SENTENCE_SAMPLES // 2, mode="wrap")


def _training_features(target: np.ndarray, noise: np.ndarray, recipe: Variant) -> list[np.ndarray]:
    """For each band, [units, cues] from where the target speaks and is not drowned by the noise.

    `target` and `noise` are [sentences, samples, 2].
    """
    target, noise = (
        ears / np.sqrt(np.mean(ears**2, (1, 2), keepdims=True)) for ears in (target, noise)
    )
    clean = _cues(target)
    level = clean.energy.sum(1).reshape(len(target), SENTENCE_SAMPLES // HOP_SAMPLES)
    speaking = (level > level.max(1, keepdims=True) * 10 ** (SILENCE_DB / 10)).reshape(-1, 1)
    if recipe.snrs_db == (np.inf,):
        features, usable = clean.features, speaking & (clean.energy > 0)
    else:
        noise_energy = _cues(noise).energy
        gains = [10 ** (-snr_db / 20) for snr_db in recipe.snrs_db]
        features = np.vstack([_cues(target + gain * noise).features for gain in gains])
        least_energy = noise_energy * 10 ** (LOWEST_UNIT_SNR_DB / 10)
        usable = np.vstack([speaking & (clean.energy > gain**2 * least_energy) for gain in gains])
    return [features[usable[:, band], band, : recipe.cues] for band in range(BANDS)]


def _cues(sentences: np.ndarray) -> Cues:
    return CueExtractor().push(np.ascontiguousarray(sentences, np.float32).reshape(-1, 2))


def _fit_band(
    units: Sequence[np.ndarray], recipe: Variant, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights, means and variances for every azimuth, in ms and dB whatever the normalisation."""
    pooled = np.concatenate(units, dtype=float)
    centre, spread = np.zeros(recipe.cues), np.ones(recipe.cues)
    if recipe.normalised:
        centre, spread = pooled.mean(0), np.maximum(pooled.std(0), 1e-2)
    mixtures = [_fit_mixture((cues - centre) / spread, recipe.components, seed) for cues in units]
    return (
        np.array([mixture.weights_ for mixture in mixtures]),
        np.array([mixture.means_ for mixture in mixtures]) * spread + centre,
        np.array([mixture.covariances_ for mixture in mixtures]) * spread**2,
    )


def _fit_mixture(cues: np.ndarray, components: int, seed: int) -> GaussianMixture:
    """A few iterations of k-means and then of EM. The paper stops both before they converge."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        clusters = KMeans(
            components, init="random", n_init=1, max_iter=KMEANS_ITERATIONS, random_state=seed
        ).fit(cues)
        members = np.bincount(clusters.labels_, minlength=components) + 1e-9
        squares = np.zeros_like(clusters.cluster_centers_)
        np.add.at(
            squares, clusters.labels_, (cues - clusters.cluster_centers_[clusters.labels_]) ** 2
        )
        return GaussianMixture(
            components,
            covariance_type="diag",
            tol=0,
            reg_covar=_ADDED_VARIANCE,
            max_iter=EM_ITERATIONS,
            init_params="random_from_data",
            weights_init=members / members.sum(),
            means_init=clusters.cluster_centers_,
            precisions_init=1 / (squares / members[:, None] + _ADDED_VARIANCE),
            random_state=seed,
        ).fit(cues)
