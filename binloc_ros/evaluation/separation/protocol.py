"""The separator, steered by the tracker from a cold start, beside the better ear and AuxIVA."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import cycle, islice

import numpy as np

from binloc_ros.api import Pipeline
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.separation import scenes
from binloc_ros.evaluation.separation.scores import auxiva, record
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.evaluation.tracking.playing import heads_all_round
from binloc_ros.evaluation.tracking.scenes import in_a_room, tune
from binloc_ros.sim.scene import Scene

_ALIKE = {"In mirror image": lambda at: (at, 180 - at), "Close, at the side": lambda at: (65, 100)}


def separation(study: Study) -> Report:
    """With a still head: two talkers, three, one with a sound, and one alone."""
    count, rooms, heads = 2 if study.quick else 48, measured_rooms(study), heads_all_round(study)
    tunes = [tune(study.rng("tune", index)) for index in range(len(study.sounds) // 5)]
    sounds = [*study.sounds.values(), *tunes]
    cases = {
        "Two, in measured rooms": draw(study, rooms, 2, count),
        "Two, with no room": draw(study, heads, 2, count),
        "Three, in measured rooms": draw(study, rooms, 3, count // 2),
        "Three, with no room": draw(study, heads, 3, count // 2),
        "One and a sound, in measured rooms": draw(study, rooms, 1, count, sounds),
        "One and a sound, with no room": draw(study, heads, 1, count, sounds),
        "One, in measured rooms": draw(study, rooms, 1, count // 2),
    }
    rows = [
        [name, case, *np.concatenate(_play_all(study, _score, drawn, model)).mean(0)]
        for name, model in _networks(study)
        for case, drawn in cases.items()
    ]
    columns = ["Model", "Talkers", "Better ear's SDR", "Our gain", "AuxIVA's gain"]
    return Report([Table("Separation from a still head (dB)", columns, rows)])


def separation_in_motion(study: Study) -> Report:
    """Two talkers in simulated rooms: while something moves, and where only a turn parts them."""
    count, heads = 1 if study.quick else 24, heads_all_round(study)
    still = [_indoors(study, scene) for scene in draw(study, heads, 2, count)]
    moving = {
        "Nothing": still,
        "The head": [*map(scenes.turning, still)],
        "One talker": [*map(scenes.walking, still)],
    }
    rows, parted = [], []
    for name, model in _networks(study):
        for case, drawn in moving.items():
            rows.append([name, case, _mean_by_second(study, drawn, model, "off", False)])
        for case, places in _ALIKE.items():
            drawn = [_alike(study, scene, places) for scene in still[: -(-count // 2)]]
            turns = ("off", False), ("resolve", False), ("resolve", True)
            parted.append([name, case, *(_mean_by_second(study, drawn, model, *t) for t in turns)])
    title = "SDR over the better ear's, second by second (dB)"
    policies = ["Still head", "Turning for their sides", "Turning to part them too"]
    return Report(
        [
            Table(f"{title}, in motion", ["Model", "What moves", "Gain"], rows),
            Table(f"{title}, of two who sound alike", ["Model", "Where", *policies], parted),
        ]
    )


def measured_rooms(study: Study) -> list[Head]:
    """Those of the study's rooms that echo."""
    if rooms := [room for name, room in study.rooms.items() if "anechoic" not in name]:
        return rooms
    raise MissingDataError("separation needs a measured room: give --room SOFA")


def draw(
    study: Study,
    heads: Iterable[Head],
    talkers: int,
    count: int,
    sounds: Sequence[np.ndarray] = (),
    among: str = "",
) -> list[Scene]:
    """Scenes of different speakers, on each head in turn. Their files' names begin with `among`."""
    by_speaker: dict[str, list[np.ndarray]] = {}
    for name, sound in study.recordings.items():
        if name.startswith(among):
            by_speaker.setdefault(name.rsplit("_", 1)[0], []).append(sound)
    if len(by_speaker) < talkers:
        raise MissingDataError(f"separation needs {talkers} speakers, not {len(by_speaker)}")
    drawn, speakers = [], list(by_speaker.values())
    for index, head in enumerate(islice(cycle(heads), count)):
        rng = study.rng("separation", talkers, index)
        chosen = (speakers[k] for k in rng.permutation(len(speakers))[:talkers])
        said = [recordings[rng.integers(len(recordings))] for recordings in chosen]
        beside = sounds[index * len(sounds) // count] if sounds else None
        drawn.append(scenes.at_once(head, said, rng, beside))
    return drawn


def _networks(study: Study) -> list[tuple[str, TrainedModel]]:
    """The paper's model follows one talker at a time, so it is tried only if it is alone."""
    models = list(study.models.items())
    return [each for each in models if each[1].model.kind == "network"] or models


def _indoors(study: Study, scene: Scene) -> Scene:
    rng = study.rng("indoors", scene.duration_s)
    return in_a_room(scene.head, scene.talkers, scene.duration_s, rng)


def _alike(study: Study, scene: Scene, places: Callable[[float], tuple[float, float]]) -> Scene:
    """Each says their recording twice, so that there is time to turn."""
    rng = study.rng("alike", scene.duration_s)
    said = [np.resize(talker.speech[0].sound, 160_000) for talker in scene.talkers]
    side = rng.choice([-1, 1])
    moved = scenes.placed(scene.head, said, side * np.array(places(rng.uniform(0, 50))), rng)
    return replace(scene, talkers=moved.talkers, duration_s=moved.duration_s)


def _play_all(study: Study, score: Callable, drawn: list[Scene], *shared: object) -> list:
    jobs = [(scene, seed, *shared) for seed, scene in enumerate(drawn)]
    return study.map(score, jobs, "Separating")


def _mean_by_second(study: Study, drawn: list[Scene], *shared: object) -> float:
    return float(np.concatenate(_play_all(study, _score_by_second, drawn, *shared)).mean())


def _score(scene: Scene, seed: int, model: TrainedModel) -> np.ndarray:
    """[talkers, 3]. AuxIVA parts only two sources, and only if pyroomacoustics is installed."""
    take = record(scene, Pipeline(model, turning=TurnSettings("off"), separate=True), seed)
    ear, peer = take.scores_db(take.better_ears()), np.full(len(take.dry), np.nan)
    if len(scene.talkers) + len(scene.noises) == 2 and find_spec("pyroomacoustics"):
        peer = take.scores_db(take.own(auxiva(take.ears)))
    return np.column_stack([ear, take.scores_db(take.own()) - ear, peer - ear])


def _score_by_second(
    scene: Scene, seed: int, model: TrainedModel, policy: str, parts: bool
) -> np.ndarray:
    pipeline = Pipeline(model, turning=TurnSettings(policy), separate=True)
    pipeline.controller.separating = parts
    return record(scene, pipeline, seed).gains_by_second_db()
