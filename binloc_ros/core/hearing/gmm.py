"""The localiser of May, Ma and Brown (section 2.2): a Gaussian mixture per band and azimuth."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT
from binloc_ros.core.frames import HOP_SAMPLES, Frames
from binloc_ros.core.hearing.activity import ActivityDetector
from binloc_ros.core.hearing.cues import BANDS, CueExtractor, Cues
from binloc_ros.core.hearing.peaks import find_peaks
from binloc_ros.core.kernels import aligned_zeros, kernel, subroutine
from binloc_ros.core.turning.phantoms import average_across_turn

THETA = 0.05
"""The paper's threshold: a peak of the chunk's posterior above it is a candidate talker."""
LIKELIHOOD_FLOOR = 1e-3
"""Added to each band's likelihood (per ms and dB), so that no single band can veto an azimuth."""

_COUNTING_THRESHOLD = 0.1
"""Where the number of talkers is not given, the height from which a peak counts as one."""
_FEWEST_SPEECH_FRAMES = 1.0

# The rows of one component's parameters, each with a value for every azimuth.
_ITD_SCALE, _ITD_SHIFT, _ILD_SCALE, _ILD_SHIFT, _LOG2_PEAK, _COMPONENT = (
    AZIMUTH_COUNT * row for row in range(6)
)


@dataclass(frozen=True, eq=False)
class GmmModel:
    """The mixtures lambda(f, phi), with diagonal covariances, over ITD in ms and ILD in dB."""

    kind: ClassVar[str] = "gmm"

    weights: np.ndarray
    """[32 bands, 72 azimuths, components]."""
    means: np.ndarray
    """[32, 72, components, cues]. With one cue, the model hears ITD alone."""
    variances: np.ndarray
    """As `means`."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "GmmModel":
        """The inverse of `to_arrays`."""
        weights, means, variances = (
            np.asarray(arrays[name], np.float32) for name in ("weights", "means", "variances")
        )
        if not (
            weights.ndim == 3
            and weights.shape[:2] == (BANDS, AZIMUTH_COUNT)
            and means.shape == variances.shape
            and means.shape in ((*weights.shape, 1), (*weights.shape, 2))
        ):
            raise ValueError("the mixtures' arrays have the wrong shapes")
        in_range = (weights >= 0).all() and (weights <= 1).all() and (np.abs(means) < 1e3).all()
        if not (weights.any() and in_range and ((variances > 1e-8) & (variances < 1e6)).all()):
            raise ValueError("the mixtures' parameters are out of range")
        return cls(weights, means, variances)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The parameters, as a model file holds them."""
        return {"weights": self.weights, "means": self.means, "variances": self.variances}

    def listener(self) -> "GmmListener":
        """A new stream, compiled and ready."""
        return GmmListener(self)

    def frame_posterior(self, cues: Cues) -> np.ndarray:
        """float32 [frames, 72]: equation 3, the normalised product of the bands' likelihoods."""
        posterior = np.empty((len(cues.energy), AZIMUTH_COUNT), np.float32)
        work = np.ones(posterior.shape), np.empty(AZIMUTH_COUNT, np.float32)
        _frame_posterior(cues.features, cues.energy, self._components, *work, posterior)
        return posterior

    def directions(self, frames: Frames, head: np.ndarray, talkers: int | None) -> np.ndarray:
        """The most prominent peaks of the chunk's posterior; none if nobody speaks."""
        if frames.count.sum() < _FEWEST_SPEECH_FRAMES:
            return np.empty(0)
        if talkers is not None:
            return find_peaks(average_across_turn(frames.probability, head))[0][:talkers]
        speech = frames.intensity / frames.count.mean()
        return find_peaks(average_across_turn(speech, head), _COUNTING_THRESHOLD)[0]

    def is_ambiguous(self, frames: Frames, talkers: int | None) -> bool:
        """Whether there are more peaks above theta than talkers; one, if their number is open."""
        if not len(frames):
            return False
        candidates, _ = find_peaks(frames.probability.mean(0), THETA)
        return len(candidates) > (1 if talkers is None else talkers)

    @cached_property
    def _components(self) -> np.ndarray:
        """float32 [32, components, 5 * 72], arranged so that a weighted Gaussian is

        2 ** (log2_peak - (itd * itd_scale - itd_shift)**2 - (ild * ild_scale - ild_shift)**2).
        """
        components = aligned_zeros((BANDS, self.weights.shape[-1], 5, AZIMUTH_COUNT))
        rows = components.transpose(2, 0, 3, 1)
        for cue in range(self.means.shape[-1]):
            rows[2 * cue] = np.sqrt(np.log2(np.e) / (2 * self.variances[..., cue]))
            rows[2 * cue + 1] = rows[2 * cue] * self.means[..., cue]
        peak = self.weights / np.sqrt(2 * np.pi * self.variances).prod(-1)
        rows[4] = np.log2(np.maximum(peak, 1e-30))
        return components.reshape(BANDS, -1, _COMPONENT)


