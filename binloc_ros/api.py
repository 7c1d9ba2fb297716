"""The core's stages for use from Python: these find their model, and log faults as warnings."""

from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core import pipeline
from binloc_ros.core.checks.finding import FindingLog
from binloc_ros.core.echo.status import EchoStatus
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import (
    AudioBlock,
    BasePose,
    Event,
    HeadAngles,
    RobotAudio,
    RobotSpeaking,
)
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing import localiser as core
from binloc_ros.core.hearing.front_end import Hops
from binloc_ros.core.hearing.localiser import HeadTable, TrainedModel
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.core.update import Update
from binloc_ros.core.voices.settings import VoiceSettings
from binloc_ros.io.models import load_model
from binloc_ros.io.speech_stage import speech_stage


class Localiser(core.Localiser):
    """Two ears' samples in, an azimuth posterior for every 10 ms out.

    `model` is "default", "gmm", the path of a model file, or a model that is already loaded.
    `sample_rate` is from 8000 to 192000 Hz. Unless `learn` is false, it learns the head's size.
    """

    def __init__(
        self,
        model: str | Path | TrainedModel = "default",
        sample_rate: float = 16_000,
        ears: EarSettings | None = None,
        learn: bool = True,
    ) -> None:
        super().__init__(load_model(model), sample_rate, ears, learn)
        self._log = FindingLog()

    def hear(self, hops: Hops) -> Frames:
        self._log.add(hops.findings)
        return super().hear(hops)


class Pipeline(pipeline.Pipeline):
    """Samples and neck angles in, talkers and head commands out.

    `model`, `sample_rate` and `ears` are as for `Localiser`. With `separate`, updates hold each
    talker's speech. With `voices`, talkers get a `voice` that follows the person.
    """

    localiser: core.Localiser
    tracker: Tracker
    controller: HeadController
    _has_reference = False

    def __init__(
        self,
        model: str | Path | TrainedModel = "default",
        sample_rate: float = 16_000,
        tracker: TrackerSettings | None = None,
        turning: TurnSettings | None = None,
        ears: EarSettings | None = None,
        *,
        separate: bool = False,
        voices: bool = False,
    ) -> None:
        hearing = core.Localiser(load_model(model), sample_rate, ears)
        ears = hearing.ears  # With the corrections that the model brought.
        stages = hearing, Tracker(tracker, ears), HeadController(turning, ears)
        speech = speech_stage(hearing.model, VoiceSettings(voices), separate=separate)
        super().__init__(*stages, speech=speech)
        self._log = FindingLog()

    def feed(self, event: Event | Hops | HeadTable | Frames | TrackState) -> Update:
        update = super().feed(event)
        if update.findings:
            self._log.add(update.findings)
        return update

    @property
    def echo(self) -> EchoStatus | None:
        """Whether the robot's voice is cancelled, and how well. None until a reference comes."""
        return self.localiser.front_end.echo

    def push(self, samples: Any, stamp_ns: Any = None, reference: Any = None) -> Update:
        """Feed a block [n, 2] of any length. Without its stamp, time goes on by count.

        `reference` [n] is what the robot played in the same time, at the same rate.
        """
        if reference is not None:
            if np.shape(reference)[:1] != np.shape(samples)[:1]:
                raise BinlocError("a reference must be as long as its samples; or feed RobotAudio")
            self._has_reference = True
        elif self._has_reference:  # Or else the ears would wait for it.
            reference = np.zeros(np.shape(samples)[:1], np.float32)
        if reference is not None:
            self.feed(RobotAudio(stamp_ns, reference, self.localiser.sample_rate))
        return self.feed(AudioBlock(stamp_ns, samples))

    def reset(self) -> None:
        super().reset()
        self._has_reference = False

    def push_head(self, stamp_ns: Any, angle: Any) -> None:
        """Feed one reading of the neck's angle, or arrays of them."""
        self.feed(HeadAngles(stamp_ns, angle))

    def push_base(self, stamp_ns: Any, yaw: Any, x: Any = 0.0, y: Any = 0.0) -> None:
        """Feed one reading of the base's yaw and position, or arrays of them."""
        self.feed(BasePose(stamp_ns, yaw, x, y))

    def push_robot_speaking(self, stamp_ns: int, speaking: bool) -> None:
        """From this moment the robot speaks, or is silent."""
        self.feed(RobotSpeaking(stamp_ns, speaking))
