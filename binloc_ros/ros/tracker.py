"""The tracker node: posteriors and the neck's angle in, talkers in the fixed frame out."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from geometry_msgs.msg import PoseArray, PoseStamped
from nav_msgs.msg import Odometry
from rclpy.publisher import Publisher
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Int32
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from binloc_ros.core.angles import wrap
from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import Attend, BasePose, Event, Faces, Forget, HeadAngles, RobotSpeaking
from binloc_ros.core.frames import HOP_NS, Frames
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.turning.settings import NO_JOINT
from binloc_ros.core.update import Update
from binloc_ros.core.voices.gallery import KEPT_NS
from binloc_ros.core.voices.settings import VoiceSettings
from binloc_ros.io.models import load_model
from binloc_ros.io.orientation import yaw_of
from binloc_ros.io.pcm import stamp_of
from binloc_ros.io.speech_stage import speech_stage
from binloc_ros.ros.detections import Detections, Placement, to_voice_frames
from binloc_ros.ros.diagnostics import Gaps, Pulse, Report
from binloc_ros.ros.events import EventOutput
from binloc_ros.ros.faces import to_faces
from binloc_ros.ros.joints import OTHER_CLOCK_NS, JointInput
from binloc_ros.ros.localiser import LocaliserNode, given_ears
from binloc_ros.ros.markers import Markers
from binloc_ros.ros.messages import from_cloud, set_header
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.robot_speaking import RobotSpeakingInput
from binloc_ros.ros.settings import HeadSettings, OutputSettings, SpeechSettings
from binloc_ros.ros.speech import SpeechOutput
from binloc_ros.ros.stage_input import StageInput

if TYPE_CHECKING:
    from binloc_ros.core.speech_stage import SpeechStage

_MARKER_PERIOD_NS = 100_000_000


def ears_of(node: BinlocNode) -> EarSettings:
    """The corrections in a node's model, and over them those in its parameters."""
    model = load_model(node.settings[HeadSettings].model)
    return model.ears.overridden_by(given_ears(node))


