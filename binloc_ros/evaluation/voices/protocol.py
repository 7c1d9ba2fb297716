"""Voices, from a cold start, among people who change seats."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice

import numpy as np

from binloc_ros.api import Pipeline
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.evaluation.diarisation import DiarisationError
from binloc_ros.evaluation.mixtures import covers
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.separation.protocol import measured_rooms
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.evaluation.tracking.playing import heads_all_round
from binloc_ros.evaluation.tracking.scores import play
from binloc_ros.evaluation.voices import scenes
from binloc_ros.evaluation.voices.scenes import SEATS, STRANGERS, Script
from binloc_ros.evaluation.voices.scores import Hearing

_SCENES = 12
_SOON_S = 2.0


def seats(study: Study) -> Report:
    """Four people change seats twice, in turns of 4 s, and then two strangers sit down."""
    rows = [
        [*names, *seat_scores(heard)] for names, heard in _play_all(study, scenes.changing_seats)
    ]
    columns = [
        *("Model", "Where", "Turns with the right voice", "After a move", "Named within 2 s"),
        *("Median time to name (s)", "Ever given another's voice"),
        *("Strangers given the seat's voice", "Strangers given any known voice"),
    ]
    return Report([Table("Four people change seats twice (%)", columns, rows)])


def who_spoke(study: Study) -> Report:
    """The diarisation error in a meeting with overlap and changes of seat."""
    rows = [[*names, *meeting_scores(heard)] for names, heard in _play_all(study, scenes.meeting)]
    columns = ["Model", "Where", "By place", "By voice", "Missed", "False alarm", "Confused"]
    return Report([Table("Diarisation error in a meeting (%)", columns, rows)])


def opposite(study: Study) -> Report:
    """What the tracker gains from voices, where a head that faces one talker mistakes the other."""
    (name, model), rows = next(iter(study.models.items())), []
    scripts = draw(study, scenes.opposite, measured=False)["Simulated rooms"]
    for policy in "face", "resolve":
        row: list = [name, policy]
        for voices in False, True:
            jobs = [(x, model, policy, voices, seed) for seed, x in enumerate(scripts)]
            row.append(100 * np.mean(study.map(_found, jobs, f"Opposite: {policy}")))
        rows.append(row)
    title = "Two people opposite each other: the speaker is found within 20 degrees (% of speech)"
    return Report([Table(title, ["Model", "Policy", "Without voices", "With voices"], rows)])


def seat_scores(heard: Sequence[Hearing]) -> list[float]:
    """The figures in a row of `seats`."""
    right = 100 * np.mean([each for hearing in heard for each in hearing.right_turns()])
    is_right, was_wrong, after_s = np.transpose([x for each in heard for x in each.namings()])
    strangers = 100 * np.mean([each for hearing in heard for each in hearing.strangers()], 0)
    moved, soon, wrong = 100 * np.mean([is_right, after_s <= _SOON_S, was_wrong], 1)
    return [right, moved, soon, float(np.median(after_s)), wrong, *strangers]


def meeting_scores(heard: Sequence[Hearing]) -> list[float]:
    """The figures in a row of `who_spoke`."""
    place, voice = (
        DiarisationError.total(each.error(each.turns(by_voice=by_voice)) for each in heard)
        for by_voice in (False, True)
    )
    return [100 * share for share in (place.rate, voice.rate, *map(voice.share, voice[1:]))]


def draw(
    study: Study, make: Callable[..., Script], *, measured: bool = True
) -> dict[str, list[Script]]:
    """Scripts for each kind of room. The people in each are drawn from all the speakers."""
    said: dict[str, list[np.ndarray]] = {}
    for name, sound in study.recordings.items():
        said.setdefault(name.rsplit("_", 1)[0], []).append(scenes.trimmed(sound))
    people, needed = [np.concatenate(parts) for parts in said.values()], SEATS + STRANGERS
    if len(people) < needed:
        raise MissingDataError(f"voices need {needed} speakers, not {len(people)}")

    def scripts(where: str, heads: list[Head]) -> Iterator[Script]:
        for index, head in enumerate(islice(cycle(heads), 1 if study.quick else _SCENES)):
            rng = study.rng("voices", make.__name__, where, index)
            yield make(head, [people[k] for k in rng.permutation(len(people))[:needed]], rng)

    rooms = {"Measured rooms": measured_rooms(study)} if measured else {}
    rooms["Simulated rooms"] = heads_all_round(study)
    return {where: list(scripts(where, heads)) for where, heads in rooms.items()}


def pipeline_for(script: Script, model: TrainedModel) -> Pipeline:
    """With the default policy, unless the head was measured only in front."""
    turning = TurnSettings() if covers(script.scene.head) else TurnSettings("off")
    return Pipeline(model, turning=turning, voices=True)


def _play_all(
    study: Study, make: Callable[..., Script]
) -> Iterator[tuple[tuple[str, str], list[Hearing]]]:
    """Only to the first model, since the localiser is not what is judged."""
    name, model = next(iter(study.models.items()))
    for where, scripts in draw(study, make).items():
        jobs = [(script, model, seed) for seed, script in enumerate(scripts)]
        states = study.map(_play, jobs, f"Voices: {where.lower()}")
        yield (name, where), list(map(Hearing, scripts, states))


def _play(script: Script, model: TrainedModel, seed: int) -> Sequence:
    return play(script.scene, pipeline_for(script, model), seed).states


def _found(script: Script, model: TrainedModel, policy: str, voices: bool, seed: int) -> float:
    run = play(script.scene, Pipeline(model, turning=TurnSettings(policy), voices=voices), seed)
    return float(np.mean(run.speaker_errors() < np.radians(20)))
