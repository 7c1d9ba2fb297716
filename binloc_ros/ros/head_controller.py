"""The head controller node: talkers and the neck's angle in, commands for the neck out."""

from typing import Any

from std_msgs.msg import Float64
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.events import HeadAngles
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.core.turning.neck import HeadCommand
from binloc_ros.core.turning.settings import NO_JOINT, TurnSettings
from binloc_ros.ros.commands import CommandOutput
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.joints import JointInput
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import SpeechSettings
from binloc_ros.ros.stage_input import StageInput
from binloc_ros.ros.tracker import TrackerNode, ears_of


class HeadControllerNode(BinlocNode):
    """Follows `tracker`, if that shares the process, and otherwise the talkers topic."""

    def __init__(self, tracker: TrackerNode | None = None, **options: Any) -> None:
        super().__init__("head_controller", **options)
        self._controller = HeadController(self.settings[TurnSettings], ears_of(self))
        is_separating = bool(tracker and tracker.separates)
        self._controller.separating = is_separating or self.settings[SpeechSettings].separate
        self._pipeline = Pipeline(controller=self._controller)
        if tracker:
            tracker.watchers.append(lambda update: self._controller.hear(update.frames))
        self._alone = tracker is None
        self._joints = tracker.joints if tracker else JointInput(self)
        self._joints.listeners.append(lambda *readings: self._pipeline.feed(HeadAngles(*readings)))
        self._output = CommandOutput(self, self._joints, self._controller.driver, self._watch)
        self._base_turn = self.advertise(Float64, "base_turn")
        self._input = StageInput(
            self,
            tracker.listeners if tracker else None,
            (Detection3DArray, "talkers", from_detections),
            self._decide,
        )

    def report(self, report: Report) -> None:
        self._input.report(report)
        report.values["commands"] = self._output.count
        idle = self._why_idle()
        if self._alone:
            self._joints.report(Report(values=report.values) if idle else report)
        if idle or report.errors:
            report.summary = idle
        elif self._joints.position(self._joints.joint) is None:
            report.waiting = "no commands, as there is no head angle"
        elif veto := self._output.veto():
            report.errors[veto] = f"no commands, as {veto}"
        elif self._controller.fault:
            report.errors[self._controller.status] = f"no commands: {self._controller.status}"
        else:
            report.summary = self._controller.status

    def stop(self) -> None:
        self._output.stop()

    def _why_idle(self) -> str:
        """The user's reason, if any, for the neck to be left alone."""
        if self.settings[TurnSettings].policy == "off":
            return "no commands, as policy is off"
        if self._joints.joint == NO_JOINT:
            return "no commands, as the head is fixed"
        if not self._output.connected:
            return f"no commands, as nothing subscribes to {self._output.topic}"
        return ""

    def _decide(self, state: TrackState) -> None:
        if self._alone:
            self._joints.take(state.stamp_ns)
        self._output.send(self._watch(self._joints.now_ns()))
        self._output.send(self._pipeline.feed(state).command)
        if self._base_turn.get_subscription_count():
            self._base_turn.publish(Float64(data=self._controller.base_turn(state)))

    def _watch(self, now_ns: int) -> HeadCommand | None:
        self._controller.settings = self.settings[TurnSettings]
        self._controller.driver.veto = self._output.veto()
        return self._controller.watch(now_ns)
