"""Takes the robot's own voice out of the ears' audio, given what the robot plays.

While the robot is silent the audio passes as it is. When it begins to play, the audio is held
back until its echo is found in it, so that even a first word is cancelled. If none is found, the
audio goes on unchanged, and nothing is lost.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from binloc_ros.core.echo import delay
from binloc_ros.core.echo.alignment import LOOK, Alignment
from binloc_ros.core.echo.clipping import Clipping
from binloc_ros.core.echo.echo_filter import AHEAD, MEMORY, EchoFilter
from binloc_ros.core.echo.reference import Reference
from binloc_ros.core.echo.status import EchoStatus, State
from binloc_ros.core.echo.tape import Tape
from binloc_ros.core.fft import STEP
from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE

_FIRST_HOLD, _HOLD = 11 * LOOK, 4 * LOOK
"""The longest that audio is held back: while the delay is unknown, and once it is roughly known."""
_ROOM_TAIL, _PAUSE = 6 * LOOK, LOOK
"""How long after the reference's last sound it is still cancelled, and still counts as playing."""
_UNRELATED = 4 * SAMPLE_RATE
"""A reference that plays for this long with no sign of an echo is unrelated."""

# Powers of the reference: absolute, and then as shares of its peak.
_SILENCE, _FAINT, _LOUD = 1e-6, 1e-4, 1e-3
_LOUDER = 30.0
"""A reference whose echo was not found is waited for again only once it is this much louder."""
_PEAK_KEEP = 0.995
_RECENT_KEEP, _USUAL_KEEP = 0.8, 0.99
_SOME_GOOD = 0.8
"""Only a filter that is in the right place leaves less than this share of the ears' energy."""
_ANY_SHIFT, _SLIP = 0.25, 8.0
"""The least shifts that are heeded, in samples: before the filter runs, and while it does."""
_PRESENT, _SURELY_PRESENT = 0.2, 0.7
"""How likely a visitor must be to be listened for: usually, and while the filter is new."""
_NEW_STEPS = 75
_NOTHING = np.empty((0, 2), np.float32)


class Cancelled(NamedTuple):
    """Audio without the robot's voice, in whole hops."""

    samples: np.ndarray
    is_clear: list[bool]
    """For each hop: false if all that speaks in it is what is left of the robot."""
    is_playing: list[bool]


