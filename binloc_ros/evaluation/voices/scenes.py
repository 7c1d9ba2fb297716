"""Scenes in which people change seats. Nobody says anything twice while they have more to say."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.evaluation.mixtures import covers
from binloc_ros.evaluation.tracking.scenes import ONSET_S, in_a_room, places_in, talkers_at
from binloc_ros.sim.scene import Scene, Utterance

SEATS, STRANGERS = 4, 2
TURN_S = 4.0
_SEATINGS = 3
_MOVING_S = 1.0
_SILENCE = 10 ** (-25 / 10)
_OVERLAPPING_SHARE = 0.4


class Said(NamedTuple):
    """One true turn."""

    start_s: float
    end_s: float
    person: int
    seat: int


class Script(NamedTuple):
    """A scene, whose talkers are its seats, and who really speaks in it."""

    scene: Scene
    turns: list[Said]


def trimmed(sound: np.ndarray) -> np.ndarray:
    """A recording at unit power, without the silence at its ends. Its pauses stay."""
    hops = np.pad(sound, (0, -len(sound) % HOP_SAMPLES)).reshape(-1, HOP_SAMPLES)
    power = np.square(hops).mean(1)
    first, last = np.flatnonzero(power > _SILENCE * power.max())[[0, -1]]
    return hops[first : last + 1].ravel() / np.sqrt(power[first : last + 1].mean())


def changing_seats(head: Head, people: Sequence[np.ndarray], rng: np.random.Generator) -> Script:
    """Four have a turn each in three seatings. Then each stranger takes somebody's seat."""
    order = [
        (person, seats[person]) for seats in _seatings(rng) for person in rng.permutation(SEATS)
    ]
    order += enumerate(rng.permutation(SEATS)[:STRANGERS], SEATS)
    turns, start_s = [], ONSET_S
    for index, (person, seat) in enumerate(order):
        start_s += _MOVING_S * (index > 0 and (index % SEATS == 0 or person >= SEATS))
        turns.append(Said(start_s, start_s + TURN_S, int(person), int(seat)))
        start_s += TURN_S + rng.uniform(0.2, 0.6)
    return _staged(head, people, turns, rng)


def meeting(head: Head, people: Sequence[np.ndarray], rng: np.random.Generator) -> Script:
    """Four talk for 2 to 6 s at a time, often before the last has done, and change seats twice."""
    turns: list[Said] = []
    for seats in _seatings(rng):
        start_s = turns[-1].end_s + 2 * _MOVING_S if turns else ONSET_S
        order = rng.permutation(SEATS).tolist()
        for person in [*order, order[rng.integers(2)]]:
            turns.append(Said(start_s, start_s + rng.uniform(2, 6), person, int(seats[person])))
            overlaps = rng.random() < _OVERLAPPING_SHARE
            start_s = turns[-1].end_s + (
                -rng.uniform(0.5, 1.5) if overlaps else rng.uniform(0, 0.6)
            )
    return _staged(head, people, turns, rng)


def opposite(head: Head, people: Sequence[np.ndarray], rng: np.random.Generator) -> Script:
    """Two take turns with the robot between them, so that each is the other's mirror image."""
    starts_s = ONSET_S + (TURN_S + 0.5) * np.arange(2 * _SEATINGS)
    turns = [Said(at, at + TURN_S, k % 2, k % 2) for k, at in enumerate(starts_s.tolist())]
    scene, front = _staged(head, people, turns, rng).scene, rng.uniform(-60, 60)
    talkers = (replace(x, azimuth_deg=front + 180 * k) for k, x in enumerate(scene.talkers[:2]))
    return Script(replace(scene, talkers=tuple(talkers)), turns)


def _seatings(rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each person's seat. Everybody moves each time."""
    seats = np.arange(SEATS)
    for _ in range(_SEATINGS):
        yield seats
        seats = (seats + rng.integers(1, SEATS)) % SEATS


def _staged(
    head: Head, people: Sequence[np.ndarray], turns: list[Said], rng: np.random.Generator
) -> Script:
    """In a measured room the seats are in front. Another head is put in a room, among them."""
    speech: list[list[Utterance]] = [[] for _ in range(SEATS)]
    reached = [int(rng.integers(len(sound))) for sound in people]
    for start_s, end_s, person, seat in turns:
        samples = reached[person] + np.arange(round((end_s - start_s) * SAMPLE_RATE))
        speech[seat].append(Utterance(people[person].take(samples, mode="wrap"), start_s))
        reached[person] += len(samples)
    duration_s = round(turns[-1].end_s + 2 * ONSET_S, 1)
    if covers(head):
        talkers = talkers_at(speech, places_in([(-180, 180)] * SEATS, rng), rng)
        return Script(in_a_room(head, talkers, duration_s, rng), turns)
    talkers = talkers_at(speech, 5 * np.rint(places_in([(-75, 75)] * SEATS, rng) / 5), rng)
    return Script(Scene(head, talkers, duration_s=duration_s), turns)
