"""The whole loop, from two ears' samples to a command for the neck."""

from functools import partial
from typing import TYPE_CHECKING

from binloc_ros.core.echo.interruptions import Interruptions
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import (
    Attend,
    AudioBlock,
    BasePose,
    Event,
    Faces,
    Forget,
    HeadAngles,
    RobotAudio,
    RobotSpeaking,
)
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.chunks import Chunker
from binloc_ros.core.hearing.front_end import Hops
from binloc_ros.core.hearing.localiser import HeadTable, Localiser
from binloc_ros.core.tracking.body import Body
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.core.turns import Turns
from binloc_ros.core.update import Update

if TYPE_CHECKING:
    from binloc_ros.core.speech_stage import SpeechStage


class Pipeline:
    """Routes every event. A stage may be left out: feed in what it would have given."""

    def __init__(
        self,
        localiser: Localiser | None = None,
        tracker: Tracker | None = None,
        controller: HeadController | None = None,
        chunker: Chunker | None = None,
        speech: "SpeechStage | None" = None,
    ) -> None:
        """A `chunker` takes the tracker's place, and judges each chunk of audio by itself."""
        self.localiser, self.tracker, self.controller = localiser, tracker, controller
        self.chunker, self.speech = chunker, speech
        self.turns, self._interruptions = Turns(), Interruptions()
        if controller and speech:
            controller.separating = speech.gives_speech
        self._body = tracker.body if tracker else chunker.body if chunker else None
        self._learner = localiser.learner if localiser else None
        if localiser and localiser.learner:  # Turns teach it the size of the head.
            self._body = self._body or Body(TrackerSettings(), localiser.ears)
            localiser.learner.body = self._body

    def feed(self, event: Event | Hops | HeadTable | Frames | TrackState) -> Update:
        """Take one event, and give what it completes."""
        update = Update()
        if isinstance(event, AudioBlock):
            if self.localiser:
                # Correct the wiring, resample, cancel the robot's voice, and check the ears.
                hops = self.localiser.front_end.push(event.samples, event.stamp_ns)
                self._hear(self.localiser, hops, update)
        # What an earlier stage gave, in another pipeline.
        elif isinstance(event, Frames):
            self._track(event, update)
        elif isinstance(event, TrackState):
            self._turn([event], update)
        else:
            self._keep(event)
        return update

    def _hear(self, localiser: Localiser, hops: Hops, update: Update) -> None:
        update.hops, update.findings = hops, hops.findings
        if self.chunker:
            update.chunks = self.chunker.push(hops)
            update.findings += self.chunker.body.voice.findings
            return
        # Where does speech come from, as seen from the nose?
        frames = localiser.hear(hops)
        if self.speech:
            self.speech.expect(hops)
            for table in localiser.tables:  # It has learnt more of its head.
                self.speech.expect(table)
        self._track(frames, update)

    def _track(self, frames: Frames, update: Update) -> None:
        update.frames = frames
        if self.controller and len(frames):
            self.controller.hear(frames)
            # May a turn go on? States come late, or not at all, once the neck's readings stop.
            update.command = self.controller.watch(frames.stamp_ns.item(-1))
        if self.tracker:
            self.tracker.body.voice.hear(frames)
            self._interruptions.hear(frames)
            # Who is in the room, who has the floor, what does each say, and in whose voice?
            track = partial(self.tracker.push, frames)
            self._turn(self.speech.follow(track, update) if self.speech else track(), update)
            update.findings += self.tracker.body.voice.findings

    def _turn(self, states: list[TrackState], update: Update) -> None:
        update.states = states
        update.events += self._interruptions.push(states, self.turns.push(states))
        if self.controller:
            # Would a turn settle front against back, face the speaker, or part two talkers?
            for state in states:
                update.command = self.controller.push(state) or update.command

    def _keep(self, event: Event | Hops | HeadTable) -> None:
        """All else waits, in the stages that need it, until the audio has reached its stamp."""
        body = self._body
        if isinstance(event, HeadAngles):
            if body:
                body.neck.push(event.stamp_ns, event.angle)
            if self.controller:
                self.controller.push_head(event.stamp_ns, event.angle)
        elif isinstance(event, BasePose):
            if body:
                body.push_base(*event)
        elif isinstance(event, RobotAudio):
            if self.localiser:
                self.localiser.front_end.play(event)
        elif isinstance(event, RobotSpeaking):
            for listener in body, self._learner:
                if listener:
                    listener.voice.push(event.stamp_ns, event.speaking)
        elif isinstance(event, Hops | HeadTable):
            if self.speech:
                self.speech.expect(event)
        elif isinstance(event, Faces | Attend):
            if self.tracker:
                self.tracker.expect(event)
        elif isinstance(event, Forget):
            for stage in self.tracker, self.speech, self.turns:
                if stage:
                    stage.expect(event)
        else:
            raise BinlocError(f"a pipeline cannot be fed a {type(event).__name__}")

    def flush(self) -> Update:
        """At the end of a recording, whatever still waits for readings, and a hold for the neck."""
        update = Update()
        if self.localiser and (hops := self.localiser.front_end.flush()):
            self._hear(self.localiser, hops, update)
        if self.tracker:
            track = self.tracker.flush
            states = self.speech.follow(track, update) if self.speech else track()
        else:
            states = []
        if self.speech:
            self.speech.flush(update)
        turns = self.turns.push(states) + self.turns.flush()
        update.states = update.states + states
        update.events += self._interruptions.push(states, turns)
        update.chunks += self.chunker.flush() if self.chunker else []
        update.command = self.controller.stop() if self.controller else None
        return update

    def reset(self) -> None:
        """Forget everything."""
        stages = self.localiser, self.tracker, self.speech, self.controller, self.chunker
        for stage in *stages, self.turns, self._interruptions:
            if stage:
                stage.reset()
