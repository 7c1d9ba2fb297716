"""Scenes in which the robot speaks, and the ways in which it tells what it plays."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import signal

from binloc_ros.core.events import RobotAudio
from binloc_ros.core.frames import HOP_S, HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.evaluation.mixtures import covers
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.sim.loudspeaker import Loudspeaker, Playback
from binloc_ros.sim.scene import Neck, Scene, Talker, Utterance
from binloc_ros.sim.sounds import Voice

HEADROOM_DB = 15.0
WORD = round(0.3 * SAMPLE_RATE)
_FIRST_WORD_S = 2.0
"""The visitor lets the robot speak for at least so long."""
_TOPIC_RATE, _MESSAGE_SAMPLES = 22_050, 1024
_DRIFT, _BURST_NS, _JITTER_NS = 200e-6, 200_000_000, 2_000_000


def interrupted(
    head: Head,
    robot_says: scenes.Sentences,
    visitor_says: scenes.Sentences,
    over_db: float,
    rng: np.random.Generator,
) -> Scene:
    """The visitor says each of their sentences, 1.5 to 3 s apart, and the robot never stops.

    `replace(scene, robot_voice=None)` is the same visit to a silent robot.
    """
    speech, end_s = [], _FIRST_WORD_S - 1.0
    for sound in visitor_says:
        speech.append(Utterance(sound, end_s + rng.uniform(1.5, 3)))
        end_s = speech[-1].end_s
    robot = scenes.take_turns(1, robot_says, scenes.ONSET_S, end_s + 1, 0.2, rng)[0]
    return _scene(head, robot, speech, over_db, end_s + 1, rng)


def questioned(
    head: Head, sentences: scenes.Sentences, count: int, over_db: float, rng: np.random.Generator
) -> Scene:
    """The visitor answers each sentence with one word, which begins within 0.1 s of its end."""
    robot, answers, start_s = [], [], scenes.ONSET_S
    for _ in range(count):
        question, other = (sentences[k] for k in rng.integers(len(sentences), size=2))
        robot.append(Utterance(question, start_s))
        energy = np.cumsum(np.square(other, dtype=float))
        word = other[(energy[WORD:] - energy[:-WORD]).argmax() :][:WORD]
        word = word * signal.windows.tukey(WORD, 0.2)
        answers.append(Utterance(word, robot[-1].end_s + rng.uniform(-0.1, 0.1)))
        start_s = robot[-1].end_s + 2
    scene = _scene(head, robot, answers, over_db, start_s, rng)
    heard = (replace(word, start_s=word.start_s + scene.loudspeaker.delay_s) for word in answers)
    return replace(scene, talkers=(replace(scene.talkers[0], speech=tuple(heard)),))


def alone(
    head: Head,
    sentences: scenes.Sentences,
    duration_s: float,
    over_db: float,
    rng: np.random.Generator,
) -> Scene:
    """The robot speaks to an empty room, and every few seconds turns its head at full speed."""
    robot = scenes.take_turns(1, sentences, scenes.ONSET_S, duration_s, 1.0, rng)[0]
    path, reach_deg = [(0.0, 0.0)], 70 if covers(head) else 45
    while (start_s := path[-1][0] + rng.uniform(2, 6)) < duration_s:
        now, goal = path[-1][1], rng.uniform(-reach_deg, reach_deg)
        path += [(start_s, now), (start_s + 0.1 + abs(goal - now) / 120, goal)]
    scene = _scene(head, robot, [], over_db, duration_s, rng)
    return replace(scene, neck=Neck(path=tuple(path)))


def on_a_topic(scene: Scene, rng: np.random.Generator) -> deque[tuple[int, RobotAudio]]:
    """The reference at another rate, on a drifting clock, in late bursts: when each part comes."""
    assert scene.robot_voice
    hops = round(scene.duration_s / HOP_S)
    voice = np.zeros((hops, HOP_SAMPLES), np.float32)
    Voice(scene.robot_voice).read(0, voice, *np.zeros((2, hops), bool))
    _, reference = Playback(scene.loudspeaker, scene.robot_voice.level_db).push(voice.ravel())
    size = round(hops * HOP_S * _TOPIC_RATE * (1 + rng.choice([-_DRIFT, _DRIFT])))
    reference = signal.resample(reference, size)

    def messages() -> Iterator[tuple[int, RobotAudio]]:
        for first in range(0, size, _MESSAGE_SAMPLES):
            stamp_ns = round(first / size * hops * HOP_S * 1e9 + rng.uniform(0, _JITTER_NS))
            audio = RobotAudio(stamp_ns, reference[first : first + _MESSAGE_SAMPLES], _TOPIC_RATE)
            yield stamp_ns + -stamp_ns % _BURST_NS, audio

    return deque(messages())


def _scene(
    head: Head,
    robot: list[Utterance],
    speech: list[Utterance],
    over_db: float,
    duration_s: float,
    rng: np.random.Generator,
) -> Scene:
    """A head that was measured in a room keeps that room, and the distance of its measurement."""
    is_dry = head.responses.shape[-1] < SAMPLE_RATE // 20
    reach_deg = 180 if covers(head) else 45
    (visitor,) = scenes.talkers_at([speech], [rng.uniform(-reach_deg, reach_deg)], rng)
    scene = scenes.in_a_room(head, (visitor,), duration_s, rng)
    place = rng.uniform(-20, 20), rng.uniform(0.25, 0.5) if is_dry else 1.5
    return replace(
        scene,
        robot_voice=Talker("robot", tuple(robot), *place, visitor.level_db + over_db),
        loudspeaker=Loudspeaker(
            "base" if rng.random() < 0.75 else "head", rng.uniform(0, 0.5), HEADROOM_DB
        ),
        room=scene.room if is_dry else None,
        neck=Neck(limit_deg=90 if covers(head) else 45),
    )
