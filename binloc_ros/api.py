"""The core's stages for use from Python: these also find their model, by name or path."""

from pathlib import Path

from binloc_ros.core import pipeline
from binloc_ros.core.hearing import localiser
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.io.models import load_model


class Localiser(localiser.Localiser):
    """Two ears' samples in, an azimuth posterior for every 10 ms out.

    `model` is "default", "gmm", the path of a model file, or a model that is already loaded.
    `sample_rate` is from 8000 to 192000 Hz.
    """

    def __init__(
        self,
        model: str | Path | localiser.TrainedModel = "default",
        sample_rate: float = 16_000,
        ears: EarSettings | None = None,
    ) -> None:
        super().__init__(load_model(model), sample_rate, ears)


class Pipeline(pipeline.Pipeline):
    """Samples and neck angles in, talkers and head commands out.

    `model`, `sample_rate` and `ears` are as for `Localiser`.
    """

    def __init__(
        self,
        model: str | Path | localiser.TrainedModel = "default",
        sample_rate: float = 16_000,
        tracker: TrackerSettings | None = None,
        turning: TurnSettings | None = None,
        ears: EarSettings | None = None,
    ) -> None:
        hearing = Localiser(model, sample_rate, ears)
        ears = hearing.ears  # With the corrections that the model brought.
        super().__init__(hearing, Tracker(tracker, ears), HeadController(turning, ears))