class TrackerNode(BinlocNode):
    """Follows `localiser`, if that shares the process, and otherwise the posterior topic."""

    def __init__(self, localiser: LocaliserNode | None = None, **options: Any) -> None:
        super().__init__("tracker", **options)
        self.listeners: list[Callable[[TrackState], None]] = []
        self.watchers: list[Callable[[Update], None]] = []
        self._tracker = Tracker(self.settings[TrackerSettings], ears_of(self))
        self._model = load_model(self.settings[HeadSettings].model)
        self.separates = self.settings[SpeechSettings].separate
        speech = self._speech_stage(localiser)
        self._pipeline = Pipeline(tracker=self._tracker, speech=speech)
        self._identifier = speech.identifier if speech else None
        if localiser and speech:
            localiser.audio_listeners.append(self._pipeline.feed)
        self._speech = SpeechOutput(self) if self.separates else None
        self._localiser = localiser
        self._state: TrackState | None = None
        self._audio_ns = self._drawn_ns = 0
        self._base: Odometry | None = None
        self._odometry_pulse = Pulse()
        self._findings: tuple[Finding, ...] = ()
        self._refusals: dict[str, str] = {}
        self._gaps = None if localiser else Gaps()

        self._talkers, self._detections = self.advertise(Detection3DArray, "talkers"), Detections()
        self._speaker, self._pose = self.advertise(PoseStamped, "speaker"), PoseStamped()
        self._markers, self._drawing = self.advertise(MarkerArray, "markers", 10), Markers()
        self._events = EventOutput(self)
        self._humans = None
        if self.settings[OutputSettings].hri:
            from binloc_ros.ros.hri.humans import Humans

            self._humans = Humans(self, self._tracker, self._to_faces)
        self._tf: Publisher | None = None
        self.joints = JointInput(self)
        self.joints.listeners.append(self._follow_neck)
        self._odometry = self.subscribe(Odometry, "odom", self._follow_base, polled=True)
        self._own_voice = RobotSpeakingInput(self, self._follow_voice)
        self._faces = self.subscribe(PoseArray, "faces", self._see, polled=True)
        self.subscribe(Int32, "attend", self._attend)
        self.create_service(Trigger, "reset", self._reset)
        self._input = StageInput(
            self,
            localiser.listeners if localiser else None,
            (PointCloud2, "posterior", from_cloud),
            self._track,
        )

    def report(self, report: Report) -> None:
        self._input.report(report)
        if self._input.silent:
            self.stop()
        if self._humans:
            self._humans.report(report)
        self.joints.report(report)
        if self._audio_ns:
            self._own_voice.take()
        self._own_voice.report(report)
        if self._speech:
            self._speech.report(report)
        if identifier := self._identifier:
            if self._input.age_s > KEPT_NS / 1e9:  # With no audio, no stamp would age the prints.
                identifier.forget()
            report.values["voices_known"] = len(identifier.gallery)
        report.add(self._findings)
        report.warnings.update(self._refusals)
        self._refusals.clear()
        if self._gaps:
            self._gaps.report(report, "posteriors")
        if self._odometry_pulse.count and not report.waiting:
            if self._odometry_pulse.silent:
                report.warnings["odom"] = "odometry has stopped, so the base is taken to be still"
            elif self._base is None:
                report.errors["odom"] = "odometry is stamped on another clock than the audio"
        talkers = self._state.talkers if self._state else ()
        report.values["talkers"] = len(talkers)
        if self._state:
            report.values["head_deg"] = math.degrees(wrap(self._state.head))
        if (attended := self._tracker.attention.attended) is not None:
            report.values["attended"] = attended
        if self._own_voice.speaking and self._tracker.body.voice.is_covering:
            report.summary = "not listening while the robot speaks"
        elif self._state and self._state.current is not None:
            report.summary = f"talker {self._state.current} has the floor"
        else:
            report.summary = "nobody is speaking"

    def stop(self) -> None:
        """Nobody should wait for the end of a turn that is no longer heard."""
        self._events.send(self._pipeline.turns.flush())
        if self._humans:
            self._humans.clear()

    def _speech_stage(self, localiser: LocaliserNode | None) -> "SpeechStage | None":
        voices, weights = self.settings[VoiceSettings], self.settings[SpeechSettings].separator
        if localiser is None and (self.separates or voices.voices):
            asked = "separate" if self.separates else "voices"
            raise BinlocError(f"{asked} needs the audio: run hearing_node, not tracker_node")
        return speech_stage(self._model.model, voices, separate=self.separates, weights=weights)

    def _track(self, frames: Frames) -> None:
        self._audio_ns = int(frames.stamp_ns[0])
        if self._gaps:
            self._gaps.push(self._audio_ns, len(frames) * HOP_NS)
        self.joints.take(self._audio_ns)
        if self.joints.joint == NO_JOINT:
            self._follow_neck(frames.stamp_ns[-1:], np.zeros(1))
        self.poll(self._odometry)
        self.poll(self._faces)
        self._own_voice.take()
        if self._tracker.settings is not self.settings[TrackerSettings]:
            self._tracker.settings = self.settings[TrackerSettings]
        frames.traits = self._model.traits  # The posterior topic does not carry them.
        update = self._pipeline.feed(frames)
        self._findings = update.findings
        for watcher in self.watchers:
            watcher(update)
        if self._speech:
            self._speech.send(update.speaker)
        for state in update.states:
            self._state = state
            for listener in self.listeners:
                listener(state)
            self._publish(state)
        self._events.send(update.events)
        if self._humans:
            self._humans.push(update, self._placement(self.settings[OutputSettings]))

    def _feel(self, event: Event) -> None:
        self._pipeline.feed(event)
        if self._localiser:
            self._localiser.feel(event)

    def _follow_neck(self, stamp_ns: np.ndarray, angle: np.ndarray) -> None:
        self._feel(HeadAngles(stamp_ns, angle))

    def _follow_base(self, message: Odometry) -> None:
        self._odometry_pulse.beat()
        stamp_ns, pose = stamp_of(message), message.pose.pose
        yaw = yaw_of(pose.orientation)
        if abs(stamp_ns - self._audio_ns) > OTHER_CLOCK_NS:
            self._base = None
        elif math.isfinite(yaw + pose.position.x + pose.position.y + pose.position.z):
            self._base = message
            head = self._placement(self.settings[OutputSettings])
            self._feel(BasePose(stamp_ns, yaw, head.x, head.y))

    def _follow_voice(self, speaking: bool) -> None:
        """A Bool has no stamp, so it counts from the audio that it is read with."""
        self._feel(RobotSpeaking(self._audio_ns, speaking))

    def _see(self, message: PoseArray) -> None:
        try:
            self._pipeline.feed(self._to_faces(message))
        except BinlocError as error:
            self._refusals["faces"] = f"faces refused: {error}"

    def _to_faces(self, message: PoseArray) -> Faces:
        head_frame, output = self.settings[HeadSettings].head_frame, self.settings[OutputSettings]
        base_yaw = yaw_of(self._base.pose.pose.orientation) if self._base else 0.0
        if abs(stamp_of(message) - self._audio_ns) > OTHER_CLOCK_NS:
            raise BinlocError("they are stamped on another clock than the audio")
        return to_faces(message, head_frame, output, self._placement(output), base_yaw)

    def _attend(self, message: Int32) -> None:
        known = [talker.id for talker in self._state.talkers] if self._state else []
        if message.data < 0 or message.data in known:
            self._pipeline.feed(Attend(self._audio_ns, None if message.data < 0 else message.data))
        else:
            self._refusals["attend"] = f"attend refused: there is no talker {message.data}"

    def _reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._pipeline.feed(Forget(self._audio_ns))
        if self._identifier:  # At once, even if no more audio comes.
            self._identifier.forget()
        self._state = None
        if self._humans:
            self._humans.clear()
        response.success, response.message = True, "all talkers and voices are forgotten"
        return response

    def _publish(self, state: TrackState) -> None:
        """Only the messages that are in demand."""
        settings = self.settings[OutputSettings]
        place = self._placement(settings)
        if self._talkers.get_subscription_count():
            self._talkers.publish(self._detections.of(state, place))
        if (speaker := state.speaker) and self._speaker.get_subscription_count():
            set_header(self._pose.header, state.stamp_ns, place.frame)
            place.put_talker(self._pose.pose, speaker)
            self._speaker.publish(self._pose)
        if abs(state.stamp_ns - self._drawn_ns) >= _MARKER_PERIOD_NS:
            self._drawn_ns = state.stamp_ns
            if self._markers.get_subscription_count():
                self._markers.publish(self._drawing.draw(state, place))
        if settings.publish_tf:
            self._tf = self._tf or self.advertise(TFMessage, "/tf")
            if state.talkers:
                self._tf.publish(to_voice_frames(state, place, settings.voice_prefix))

    def _placement(self, settings: OutputSettings) -> Placement:
        x, y, z = settings.head_position_m
        if self._base is None:
            return Placement(settings.fixed_frame, x, y, z, settings.range_m)
        base, yaw = self._base.pose.pose.position, yaw_of(self._base.pose.pose.orientation)
        return Placement(
            self._base.header.frame_id or "odom",
            base.x + x * math.cos(yaw) - y * math.sin(yaw),
            base.y + x * math.sin(yaw) + y * math.cos(yaw),
            base.z + z,
            settings.range_m,
        )
