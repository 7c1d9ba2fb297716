"""What the canceller makes of a scene, beside what its network should have said."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import fft

from binloc_ros.core.echo.canceller import Canceller
from binloc_ros.core.echo.cues import BANDS, CUE_COUNT, EDGES, WINDOW
from binloc_ros.core.events import RobotAudio
from binloc_ros.core.fft import BINS, SIZE, STEP
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.training.suppressor.scenes import EchoScene

_SPEAKING = 10 ** (-22 / 10)
"""Of the power of a visitor's speech, the share at which they are speaking."""
_CLEAR_BANDS = 3
"""They can be heard if they outweigh everything else in so many bands."""
_LINGERING_STEPS = 12
"""They then count as present for so long, as they do for the localiser."""


class Example(NamedTuple):
    """A row for each step in which the filter ran."""

    cues: np.ndarray
    """float16 [steps, BANDS, CUE_COUNT]."""
    targets: np.ndarray
    """float16 [steps, BANDS + 1]: the root of each band's ideal gain, and then the presence."""


def example_of(scene: EchoScene, weights: Mapping[str, np.ndarray]) -> Example:
    """The network's `weights` play no part in its own cues."""
    near = scene.visitor + scene.noise
    canceller, left = Canceller(weights), np.zeros_like(near)
    state, step, steps, cues = canceller.filter.state[0], canceller.filter.step, [], []
    error, values = state["path"]["error_samples"].T, state["cues"]["values"]

    def noted(*arguments: Any) -> Any:
        result, at = step(*arguments), canceller.done
        left[at : at + STEP] = error - near[at : at + STEP]
        steps.append(at // STEP)
        cues.append(values[CUE_COUNT:-CUE_COUNT].astype(np.float16))
        return result

    canceller.filter.step = noted  # type: ignore[method-assign,assignment]
    canceller.reference.push(RobotAudio(0, scene.reference, SAMPLE_RATE))
    canceller.push(near + scene.echo, 0, 0)

    visitor, noise, residual = map(_band_powers, (scene.visitor, scene.noise, left))
    is_speaking = np.square(scene.dry).reshape(-1, STEP).mean(1) > _SPEAKING
    is_heard = is_speaking & ((visitor > residual + noise).sum(1) >= _CLEAR_BANDS)
    presence = np.convolve(is_heard, np.ones(_LINGERING_STEPS))[: len(is_heard)] > 0
    roots = ((visitor + noise) / (visitor + noise + residual)) ** 0.25
    targets = np.column_stack([roots, presence]).astype(np.float16)
    return Example(np.array(cues, np.float16).reshape(-1, BANDS, CUE_COUNT), targets[steps])


def _band_powers(ears: np.ndarray) -> np.ndarray:
    """[steps, BANDS], for the frames that end with each step."""
    padded = np.pad(ears.T, ((0, 0), (STEP, 0)))
    frames = np.lib.stride_tricks.sliding_window_view(padded, SIZE, 1)[:, ::STEP]
    power = np.square(np.abs(fft.rfft(frames * WINDOW)[..., :BINS])).sum(0)
    return np.add.reduceat(power, EDGES[:-1].astype(int), 1) + 1e-20
