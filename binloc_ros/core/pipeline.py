"""The whole loop, from two ears' samples to a command for the neck."""

from dataclasses import replace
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
from binloc_ros.core.tracking.tracker import Namer, Tracker
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.core.turns import Turns
from binloc_ros.core.update import Update

if TYPE_CHECKING:
    from binloc_ros.core.separation.separator import Separated, Separator
    from binloc_ros.core.voices.identifier import Identifier


class Pipeline:
    """Routes every event. A stage may be left out: feed in what it would have given."""

    def __init__(
        self,
        localiser: Localiser | None = None,
        tracker: Tracker | None = None,
        controller: HeadController | None = None,
        chunker: Chunker | None = None,
        separator: "Separator | None" = None,
        identifier: "Identifier | None" = None,
        *,
        gives_speech: bool = True,
    ) -> None:
        """A `chunker` takes the tracker's place, and judges each chunk of audio by itself.

        An `identifier` needs a separator. Unless the pipeline `gives_speech`, that serves it alone.
        """
        self.localiser, self.tracker, self.controller = localiser, tracker, controller
        self.chunker, self.separator, self.turns = chunker, separator, Turns()
        self._interruptions = Interruptions()
        self.identifier, self.gives_speech = identifier, gives_speech
        if controller and separator and gives_speech:
            controller.separating = True
        self._body = tracker.body if tracker else chunker.body if chunker else None
        self._learner = localiser.learner if localiser else None
        if localiser and localiser.learner:  # Turns teach it the size of the head.
            self._body = self._body or Body(TrackerSettings(), localiser.ears)
            localiser.learner.body = self._body

    def feed(self, event: Event | Hops | HeadTable | Frames | TrackState) -> Update:
        """Take one event, and give what it completes."""
        update, body = Update(), self._body
        if isinstance(event, AudioBlock):
            if self.localiser:
                # Correct the wiring, resample, cancel the robot's voice, and check the ears.
                self._hear(self.localiser.front_end.push(event.samples, event.stamp_ns), update)
        # Readings are kept until the audio that they belong to has come.
        elif isinstance(event, RobotAudio):
            if self.localiser:
                self.localiser.front_end.play(event)
        elif isinstance(event, HeadAngles):
            if body:
                body.neck.push(event.stamp_ns, event.angle)
            if self.controller:
                self.controller.push_head(event.stamp_ns, event.angle)
        elif isinstance(event, BasePose):
            if body:
                body.push_base(*event)
        elif isinstance(event, RobotSpeaking):
            if body:
                body.voice.push(event.stamp_ns, event.speaking)
            if self._learner:
                self._learner.voice.push(event.stamp_ns, event.speaking)
        elif isinstance(event, Faces | Attend | Forget):
            if self.tracker:
                self.tracker.expect(event)
            if isinstance(event, Forget):
                self.turns.expect(event)
                if self.identifier:
                    self.identifier.expect(event)
        # What an earlier stage gave, in another pipeline.
        elif isinstance(event, Hops):
            if self.separator:
                self.separator.hear(event)
        elif isinstance(event, HeadTable):
            if self.separator:
                self.separator.expect(event)
        elif isinstance(event, Frames):
            self._track(event, update)
        elif isinstance(event, TrackState):
            self._turn([event], update)
        else:
            raise BinlocError(f"a pipeline cannot be fed a {type(event).__name__}")
        return update

    def _hear(self, hops: Hops, update: Update) -> None:
        if self.localiser:
            update.hops, update.findings = hops, hops.findings
            if self.separator:
                self.separator.hear(hops)
            if self.chunker:
                update.chunks = self.chunker.push(hops)
                update.findings += self.chunker.body.voice.findings
            else:
                # Where does speech come from, as seen from the nose?
                frames = self.localiser.hear(hops)
                for table in self.localiser.tables:  # It has learnt more of its head.
                    self.feed(table)
                self._track(frames, update)

    def _track(self, frames: Frames, update: Update) -> None:
        update.frames = frames
        if self.controller and len(frames):
            # May a turn go on? States come late, or not at all, once the neck's readings stop.
            update.command = self.controller.watch(frames.stamp_ns.item(-1))
        if self.tracker:
            self.tracker.body.voice.hear(frames)
            self._interruptions.hear(frames)
            # Who is in the room, given where the head was pointing, and who has the floor?
            states = self.tracker.push(frames, self._namer(update))
            if self.separator and not (self.identifier and states):
                # What does each of them say?
                self._give(self.separator.push(states), update)
            self._turn(states, update)
            update.findings += self.tracker.body.voice.findings

    def _namer(self, update: Update) -> Namer | None:
        """Whose voice is it? A state is separated by itself, so that no later audio names it."""
        separator, identifier = self.separator, self.identifier
        if not (separator and identifier):
            return None

        def name(state: TrackState) -> TrackState:
            self._give(separated := separator.push([state]), update)
            return identifier.push(state, separated.speech)

        return name

    def _give(self, separated: "Separated", update: Update) -> None:
        if self.gives_speech:
            update.speech += separated.speech
            update.speaker += separated.speaker

    def _turn(self, states: list[TrackState], update: Update) -> None:
        update.states = states
        update.events += self._interruptions.push(states, self.turns.push(states))
        if self.controller:
            # Would a turn settle front against back, or face the speaker?
            for state in states:
                update.command = self.controller.push(state) or update.command

    def flush(self) -> Update:
        """At the end of a recording, whatever still waits for readings, and a hold for the neck."""
        held = Update()
        if self.localiser and (hops := self.localiser.front_end.flush()):
            self._hear(hops, held)
        states = self.tracker.flush(self._namer(held)) if self.tracker else []
        if self.separator:
            self._give(self.separator.flush([] if self.identifier else states), held)
        turns = self.turns.push(states) + self.turns.flush()
        return replace(
            held,
            states=held.states + states,
            events=held.events + self._interruptions.push(states, turns),
            command=self.controller.stop() if self.controller else None,
            chunks=held.chunks + self.chunker.flush() if self.chunker else [],
        )

    def reset(self) -> None:
        """Forget everything."""
        stages = self.localiser, self.tracker, self.separator, self.controller, self.chunker
        for stage in *stages, self.identifier, self.turns, self._interruptions:
            if stage:
                stage.reset()
