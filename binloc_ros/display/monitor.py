"""What is known of a running pipeline just now. The compass and the web page both show this."""

import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.peaks import rotate
from binloc_ros.core.levels import ear_levels_db
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.update import Update
from binloc_ros.display.status import Status, printable
from binloc_ros.display.story import Narrator

STALE_S = 1.5
"""A state that is older no longer says what the robot hears."""

_STORY_LINES = 40
_WAITING_FRAMES = 500


class Moment(NamedTuple):
    """One state of the tracker, and what came with it."""

    time_s: float
    """Since the first state. It runs on when the stamps start again."""
    state: TrackState
    rows: list[np.ndarray]
    """The intensities [72] of the frames since the last state."""
    news: list[str]
    interrupters: list[int]

    def intensity(self) -> np.ndarray:
        """[72]: the expected number of talkers in each direction of the fixed frame."""
        if not self.rows:
            return np.zeros(AZIMUTH_COUNT)
        return rotate(np.mean(self.rows, axis=0), self.state.head)


class Monitor:
    """One thread feeds it. Others may read it, since what they read is replaced, never changed."""

    def __init__(self, source: str) -> None:
        """`source` names what is watched."""
        self.source = printable(source)
        self.latest: Moment | None = None
        self.story: tuple[tuple[float, str], ...] = ()
        """The latest news with its times, oldest first."""
        self.statuses: dict[str, Status] = {}
        self.levels_db: tuple[float, float] | None = None
        self.truth: tuple[float, ...] = ()
        """Where the people of a simulation really are."""
        self.separates = False
        """Whether there is speech to listen to."""
        self.watchers: tuple[Callable[[Moment], object], ...] = ()
        self.listeners: tuple[Callable[[np.ndarray], object], ...] = ()
        """Called with the speaker's samples. No speech is fetched while there are none."""
        self._narrator = Narrator()
        self._frames: deque[tuple[int, np.ndarray]] = deque(maxlen=_WAITING_FRAMES)
        self._interrupters: deque[int] = deque(maxlen=_STORY_LINES)
        self._heard_at = time.monotonic()

    @property
    def age_s(self) -> float:
        """The time since the latest state, or since the start."""
        return time.monotonic() - self._heard_at

    @property
    def is_stale(self) -> bool:
        return self.age_s > STALE_S

    def follow(self, samples: np.ndarray, update: Update) -> None:
        """Take a block of audio, and all that a pipeline in this process made of it."""
        self.levels_db = ear_levels_db(samples)
        self.report(Status.of_findings(update.findings))
        self.add_frames(update.frames)
        for event in update.events:
            if event.kind == "interruption":
                self.add_interruption(event.id)
        for speech in update.speaker:
            self.add_speech(speech.samples)
        for state in update.states:
            self.add_state(state)

    def report(self, status: Status) -> None:
        """Replace what one part said of itself."""
        self.statuses = self.statuses | {status.part: status}

    def add_frames(self, frames: Frames) -> None:
        """They wait for the state that says where the head was."""
        if len(frames) and self._frames and frames.stamp_ns[0] < self._frames[-1][0]:
            self._frames.clear()
        self._frames.extend(zip(frames.stamp_ns.tolist(), frames.intensity, strict=True))

    def add_interruption(self, talker: int) -> None:
        """Of all the events, this is the one that states do not tell."""
        self._interrupters.append(talker)

    def add_speech(self, samples: np.ndarray) -> None:
        """The next piece of the speaker's own speech."""
        for listener in self.listeners:
            listener(samples)

    def add_state(self, state: TrackState) -> None:
        """Complete a moment."""
        time_s, rows = 0.0, []
        if last := self.latest:
            time_s = last.time_s + max(state.stamp_ns - last.state.stamp_ns, 0) / 1e9
        while self._frames and self._frames[0][0] <= state.stamp_ns:
            rows.append(self._frames.popleft()[1])
        interrupters = list(self._interrupters)
        self._interrupters.clear()
        news = self._narrator.push(state)
        news += [f"talker {id} interrupts the robot" for id in interrupters]
        if news:
            self.story = (*self.story, *((time_s, line) for line in news))[-_STORY_LINES:]
        self.latest = moment = Moment(time_s, state, rows, news, interrupters)
        self._heard_at = time.monotonic()
        for watcher in self.watchers:
            watcher(moment)
