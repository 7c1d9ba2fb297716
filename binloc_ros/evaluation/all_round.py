"""What a robot faces: talkers anywhere on the circle, other heads, noise, and no given count."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from binloc_ros.core.angles import AZIMUTHS, lateral
from binloc_ros.core.head import Head
from binloc_ros.evaluation import metrics
from binloc_ros.evaluation.listening import Answers, Movement, listen
from binloc_ros.evaluation.may_ma_brown import TALKERS
from binloc_ros.evaluation.mixtures import Condition, covers
from binloc_ros.evaluation.report import Report, Table, new_figure
from binloc_ros.evaluation.study import MissingDataError, Study

TOLERANCE = np.radians(10.0)
MIXTURES, QUICK_MIXTURES = 120, 6
SNRS_DB = (20, 15, 10, 5, 0)
BACKGROUND_SNR_DB = 30
"""Of the scenes for counting, so that those with no talker are not simply silent."""
_WIDEST_LATERAL = np.radians(60.0 + 1e-3)
"""Nearer the ear axis, a talker and its mirror image are too close for the side to be scored."""

Heard = dict[tuple[str, Movement], Answers]


def all_round(study: Study) -> Report:
    """One to three talkers anywhere, within 10 degrees, front and rear apart."""
    mixtures = QUICK_MIXTURES if study.quick else MIXTURES
    heard = listen(
        study, study.models, circle_conditions(study), mixtures, movements=tuple(Movement)
    )
    rows = []
    for group, heads in groups(study).items():
        for (model, movement), answers in heard.items():
            chosen = answers.on(heads)
            hits, ahead = chosen.hits(TOLERANCE), np.cos(chosen.true)
            rows.append(
                [
                    *(group, model, movement.value),
                    *(100 * metrics.share(hits), chosen.margin(TOLERANCE)),
                    *(100 * metrics.share(hits[side * ahead > 1e-6]) for side in (1, -1)),
                    tuple(chosen.where(talkers=n).accuracy(TOLERANCE) for n in TALKERS),
                    *(chosen.folded().accuracy(TOLERANCE), chosen.turned()),
                ]
            )
    scores = ["All", "±", "Front", "Rear", "1 / 2 / 3 talkers", "Lateral angle", "Turned"]
    by_set = [
        [head.name, model]
        + [heard[model, movement].on([head]).accuracy(TOLERANCE) for movement in Movement]
        for head in study.heads.values()
        for model in study.models
        if covers(head)
    ]
    sides = {model: _side_claims(heard[model, Movement.STILL]) for model in study.models}
    return Report(
        [
            Table("Within 10°, %", ["Set", "Model", "Head", *scores], rows),
            Table("Within 10°, %, by head", ["Set", "Model", *(m.value for m in Movement)], by_set),
            _calibration_table(sides),
        ],
        {"all_round": _all_round_figure(heard, sides)},
    )


def noise(study: Study) -> Report:
    """The all-round protocol in diffuse noise, from 20 to 0 dB SNR."""
    heads = next(iter(groups(study).values()))
    snrs_db = SNRS_DB[::2] if study.quick else SNRS_DB
    conditions = [
        Condition(head, talkers, AZIMUTHS, snr_db)
        for head in heads
        for talkers in TALKERS
        for snr_db in snrs_db
    ]
    rows = []
    figure, axes = new_figure()
    heard = listen(study, study.models, conditions, 2 if study.quick else 24)
    for (model, movement), answers in heard.items():
        by_snr = [answers.where(snr_db=snr_db) for snr_db in snrs_db]
        accuracy = [each.accuracy(TOLERANCE) for each in by_snr]
        margin = max(each.margin(TOLERANCE) for each in by_snr)
        rows.append([model, movement.value, *accuracy, margin])
        axes.plot(snrs_db, accuracy, marker="o", **_style(study.model_names, model, movement))
    axes.set(xlabel="SNR, dB", ylabel="Within 10°, %", ylim=(0, 100), xticks=snrs_db)
    axes.invert_xaxis()
    axes.legend()
    columns = ["Model", "Head", *(f"{snr_db} dB" for snr_db in snrs_db), "±"]
    return Report([Table("Within 10° in diffuse noise, %", columns, rows)], {"noise": figure})


def count(study: Study) -> Report:
    """None to three talkers anywhere, and the model must say how many."""
    counts = (0, *TALKERS)
    conditions = [
        Condition(head, talkers, AZIMUTHS, BACKGROUND_SNR_DB)
        for heads in groups(study).values()
        for head in heads
        for talkers in counts
    ]
    heard = listen(study, study.models, conditions, 3 if study.quick else 60, count_known=False)
    rows = []
    for (model, movement), answers in heard.items():
        hits, talkers = answers.hits(TOLERANCE).sum(), len(answers.true)
        estimates = sum(len(answer.estimated) for answer in answers)
        right_count = tuple(
            metrics.share([len(answer.estimated) == n for answer in answers.where(talkers=n)])
            for n in counts
        )
        rows.append(
            [
                *(model, movement.value, metrics.f1_score(hits, talkers, estimates)),
                *(hits / estimates if estimates else np.nan, hits / talkers, right_count),
            ]
        )
    columns = ["Model", "Head", "F1", "Precision", "Recall", "Right count of 0 / 1 / 2 / 3"]
    return Report([Table("Count unknown, within 10°", columns, rows, decimals=3)])


def groups(study: Study) -> dict[str, list[Head]]:
    """The sets that go all round, as they are scored: the heads together, and each room alone."""
    named = {"heads": list(study.heads.values())} | {n: [room] for n, room in study.rooms.items()}
    named = {name: list(filter(covers, heads)) for name, heads in named.items()}
    if not any(named.values()):
        raise MissingDataError("no head or room is measured all round")
    return {name: heads for name, heads in named.items() if heads}


def circle_conditions(study: Study) -> list[Condition]:
    """The cells of the all-round protocol."""
    heads = [head for group in groups(study).values() for head in group]
    return [Condition(head, talkers, AZIMUTHS) for head in heads for talkers in TALKERS]


def _side_claims(still: Answers) -> np.ndarray:
    """[2, chunks]: the probability given to the front, and to the true side, of a lone talker."""
    ahead, behind = np.cos(AZIMUTHS) > 1e-6, np.cos(AZIMUTHS) < -1e-6
    claims = []
    for answer in still.where(talkers=1):
        if answer.intensity is not None and abs(lateral(answer.true[0])) <= _WIDEST_LATERAL:
            front, rear = (answer.intensity[side].sum() + 1e-30 for side in (ahead, behind))
            true_side = front if np.cos(answer.true[0]) > 0 else rear
            claims.append([front / (front + rear), true_side / (front + rear)])
    return np.reshape(claims, (-1, 2)).T


def _calibration_table(sides: dict[str, np.ndarray]) -> Table:
    rows = []
    for model, (front, true_side) in sides.items():
        bins = metrics.reliability(true_side)
        scores = [bins.weight @ bins.claimed, bins.weight @ bins.correct, bins.calibration_error]
        rows.append([model, *(100 * score for score in (*scores, metrics.share(front)))])
    columns = ["Model", "Confidence", "Right side", "Calibration error", "Given to the front"]
    return Table("Front or back, for one talker and a still head, %", columns, rows)


def _all_round_figure(heard: Heard, sides: dict[str, np.ndarray]) -> Figure:
    figure, (circle, calibration) = new_figure(1, 2)
    sectors = np.arange(-180, 181, 30)
    for (model, movement), answers in heard.items():
        if movement is not Movement.FIXED:
            hits, sector = answers.hits(TOLERANCE), (np.degrees(answers.true) + 16) // 30 * 30
            accuracy = [100 * metrics.share(hits[(sector - each) % 360 == 0]) for each in sectors]
            circle.plot(sectors, accuracy, **_style(list(sides), model, movement))
    circle.set(
        xlabel="Azimuth, degrees", ylabel="Within 10°, %", ylim=(0, 100), xticks=sectors[::3]
    )
    circle.legend()

    calibration.plot([50, 100], [50, 100], ":", color="grey")
    for model, (_, true_side) in sides.items():
        bins = metrics.reliability(true_side)
        calibration.plot(100 * bins.claimed, 100 * bins.correct, marker="o", label=model)
    calibration.set(xlabel="Confidence in the side, %", ylabel="Right side, %")
    calibration.legend()
    return figure


def _style(models: Sequence[str], model: str, movement: Movement) -> dict[str, str]:
    return {
        "color": f"C{models.index(model)}",
        "linestyle": "--" if movement is Movement.STILL else "-",
        "label": f"{model}, {movement.value}",
    }
