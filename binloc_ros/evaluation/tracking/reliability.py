"""Whether the tracker's sigmas and side probabilities mean what they say."""

from dataclasses import replace
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from scipy.special import erf

from binloc_ros.core.angles import wrap
from binloc_ros.core.frames import HOP_S
from binloc_ros.evaluation.report import Report, Table, new_figure
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.playing import heads_all_round, play_all
from binloc_ros.evaluation.tracking.scores import UNDER_WAY_S, Run
from binloc_ros.training.heads import sphere_head, stretch

SMALL = 0.6
PAIRS_MM = (65, 120)
_TWO_SIDES = np.radians(20.0)
"""Only directions that are further apart are judged as two sides."""
_BINS = np.array([0.5, 0.6, 0.75, 0.85, 0.95, 0.99, 1.001])
_FEWEST = 50


def reliability(study: Study) -> Report:
    """Short conversations from a cold start, half of them with a head that never turns."""
    count, duration_s = (1, 5.0) if study.quick else (8, 12.0)
    heads = heads_all_round(study)
    kinds = {
        "Measured heads": heads,
        f"Scaled by {SMALL}": [replace(x, responses=stretch(x.responses, SMALL)) for x in heads],
        **{f"Bare, {mm} mm": [sphere_head(mm / 1000, shadow=0)] for mm in PAIRS_MM},
    }
    parts: dict[tuple[str, str], list[np.ndarray]] = {}
    for kind in list(kinds)[: 1 if study.quick else None]:
        for policy in "resolve", "off":
            drawn = [
                scenes.conversation(head, study.sentences, duration_s, study.rng(kind, policy, k))
                for k, head in zip(range(count), cycle(kinds[kind]), strict=False)
            ]
            for (model, _), results in play_all(study, drawn, _reports, policy=policy):
                parts.setdefault((model, kind), []).extend(results)
    reports = {system: np.concatenate(each).T for system, each in parts.items()}
    rows = [[*system, *_summary(*each)] for system, each in reports.items() if each.size]
    columns = ["Model", "Head", "Median sigma (degrees)", "Within one sigma (%)", "Within two (%)"]
    columns += ["Side: mean probability (%)", "Right (%)", "Right once settled (%)"]
    first = {
        kind: each for (model, kind), each in reports.items() if model == next(iter(reports))[0]
    }
    table = Table("The errors of whoever is heard best", columns, rows)
    return Report([table], {"reliability": _plot(first)})


def _reports(run: Run) -> np.ndarray:
    """[reports, 5]: error, sigma, side probability, whether it is right, and whether settled.

    The error is from the nearer side while that is open. The side is NaN if the two are close.
    """
    rows, truth, before = [], run.truth, round(UNDER_WAY_S / HOP_S)
    for state in run.states:
        row = int(np.searchsorted(truth.stamp_ns, state.stamp_ns))
        speaks = truth.speaking[max(row - before, 0) : row + 1].all(0)
        talker = max(state.talkers, key=lambda each: each.score, default=None)
        if talker and talker.speaking and speaks.any():
            sides = np.array([talker.azimuth, talker.mirror])
            errors = np.abs(wrap(sides - truth.azimuth[row, speaks.argmax()]))
            is_right = errors[0] < errors[1] if abs(wrap(np.ptp(sides))) > _TWO_SIDES else np.nan
            error = errors.min() if talker.side_open else errors[0]
            rows.append(
                (error, talker.sigma, talker.side_probability, is_right, not talker.side_open)
            )
    return np.reshape(rows, (-1, 5))


def _summary(*columns: np.ndarray) -> list[float]:
    error, sigma, chance, is_right, is_settled = columns
    judged = np.isfinite(is_right)
    shares = error < sigma, error < 2 * sigma, chance[judged], is_right[judged]
    settled = is_right[judged & (is_settled > 0)]
    return [np.degrees(np.median(sigma))] + [
        100 * x.mean() if x.size else np.nan for x in (*shares, settled)
    ]


def _plot(reports: dict[str, np.ndarray]) -> Figure:
    figure, (spread, side) = new_figure(1, 2)
    sigmas = np.linspace(0, 4, 41)
    for kind, (error, sigma, chance, is_right, _) in reports.items():
        within = np.searchsorted(np.sort(error / sigma), sigmas) / max(len(error), 1)
        spread.plot(sigmas, 100 * within, label=kind)
        bins = [
            np.isfinite(is_right) & (np.digitize(chance, _BINS) == k) for k in range(len(_BINS))
        ]
        points = [(chance[x].mean(), is_right[x].mean()) for x in bins if x.sum() >= _FEWEST]
        side.plot(*100 * np.reshape(points, (-1, 2)).T, marker="o")
    ideal = {"color": "0.4", "linestyle": "--", "label": "A perfect report"}
    spread.plot(sigmas, 100 * erf(sigmas / np.sqrt(2)), **ideal)
    side.plot([50, 100], [50, 100], **ideal)
    spread.set(xlabel="Reported sigmas", ylabel="Errors within that (%)")
    side.set(xlabel="Reported side probability (%)", ylabel="On the right side (%)")
    spread.legend()
    return figure
