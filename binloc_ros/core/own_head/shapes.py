"""The heads that the robot may have: its model's own, made wider or narrower, and less solid."""

import numpy as np

from binloc_ros.core.head import SPEED_OF_SOUND, woodworth_lag_s
from binloc_ros.core.hearing.votes import BINS, HERTZ, LANES, LATERAL_COUNT, LATERALS

WIDTHS_M = (0.036, 0.28)
WIDTH_STEP = 0.03
"""From one width to the next, in the logarithm."""
KINDS = {"bare": (0.0, 0.0), "face": (0.0, 0.5), "frame": (0.5, 0.5), "solid": (1.0, 1.0)}
"""How far sound has to go round the head, and how deep its shadow is, as shares of a solid one's.

The microphones are in free air, on the front of a head, on either side of a thin or open one, or
on either side of a solid one."""
LAG_BAND = slice(5, 100)
"""300 to 5000 Hz."""
LEVEL_BAND = slice(30, 120)
"""1.5 to 6 kHz."""
ASIDE = LATERALS[LATERAL_COUNT // 2 :]
"""A head is its own mirror image, so the angles to its left describe it."""
_HALFWAY = len(ASIDE) // 2
_IN_A_ROOM = 0.07
"""In reverberation, measured heads sound this much wider than their mean table would."""


class Shapes:
    """A grid of heads, by kind and then by width, and what each would hear from `ASIDE`.

    `expected` is the table of `votes.expected_cues` for a solid head that is `width_m` wide,
    or by default as wide as the sphere with the same lags.
    """

    def __init__(self, expected: np.ndarray, width_m: float | None = None) -> None:
        cos, sin, self._level = expected[..., :LATERAL_COUNT].swapaxes(0, 1)
        self._delay = np.unwrap(np.arctan2(sin, cos), axis=0) / HERTZ[:, None]
        if width_m is None:
            lag_s = _lag_s(HERTZ[:, None] * self._delay)[-len(ASIDE) :]
            width_m = lag_s[_HALFWAY] / woodworth_lag_s(ASIDE[_HALFWAY], width_m=1.0)
        self._own_width_m = width_m = float(np.clip(width_m, *WIDTHS_M))
        first, last = np.rint(np.log(np.divide(WIDTHS_M, width_m)) / WIDTH_STEP).astype(int)
        widths_m = width_m * np.exp(WIDTH_STEP * np.arange(first, last + 1))
        self.kind = np.repeat(list(KINDS), len(widths_m))
        self.detour, self.shadow = np.repeat(list(KINDS.values()), len(widths_m), 0).T
        self.width_m = np.tile(widths_m, len(KINDS))
        """From one microphone to the other."""
        self.own = len(self.shadow) - 1 - int(last)
        """The index of the head that `expected` describes."""

        lags_s, levels, coherences = zip(*map(self._hearing, range(len(self))), strict=True)
        self.lag_s = np.array(lags_s)
        """[heads, ASIDE]: by how long the left ear leads, over `LAG_BAND`."""
        self.level = np.array(levels)
        """[heads, ASIDE]: the level difference over `LEVEL_BAND`."""
        self.coherence = np.stack(coherences, 1).astype(np.float32)
        """[2, heads, BINS]: of sound from all round the horizon, and from all directions."""
        self.scale = np.log(self.lag_s[:, _HALFWAY] + 1e-9)
        """[heads]: a difference in this is the relative error in the sine of a lateral angle."""

    def __len__(self) -> int:
        return len(self.shadow)

    def expected(self, head: int) -> np.ndarray:
        """One head's table."""
        phase, level = self._cues(head)
        table = np.zeros((BINS, 3, LANES), np.float32)
        table[..., :LATERAL_COUNT] = np.stack([np.cos(phase), np.sin(phase), level], 1)
        return table

    def _cues(self, head: int) -> tuple[np.ndarray, np.ndarray]:
        """Phase and level [BINS, LATERAL_COUNT]. Half the head has them at twice the frequency."""
        width_m, detour, shadow = self.width_m[head], self.detour[head], self.shadow[head]
        size = width_m / self._own_width_m
        bins = np.rint(size * np.arange(1, BINS + 1)).clip(1, BINS).astype(int) - 1
        in_air = 2 * np.pi * width_m / SPEED_OF_SOUND * np.sin(LATERALS)
        delay = detour * size * self._delay[bins] + (1 - detour) * in_air
        return (HERTZ[:, None] * delay).astype(np.float32), float(shadow) * self._level[bins]

    def _hearing(self, head: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        phase, level = (cue[:, -len(ASIDE) :] for cue in self._cues(head))
        lag_s = _lag_s(phase)
        # Each direction is as coherent as its two ears are alike in level.
        ratio = ((3 + level) / (3 - level)) ** 2
        coherent = np.cos(phase * (1 + _IN_A_ROOM * self.detour[head])) * 2 / (ratio + 1 / ratio)
        fields = np.array([np.ones(len(ASIDE)), np.cos(ASIDE)])
        fields[:, [0, -1]] /= 2
        coherence = fields @ coherent.T / fields.sum(1, keepdims=True)
        return np.maximum.accumulate(lag_s - lag_s[0]), level[LEVEL_BAND].mean(0), coherence


def _lag_s(phase: np.ndarray) -> np.ndarray:
    """What a correlation finds, from the unwrapped phase [BINS, angles]."""
    return phase[LAG_BAND].sum(0) / (2 * np.pi * HERTZ[LAG_BAND].sum())
