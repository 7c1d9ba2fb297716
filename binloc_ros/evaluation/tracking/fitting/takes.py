"""The scenes that the tracker is fitted on, each heard once in closed loop and then kept."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from binloc_ros.api import Pipeline
from binloc_ros.core.frames import SAMPLE_RATE, Frames
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.evaluation.separation.scenes import at_once
from binloc_ros.evaluation.study import Study, as_sentence
from binloc_ros.evaluation.tracking import driving, scenes, television
from binloc_ros.evaluation.tracking.playing import heads_all_round
from binloc_ros.sim.loop import closed_loop
from binloc_ros.sim.scene import Noise, Room, Scene
from binloc_ros.sim.simulation import BLOCK_SAMPLES, Simulation, Truth

_SYLLABLE = SAMPLE_RATE // 10


class Take(NamedTuple):
    """What the tracker was given in one scene, and the truth. Arrays have a row for each frame."""

    kind: str
    head: str
    frames: Frames
    truth: Truth
    base: np.ndarray
    base_position: np.ndarray
    range_m: np.ndarray
    """[talkers]: from the head, at the end."""


def record(study: Study, model: TrainedModel, share: float = 1.0) -> list[Take]:
    """About 80 minutes of all the kinds of scene that the protocols have, or a `share` of that."""
    jobs = [(*drawn, model, seed) for seed, drawn in enumerate(draw(study, share))]
    return study.map(hear, jobs, "Hearing the scenes")


def hear(kind: str, scene: Scene, policy: str, model: TrainedModel, seed: int) -> Take:
    """Play one scene, with the head turned by a policy."""
    pipeline = Pipeline(model, turning=TurnSettings(policy))
    samples = SAMPLE_RATE if policy == "off" else BLOCK_SAMPLES
    blocks, updates = zip(*closed_loop(Simulation(scene, seed), pipeline, samples), strict=True)
    return Take(
        kind,
        scene.head.name,
        Frames.join([update.frames for update in updates]),
        Truth.join([block.truth for block in blocks]),
        np.concatenate([block.base for block in blocks]),
        np.concatenate([block.base_position for block in blocks]),
        driving.final_ranges(scene),
    )


def _turn(sentence: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One of any length, which begins with a word and not with a breath or a click."""
    energy = np.convolve(sentence**2, np.ones(_SYLLABLE) / _SYLLABLE, "valid")
    start = max(int(np.argmax(energy > 0.3)) - _SYLLABLE // 4, 0)
    return as_sentence(sentence[start:][: round(rng.uniform(1.2, 3) * SAMPLE_RATE)])


def draw(study: Study, share: float) -> Iterator[tuple[str, Scene, str]]:
    """Each scene's kind, the scene, and the policy to play it with."""
    rng, heads = study.rng("fitting"), cycle(heads_all_round(study))
    said = [_turn(sentence, rng) for sentence in 3 * study.sentences]
    sounds = cycle([*study.sounds.values(), *(scenes.tune(rng) for _ in range(16))])
    noises: Iterator[Any] = cycle(["pink", *study.noises.values()])

    rooms = list(study.rooms.values())

    def some(count: int) -> Iterator[tuple[int, Any]]:
        return zip(range(max(round(share * count), 1)), heads, strict=False)

    for k, head in some(24):
        policy = "face" if k >= 18 else "resolve"
        yield "conversation", scenes.conversation(head, said, 25.0, rng), policy
    for k, head in some(42):
        yield "overlap", scenes.overlap(head, said, 1 + (k + 3) % 7 // 2 % 3, 12.0, rng), "resolve"
    for k, head in some(24):
        room = rooms[k % len(rooms)] if k % 4 < 2 else None
        voices = [np.concatenate(said[j : j + 3]) for j in rng.integers(len(said), size=2 + k % 2)]
        scene = at_once(room or head, voices, rng)
        yield "at once", scene if room else scenes.in_a_room(head, scene.talkers, 6.0, rng), "off"
    for _, head in some(48):
        yield "newcomer", scenes.lone_talker(head, said, 2.04, rng), "resolve"
    for k, head in some(30):
        scene = scenes.walk(head, said, 7.0, rng, (15, 30, 30, 60, 60)[k % 5])
        if k % 4 < 2:  # They stand at first.
            walker = scene.talkers[0]
            path = tuple((time_s + 2.0, degrees) for time_s, degrees in walker.path)
            scene = replace(scene, talkers=(replace(walker, path=path),))
        yield "walking", scene, "resolve"
    for k, head in some(10):
        scene = scenes.meeting(rooms[k % len(rooms)] if k % 2 else head, said, 25.0, rng)
        yield "meeting", replace(scene, room=None if k % 2 else Room(t60_s=0.8)), "off"
    for _, head in some(97):
        sound = next(sounds)
        yield "sound", scenes.nobody(head, sound, "room", 5.0, rng), "off"
        yield "beside a sound", scenes.beside_a_sound(head, said, sound, 6.0, 6.0, rng), "resolve"
    for _, head in some(16):
        scene = scenes.lone_talker(head, said, 12.0, rng)
        noise = Noise(next(noises), level_db=scene.talkers[0].level_db)
        yield "noise", replace(scene, noises=(noise,)), "resolve"
    for _, head in some(6):
        yield "child", scenes.lone_talker(head, study.children, 12.0, rng), "resolve"
    for _, head in some(30):
        place = rng.uniform(-5, 60), rng.uniform(1.5, 3)
        yield "wall", scenes.beside_a_wall(head, said, *place, 8.0, rng), "resolve"
    for k, head in some(18):
        under_db = television.TELEVISION_UNDER_DB[k // 6 % 3]
        yield "television", television.visit(head, said, under_db, 25.0, rng), "face"
    for k, head in some(18):
        yield "dialogue", television.dialogue(head, said, 6.0 * (k // 6), 25.0, rng), "face"
    for k, head in some(18):
        yield "driving", driving.drive_past(head, said, 1 + k % 5 / 2, rng), "resolve"
