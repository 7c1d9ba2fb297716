"""What the robot plays, at 16 kHz and numbered as the ears' samples of the same stamps are.

Stamps are only good to a millisecond, and the filter needs a tenth of a sample. So they place the
first block of a run, and the blocks that follow it are joined on by count.
"""

from collections import deque

import numpy as np

from binloc_ros.core.echo.tape import Tape
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import RobotAudio
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.hearing.ears import LOUDEST, QUIETEST, scaled
from binloc_ros.core.hearing.resampling import Resampler
from binloc_ros.core.hearing.settings import checked_rate
from binloc_ros.core.kernels import kernel

_SECOND = SAMPLE_RATE
_MOST_QUEUED = 10_000
_EARLIEST, _LATEST = -5 * _SECOND, 120 * _SECOND
"""A block that lies further from the ears' audio is stamped by another clock."""
_EXACT, _UNSTAMPED, _BURSTY = 0.004 * _SECOND, 0.15 * _SECOND, 0.3 * _SECOND
"""A block that begins this long after the last one ended still follows on from it."""
_JITTER_MEMORY = 5 * _SECOND
_MOST_SLIP = 5e-4
"""How fast a count of samples can part from its stamps."""
_FIRST_PATIENCE, _MOST_PATIENCE = 0.3 * _SECOND, 1.0 * _SECOND


class Reference:
    """Blocks wait in a queue until the ears' audio has reached their stamps."""

    def __init__(self) -> None:
        self._queue: deque[RobotAudio] = deque(maxlen=_MOST_QUEUED)
        self._patience = _FIRST_PATIENCE
        self.restart()

    def restart(self) -> None:
        """The ears count from zero again."""
        self.tape = Tape(2 * _EARLIEST)
        self.slip = 0.0
        """How far the tape has run ahead of the stamps, as it does if it has a clock of its own."""
        self.is_astray = self.is_late = False
        self._jitter = 0.0
        self._arrival = self._sound_end = self.tape.end
        self._rate = SAMPLE_RATE
        self._resampler: Resampler | None = None

    def push(self, audio: RobotAudio) -> None:
        """Queue a copy of a block, with its channels mixed."""
        samples = scaled(audio.samples)
        if samples.ndim not in (1, 2) or 0 in samples.shape[1:]:
            shape = list(samples.shape)
            raise BinlocError(f"a reference must have the shape [n] or [n, channels], not {shape}")
        mono = samples.copy() if samples.ndim == 1 else samples.mean(1)
        _silence_damage(mono)
        if len(mono):
            self._queue.append(RobotAudio(audio.stamp_ns, mono, checked_rate(audio.sample_rate)))

    def place(self, origin_ns: int, now: float, until: float) -> None:
        """Put on the tape the blocks that begin before `until`.

        The ears' sample 0 has the stamp `origin_ns`, and their newest block begins at `now`.
        """
        while self._queue:
            stamp_ns, samples, rate = self._queue[0]
            start = now if stamp_ns is None else (int(stamp_ns) - origin_ns) * SAMPLE_RATE / 1e9
            length = len(samples) * SAMPLE_RATE / rate
            self.is_astray = not _EARLIEST - length < start - now < _LATEST
            if start >= until and not self.is_astray:
                return
            self._queue.popleft()
            if not self.is_astray:
                first = self._find_place(start, length, _UNSTAMPED if stamp_ns is None else _EXACT)
                self._write(first, samples, rate, now)

    def is_coming(self, until: float, now: int) -> bool:
        """Whether the tape stops short of `until`, and is worth waiting for at the ears' `now`."""
        end = self.tape.end
        return end < until and now < min(end - self.slip + self._patience, self._arrival + _SECOND)

    def power(self, start: float, length: int) -> float:
        """The variance of a stretch of the tape."""
        first = int(start)
        return _variance(self.tape.read(first, first + length)) if first < self._sound_end else 0.0

    def _find_place(self, start: float, length: float, tolerance: float) -> int:
        gap = start + self.slip - self.tape.end
        if gap > min(tolerance + 2 * self._jitter, _BURSTY):
            return round(start + self.slip)
        self._jitter = max(min(abs(gap), _BURSTY), self._jitter / (1 + length / _JITTER_MEMORY))
        self.slip -= min(max(gap, -_MOST_SLIP * length), _MOST_SLIP * length)
        return self.tape.end

    def _write(self, first: int, samples: np.ndarray, rate: int, now: float) -> None:
        lateness, self._arrival = now + self.slip - first, round(now)
        self._patience = min(max(self._patience, 1.2 * lateness), _MOST_PATIENCE)
        self.is_late = lateness > _MOST_PATIENCE
        if rate != self._rate:
            self._rate = rate
            self._resampler = None if rate == SAMPLE_RATE else Resampler(rate, channels=1)
        if self._resampler:
            if first != self.tape.end:
                self._resampler.reset()
            samples = self._resampler.push(samples[:, None])[:, 0]
        self.tape.write(first, samples)
        if len(samples) and _variance(samples):
            self._sound_end = self.tape.end


@kernel(fastmath=False)
def _silence_damage(samples: np.ndarray) -> None:
    for n in range(len(samples)):
        samples[n] = samples[n] if QUIETEST < abs(samples[n]) < LOUDEST else 0.0


@kernel
def _variance(samples: np.ndarray) -> float:
    total = squares = 0.0
    for n in range(len(samples)):
        total, squares = total + samples[n], squares + np.float64(samples[n]) ** 2
    return squares / len(samples) - (total / len(samples)) ** 2
