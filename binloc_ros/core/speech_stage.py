"""What is made of the talkers' own speech, and the one place from which any of it is given out."""

from collections.abc import Callable

from binloc_ros.core.events import Forget
from binloc_ros.core.hearing.front_end import Hops
from binloc_ros.core.hearing.localiser import HeadTable
from binloc_ros.core.separation.separator import Separated, Separator
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.tracking.tracker import Namer
from binloc_ros.core.update import Update
from binloc_ros.core.voices.identifier import Identifier

Track = Callable[[Namer | None], list[TrackState]]
"""Runs the tracker, with what names the voices in each of its states."""


class SpeechStage:
    """Unless it `gives_speech`, its separator serves only its identifier."""

    def __init__(
        self, separator: Separator, identifier: Identifier | None, *, gives_speech: bool
    ) -> None:
        self.separator, self.identifier, self.gives_speech = separator, identifier, gives_speech

    def expect(self, event: Hops | HeadTable | Forget) -> None:
        """Keep an event until the tracker's states have reached it."""
        if isinstance(event, Hops):
            self.separator.hear(event)
        elif isinstance(event, HeadTable):
            self.separator.expect(event)
        elif self.identifier:
            self.identifier.expect(event)

    def follow(self, track: Track, update: Update) -> list[TrackState]:
        """The tracker's next states, whose speech goes into `update`."""
        if (identifier := self.identifier) is None:
            self._give(self.separator.push(states := track(None)), update)
            return states

        def name(state: TrackState) -> TrackState:
            """A state is separated by itself, so that no later audio names it."""
            self._give(separated := self.separator.push([state]), update)
            return identifier.push(state, separated.speech)

        if not (states := track(name)):  # A break in the audio may have left some speech over.
            self._give(self.separator.push([]), update)
        return states

    def flush(self, update: Update) -> None:
        """Give the rest of the speech, at the end of a recording."""
        self._give(self.separator.flush(), update)

    def reset(self) -> None:
        """Forget all audio and voices."""
        self.separator.reset()
        if self.identifier:
            self.identifier.reset()

    def _give(self, separated: Separated, update: Update) -> None:
        if self.gives_speech:
            update.speech += separated.speech
            update.speaker += separated.speaker
