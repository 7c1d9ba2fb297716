"""All that happens to audio before any model hears it, once for all of them."""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.checks.health import EarHealth
from binloc_ros.core.frames import HOP_NS, HOP_SAMPLES
from binloc_ros.core.hearing.ears import Ears, as_float
from binloc_ros.core.hearing.settings import EarSettings

_ROUNDING_NS = 1_000_000
"""A stamp this close to the count of samples agrees with it."""
_BREAK_NS = 250_000_000
"""Audio this far from where it was expected is a new stream."""


class Hops(NamedTuple):
    """Corrected audio at 16 kHz, in whole hops of 10 ms."""

    stamp_ns: np.ndarray
    """int64 [hops]: when each begins, on the neck's clock."""
    samples: np.ndarray
    """float32 [160 * hops, 2]."""
    healthy: np.ndarray
    """float32 [hops]: 1 where the ears can give a true bearing, or else 0."""
    power: np.ndarray
    """float32 [hops]: the mean square of their samples."""
    follows_break: bool = False
    """Whether these do not carry on from the hops before."""
    findings: tuple[Finding, ...] = ()
    """What was wrong with the ears at any time in these hops."""

    def cut(self, hops: int) -> tuple["Hops", "Hops"]:
        """The first so many, and the rest."""
        at, (stamp_ns, samples, healthy, power, follows_break, _) = hops * HOP_SAMPLES, self
        return (
            Hops(stamp_ns[:hops], samples[:at], healthy[:hops], power[:hops], follows_break),
            Hops(stamp_ns[hops:], samples[at:], healthy[hops:], power[hops:]),
        )


class FrontEnd:
    """Stamps, corrects, resamples and checks audio, alike however it is cut into blocks."""

    def __init__(self, sample_rate: int, ears: EarSettings) -> None:
        self._sample_rate = sample_rate
        self._latency_ns = round(ears.latency_s * 1e9)
        self._ears, self._health = Ears(sample_rate, ears), EarHealth(sample_rate, ears)
        self._restart()

    @property
    def lag_ns(self) -> int:
        """By how much a sound's stamp in the hops is later than it was in the input."""
        return round(self._ears.lag_s * 1e9) - self._latency_ns

    def reset(self) -> None:
        """Forget all audio so far, and count time from zero."""
        self._health.reset()
        self._restart()

    def push(self, samples: np.ndarray, stamp_ns: int | None = None) -> Hops:
        """The hops that these [n, 2] samples complete. Without a stamp, time goes on by count."""
        samples = as_float(samples)
        follows_break = stamp_ns is not None and self._follow(int(stamp_ns))
        self._samples += len(samples)
        clean, healthy, power, findings = self._clean(samples)
        return Hops(self._stamps(len(healthy)), clean, healthy, power, follows_break, findings)

    def _clean(
        self, samples: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, tuple[Finding, ...]]:
        health = self._health
        if len(samples) <= health.samples_to_verdict:
            clean = self._ears.push(samples)
            return clean, *health.push(samples, clean), health.findings
        # A verdict holds from the very sample at which it is reached.
        cuts = range(health.samples_to_verdict, len(samples), health.segment_samples)
        *arrays, findings = zip(*map(self._clean, np.split(samples, cuts)), strict=True)
        latest = {finding.code: finding for some in findings for finding in some}
        clean, healthy, power = map(np.concatenate, arrays)
        return clean, healthy, power, tuple(latest.values())

    def _restart(self) -> None:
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
