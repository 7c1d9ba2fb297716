"""Impulse responses all round, from a sweep that saw only the front."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from binloc_ros.core.angles import AZIMUTHS, lateral
from binloc_ros.core.checks.onsets import FREQUENCIES
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.training.calibration.geometry import Geometry, by_angle
from binloc_ros.training.calibration.sweep import Sweep

_BLUR_BINS = 3.0
"""Blurring over 150 Hz keeps the first millisecond of a response, and drops the room's echoes."""
_PRIOR_WEIGHT = 0.2
"""Where speech had no energy, cues fall back to a plain delay."""
_DEEPENING = 1.2
"""Reverberation fills in a head's shadow, so the true level differences are larger."""
_LEAD_S = 32 / SAMPLE_RATE
_TAPS = 128


def measured_head(sweep: Sweep, geometry: Geometry, stretch: float) -> Head:
    """The head, once its ears are corrected, with the back a mirror image of the front.

    `stretch` multiplies the phase differences.
    """
    angle = lateral(AZIMUTHS)
    head = np.clip(geometry.facing - angle, *sweep.curve.reach)
    frame_head = np.nan_to_num(sweep.take.head_at(sweep.onsets.time_s, sweep.ears))
    frame_lag_s = sweep.curve.at(np.clip(frame_head, *sweep.curve.reach))

    def summed(cue: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(by_angle(sweep, cue, head), _BLUR_BINS)

    weight = summed(np.ones(1, np.float32)) + _PRIOR_WEIGHT
    level_db = summed(sweep.onsets.level_db - geometry.right_gain_db) / weight
    beyond_lag = summed(sweep.onsets.phase * _delay(frame_lag_s)) + _PRIOR_WEIGHT

    # Past the ends of the sweep, the lag goes on as a sphere's would.
    reached = geometry.facing - head
    lag_s = sweep.curve.at(head) + geometry.right_delay_s
    lag_s *= np.where(np.abs(reached - angle) > 1e-6, _growth(reached, angle), 1)
    phase = np.unwrap(np.angle(beyond_lag)) + 2 * np.pi * FREQUENCIES * lag_s[:, None]
    half = 10 ** (_DEEPENING * level_db / 40) * np.exp(0.5j * stretch * phase)
    responses = np.fft.irfft(np.stack([half, 1 / half], 1) * _delay(np.array(_LEAD_S)))
    return Head(responses[..., :_TAPS].astype(np.float32), AZIMUTHS, 0 * AZIMUTHS, "measured")


def _growth(near: np.ndarray, far: np.ndarray) -> np.ndarray:
    return (far + 2 * np.sin(far)) / (near + 2 * np.sin(near) + 1e-9)


def _delay(delay_s: np.ndarray) -> np.ndarray:
    return np.exp(-2j * np.pi * FREQUENCIES * delay_s[..., None]).astype(np.complex64)
