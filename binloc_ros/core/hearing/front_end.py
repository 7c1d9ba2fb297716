"""All that happens to audio before any model hears it, once for all of them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.checks.health import EarHealth
from binloc_ros.core.echo.status import FINDINGS, EchoStatus
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import RobotAudio
from binloc_ros.core.frames import HOP_NS, HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.hearing.ears import Ears, as_float
from binloc_ros.core.hearing.settings import EarSettings

if TYPE_CHECKING:
    from binloc_ros.core.echo.canceller import Cancelled, Canceller
    from binloc_ros.core.echo.suppressor import SuppressorModel

_ROUNDING_NS = 1_000_000
"""A stamp this close to the count of samples agrees with it."""
_BREAK_NS = 250_000_000
"""Audio this far from where it was expected is a new stream."""
_NO_ECHO = np.empty(0, np.float32)
_NO_SAMPLES = np.empty((0, 2), np.float32)

_Cleaned = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, tuple[Finding, ...]]
"""Samples, health, power, echo and findings."""


class Hops(NamedTuple):
    """Corrected audio at 16 kHz, without the robot's own voice, in whole hops of 10 ms."""

    stamp_ns: np.ndarray
    """int64 [hops]: when each begins, on the neck's clock."""
    samples: np.ndarray
    """float32 [160 * hops, 2]."""
    healthy: np.ndarray
    """float32 [hops]: 1 where a talker may be sought, and 0 for faulty ears or the robot alone."""
    power: np.ndarray
    """float32 [hops]: the mean square of their samples."""
    follows_break: bool = False
    """Whether these do not carry on from the hops before."""
    findings: tuple[Finding, ...] = ()
    """What was wrong with the ears or the reference at any time in these hops."""
    echo: np.ndarray = _NO_ECHO
    """As in `Frames`, or empty if there is no reference."""

    def cut(self, hops: int) -> tuple["Hops", "Hops"]:
        """The first so many, and the rest."""
        at, (stamp_ns, samples, healthy, power, follows_break, _, echo) = hops * HOP_SAMPLES, self
        first = stamp_ns[:hops], samples[:at], healthy[:hops], power[:hops]
        rest = stamp_ns[hops:], samples[at:], healthy[hops:], power[hops:]
        return Hops(*first, follows_break, echo=echo[:hops]), Hops(*rest, echo=echo[hops:])


