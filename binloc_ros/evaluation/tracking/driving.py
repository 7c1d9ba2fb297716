"""A base that drives past a talker."""

import cmath
from dataclasses import replace

import numpy as np

from binloc_ros.core.head import Head
from binloc_ros.evaluation.report import Report
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.playing import draw, play_all, report
from binloc_ros.evaluation.tracking.scores import Run
from binloc_ros.sim.motion import Drive
from binloc_ros.sim.scene import Room, Scene

DRIVE_M = 1.5
RANGES_M = (1.0, 2.0, 3.0)
SPEED_M_S = 0.3
_STARTS_S = 2.5
_NEAR_ENOUGH = 0.25


def driving(study: Study) -> Report:
    """The range of a talker, once the base has driven past them."""
    ranges, count = (RANGES_M[1:2], 1) if study.quick else (RANGES_M, 12)
    drawn = [
        scene
        for each in ranges
        for scene in draw(study, "driving", count, drive_past, range_m=each)
    ]
    true_m, rows = np.concatenate([final_ranges(scene) for scene in drawn]), []
    for policy in "resolve", "face":
        for system, results in play_all(study, drawn, _score, policy=policy):
            range_m, sigma_m = np.transpose(results)
            errors = np.abs(range_m - true_m).reshape(len(ranges), count)
            shares = errors / true_m.reshape(errors.shape)
            right, known = 100 * np.mean(shares <= _NEAR_ENOUGH, 1), np.isfinite(range_m)
            covered = np.sum(errors.ravel() <= 2 * sigma_m) / max(known.sum(), 1)
            median = np.median(np.nan_to_num(shares, nan=np.inf))
            rows.append(
                [
                    *system,
                    right.mean(),
                    tuple(right),
                    *(100 * np.array([median, known.mean(), covered])),
                ]
            )
    at = " / ".join(f"{each:g}" for each in ranges)
    columns = [f"Within {_NEAR_ENOUGH:.0%}", f"At {at} m", "Median error", "Known"]
    title = f"The range of a talker after {DRIVE_M:g} m of driving past, in %"
    return report(title, [*columns, "Known and within two sigma"], rows)


def drive_past(
    head: Head, sentences: scenes.Sentences, range_m: float, rng: np.random.Generator
) -> Scene:
    """Somebody talks, `range_m` from the middle of a straight drive and within 30° of abeam."""
    ends_s = _STARTS_S + DRIVE_M / SPEED_M_S
    scene = scenes.lone_talker(head, sentences, ends_s + 0.2, rng)
    heading = rng.uniform(-180, 180)
    end = DRIVE_M / 2 * np.exp(1j * np.radians(heading))
    bearing = heading + rng.choice([-1, 1]) * rng.uniform(60, 120)
    return replace(
        scene,
        talkers=(replace(scene.talkers[0], azimuth_deg=bearing, distance_m=range_m),),
        room=Room((rng.uniform(7.5, 9), rng.uniform(7.5, 8), 2.8), rng.uniform(0.25, 0.55)),
        base_path=(
            (_STARTS_S, heading, -end.real, -end.imag),
            (ends_s, heading, end.real, end.imag),
        ),
    )


def final_ranges(scene: Scene) -> np.ndarray:
    """How far from the head each talker stands once the base has stopped."""
    places = [cmath.rect(each.distance_m, np.radians(each.azimuth_deg)) for each in scene.talkers]
    return np.abs(np.array(places) - Drive(scene.base_path).position(np.array(np.inf)))


def _score(run: Run) -> tuple[float, float]:
    """The speaker's last range and its standard deviation; NaN if it is unknown."""
    speaker = run.states[-1].speaker
    if speaker is None or speaker.position is None:
        return np.nan, np.nan
    along = np.array([np.cos(speaker.azimuth), np.sin(speaker.azimuth)])
    return speaker.position.range_m, np.sqrt(along @ speaker.position.covariance @ along)
