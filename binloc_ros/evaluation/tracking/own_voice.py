"""Whether a visitor is heard over the robot's own voice, and the robot never taken for one.

The robot gives only its reference, and no `robot_speaking`. Every scene begins with a canceller
that knows nothing, and in every other one the reference comes as on a troublesome topic.
"""

from collections import deque
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np

from binloc_ros.api import Pipeline
from binloc_ros.core.angles import wrap
from binloc_ros.core.events import RobotAudio, RobotSpeaking
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.evaluation.report import Report, Table
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking import own_voice_scenes as scenes
from binloc_ros.evaluation.tracking.scores import Run
from binloc_ros.sim.loop import events_of, turning_for
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import BLOCK_NS, Simulation, Truth

OVER_DB = (5.0, 15.0, 25.0)
IN_TIME_S = 0.4
_ROUGHLY = np.radians(20.0)
_LINGERS_S = 0.5
"""A visitor may be reported for so long after they stop."""
_ALONE_S, _SENTENCES, _QUESTIONS = 30.0, 5, 5


class Scores(NamedTuple):
    """Of one scene."""

    reported: np.ndarray
    """For each frame of the visitor's speech: whether they are reported within 10 degrees."""
    imagined: np.ndarray
    """For each frame of the robot's speech: whether anybody but the visitor is said to speak."""
    heard: np.ndarray
    """For each of the visitor's utterances: whether they are reported at all."""
    announced_s: np.ndarray
    """For each of them: how long it was until the pipeline gave an interruption, or infinity."""
    false_alarms: np.ndarray
    """When interruptions were given without the visitor."""


def own_voice(study: Study) -> Report:
    """A visitor interrupts; answers a question with one word; or is not there."""
    sentences = study.sentences
    kinds = ("Simulated rooms", study.heads, 20), ("Measured rooms", study.rooms, 8)
    name, model = next(iter(study.models.items()))
    tables = []
    for kind, heads, count in kinds:
        rows = []
        for over_db in (None, *(OVER_DB[1:2] if study.quick else OVER_DB)) if heads else ():
            drawn, level_db = [], over_db or 0.0
            for index, head in zip(
                range(1 if study.quick else count), cycle(heads.values()), strict=False
            ):
                rng = study.rng("own voice", kind, index)
                robot = study.speakers[rng.integers(len(sentences))]
                is_robots = np.array(study.speakers) == robot
                says = [sentences[k] for k in np.flatnonzero(is_robots)]
                others = rng.choice(np.flatnonzero(~is_robots | is_robots.all()), _SENTENCES)
                drawn += [
                    scenes.interrupted(head, says, [sentences[k] for k in others], level_db, rng),
                    scenes.questioned(head, sentences, _QUESTIONS, level_db, rng),
                    scenes.alone(head, says, 8.0 if study.quick else _ALONE_S, level_db, rng),
                ]
            if over_db is None:
                drawn = [replace(scene, robot_voice=None) for scene in drawn]
            jobs = [(scene, model, seed) for seed, scene in enumerate(drawn)]
            results = study.map(score, jobs, f"The robot's voice: {kind.lower()}, {over_db} dB")
            rows.append(_row(over_db, *(_joined(results[part::3]) for part in range(3))))
        tables += [Table(f"{kind}, with the model {name}", _COLUMNS, rows)] if rows else []
    return Report(tables)


_COLUMNS = (
    "Robot over visitor (dB)",
    "Visitor reported (%)",
    "Robot taken for a talker: with a visitor / alone (%)",
    "Interruptions announced: at all / within 400 ms (%)",
    "After (ms, median)",
    "False: with a visitor / alone",
    "One word heard (%)",
)


def _row(over_db: float | None, visits: Scores, questions: Scores, alone: Scores) -> list:
    reported, words = 100 * visits.reported.mean(), 100 * questions.heard.mean()
    waits_s = visits.announced_s
    return [
        "Silent" if over_db is None else f"{over_db:g}",
        reported,
        tuple(100 * x.imagined.mean() for x in (visits, alone)) if over_db else None,
        (100 * np.isfinite(waits_s).mean(), 100 * (waits_s <= IN_TIME_S).mean()),
        1e3 * np.median(waits_s),
        (len(visits.false_alarms), len(alone.false_alarms)),
        words,
    ]


def _joined(results: list[Scores]) -> Scores:
    return Scores(*map(np.concatenate, zip(*results, strict=True)))


def score(scene: Scene, model: TrainedModel, seed: int) -> Scores:
    """Play a scene with one visitor, in closed loop."""
    run, announced_s = _play(scene, model, seed)
    visitor, time_s = scene.talkers[0], run.truth.stamp_ns / 1e9
    spans = np.reshape([(x.start_s, x.end_s + _LINGERS_S) for x in visitor.speech], (-1, 2))
    near, others = np.zeros((2, len(time_s)), bool)
    for row, state in enumerate(run.latest):
        for talker in (talker for talker in state.talkers if talker.speaking):
            apart = wrap(np.array([talker.azimuth, talker.mirror]) - run.truth.azimuth[row, 0])
            (near if np.abs(apart).min() < _ROUGHLY else others)[row] = True
    during, announcing = _within(time_s, spans), _within(announced_s, spans)
    robot = scene.robot_voice.speech if scene.robot_voice else ()
    played = np.reshape([(x.start_s, x.end_s) for x in robot], (-1, 2)) + scene.loudspeaker.delay_s
    waits_s = np.where(announcing, announced_s - spans[:, :1], np.inf)
    return Scores(
        run.reported(0),
        (others | (near & ~during.any(0)))[_within(time_s, played).any(0)],
        (during & near).any(1),
        waits_s.min(1, initial=np.inf),
        announced_s[~announcing.any(0)],
    )


def _within(time_s: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """bool [spans, times]."""
    return (spans[:, :1] <= time_s) & (time_s < spans[:, 1:])


def _play(scene: Scene, model: TrainedModel, seed: int) -> tuple[Run, np.ndarray]:
    """The run, and when the block ended that brought each interruption.

    A silent robot cannot be interrupted, so there the start of a turn stands in.
    """
    simulation, topic = Simulation(scene, seed), deque[tuple[int, RobotAudio]]()
    pipeline = Pipeline(model, turning=turning_for(scene.neck, "resolve"))
    unheeded: type | tuple = RobotSpeaking
    if scene.robot_voice and seed % 2:
        topic = scenes.on_a_topic(scene, np.random.default_rng(seed))
        unheeded = RobotSpeaking, RobotAudio
    kind = "interruption" if scene.robot_voice else "turn_started"
    truths, states, announced_s = [], [], []
    for block in simulation.blocks():
        end_ns = block.stamp_ns + BLOCK_NS
        while topic and topic[0][0] <= end_ns:
            pipeline.feed(topic.popleft()[1])
        events = (event for event in events_of(scene, block) if not isinstance(event, unheeded))
        *_, update = map(pipeline.feed, events)
        if update.command:
            simulation.command(update.command.angle, update.command.duration_s)
        truths.append(block.truth)
        states += update.states
        announced_s += [end_ns / 1e9 for event in update.events if event.kind == kind]
    return Run(Truth.join(truths), states + pipeline.flush().states), np.array(announced_s)
