"""Draws scenes, and plays them in closed loop to every model under test."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any

from binloc_ros.api import Pipeline
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.turning.policies import POLICIES
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.evaluation.mixtures import covers
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.evaluation.tracking.scores import Run, play
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import BLOCK_SAMPLES

_DEFAULT_POLICY = TurnSettings().policy

Maker = Callable[..., Scene]


def heads_all_round(study: Study) -> list[Head]:
    """The study's heads that can turn any way."""
    if heads := [head for head in study.heads.values() if covers(head)]:
        return heads
    raise MissingDataError("tracking needs a head that was measured all round")


def draw(study: Study, label: str, count: int, make: Maker, **options: Any) -> list[Scene]:
    """Scenes on each of the heads in turn."""
    one = partial(make, sentences=study.sentences, **options)
    heads = zip(range(count), cycle(heads_all_round(study)), strict=False)
    return [one(head, rng=study.rng(label, options, index)) for index, head in heads]


def play_all(
    study: Study,
    drawn: Sequence[Scene],
    score: Callable[[Run], Any],
    every_policy: bool = False,
    samples: int = BLOCK_SAMPLES,
    policy: str = _DEFAULT_POLICY,
) -> Iterator[tuple[tuple[str, str], list]]:
    """The scores of all scenes for each model, and if asked for each policy on the first model."""
    for index, (name, model) in enumerate(study.models.items()):
        for each in POLICIES if every_policy and index == 0 else [policy]:
            jobs = [(scene, model, each, seed, samples, score) for seed, scene in enumerate(drawn)]
            yield (name, each), study.map(_play_one, jobs, f"Tracking: {name}, {each}")


def _play_one(
    scene: Scene, model: TrainedModel, policy: str, seed: int, samples: int, score: Callable
) -> Any:
    pipeline = Pipeline(model, turning=TurnSettings(policy, seed=seed))
    return score(play(scene, pipeline, seed, samples))


def report(title: str, columns: list[str], rows: list[list], decimals: int = 1) -> Report:
    """One table, whose rows begin with the model and the policy."""
    return Report([Table(title, ["Model", "Policy", *columns], rows, decimals)])
