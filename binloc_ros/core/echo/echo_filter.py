"""One step of cancelling, given where in the reference the echo comes from."""

from collections.abc import Mapping

import numpy as np

from binloc_ros.core.echo import cues, path, playback, suppressor
from binloc_ros.core.fft import FFT, SIZE, STEP
from binloc_ros.core.kernels import aligned_zeros, kernel
from binloc_ros.core.network.layers import Layers

MEMORY = path.PARTS * STEP + 2 * playback.REACH
"""How far before its position the filter reads the reference."""
AHEAD = STEP + playback.REACH + 1
"""How far beyond."""

_POSITION_SIGMA, _DRIFT_SIGMA = 0.1, 150e-6
_FAINTEST_PEAK = 1e-5

# The parts' sizes are whole cache lines, but for their last few numbers.
_PARTS = {
    "fft": FFT,
    "suppressor": suppressor.SUPPRESSOR,
    "path": path.PATH,
    "cues": cues.CUES,
    "playback": playback.PLAYBACK,
}
_SIZES = [-(-part.itemsize // 64) * 64 for part in _PARTS.values()]
_STATE = np.dtype(
    {
        "names": list(_PARTS),
        "formats": list(_PARTS.values()),
        "offsets": np.cumsum([0, *_SIZES[:-1]]).tolist(),
    }
)


class EchoFilter:
    """What is known of the loudspeaker and its paths to the ears. `weights` are the network's."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._layers = Layers(weights, list(suppressor.LAYERS))
        self.state = aligned_zeros(1, _STATE)
        self._playback = self.state["playback"]
        self.start(1.0)
        silence = np.zeros((STEP, 2), np.float32)  # Compiles the kernel before the first block.
        self.seek(np.zeros(MEMORY + AHEAD, np.float32), 0, MEMORY)
        self.step(np.zeros(MEMORY + AHEAD, np.float32), 0, silence)

    @property
    def drift(self) -> float:
        """How much faster than the ears' the reference's clock runs."""
        return self._playback["drift"].item()

    def start(self, coupling: float) -> None:
        """Forget all but that the ears have up to `coupling` times the reference's power."""
        self.state.view(np.uint8)[:] = self.steps = 0
        self.state["path"]["variance"] = path.prior(coupling)
        self._playback["shape"][0, 0], self._playback["peak"] = 1.0, _FAINTEST_PEAK
        self._playback["clock_covariance"][0, 2] = _DRIFT_SIGMA**2

    def response(self) -> np.ndarray:
        """[2, STEP]: the start of each ear's impulse response."""
        weights = self.state["path"]["weights"][0, 0]
        return np.fft.irfft(weights[:, 0] + 1j * weights[:, 1], SIZE)[:, :STEP]

    def seek(self, reference: np.ndarray, first: int, position: float) -> None:
        """Go on from `position` in a `reference` whose first sample has the position `first`."""
        self._playback["clock_covariance"][0, :2] = _POSITION_SIGMA**2, 0.0
        _seek(self.state, reference, first, float(position))

    def step(
        self, reference: np.ndarray, first: int, ears: np.ndarray
    ) -> tuple[np.ndarray, float, float, float, float]:
        """Take the next `ears` [STEP, 2], and give the step before them without its echo.

        Then come the next position, the probability that a visitor speaks, and the energy of
        `ears` before and after the echo was subtracted.
        """
        self.steps += 1
        out, layers = np.empty((STEP, 2), np.float32), self._layers
        position, presence, before, after = _step(
            self.state, layers.weights, layers.shapes, reference, first, ears, out
        )
        return out, position, presence, before, after

    def finish(self) -> np.ndarray:
        """[STEP, 2]: the last step, when no other follows."""
        return self.state["suppressor"]["held"][0].T.copy()


@kernel
def _seek(states: np.ndarray, reference: np.ndarray, first: int, position: float) -> None:
    state = states[0]
    state.playback.position = position - path.PARTS * STEP * (1 + state.playback.drift)
    for _ in range(path.PARTS):
        playback.play(state.playback, state.path, state.fft, reference, first)


@kernel
def _step(
    states: np.ndarray, weights: np.ndarray, layers: np.ndarray, reference: np.ndarray, first: int,
    ears: np.ndarray, out: np.ndarray,
) -> tuple[float, float, float, float]:  # fmt: skip
    state = states[0]
    # Subtract the echo that is expected, and learn from what is left.
    loudness = playback.play(state.playback, state.path, state.fft, reference, first)
    path.predict(state.path, state.fft, ears)
    playback.learn(state.playback, state.path)
    path.update(state.path, state.fft)
    # Turn down what is left of it.
    cues.describe(state.cues, state.path, state.fft, loudness)
    presence = suppressor.judge(state.suppressor, weights, layers, state.cues.values[:])
    suppressor.suppress(state.suppressor, state.cues, state.fft, out)

    before = after = np.float32(0)
    for ear in range(2):
        error, echo = state.path.error_samples[ear], state.path.echo_samples[ear]
        for n in range(STEP):
            before += (error[n] + echo[n]) * (error[n] + echo[n])
            after += error[n] * error[n]
    return state.playback.position, presence, float(before), float(after)
