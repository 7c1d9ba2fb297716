"""Plays the same trials to several models, and keeps what each one answered."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from binloc_ros.core.angles import lateral
from binloc_ros.core.events import AudioBlock, HeadAngles
from binloc_ros.core.frames import HOP_NS, HOP_SAMPLES
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.chunks import Chunk, Chunker
from binloc_ros.core.hearing.localiser import Localiser, TrainedModel
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.evaluation import metrics
from binloc_ros.evaluation.mixtures import HALF_SAMPLES, TURNS, Condition, Trial, trials
from binloc_ros.evaluation.study import Study

_HALF_FRAMES = HALF_SAMPLES // HOP_SAMPLES
_HALF_NS = _HALF_FRAMES * HOP_NS


class Movement(str, Enum):
    """What the head does half-way through a chunk whose first half the model finds ambiguous."""

    STILL = "still"
    RANDOM = "random turn"
    FIXED = "30° turn"


@dataclass(frozen=True)
class Answer:
    """What one model made of one trial."""

    condition: Condition
    mixture: int
    true: np.ndarray
    estimated: np.ndarray
    has_turned: bool = False
    intensity: np.ndarray | None = None
    """[72]: the chunk's mean, kept while the head is still."""


class Answers(list[Answer]):
    """Answers to be scored together. Scores are in percent, over talkers in chunks."""

    def where(self, **wanted: object) -> "Answers":
        """Those whose condition has these values."""
        return Answers(
            answer
            for answer in self
            if all(getattr(answer.condition, name) == value for name, value in wanted.items())
        )

    def on(self, heads: Sequence[Head]) -> "Answers":
        """Those heard through any of these heads."""
        return Answers(answer for answer in self if answer.condition.head in heads)

    def folded(self) -> "Answers":
        """The same with front and back folded together, leaving the lateral angles."""
        return Answers(
            Answer(
                answer.condition, answer.mixture, lateral(answer.true), lateral(answer.estimated)
            )
            for answer in self
        )

    @property
    def true(self) -> np.ndarray:
        """Every talker's azimuth, in the order of `errors`."""
        return np.concatenate([np.empty(0), *(answer.true for answer in self)])

    def errors(self, tolerance: float) -> np.ndarray:
        """Every talker's error, as in `metrics.pair_errors`."""
        errors = (metrics.pair_errors(answer.true, answer.estimated, tolerance) for answer in self)
        return np.concatenate([np.empty(0), *errors])

    def hits(self, tolerance: float) -> np.ndarray:
        """Whether each talker was found."""
        return metrics.within(self.errors(tolerance), tolerance)

    def accuracy(self, tolerance: float) -> float:
        """The gross accuracy."""
        return 100 * metrics.share(self.hits(tolerance))

    def margin(self, tolerance: float) -> float:
        """Half the width of the 95% confidence interval of `accuracy`."""
        mixture = np.array([answer.mixture for answer in self for _ in answer.true])
        return 100 * metrics.margin(self.hits(tolerance), mixture)

    def turned(self) -> float:
        """The chunks in which the head turned."""
        return 100 * metrics.share([answer.has_turned for answer in self])


def seeded_trials(
    study: Study, condition: Condition, mixtures: int
) -> tuple[Condition, int, Sequence[np.ndarray], Sequence[np.ndarray], np.random.Generator]:
    """The arguments of `mixtures.trials`: the same scenes for whoever asks with the same seed."""
    noises = [] if condition.snr_db is None else list(study.noises.values())
    rng = study.rng(condition.head.name, condition.talkers, len(condition.azimuths))
    return condition, study.mixtures or mixtures, study.sentences, noises, rng


def listen(
    study: Study,
    models: Mapping[str, TrainedModel],
    conditions: Sequence[Condition],
    mixtures: int,
    *,
    movements: Sequence[Movement] = (Movement.STILL, Movement.RANDOM),
    count_known: bool = True,
) -> dict[tuple[str, Movement], Answers]:
    """The answers of each model under each movement, to `mixtures` mixtures for each condition."""
    tasks = [
        (seeded_trials(study, condition, mixtures), models, movements, count_known)
        for condition in conditions
    ]
    answers = {(name, movement): Answers() for name in models for movement in movements}
    for condition, heard in zip(conditions, study.map(_hear, tasks, "Listening"), strict=True):
        for key, rows in heard.items():
            answers[key].extend(Answer(condition, *row) for row in rows)
    return answers


def _hear(
    scenes: tuple,
    models: Mapping[str, TrainedModel],
    movements: Sequence[Movement],
    count_known: bool,
) -> dict[tuple[str, Movement], list[tuple]]:
    talkers = scenes[0].talkers if count_known else None
    # The scenes have no wiring faults, so corrections stored with a model do not apply.
    listeners = {
        name: VirtualListener(TrainedModel(each.model), talkers) for name, each in models.items()
    }
    heard = defaultdict(list)
    for trial in trials(*scenes):
        for name, listener in listeners.items():
            for movement, answer in listener.answers(trial, movements):
                heard[name, movement].append((trial.mixture, trial.azimuth, *answer))
    return heard


class VirtualListener:
    """One model, on the stages that `binloc localise` uses, with a neck that turns at once."""

    def __init__(self, trained: TrainedModel, talkers: int | None) -> None:
        self._model = trained.model
        self._talkers = talkers
        localiser = Localiser(trained)
        self._pipeline = Pipeline(localiser, chunker=Chunker(localiser, talkers=talkers))

    def answers(
        self, trial: Trial, movements: Sequence[Movement]
    ) -> Iterator[tuple[Movement, tuple]]:
        """Under each movement, the fields of an `Answer` from `estimated` on."""
        still = self._localise(trial.still, 0.0)
        wants_turn = self._model.is_ambiguous(still.frames[:_HALF_FRAMES], self._talkers)
        turns = {
            Movement.RANDOM: trial.random_turn,
            Movement.FIXED: float(np.copysign(TURNS.max(), trial.random_turn)),
        }
        for movement in movements:
            if wants_turn and movement in turns:
                turn = turns[movement]
                yield movement, (self._localise(trial.turned(turn), turn).azimuth, True)
            else:
                yield movement, (still.azimuth, False, still.frames.intensity.mean(0))

    def _localise(self, samples: np.ndarray, turn: float) -> Chunk:
        pipeline = self._pipeline
        pipeline.reset()
        pipeline.feed(HeadAngles(np.array([_HALF_NS - 1, _HALF_NS]), np.array([0.0, turn])))
        (chunk,) = pipeline.feed(AudioBlock(0, samples)).chunks + pipeline.flush().chunks
        return chunk
