"""Scenes in which people talk over each other, or over a sound. Each says one whole recording."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from binloc_ros.core.angles import AZIMUTHS, lateral
from binloc_ros.core.head import Head
from binloc_ros.evaluation.mixtures import covers
from binloc_ros.evaluation.tracking.scenes import ONSET_S, WALKING_DEG_S
from binloc_ros.sim.scene import Neck, Noise, Scene, Talker, Utterance

_APART = np.radians(30.0 - 1e-3)
_LEVEL_DB = -30.0
_TURN_DEG, _TURN_S = 40.0, 0.4


def at_once(
    head: Head,
    said: Sequence[np.ndarray],
    rng: np.random.Generator,
    sound: np.ndarray | None = None,
) -> Scene:
    """Equally loud, beginning within half a second, and 30 degrees or more apart laterally.

    A `sound`, as loud and as far apart, plays throughout.
    """
    measured = [azimuth for azimuth in AZIMUTHS if covers(head, np.array([azimuth]))]
    while True:
        places = rng.choice(measured, len(said) + (sound is not None))
        if np.diff(np.sort(lateral(places))).min(initial=np.pi) >= _APART:
            break
    places = np.degrees(places).round()
    noises = () if sound is None else (Noise(sound, "room", places[-1], level_db=_LEVEL_DB),)
    return placed(head, said, places[: len(said)], rng, noises)


def placed(
    head: Head,
    said: Sequence[np.ndarray],
    places_deg: Sequence[float] | np.ndarray,
    rng: np.random.Generator,
    noises: tuple[Noise, ...] = (),
) -> Scene:
    """Equally loud, beginning within half a second, from these places."""
    speech = [(Utterance(sound, ONSET_S + 0.5 * rng.random()),) for sound in said]
    talkers = tuple(
        Talker(str(k), each, float(place), level_db=_LEVEL_DB)
        for k, (each, place) in enumerate(zip(speech, places_deg, strict=True))
    )
    end_s = max(each[0].end_s for each in speech)
    return Scene(head, talkers, noises, duration_s=round(end_s + ONSET_S, 1))


def turning(scene: Scene) -> Scene:
    """The head turns quickly every 1.5 s, toward the middle of the talkers and back."""
    middle = lateral(np.radians([talker.azimuth_deg for talker in scene.talkers])).mean()
    path, toward = [(0.0, 0.0)], np.copysign(_TURN_DEG / 2, middle)
    for turn, start_s in enumerate(np.arange(1.5, scene.duration_s, 1.5)):
        path += [(start_s, path[-1][1]), (start_s + _TURN_S, toward * (-1) ** turn)]
    return replace(scene, neck=Neck(path=tuple(path)))


def walking(scene: Scene) -> Scene:
    """The first talker paces to and fro over 30 degrees, on the side away from the second."""
    first, second, *_ = scene.talkers
    here, there = np.radians([first.azimuth_deg, second.azimuth_deg])
    away = np.sign((np.sin(here) - np.sin(there)) * np.cos(here)) or 1
    seconds = range(int(scene.duration_s) + 2)
    path = tuple((s, first.azimuth_deg + away * WALKING_DEG_S * (s % 2)) for s in seconds)
    return replace(scene, talkers=(replace(first, path=path), *scene.talkers[1:]))
