"""The ears' health, judged all the time: no bearing is better than a wrong one."""

from collections import deque

import numpy as np

from binloc_ros.core.checks.ears import ear_faults
from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.checks.segment import Segment, segment_samples
from binloc_ros.core.checks.two_ears import is_copy, is_dead, mark_two_ears
from binloc_ros.core.frames import HOP_SAMPLES
from binloc_ros.core.hearing.settings import EarSettings

_MEMORY = 20
"""In segments of half a second."""
_PROOF = 8
"""This many clear segments, with nothing wrong, prove the ears."""
_STRIDE = 4
"""Of proven ears, or while the robot speaks, one segment in this many is studied."""
_OF_ANY_SOUND = ("clipping", "damaged")


class EarHealth:
    """Watches for faults in the ears, but for those that `ears` corrects.

    A dead or an exactly copied ear is marked hop by hop. The other faults need seconds of evidence.
    """

    findings: tuple[Finding, ...]

    def __init__(self, sample_rate: int, ears: EarSettings) -> None:
        self._ears = ears
        self.segment_samples = segment_samples(sample_rate)
        self._raw = np.zeros((self.segment_samples, 2), np.float32)
        self.reset()
        Segment.of(self._raw, ears)  # Compiles the kernels before the first block.
        self.push(self._raw[:0], self._raw[:0])

    def reset(self) -> None:
        """Forget all audio so far."""
        self.findings, self._is_fatal = (), False
        self.samples_to_verdict = self.segment_samples
        self._powers = np.zeros(3)
        self._segments = self._proof = 0
        self._is_resting = False
        self._of_others: tuple[Finding, ...] = ()
        self._recent: deque[Segment] = deque(maxlen=_MEMORY)
        # Silence is no evidence, so these are kept, and a verdict stands, however long it lasts.
        self._clear: deque[Segment] = deque(maxlen=_MEMORY)

    def doubt(self) -> None:
        """The stream broke off, so somebody may have been at the cables."""
        self._proof = 0

    def push(
        self, raw: np.ndarray, clean: np.ndarray, has_echo: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each hop of `clean`: 1 if it can give a true bearing, or else 0; and its power.

        `raw` is the float32 [n, 2] that it was made from, with n up to `samples_to_verdict`.
        `has_echo` says that the robot's loudspeaker has just been heard. So near, it may sound like
        one microphone on both channels, or like a deaf ear.
        """
        hops = len(clean) // HOP_SAMPLES
        healthy, power = np.empty(hops, np.float32), np.empty(hops, np.float32)
        mark_two_ears(clean, self._powers, healthy, power)
        if self._is_fatal:
            healthy[:] = 0
        if not self._is_resting:
            filled = self.segment_samples - self.samples_to_verdict
            self._raw[filled : filled + len(raw)] = raw
        self.samples_to_verdict -= len(raw)
        if not self.samples_to_verdict:
            self._end_segment(has_echo)
        return healthy, power

    def _end_segment(self, has_echo: bool) -> None:
        if not self._is_resting:
            (self._judge_echo if has_echo else self._judge)(Segment.of(self._raw, self._ears))
        left, right, cross = self._powers.tolist()
        if self.findings or is_dead(left, right) or is_copy(left, right, cross):
            self._proof = 0
        self.samples_to_verdict = self.segment_samples
        self._segments += 1
        self._is_resting = (has_echo or self._proof >= _PROOF) and self._segments % _STRIDE > 0

    def _judge(self, segment: Segment) -> None:
        self._recent.append(segment)
        if segment.is_clear:
            self._clear.append(segment)
            self._proof += 1
        self.findings = self._of_others = tuple(ear_faults(self._recent, self._clear, self._ears))
        self._is_fatal = any(finding.fatal for finding in self.findings)

    def _judge_echo(self, segment: Segment) -> None:
        faults = (
            item for item in ear_faults([segment], [], self._ears) if item.code in _OF_ANY_SOUND
        )
        self.findings = tuple({item.code: item for item in (*self._of_others, *faults)}.values())
