"""What a home holds besides adults in the open: other sounds, children, walls and soft voices."""

import re
from dataclasses import replace
from itertools import cycle, product
from typing import Any

import numpy as np

from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.playing import draw, heads_all_round, play_all, report
from binloc_ros.evaluation.tracking.scores import TOLERANCE, Run
from binloc_ros.sim.scene import Noise

UNDER_DB = 6.0
_TUNES = 16
_WALL_CASES = list(product((-5.0, 10.0, 20.0, 35.0, 60.0), (1.5, 3.0)))
"""Degrees away from the wall, and metres."""
_PAIRS: dict[str, dict[str, Any]] = {
    "Equally loud": {"places_deg": (), "under_db": 0.0},
    "6 dB under": {"places_deg": (), "under_db": 6.0},
    "12 dB under": {"places_deg": (), "under_db": 12.0},
    "At -60° and -90°": {"places_deg": (-60.0, -90.0), "under_db": 0.0},
}


def sounds(study: Study) -> Report:
    """Each everyday sound and some tunes: alone and as loud as a talker, and then under one."""
    tunes = {f"tune_{index}": scenes.tune(study.rng("tune", index)) for index in range(_TUNES)}
    every, duration_s = (30, 4.0) if study.quick else (1, 10.0)
    clips = dict([*study.sounds.items(), *tunes.items()][::every])
    drawn = []
    for (name, clip), head in zip(clips.items(), cycle(heads_all_round(study)), strict=False):
        rng = study.rng("sounds", name)
        drawn.append(scenes.nobody(head, clip, "room", duration_s, rng))
        drawn.append(scenes.beside_a_sound(head, study.sentences, clip, UNDER_DB, duration_s, rng))
    kinds = np.array([re.split(r"[-_ ]?\d", name)[0] for name in clips])

    totals, by_kind = [], []
    for system, results in play_all(study, drawn, _score_sound):
        alone, under = np.reshape(results, (-1, 2, 2)).swapaxes(0, 1)
        scores = np.column_stack([100 * alone[:, 0], 100 * under[:, 0], under[:, 1]])
        totals.append([*system, *_of_sounds(scores)])
        by_kind += [
            [system[0], kind, *_of_sounds(scores[kinds == kind])] for kind in np.unique(kinds)
        ]
    columns = ["Sounds", "Alone (%)", f"{UNDER_DB:g} dB under a talker (%)"]
    columns += ["That talker is found after (ms, median)"]
    title = "Sounds that become a talker"
    by_class = Table(f"{title}, by class", ["Model", "Class", *columns], by_kind)
    return Report([*report(title, columns, totals).tables, by_class])


def voices(study: Study) -> Report:
    """One talker from anywhere: an adult, a child, and an adult in equally loud diffuse noise."""
    count, duration_s = (1, 6.0) if study.quick else (20, 30.0)
    heads = list(zip(range(count), cycle(heads_all_round(study)), strict=False))
    adults, children = (
        [scenes.lone_talker(head, said, duration_s, study.rng("voices", k)) for k, head in heads]
        for said in (study.sentences, study.children)
    )
    noises: list[Any] = ["pink", *study.noises.values()]
    noisy = [
        replace(scene, noises=(Noise(noise, level_db=scene.talkers[0].level_db),))
        for scene, noise in zip(adults, cycle(noises), strict=False)
    ]
    rows = [
        [*system, *map(tuple, 100 * np.reshape(results, (3, count, 2)).mean(1))]
        for system, results in play_all(study, [*adults, *children, *noisy], _score_voice)
    ]
    title = "Speech during which there is a speaker / one within 10 degrees, %"
    return report(title, ["An adult", "A child", "An adult in noise at 0 dB"], rows)


def wall(study: Study) -> Report:
    """One talker, while a hard wall beside the head reflects nearly all of their sound."""
    cases, count = (_WALL_CASES[5:6], 1) if study.quick else (_WALL_CASES, 8)
    drawn = [
        scene
        for away_deg, distance_m in cases
        for options in [{"away_deg": away_deg, "distance_m": distance_m, "duration_s": 12.0}]
        for scene in draw(study, "wall", count, scenes.beside_a_wall, **options)
    ]
    totals, by_case = [], []
    for system, results in play_all(study, drawn, _score_wall):
        scores = 100 * np.reshape(results, (len(cases), count, 2)).mean(1)
        right, ghosts = scores.T
        totals.append([*system, right.mean(), right.min(), ghosts.mean(), ghosts.max()])
        by_case += [[system[0], *case, *score] for case, score in zip(cases, scores, strict=True)]
    right, ghosts = "Speaker within 10 degrees (%)", "Scenes with a ghost (%)"
    title = f"A hard wall {scenes.WALL_M:g} m to the side"
    columns = ["Model", "Degrees away from the wall", "Metres", right, ghosts]
    summary = report(title, [right, "In the worst case", ghosts, "In their worst case"], totals)
    return Report([*summary.tables, Table(f"{title}, by case", columns, by_case)])


def two_at_once(study: Study) -> Report:
    """A second talker who is softer than the first, or close beside them near an ear."""
    count, duration_s = (1, 3.0) if study.quick else (16, 8.0)
    drawn = [
        scene
        for options in _PAIRS.values()
        for scene in draw(study, "two", count, scenes.two_at_once, duration_s=duration_s, **options)
    ]
    rows = [
        [*system, *map(tuple, 100 * np.reshape(results, (len(_PAIRS), count, 2)).mean(1))]
        for system, results in play_all(study, drawn, _score_second)
    ]
    title = "The second of two talkers: is found / share of their speech within 10 degrees, %"
    return report(title, list(_PAIRS), rows)


def _of_sounds(scores: np.ndarray) -> list:
    return [len(scores), *scores[:, :2].mean(0), np.median(scores[:, 2])]


def _score_sound(run: Run) -> tuple:
    return run.ghosts() > 0, 1000 * run.found_after_s(0) if run.truth.speaking.size else np.nan


def _score_voice(run: Run) -> tuple:
    errors = run.speaker_errors()
    return np.mean(np.isfinite(errors)), np.mean(errors <= TOLERANCE)


def _score_wall(run: Run) -> tuple:
    return np.mean(run.speaker_errors() <= TOLERANCE), run.ghosts() > 0


def _score_second(run: Run) -> tuple:
    return len(run.ids) > 1 and np.isfinite(run.found_after_s(1)), run.reported(1).mean()
