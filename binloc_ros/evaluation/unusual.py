"""Chunks beyond the usual: four talkers, halls measured from a few directions, and no head."""

from collections.abc import Mapping

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.network import NetworkModel
from binloc_ros.evaluation.all_round import MIXTURES, QUICK_MIXTURES, TOLERANCE, groups
from binloc_ros.evaluation.listening import Movement, listen
from binloc_ros.evaluation.may_ma_brown import TALKERS
from binloc_ros.evaluation.mixtures import Condition
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.training.heads import sphere_head

BARE_SPACING_M = 0.1


def four_talkers(study: Study) -> Report:
    """Four at once, anywhere, within 10 degrees."""
    sets = groups(study)
    conditions = [Condition(head, 4, AZIMUTHS) for heads in sets.values() for head in heads]
    heard = listen(study, study.models, conditions, 2 if study.quick else MIXTURES // 2)
    rows = [
        [
            *(name, model, movement.value, chosen.accuracy(TOLERANCE)),
            *(chosen.margin(TOLERANCE), chosen.folded().accuracy(TOLERANCE)),
        ]
        for name, heads in sets.items()
        for (model, movement), answers in heard.items()
        for chosen in [answers.on(heads)]
    ]
    columns = ["Set", "Model", "Head", "All", "±", "Lateral angle"]
    return Report([Table("Four talkers, within 10°, %", columns, rows)])


def sparse_rooms(study: Study) -> Report:
    """Real rooms all round, and heads with the source close by, at their measured directions."""
    sets = study.others("sparse_rooms") | study.others("near")
    return _still(study, study.models, sets, "sparse_rooms")


def bare_pairs(study: Study) -> Report:
    """Two microphones with no head, heard by each model as it is and when told their spacing."""
    models = dict(study.models)
    for name, trained in study.models.items():
        if isinstance(trained.model, NetworkModel):
            told = trained.model.for_head(sphere_head(BARE_SPACING_M, shadow=0))
            models[f"{name}, told the spacing"] = TrainedModel(told)
    return _still(study, models, study.others("bare_pairs"), "bare_pairs")


def _still(
    study: Study, models: Mapping[str, TrainedModel], sets: Mapping[str, Head], folder: str
) -> Report:
    """A turn would need directions that were not measured."""
    if not sets:
        raise MissingDataError(f"there are no SOFA files in {study.split}/{folder}")
    conditions = [Condition(head, n, head.azimuth) for head in sets.values() for n in TALKERS]
    mixtures = QUICK_MIXTURES // 3 if study.quick else MIXTURES // 2
    heard = listen(study, models, conditions, mixtures, movements=[Movement.STILL])
    rows = [
        [
            *(name, model, chosen.accuracy(TOLERANCE), chosen.margin(TOLERANCE)),
            folded.accuracy(TOLERANCE),
            tuple(folded.where(talkers=n).accuracy(TOLERANCE) for n in TALKERS),
        ]
        for name, head in sets.items()
        for (model, _), answers in heard.items()
        for chosen in [answers.on([head])]
        for folded in [chosen.folded()]
    ]
    columns = ["Set", "Model", "Azimuth", "±", "Lateral angle", "That of 1 / 2 / 3 talkers"]
    return Report([Table("A still head, within 10°, %", columns, rows)])
