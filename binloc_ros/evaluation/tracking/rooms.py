"""What a robot faces: nobody's seat or number is known, and its own policy turns its head."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, product
from typing import Any

import numpy as np

from binloc_ros.api import Pipeline
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.turning.policies import POLICIES
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.evaluation.metrics import f1_score
from binloc_ros.evaluation.mixtures import covers
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.scores import TOLERANCE, Run, play
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import BLOCK_SAMPLES

SIDE_DEADLINE_S = 1.5
_DEFAULT_POLICY = TurnSettings().policy

Maker = Callable[..., Scene]


def conversation(study: Study) -> Report:
    """Three talkers take turns, one of them behind."""
    count, duration_s = (1, 15.0) if study.quick else (8, 45.0)
    drawn = _draw(study, "conversation", count, scenes.conversation, duration_s=duration_s)
    rows = []
    for system, results in _play_all(study, drawn, _score_conversation, every_policy=True):
        hits, extra_ids, turns, degrees = np.mean(results, 0)
        rows.append([*system, 100 * hits, *np.array([extra_ids, turns, degrees]) * 60 / duration_s])
    columns = ["Speaker within 10 degrees (%)", "Extra ids", "Turns", "Degrees turned"]
    return _report("Three talkers in turn, one behind; counts are per minute", columns, rows)


def overlap(study: Study) -> Report:
    """One, two or three talkers speak at once, and the tracker is not told how many."""
    count, duration_s = (1, 6.0) if study.quick else (8, 15.0)
    drawn = [
        scene
        for talkers in (1, 2, 3)
        for scene in _draw(
            study, "overlap", count, scenes.overlap, talkers=talkers, duration_s=duration_s
        )
    ]
    rows = []
    for system, results in _play_all(study, drawn, Run.detections):
        counts = np.reshape(results, (3, count, 3)).sum(1)
        rows.append([*system, *(f1_score(*each) for each in (counts.sum(0), *counts))])
    columns = ["All", "One talker", "Two", "Three"]
    return _report("Overlapping talkers: F1 within 10 degrees", columns, rows, decimals=3)


def walking(study: Study) -> Report:
    """One talker walks 240 degrees round the robot."""
    drawn = _draw(study, "walking", 1 if study.quick else 20, scenes.walk, duration_s=8.0)
    rows = []
    for system, results in _play_all(study, drawn, _score_walk):
        errors, ids = np.transpose(results)
        rows.append([*system, errors.mean(), np.median(errors), 100 * np.mean(ids == 1)])
    columns = ["Mean error (degrees)", "That of the median walk", "Walks with one id (%)"]
    return _report(f"A talker walking at {scenes.WALKING_DEG_S:g} degrees a second", columns, rows)


def newcomer(study: Study) -> Report:
    """Somebody starts to speak in a quiet room, from anywhere."""
    duration_s = scenes.ONSET_S + SIDE_DEADLINE_S + 0.04
    drawn = _draw(
        study, "newcomer", 4 if study.quick else 120, scenes.lone_talker, duration_s=duration_s
    )
    rows = []
    for system, results in _play_all(study, drawn, _score_newcomer, every_policy=True):
        delay_s, right, settled, turns, degrees = np.transpose(results)
        shares = 100 * right.mean(), 100 * settled.mean()
        rows.append([*system, 1000 * np.median(delay_s), *shares, np.median(turns), degrees.mean()])
    columns = ["Reported after (ms, median)", "Right side (%)", "Side settled (%)"]
    columns += ["Turns (median)", "Degrees turned (mean)"]
    return _report(f"A new talker, after {SIDE_DEADLINE_S:g} s of speech", columns, rows)


def nobody(study: Study) -> Report:
    """Ten minutes of the study's noises and of mains hum, from all round and from one direction."""
    sounds: dict[str, Any] = {**study.noises, "hum": "hum"}
    fields = ("diffuse", "room")
    duration_s = round((16 if study.quick else 600) / len(sounds) / len(fields), 2)
    drawn = [
        scenes.nobody(head, sounds[name], field, duration_s, study.rng("nobody", name, field))
        for (name, field), head in zip(product(sounds, fields), cycle(_heads(study)), strict=False)
    ]
    rows = []
    # With no turn to be made in time, long blocks only save the simulator's time.
    for system, results in _play_all(study, drawn, _score_noise, samples=SAMPLE_RATE):
        counts = np.reshape(results, (len(sounds), len(fields), 2)).sum(1)
        rows.append([*system, *map(tuple, (counts.sum(0), *counts))])
    return _report("Noise alone: talkers / turns", ["All", *sounds], rows)


def _heads(study: Study) -> list[Head]:
    if heads := [head for head in study.heads.values() if covers(head)]:
        return heads
    raise MissingDataError("tracking needs a head that was measured all round")


def _draw(study: Study, label: str, count: int, make: Maker, **options: Any) -> list[Scene]:
    """Scenes on each of the heads in turn."""
    draw = partial(make, sentences=study.sentences, **options)
    heads = zip(range(count), cycle(_heads(study)), strict=False)
    return [draw(head, rng=study.rng(label, options, index)) for index, head in heads]


def _play_all(
    study: Study,
    drawn: Sequence[Scene],
    score: Callable[[Run], Any],
    every_policy: bool = False,
    samples: int = BLOCK_SAMPLES,
) -> Iterator[tuple[tuple[str, str], list]]:
    """The scores of all scenes for each model, and if asked for each policy on the first model."""
    for index, (name, model) in enumerate(study.models.items()):
        for policy in POLICIES if every_policy and index == 0 else [_DEFAULT_POLICY]:
            jobs = [
                (scene, model, policy, seed, samples, score) for seed, scene in enumerate(drawn)
            ]
            yield (name, policy), study.map(_play_one, jobs, f"Tracking: {name}, {policy}")


def _play_one(
    scene: Scene, model: TrainedModel, policy: str, seed: int, samples: int, score: Callable
) -> Any:
    pipeline = Pipeline(model, turning=TurnSettings(policy, seed=seed))
    return score(play(scene, pipeline, seed, samples))


def _score_conversation(run: Run) -> tuple:
    extra_ids = max(0, len(run.ids) - run.truth.speaking.any(0).sum())
    return np.mean(run.speaker_errors() <= TOLERANCE), extra_ids, *_effort(run)


def _score_walk(run: Run) -> tuple:
    """A walker who was never reported counts as a guess, which is 90 degrees off."""
    errors = np.degrees(run.speaker_errors())
    reported = errors[~np.isnan(errors)]
    return reported.mean() if len(reported) else 90.0, len(run.ids)


def _score_newcomer(run: Run) -> tuple:
    return run.delay_s(), *run.side_after(SIDE_DEADLINE_S), *_effort(run)


def _score_noise(run: Run) -> tuple:
    return len(run.ids), len(run.commands)


def _effort(run: Run) -> tuple[int, float]:
    return len(run.commands), np.degrees(np.abs(np.diff(run.truth.head)).sum())


def _report(title: str, columns: list[str], rows: list[list], decimals: int = 1) -> Report:
    return Report([Table(title, ["Model", "Policy", *columns], rows, decimals)])
