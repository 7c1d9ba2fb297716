"""What a robot faces: nobody's seat or number is known, and its own policy turns its head."""

from itertools import cycle, product
from typing import Any

import numpy as np

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.evaluation.metrics import f1_score
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.playing import draw, heads_all_round, play_all, report
from binloc_ros.evaluation.tracking.scores import TOLERANCE, UNDER_WAY_S, Run

SIDE_DEADLINE_S = 1.5
FAST_DEG_S = 60.0


def conversation(study: Study) -> Report:
    """Three talkers take turns, one of them behind."""
    count, duration_s = (1, 15.0) if study.quick else (8, 45.0)
    drawn = draw(study, "conversation", count, scenes.conversation, duration_s=duration_s)
    rows = []
    for system, results in play_all(study, drawn, _score_conversation, every_policy=True):
        hits, late_hits, *counts = np.transpose(results)
        shares = 100 * np.array([hits.mean(), late_hits.mean(), late_hits.min()])
        rows.append([*system, *shares, *np.mean(counts, 1) * 60 / duration_s])
    columns = ["Speaker within 10 degrees (%)", f"From {UNDER_WAY_S:g} s into each turn (%)"]
    columns += ["That in the worst scene (%)", "Extra ids", "Turns", "Degrees turned"]
    return report("Three talkers in turn, one behind; counts are per minute", columns, rows)


def overlap(study: Study) -> Report:
    """One, two or three talkers speak at once, and the tracker is not told how many."""
    count, duration_s = (1, 6.0) if study.quick else (8, 15.0)
    drawn = [
        scene
        for talkers in (1, 2, 3)
        for scene in draw(
            study, "overlap", count, scenes.overlap, talkers=talkers, duration_s=duration_s
        )
    ]
    rows = []
    for system, results in play_all(study, drawn, Run.detections):
        counts = np.reshape(results, (3, count, 3)).sum(1)
        rows.append([*system, *(f1_score(*each) for each in (counts.sum(0), *counts))])
    columns = ["All", "One talker", "Two", "Three"]
    return report("Overlapping talkers: F1 within 10 degrees", columns, rows, decimals=3)


def walking(study: Study) -> Report:
    """One talker walks round the robot for 8 s: slowly, and fast."""
    count = 1 if study.quick else 20
    tables: list[Table] = []
    columns = ["Mean error (degrees)", "That of the median walk", "Walks with one id (%)"]
    for options in [{}] if study.quick else [{}, {"speed_deg_s": FAST_DEG_S}]:
        drawn, rows = draw(study, "walking", count, scenes.walk, duration_s=8.0, **options), []
        for system, results in play_all(study, drawn, _score_walk):
            errors, ids = np.transpose(results)
            rows.append([*system, errors.mean(), np.median(errors), 100 * np.mean(ids == 1)])
        speed = options.get("speed_deg_s", scenes.WALKING_DEG_S)
        tables += report(f"A talker walking at {speed:g} degrees a second", columns, rows).tables
    return Report(tables)


def newcomer(study: Study) -> Report:
    """Somebody starts to speak in a quiet room, from anywhere."""
    duration_s = scenes.ONSET_S + SIDE_DEADLINE_S + 0.04
    drawn = draw(
        study, "newcomer", 4 if study.quick else 120, scenes.lone_talker, duration_s=duration_s
    )
    rows = []
    for system, results in play_all(study, drawn, _score_newcomer, every_policy=True):
        delay_s, right, settled, turns, degrees = np.transpose(results)
        shares = 100 * right.mean(), 100 * settled.mean()
        rows.append([*system, 1000 * np.median(delay_s), *shares, np.median(turns), degrees.mean()])
    columns = ["Reported after (ms, median)", "Right side (%)", "Side settled (%)"]
    columns += ["Turns (median)", "Degrees turned (mean)"]
    return report(f"A new talker, after {SIDE_DEADLINE_S:g} s of speech", columns, rows)


def nobody(study: Study) -> Report:
    """Ten minutes of the study's noises and of mains hum, from all round and from one direction."""
    sounds: dict[str, Any] = {**study.noises, "hum": "hum"}
    fields = ("diffuse", "room")
    duration_s = round((16 if study.quick else 600) / len(sounds) / len(fields), 2)
    drawn = [
        scenes.nobody(head, sounds[name], field, duration_s, study.rng("nobody", name, field))
        for (name, field), head in zip(
            product(sounds, fields), cycle(heads_all_round(study)), strict=False
        )
    ]
    rows = []
    # With no turn to be made in time, long blocks only save the simulator's time.
    for system, results in play_all(study, drawn, _score_noise, samples=SAMPLE_RATE):
        counts = np.reshape(results, (len(sounds), len(fields), 2)).sum(1)
        rows.append([*system, *map(tuple, (counts.sum(0), *counts))])
    return report("Noise alone: talkers / turns", ["All", *sounds], rows)


def _score_conversation(run: Run) -> tuple:
    extra_ids = max(0, len(run.ids) - run.truth.speaking.any(0).sum())
    hits = run.speaker_errors() <= TOLERANCE
    return hits.mean(), hits[run.time_into_turn() >= UNDER_WAY_S].mean(), extra_ids, *_effort(run)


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