class Canceller:
    """Feed `reference` and `clipping`, and push the ears' audio from sample `first` on."""

    def __init__(self, weights: Mapping[str, np.ndarray], first: int = 0) -> None:
        self.reference, self.filter = Reference(), EchoFilter(weights)
        self._alignment = Alignment(self.reference, self.filter)
        self._peak = self._tried_power = 0.0
        self._unmatched = self._origin_ns = 0
        self._recent = self._usual = (0.0, 0.0)  # The ears' energy, before and after subtraction.
        self.restart(first)

    def restart(self, first: int = 0) -> None:
        """The ears' audio broke off, and begins again. The room is still as it was."""
        self.reference.restart()
        self._alignment.restart()
        self.clipping = Clipping()
        self._ears, self.done = Tape(first, 2), first
        self._searched = self._sounded = self._played = first - 2 * _FIRST_HOLD
        self._is_running = self._is_ending = False

    @property
    def status(self) -> EchoStatus:
        """Whether the robot's voice is cancelled, and how well."""
        if self.state != "cancelling":
            return EchoStatus(self.state)
        before, after = self._usual
        removed_db = 10 * math.log10(before / after) if before and after else None
        return EchoStatus(
            "cancelling", self._alignment.delay_s, removed_db, self.filter.drift * 1e6
        )

    @property
    def state(self) -> State:
        if self.reference.is_astray or self.reference.is_late:
            return "astray" if self.reference.is_astray else "late"
        if self._alignment.is_found:
            return "cancelling"
        if self._unmatched > _UNRELATED:
            return "unrelated"
        return "searching" if self._peak > _SILENCE else "silent"

    @property
    def may_be_heard(self) -> bool:
        """Whether the ears' last half second may hold the robot's voice."""
        return self.done - self._sounded < _FIRST_HOLD and self._unmatched <= _UNRELATED

    def push(self, ears: np.ndarray, origin_ns: int, now: float) -> Cancelled:
        """The hops that are ready. `origin_ns` and `now` are as for `Reference.place`."""
        self._ears.needed_from = self.done - delay.HEARD
        self._ears.write(self._ears.end, ears)
        self._origin_ns = origin_ns
        reference, offset = self.reference, self._alignment.offset
        reference.tape.needed_from = self.done + int(offset) - 2 * delay.LAGS
        until = self._ears.end + max(offset - reference.slip, 0) + AHEAD
        reference.place(origin_ns, now, until)
        return self._release()

    def flush(self) -> Cancelled:
        """All that is held back, at the end of a recording."""
        self._is_ending, end = True, self._ears.end
        self.reference.place(self._origin_ns, end, end)
        return self._release()

    def _release(self) -> Cancelled:
        self._parts: list[np.ndarray] = []
        self._is_clear: list[bool] = []
        self._is_playing: list[bool] = []
        # Steps keep to the ears' count, whenever the reference first came.
        while (end := self.done + STEP - self.done % STEP) <= self._ears.end and self._advance(end):
            self.done = end
        if self._is_ending:
            self._stop()
            self._give(self._ears.read(self.done, self._ears.end))
            self.done, self._is_ending = self._ears.end, False
        samples = np.concatenate(self._parts) if self._parts else _NOTHING
        return Cancelled(samples, self._is_clear, self._is_playing)

    def _advance(self, end: int) -> bool:
        """Deal with the next step. False if that must wait."""
        alignment, start = self._alignment, self.done
        early = 0.0
        if not self._is_running:
            alignment.follow_stamps()
            early = alignment.slack
        position, reference = start + alignment.offset, self.reference
        if self._must_wait(position + (early + AHEAD if alignment.is_found else STEP)):
            return False
        power = loudest = reference.power(position, STEP)
        if early:
            loudest = max(power, reference.power(position + early, STEP))
        self._peak = max(self._peak, loudest)
        least = _FAINT * max(self._peak, _SILENCE) if alignment.is_found else _SILENCE
        if is_sounding := loudest > least:
            self._sounded = start

        if self._is_running:
            self._cancel(power)
        elif alignment.is_found and is_sounding and end - start == STEP:
            if not self._hold(_HOLD):
                return False
            self._seek(start)
            self._cancel(power)
        else:
            if not alignment.is_found and start - self._sounded < _ROOM_TAIL:
                if not self._find_echo(power):
                    return False
                if alignment.is_found:
                    return self._advance(end)
            self._give(self._ears.read(start, end))
        return True

    def _find_echo(self, power: float) -> bool:
        """False while the audio is held back."""
        alignment, start = self._alignment, self.done
        if power > max(_LOUDER * self._tried_power, _SILENCE):
            if not self._hold(_FIRST_HOLD):
                return False
            self._tried_power = max(power, self.reference.power(start + alignment.offset, 3 * LOOK))
            alignment.trust(start + _FIRST_HOLD)
        elif alignment.is_due(start):
            alignment.search(self._ears, start, _ANY_SHIFT)
        self._unmatched = 0 if alignment.is_found else self._unmatched + STEP * (power > _SILENCE)
        return True

    def _hold(self, longest: int) -> bool:
        """Search ever further ahead. True once the echo is found, or the time is up."""
        while (end := max(self._searched, self.done) + LOOK) <= self.done + longest:
            if end > self._ears.end or self._must_wait(self._alignment.reach(end)):
                if not self._is_ending:
                    return False
                break
            self._searched = end
            if self._alignment.search(self._ears, end, _ANY_SHIFT):
                self._searched -= LOOK
                break
        return True

    def _cancel(self, power: float) -> None:
        alignment, start = self._alignment, self.done
        first = int(start + alignment.offset) - AHEAD
        played = self.reference.tape.read(first, first + 2 * AHEAD + 1)
        out, position, presence, *energy = self.filter.step(
            played, first, self._ears.read(start, start + STEP)
        )
        if self._is_running:
            least = _SURELY_PRESENT if self.filter.steps < _NEW_STEPS else _PRESENT
            self._give(out, not self.clipping.covers(start + STEP) and presence > least)
        self._is_running = True
        alignment.follow_filter(position - start - STEP)
        if power > _LOUD * self._peak:
            self._played, self._peak = start, _PEAK_KEEP * self._peak
            self._judge(energy, presence)
        if start - self._sounded >= _ROOM_TAIL or not alignment.is_found:
            self._stop()

    def _judge(self, energy: list[float], presence: float) -> None:
        """If subtracting the echo does little good, it may have moved in time, or be gone."""
        alignment, end = self._alignment, self.done + STEP
        before, after = self._recent = _smoothed(self._recent, energy, _RECENT_KEEP)
        if presence < _PRESENT:
            self._usual = _smoothed(self._usual, energy, _USUAL_KEEP)
        self._unmatched += STEP
        if after < _SOME_GOOD * before:
            self._unmatched = 0
            alignment.trust(end)
        elif alignment.is_due(end):
            offset = alignment.offset
            if alignment.search(self._ears, end, _SLIP):
                self._unmatched = 0
            if alignment.offset != offset:
                self._seek(end)
        if self._unmatched > _UNRELATED:
            alignment.is_found, self._tried_power = False, self._peak

    def _seek(self, sample: int) -> None:
        position = sample + self._alignment.offset
        first = int(position) - MEMORY
        self.filter.seek(self.reference.tape.read(first, first + MEMORY + AHEAD), first, position)

    def _stop(self) -> None:
        if self._is_running:
            self._is_running = False
            self._give(self.filter.finish())

    def _must_wait(self, until: float) -> bool:
        return self.reference.is_coming(until, self._ears.end) and not self._is_ending

    def _give(self, samples: np.ndarray, is_clear: bool = True) -> None:
        hops = len(samples) // HOP_SAMPLES
        self._parts.append(samples)
        self._is_clear += [is_clear] * hops
        self._is_playing += [self.done - self._played <= _PAUSE] * hops


def _smoothed(means: tuple[float, float], values: list[float], keep: float) -> tuple[float, float]:
    return keep * means[0] + values[0], keep * means[1] + values[1]
