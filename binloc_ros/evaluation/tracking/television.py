"""Whom the head faces: a visitor and not the television, but a soft-spoken partner too."""

from dataclasses import replace

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.frames import HOP_S, SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.playing import draw, play_all
from binloc_ros.evaluation.tracking.scores import Run
from binloc_ros.sim.scene import Scene, Utterance

TELEVISION_UNDER_DB = (6.0, 12.0, 20.0)
PARTNER_UNDER_DB = (0.0, 6.0, 12.0)
FACING = np.radians(15.0)
FIRST_TURN_S = 2.0
"""Time enough to hear somebody and turn to them."""
_LONGEST_PAUSE_S = 2.5
"""The visitor waits up to this long between sentences, as for the robot's answer."""
_WORD = round(0.4 * SAMPLE_RATE)
_REACH_DEG = (-75.0, 75.0)


def television(study: Study) -> Report:
    """A television talks throughout a visit; and two people take turns, one of them softly."""
    count, duration_s = 1 if study.quick else 12, 30.0
    tables = []
    for title, make, levels, score, columns in (
        (
            "A television under a visitor",
            visit,
            TELEVISION_UNDER_DB,
            _score_visit,
            ["Facing the visitor (%)", f"From {FIRST_TURN_S:g} s after their first word (%)"],
        ),
        (
            "Two people in turn, one under the other",
            dialogue,
            PARTNER_UNDER_DB,
            _score_dialogue,
            ["The softer one's turns that are faced (%)", "After (s, median)"],
        ),
    ):
        drawn = [
            scene
            for under_db in levels
            for scene in draw(study, title, count, make, under_db=under_db, duration_s=duration_s)
        ]
        rows = []
        for (model, _), results in play_all(study, drawn, score, policy="face"):
            by_level = np.reshape(results, (len(levels), count, -1)).mean(1)
            rows.append([model, "All", *by_level.mean(0)])
            rows += [[model, f"{db:g}", *row] for db, row in zip(levels, by_level, strict=True)]
        tables.append(Table(title, ["Model", "dB under", *columns, "Degrees a minute"], rows))
    return Report(tables)


def visit(
    head: Head,
    sentences: scenes.Sentences,
    under_db: float,
    duration_s: float,
    rng: np.random.Generator,
) -> Scene:
    """A television is on, anywhere. A visitor comes within the neck's reach and starts to talk."""
    arrives_s = rng.uniform(scenes.ONSET_S, duration_s / 5)
    speech = [
        scenes.take_turns(1, sentences, arrives_s, duration_s, _LONGEST_PAUSE_S, rng)[0],
        scenes.take_turns(1, sentences, scenes.ONSET_S, duration_s, 0.5, rng)[0],
    ]
    return _pair(head, speech, (-180.0, 180.0), under_db, duration_s, rng)


def dialogue(
    head: Head,
    sentences: scenes.Sentences,
    under_db: float,
    duration_s: float,
    rng: np.random.Generator,
) -> Scene:
    """Two people take turns, which may overlap. Now and then the listener puts in a word."""
    speech: list[list[Utterance]] = [[], []]
    start_s, speaker = scenes.ONSET_S, int(rng.integers(2))
    while start_s < duration_s:
        said, other = (sentences[k] for k in rng.integers(len(sentences), size=2))
        speech[speaker].append(turn := Utterance(said, start_s))
        if turn.end_s - start_s > 2.5 and rng.random() < 0.3:
            word = other[max(np.abs(other).argmax() - _WORD // 2, 0) :][:_WORD]
            speech[1 - speaker].append(Utterance(word, start_s + rng.uniform(0.8, 1.5)))
        start_s, speaker = max(turn.end_s + rng.uniform(-0.4, 0.6), start_s + 1), 1 - speaker
    return _pair(head, speech, _REACH_DEG, under_db, duration_s, rng)


def _pair(
    head: Head,
    speech: list,
    second_range_deg: tuple[float, float],
    under_db: float,
    duration_s: float,
    rng: np.random.Generator,
) -> Scene:
    places = scenes.places_in([_REACH_DEG, second_range_deg], rng)
    loud, soft = scenes.talkers_at(speech, places, rng)
    talkers = replace(loud, level_db=-22.0), replace(soft, level_db=-22.0 - under_db)
    return scenes.in_a_room(head, talkers, duration_s, rng)


def _score_visit(run: Run) -> tuple:
    facing = _facing(run, 0)[run.truth.speaking[:, 0].argmax() :]
    return 100 * facing.mean(), 100 * facing[round(FIRST_TURN_S / HOP_S) :].mean(), _travel(run)


def _score_dialogue(run: Run) -> tuple:
    """A turn that is never faced counts with its whole length. Single words are no turns."""
    edges = np.flatnonzero(np.diff(run.truth.speaking[:, 1], prepend=False))
    turns = np.split(_facing(run, 1), edges)[1:-1:2]
    turns = [turn for turn in turns if len(turn) * HOP_S > 1]
    waits = [int(turn.argmax()) if turn.any() else len(turn) for turn in turns]
    return 100 * np.mean([turn.any() for turn in turns]), np.median(waits) * HOP_S, _travel(run)


def _facing(run: Run, talker: int) -> np.ndarray:
    return np.abs(wrap(run.truth.head - run.truth.azimuth[:, talker])) <= FACING


def _travel(run: Run) -> float:
    return np.degrees(np.abs(np.diff(run.truth.head))).mean() * 60 / HOP_S
