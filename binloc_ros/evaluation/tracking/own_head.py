"""Heads that the model has never been told about, with and without learning them."""

from dataclasses import replace
from itertools import cycle, product

import numpy as np

from binloc_ros.core.angles import lateral
from binloc_ros.core.frames import HOP_S, SAMPLE_RATE
from binloc_ros.core.head import Head, lag
from binloc_ros.core.hearing.localiser import Localiser, TrainedModel
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.playing import heads_all_round
from binloc_ros.evaluation.tracking.scores import TOLERANCE, Run, play
from binloc_ros.sim.scene import Scene
from binloc_ros.training.heads import sphere_head, stretch

PAIRS_MM = (40, 65, 120, 250)
SMALL_SIZES = (0.4, 0.6)
ADULT_SIZES = (0.85, 1.0, 1.15)
ASIDE_DEG = 60.0
_LEAST_ADULT_LAG_S = 450e-6
_EARLY_S = 2.0


def own_head(study: Study) -> Report:
    """Small heads and bare pairs in a conversation, and people's heads with a talker aside."""
    models = {name: model for name, model in study.models.items() if model.learner()}
    if not models:
        raise MissingDataError("none of these models learns its head")
    return Report([_odd_heads(study, models), _adults(study, models)])


def _odd_heads(study: Study, models: dict[str, TrainedModel]) -> Table:
    count, duration_s = (1, 6.0) if study.quick else (4, 120.0)
    adults = _adult_heads(study)
    kinds = {head.name: [head] for head in heads_all_round(study) if head not in adults}
    if adults:
        kinds |= {f"Scaled by {by}": [_scaled(head, by) for head in adults] for by in SMALL_SIZES}
    kinds |= {f"Bare, {mm} mm": [sphere_head(mm / 1000, shadow=0)] for mm in PAIRS_MM}
    rows = []
    for (name, model), (kind, heads), learn in product(models.items(), kinds.items(), (0, 1)):
        drawn = [
            scenes.conversation(head, study.sentences, duration_s, study.rng("own", kind, index))
            for index, head in zip(range(count), cycle(heads), strict=False)
        ]
        jobs = [(scene, model, bool(learn), seed) for seed, scene in enumerate(drawn)]
        scores = np.mean(study.map(_converse, jobs, f"Its own head: {name}, {kind}"), 0)
        rows.append([name, kind, ("no", "yes")[learn], *scores])
    columns = ["Model", "Head", "Learns", "First half", "Second half", "Within two sigma"]
    title = f"Three talkers in turn for {duration_s:g} s: the speaker within 10 degrees, %"
    return Table(title, [*columns, "Width learnt (mm)"], rows)


def _adults(study: Study, models: dict[str, TrainedModel]) -> Table:
    duration_s, rows = 4.0 if study.quick else 40.0, []
    adults = _adult_heads(study)[: 1 if study.quick else None]
    for (name, model), by in product(models.items(), ADULT_SIZES if adults else ()):
        jobs = []
        for head, side in product(adults, (1, -1)):
            rng = study.rng("aside", head.name, by, side)
            scene = scenes.lone_talker(_scaled(head, by), study.sentences, duration_s, rng)
            talker = replace(scene.talkers[0], azimuth_deg=side * ASIDE_DEG)
            jobs += [(replace(scene, talkers=(talker,)), model, learn) for learn in (False, True)]
        scores = study.map(_listen_aside, jobs, f"Its own head: {name}, adults by {by}")
        for learn, each in zip(("no", "yes"), (scores[::2], scores[1::2]), strict=True):
            rows.append([name, f"Scaled by {by}", learn, *np.mean(each, 0)])
    columns = ["Model", "Head", "Learns", f"First {_EARLY_S:g} s", "Second half"]
    title = f"A still head and a talker at {ASIDE_DEG:g} degrees: the mean error in lateral angle"
    return Table(title, [*columns, "Then within 10 degrees (%)"], rows)


def _converse(scene: Scene, model: TrainedModel, learn: bool, seed: int) -> tuple[float, ...]:
    localiser = Localiser(model, learn=learn)
    controller = HeadController(TurnSettings(seed=seed))
    run = play(scene, Pipeline(localiser, Tracker(), controller), seed)
    errors, rows = run.speaker_errors(), np.flatnonzero(run.truth.speaking.sum(1) == 1)
    is_late = rows * HOP_S >= scene.duration_s / 2
    halves = (np.mean(errors[half] <= TOLERANCE) for half in (~is_late, is_late))
    width_mm = 1000 * localiser.head.width_m if localiser.head else np.nan
    return *(100 * share for share in (*halves, _within_two_sigma(run))), width_mm


def _within_two_sigma(run: Run) -> float:
    """Of the reports of anybody who speaks. While their side is open, either may be the one."""
    covered = []
    for state in run.states:
        true = run.truth.azimuth[np.searchsorted(run.truth.stamp_ns, state.stamp_ns)]
        for talker in (talker for talker in state.talkers if talker.speaking):
            sides = np.array([talker.azimuth, talker.mirror][: 1 + talker.side_open])
            covered.append(np.cos(sides[:, None] - true).max() > np.cos(min(2 * talker.sigma, 3)))
    return float(np.mean(covered)) if covered else np.nan


def _listen_aside(scene: Scene, model: TrainedModel, learn: bool) -> tuple[float, ...]:
    """While nobody is reported, the error is that of a guess straight ahead."""
    pipeline = Pipeline(Localiser(model, learn=learn), Tracker())
    states = play(scene, pipeline, samples=SAMPLE_RATE).states
    first = next((row for row, state in enumerate(states) if state.speaker), 0)
    heard = lateral(np.array([x.speaker.azimuth if x.speaker else np.nan for x in states[first:]]))
    errors = np.abs(np.degrees(heard) - scene.talkers[0].azimuth_deg)
    early, late = errors[: round(_EARLY_S / (4 * HOP_S))], errors[len(errors) // 2 :]
    means = (np.nanmean(part) if np.isfinite(part).any() else ASIDE_DEG for part in (early, late))
    return *means, 100 * np.mean(late <= np.degrees(TOLERANCE))


def _adult_heads(study: Study) -> list[Head]:
    aside = np.array([np.pi / 2])
    heads = heads_all_round(study)
    return [x for x in heads if abs(lag(*x.at(aside)[0])) / SAMPLE_RATE > _LEAST_ADULT_LAG_S]


def _scaled(head: Head, by: float) -> Head:
    return replace(head, responses=stretch(head.responses, by))
