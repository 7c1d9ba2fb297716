"""How a run of the tracker compares with the truth, frame by frame and causally."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binloc_ros.core.angles import mirror, wrap
from binloc_ros.core.frames import HOP_S
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.turning.controller import HeadCommand
from binloc_ros.evaluation.metrics import match
from binloc_ros.sim.loop import closed_loop
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import BLOCK_SAMPLES, Simulation, Truth

TOLERANCE = np.radians(10.0)
UNDER_WAY_S = 0.3
"""By this long into a turn, its speaker should have been found."""
_ON_THE_EAR_AXIS = np.radians(15.0)
"""An estimate this near the truth is on the right side, even if the mirror image is nearer."""
_ROUGHLY = np.radians(20.0)
_NOTHING_YET = TrackState(0, 0.0, None, ())


@dataclass(frozen=True)
class Run:
    """A scene's truth, and all that the tracker and the controller made of it."""

    truth: Truth
    states: Sequence[TrackState]
    commands: Sequence[HeadCommand] = ()

    @cached_property
    def latest(self) -> list[TrackState]:
        """At each 10 ms frame of the truth, the last state that had been given by then."""
        stamps, states = [state.stamp_ns for state in self.states], [_NOTHING_YET, *self.states]
        return [states[bisect_right(stamps, stamp)] for stamp in self.truth.stamp_ns.tolist()]

    @cached_property
    def ids(self) -> set[int]:
        """Every id that was ever reported."""
        return {talker.id for state in self.states for talker in state.talkers}

    def current(self) -> np.ndarray:
        """[frames]: the current id, or -1."""
        return np.array([-1 if state.current is None else state.current for state in self.latest])

    def diarisation_error(self) -> float:
        """Christensen and Barker's equation 10, as a share of the frames in anybody's turn."""
        spoken = self.truth.speaking.any(1)
        return float((self.current() != self.truth.speaking.argmax(1))[spoken].mean())

    def head_error(self) -> float:
        """The RMS error of the head's estimated yaw at the states' own stamps, in radians."""
        rows = np.searchsorted(self.truth.stamp_ns, [state.stamp_ns for state in self.states])
        error = wrap(np.array([state.head for state in self.states]) - self.truth.head[rows])
        return float(np.sqrt(np.mean(error**2)))

    def speaker_errors(self) -> np.ndarray:
        """How far off the current speaker is, in each frame of one talker's speech; NaN if none."""
        rows = np.flatnonzero(self.truth.speaking.sum(1) == 1)
        speakers = (self.latest[row].speaker for row in rows)
        azimuth = np.array([speaker.azimuth if speaker else np.nan for speaker in speakers])
        return np.abs(wrap(azimuth - self.truth.azimuth[rows, self.truth.speaking[rows].argmax(1)]))

    def time_into_turn(self) -> np.ndarray:
        """For each of the `speaker_errors`, how many seconds that talker has been speaking."""
        speaking, frames = self.truth.speaking, np.arange(len(self.truth.head))[:, None]
        last_silent = np.maximum.accumulate(np.where(speaking, -1, frames))
        return ((frames - last_silent - 1) * speaking).sum(1)[speaking.sum(1) == 1] * HOP_S

    def detections(self) -> np.ndarray:
        """Over all states: talkers found within the tolerance, talkers speaking, and reported."""
        counts = np.zeros(3, int)
        for state in self.states:
            row = np.searchsorted(self.truth.stamp_ns, state.stamp_ns)
            true = self.truth.azimuth[row, self.truth.speaking[row]]
            reported = np.array([talker.azimuth for talker in state.talkers if talker.speaking])
            counts += match(true, reported, TOLERANCE).sum(), len(true), len(reported)
        return counts

    def reported(self, talker: int) -> np.ndarray:
        """In each frame of this talker's speech, whether one who speaks is reported there."""
        truth = self.truth
        return np.array(
            [
                any(
                    found.speaking and abs(wrap(found.azimuth - azimuth)) <= TOLERANCE
                    for found in self.latest[row].talkers
                )
                for row in np.flatnonzero(truth.speaking[:, talker])
                for azimuth in [truth.azimuth[row, talker]]
            ]
        )

    def ghosts(self) -> int:
        """How many ids there were beyond one for each talker who was found."""
        found = sum(np.isfinite(self.found_after_s(k)) for k in range(self.truth.azimuth.shape[1]))
        return max(len(self.ids) - int(found), 0)

    def found_after_s(self, talker: int) -> float:
        """From their first speech until somebody is reported there or in their mirror image."""
        onset = int(self.truth.speaking[:, talker].argmax())
        for row, state in enumerate(self.latest[onset:], onset):
            sides = np.array([(found.azimuth, found.mirror) for found in state.talkers])
            if (np.abs(wrap(sides - self.truth.azimuth[row, talker])) < _ROUGHLY).any():
                return (row - onset) * HOP_S
        return np.inf

    def delay_s(self) -> float:
        """From the first speech to the first report of a talker; infinite if there is none."""
        stamps = [state.stamp_ns for state in self.states if state.talkers]
        return (stamps[0] - self.truth.stamp_ns[self._onset]) / 1e9 if stamps else np.inf

    def side_after(self, speech_s: float) -> tuple[bool, bool]:
        """Whether a lone talker is on the right side so long after they began, and it is settled.

        The sides are those of the head as it stood when they began.
        """
        row = self._onset + round(speech_s / HOP_S)
        speaker, nose = self.latest[row].speaker, self.truth.head[self._onset]
        if speaker is None:
            return False, False
        true = self.truth.azimuth[row, 0]
        error, from_mirror = np.abs(
            wrap(np.array([true, nose + mirror(true - nose)]) - speaker.azimuth)
        )
        return error < max(from_mirror, _ON_THE_EAR_AXIS), not speaker.side_open

    @property
    def _onset(self) -> int:
        return int(self.truth.speaking.any(1).argmax())


def play(scene: Scene, pipeline: Pipeline, seed: int = 0, samples: int = BLOCK_SAMPLES) -> Run:
    """Run a scene in closed loop."""
    truths, states, commands = [], [], []
    for block, update in closed_loop(Simulation(scene, seed), pipeline, samples):
        truths.append(block.truth)
        states += update.states
        commands += [update.command] if update.command else []
    return Run(Truth.join(truths), states + pipeline.flush().states, commands)
