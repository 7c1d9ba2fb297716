"""Table 1 and Figure 3 of May, Ma and Brown: one to three talkers in front, within 5 degrees."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.evaluation import metrics
from binloc_ros.evaluation.listening import Answers, Movement, listen
from binloc_ros.evaluation.mixtures import FRONTAL, TURNS, Condition, covers
from binloc_ros.evaluation.report import Report, Table, new_figure
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.io.audio import read_mono, speech_files
from binloc_ros.io.sofa import read_sofa

TOLERANCE = np.radians(5.0)
TALKERS = (1, 2, 3)
MIXTURES, QUICK_MIXTURES = 160, 8
TRAINING_HEAD = ("train", "heads", "kemar_tuberlin_3m.sofa")

PUBLISHED_SETS = ("kemar_tuberlin_3m", "surrey_anechoic", "surrey_room_c", "surrey_room_d")
PUBLISHED = {
    "clean-itd": (
        (57.7, 22.6, 13.5, 48.2, 22.2, 13.6, 5.2, 3.9, 6.2, 2.2, 1.4, 4.9, 16.8),
        (63.3, 25.1, 13.9, 60.5, 25.6, 13.6, 21.7, 6.7, 5.8, 20.4, 5.6, 4.6, 22.2),
    ),
    "clean": (
        (91.3, 52.2, 28.4, 65.9, 33.9, 19.4, 26.7, 13.0, 8.0, 13.0, 7.6, 5.7, 30.4),
        (99.2, 59.3, 32.4, 69.2, 38.8, 22.6, 64.9, 19.7, 10.5, 64.1, 18.9, 10.0, 42.4),
    ),
    "mct": (
        (100, 88.9, 72.4, 96.6, 81.0, 64.1, 94.3, 62.7, 49.1, 80.2, 48.2, 40.7, 73.2),
        (100, 90.0, 73.9, 97.1, 83.0, 66.1, 99.0, 70.7, 54.5, 95.6, 60.5, 46.5, 78.1),
    ),
    "gmm": (
        (100, 95.5, 86.3, 100, 92.2, 82.0, 99.7, 87.7, 76.6, 90.6, 76.3, 68.2, 87.9),
        (100, 96.4, 87.7, 100, 94.8, 84.9, 99.8, 92.5, 82.1, 97.5, 86.3, 74.3, 91.3),
    ),
}
"""The paper's Table 1, still and turning: twelve cells and their mean. `gmm` is its MCT + Norm."""


def paper(study: Study) -> Report:
    """Table 1 of May, Ma and Brown, for the models under test."""
    return _table_1(study, study.models, tuple(Movement), "paper")


def variants(study: Study) -> Report:
    """Trains the paper's three other models, for the whole of its Table 1 and Figure 3."""
    from binloc_ros.training.gmm import SENTENCES, fit_gmm

    head, folder = study.find(*TRAINING_HEAD), study.find("train", "speech")
    if head is None or folder is None:
        raise MissingDataError(f"the data folder lacks {'/'.join(TRAINING_HEAD)} or train/speech")
    fit = partial(
        fit_gmm,
        read_sofa(head, full_circle=True),
        [read_mono(path) for path in speech_files(folder)],
        seed=study.seed,
        jobs=study.jobs,
        sentences=4 if study.quick else SENTENCES,
    )
    models = {
        name: TrainedModel(fit(name, progress=partial(study.progress, f"Training {name}")))
        for name in ("clean-itd", "clean", "mct")
    }
    models["gmm"] = study.model("gmm")
    return _table_1(study, models, (Movement.STILL, Movement.RANDOM), "variants")


def frontal_conditions(study: Study) -> list[Condition]:
    """The table's cells: the KEMAR that the paper trains on, then each set that has no rear half.

    Where all sets go round the whole circle, all are used.
    """
    reach = np.unique(FRONTAL[:, None] + TURNS)
    measured = [
        head for head in (*study.heads.values(), *study.rooms.values()) if covers(head, reach)
    ]
    sets: list[Head] = [head for head in measured if not covers(head)] or measured
    kemar = study.find(*TRAINING_HEAD)
    if kemar and kemar.stem not in {head.name for head in sets}:
        sets.insert(0, read_sofa(kemar).ring())
    if not sets:
        raise MissingDataError("no head or room is measured from -90 to 90 degrees")
    return [Condition(head, talkers, FRONTAL) for head in sets for talkers in TALKERS]


def _table_1(
    study: Study, models: Mapping[str, TrainedModel], movements: tuple[Movement, ...], name: str
) -> Report:
    conditions = frontal_conditions(study)
    mixtures = QUICK_MIXTURES if study.quick else MIXTURES
    answers = listen(study, models, conditions, mixtures, movements=movements)
    as_published = tuple(cell.head.name for cell in conditions[:: len(TALKERS)]) == PUBLISHED_SETS

    cells: list[list] = []
    summary: list[list] = []
    for (model, movement), heard in answers.items():
        by_cell = [heard.where(head=cell.head, talkers=cell.talkers) for cell in conditions]
        accuracy = [each.accuracy(TOLERANCE) for each in by_cell]
        cells.append([model, movement.value, *_by_set(accuracy)])
        published_mean = np.nan
        if as_published and model in PUBLISHED and movement is not Movement.FIXED:
            *published, published_mean = PUBLISHED[model][movement is Movement.RANDOM]
            cells.append([f"{model}, published", movement.value, *_by_set(published)])
        summary.append([model, movement.value, published_mean, *_means(by_cell)])

    sets = [cell.head.name for cell in conditions[:: len(TALKERS)]]
    scores = ["Accuracy", "±", "Lateral angle", "Quadrant errors", "No estimate", "Turned"]
    means = Table("Means over the cells, %", ["Model", "Head", "Published", *scores], summary)
    table = Table("Within 5°, %, for 1 / 2 / 3 talkers", ["Model", "Head", *sets], cells)
    return Report([means, table], {f"{name}_quadrant_errors": _figure_3(means)})


def _by_set(cells: list[float]) -> list[tuple[float, ...]]:
    return [tuple(row) for row in np.reshape(cells, (-1, len(TALKERS))).astype(float).tolist()]


def _means(by_cell: list[Answers]) -> list[float]:
    """Every cell weighs the same, as in the paper."""
    scores = []
    for cell in by_cell:
        errors = cell.errors(TOLERANCE)
        scores.append(
            [
                cell.accuracy(TOLERANCE),
                cell.folded().accuracy(TOLERANCE),
                100 * metrics.quadrant_error_rate(errors),
                100 * metrics.share(np.isnan(errors)),
                cell.turned(),
            ]
        )
    accuracy, *others = np.mean(scores, 0)
    margin = np.linalg.norm([cell.margin(TOLERANCE) for cell in by_cell]) / len(by_cell)
    return [accuracy, margin, *others]


def _figure_3(means: Table) -> Figure:
    figure, axes = new_figure()
    rows = means.records()
    movements = list(dict.fromkeys(row["Head"] for row in rows))
    models = list(dict.fromkeys(row["Model"] for row in rows))
    width = 0.8 / len(movements)
    for index, movement in enumerate(movements):
        errors = [row["Quadrant errors"] or 0 for row in rows if row["Head"] == movement]
        places = np.arange(len(models)) - 0.4 + (index + 0.5) * width
        axes.bar_label(axes.bar(places, errors, width, label=movement), fmt="%.1f")
    axes.set_xticks(range(len(models)), models)
    axes.set_ylabel("Quadrant errors, %")
    axes.margins(y=0.1)
    axes.legend()
    return figure