class GmmListener:
    """One stream of audio through the cue extractor and the mixtures."""

    def __init__(self, model: GmmModel) -> None:
        self._model = model
        self._cues = CueExtractor()
        self._detector = ActivityDetector(BANDS)
        self.push(np.zeros((HOP_SAMPLES, 2), np.float32))
        self.reset()

    def push(self, hops: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Probability, activity and count per hop. The model hears one talker per frame."""
        cues = self._cues.push(hops)
        activity = self._detector.push(cues.energy)
        return self._model.frame_posterior(cues), activity, activity.copy()

    def reset(self) -> None:
        """Forget all audio so far."""
        self._cues.reset()
        self._detector.reset()


@kernel
def _frame_posterior(
    features: np.ndarray,
    energy: np.ndarray,
    components: np.ndarray,
    product: np.ndarray,
    likelihood: np.ndarray,
    posterior: np.ndarray,
) -> None:
    for band in range(BANDS):
        for frame in range(len(posterior)):
            if energy[frame, band] > 0:
                itd, ild = features[frame, band, 0], features[frame, band, 1]
                _likelihood(itd, ild, components[band], likelihood)
                for azimuth in range(AZIMUTH_COUNT):
                    product[frame, azimuth] *= likelihood[azimuth]
    for frame in range(len(posterior)):
        total = 0.0
        for azimuth in range(AZIMUTH_COUNT):
            total += product[frame, azimuth]
        for azimuth in range(AZIMUTH_COUNT):
            posterior[frame, azimuth] = max(product[frame, azimuth] / total, 1e-30)


@subroutine
def _likelihood(itd: float, ild: float, components: np.ndarray, likelihood: np.ndarray) -> None:
    """Equation 1 for one time-frequency unit and every azimuth."""
    for azimuth in range(AZIMUTH_COUNT):
        likelihood[azimuth] = LIKELIHOOD_FLOOR
    for k in range(len(components)):
        for azimuth in range(AZIMUTH_COUNT):
            time = itd * components[k, _ITD_SCALE + azimuth] - components[k, _ITD_SHIFT + azimuth]
            level = ild * components[k, _ILD_SCALE + azimuth] - components[k, _ILD_SHIFT + azimuth]
            exponent = components[k, _LOG2_PEAK + azimuth] - time * time - level * level
            likelihood[azimuth] += _exp2(exponent)


@subroutine
def _exp2(exponent: np.float32) -> np.float32:
    """2 ** exponent to one part in 10,000, in a form that vectorises, unlike the C library's."""
    clipped = max(exponent, np.float32(-100))
    whole = np.floor(clipped)
    part = clipped - whole
    mantissa = np.float32(1) + part * (
        np.float32(0.69511679) + part * (np.float32(0.22764499) + part * np.float32(0.07706704))
    )
    power = np.int32((whole + np.float32(127)) * np.float32(1 << 23)).view(np.float32)
    return mantissa * power
