"""Whether the robot's own voice can be cancelled, in a take that has a reference."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from binloc_ros.core.checks.ears import ear_faults
from binloc_ros.core.checks.examination import Examination, examine
from binloc_ros.core.checks.take import Take
from binloc_ros.core.echo.status import FINDINGS, EchoStatus
from binloc_ros.core.events import AudioBlock, Event, RobotAudio
from binloc_ros.core.hearing.front_end import FrontEnd, Hops
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.settings import EarSettings

_BEFORE_S, _AFTER_S = 0.1, 0.5
"""The robot may be heard so long around the hops in which it plays."""


class ReferenceCheck:
    """Runs the canceller on a recording as that is read. Its first stamp is `start_ns`."""

    def __init__(self, model: TrainedModel, sample_rate: int, start_ns: int) -> None:
        self._model, self._start_ns = model, start_ns
        self._front_end = FrontEnd(sample_rate, EarSettings(), model.suppressor)
        self._played_s: list[float] = []

    @property
    def status(self) -> EchoStatus | None:
        """None if there is no reference."""
        return self._front_end.echo

    def watch(self, events: Iterable[Event]) -> Iterator[Event]:
        """The same events."""
        for event in events:
            if isinstance(event, RobotAudio):
                self._front_end.play(event)
            elif isinstance(event, AudioBlock):
                self._note(self._front_end.push(event.samples, event.stamp_ns))
            yield event

    def examine(self, take: Take, ears: EarSettings, source: float | None) -> Examination:
        """Every check. The loudspeaker is no talker, so the ears are judged while it is silent."""
        if hops := self._front_end.flush():
            self._note(hops)
        quiet = take.samples.copy() if self._played_s else take.samples
        for span in np.add.outer(self._played_s, [-_BEFORE_S, _AFTER_S]).clip(0):
            quiet[slice(*(span * take.sample_rate).astype(int))] = 0
        result = examine(replace(take, samples=quiet), self._model, ears, source)
        if self._played_s:
            if any(item.code == "silent" for item in result.findings):
                result = Examination(unchecked=["the ears: the robot spoke throughout"])
            clipping = [
                x for x in ear_faults(take.segments(ears), [], ears) if x.code == "clipping"
            ]
            result.findings = [x for x in result.findings if x.code != "clipping"] + clipping
        if (status := self.status) and status.state != "cancelling":
            result.findings.append(FINDINGS.get(status.state, FINDINGS["unrelated"]))
        return result

    def _note(self, hops: Hops) -> None:
        self._played_s += (
            (hops.stamp_ns[np.flatnonzero(hops.echo)] - self._start_ns) / 1e9
        ).tolist()