class FrontEnd:
    """Stamps, corrects, resamples and checks audio, alike however it is cut into blocks.

    Once it is told what the robot plays, it cancels that too, with the weights from `suppressor`.
    """

    def __init__(
        self,
        sample_rate: int,
        ears: EarSettings,
        suppressor: "Callable[[], SuppressorModel] | None" = None,
    ) -> None:
        self._sample_rate, self._suppressor = sample_rate, suppressor
        self._canceller: Canceller | None = None
        self._latency_ns = round(ears.latency_s * 1e9)
        self._ears, self._health = Ears(sample_rate, ears), EarHealth(sample_rate, ears)
        self._restart()

    @property
    def lag_ns(self) -> int:
        """By how much a sound's stamp in the hops is later than it was in the input."""
        return round(self._ears.lag_s * 1e9) - self._latency_ns

    @property
    def echo(self) -> EchoStatus | None:
        """Whether the robot's voice is cancelled, and how well. None until a reference comes."""
        return self._canceller.status if self._canceller else None

    def reset(self) -> None:
        """Forget all audio so far, and count time from zero."""
        self._canceller = None
        self._health.reset()
        self._restart()

    def play(self, audio: RobotAudio) -> None:
        """Take what the robot plays."""
        if self._canceller is None:
            if self._suppressor is None:
                raise BinlocError("only a model from load_model can cancel the robot's voice")
            from binloc_ros.core.echo.canceller import Canceller

            self._canceller = Canceller(self._suppressor().weights, self._hops * HOP_SAMPLES)
        self._canceller.reference.push(audio)

    def push(self, samples: np.ndarray, stamp_ns: int | None = None) -> Hops:
        """The hops that these [n, 2] samples complete. Without a stamp, time goes on by count."""
        samples = as_float(samples)
        follows_break = stamp_ns is not None and self._follow(int(stamp_ns))
        clean, healthy, power, echo, findings = self._clean(samples)
        stamp = self._stamps(len(healthy))
        return Hops(stamp, clean, healthy, power, follows_break, findings, echo)

    def flush(self) -> Hops | None:
        """At the end of a recording, what the canceller still holds back."""
        if self._canceller is None:
            return None
        clean, healthy, power, echo, findings = self._judge(_NO_SAMPLES, self._canceller.flush())
        findings += (FINDINGS["silent"],) if self._canceller.state == "silent" else ()
        return Hops(self._stamps(len(healthy)), clean, healthy, power, False, findings, echo)

    def _clean(self, samples: np.ndarray) -> _Cleaned:
        health = self._health
        if len(samples) <= health.samples_to_verdict:
            clean, first = self._ears.push(samples), self._samples
            self._samples += len(samples)
            if self._canceller is None:
                return clean, *health.push(samples, clean), _NO_ECHO, health.findings
            now = first * SAMPLE_RATE / self._sample_rate
            self._canceller.clipping.push(samples, now, SAMPLE_RATE / self._sample_rate)
            return self._judge(samples, self._canceller.push(clean, self._origin_ns, now))
        # A verdict holds from the very sample at which it is reached.
        cuts = range(health.samples_to_verdict, len(samples), health.segment_samples)
        *arrays, findings = zip(*map(self._clean, np.split(samples, cuts)), strict=True)
        latest = {finding.code: finding for some in findings for finding in some}
        clean, healthy, power, echo = map(np.concatenate, arrays)
        return clean, healthy, power, echo, tuple(latest.values())

    def _judge(self, raw: np.ndarray, cancelled: "Cancelled") -> _Cleaned:
        assert self._canceller
        clean, is_clear, is_playing = cancelled
        healthy, power = self._health.push(raw, clean, self._canceller.may_be_heard)
        if not all(is_clear):
            healthy *= np.array(is_clear, np.float32)
        findings, state = self._health.findings, self._canceller.state
        if state in FINDINGS and state != "silent":  # A robot need not have spoken yet.
            findings += (FINDINGS[state],)
        return clean, healthy, power, np.array(is_playing, np.float32), findings

    def _restart(self) -> None:
        if self._canceller:
            self._canceller.restart()
        self._health.doubt()
        self._ears.reset()
        self._origin_ns = 0  # When the first sample was, had none been lost since.
        self._samples = self._hops = 0
        self._block_ns: int | None = None
        self._hop_ns: int | None = None

    def _follow(self, stamp_ns: int) -> bool:
        """Keep to the caller's clock through drift and lost blocks. True at a break."""
        late_ns = stamp_ns - self._origin_ns - self._samples * 10**9 // self._sample_rate
        went_back = self._block_ns is not None and stamp_ns < self._block_ns
        if is_break := self._samples > 0 and (went_back or abs(late_ns) > _BREAK_NS):
            self._restart()
        if not self._samples:
            self._origin_ns = stamp_ns
        elif abs(late_ns) > _ROUNDING_NS:
            self._origin_ns += late_ns
        self._block_ns = stamp_ns
        return is_break

    def _stamps(self, hops: int) -> np.ndarray:
        first = self._origin_ns + self._hops * HOP_NS - self._latency_ns
        stamps = np.arange(first, first + hops * HOP_NS, HOP_NS, dtype=np.int64)
        if self._hop_ns is not None and first <= self._hop_ns:
            # Later stages start afresh when time goes back, which jitter must not make them do.
            stamps = np.maximum(stamps, self._hop_ns + np.arange(1, hops + 1) * _ROUNDING_NS)
        if hops:
            self._hops, self._hop_ns = self._hops + hops, stamps.item(-1)
        return stamps
