"""The scenes that the tracker is judged on. Each is drawn at random from a head and sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.sim.scene import Neck, Noise, Room, Scene, Talker, Utterance

SEATS_DEG = (-50.0, -25.0, 0.0, 25.0, 50.0)
WALKING_DEG_S = 30.0
WALL_M = 0.5
ONSET_S = 0.5
"""Every scene but the meeting starts with this much of the room alone."""

_FOLLOWS_AFTER_S = 0.6
_FOLLOWS_FOR_S = 0.4
_LEAST_APART_DEG = 30.0

Sentences = Sequence[np.ndarray]


def meeting(room: Head, sentences: Sentences, duration_s: float, rng: np.random.Generator) -> Scene:
    """Christensen and Barker's panel: five seats, a sentence each, and a listener who follows."""
    speech = take_turns(len(SEATS_DEG), sentences, 0.0, duration_s, 0.0, rng)
    turns = sorted(
        (said.start_s, SEATS_DEG[k]) for k, all_said in enumerate(speech) for said in all_said
    )
    path = [(0.0, 0.0)]
    for start_s, seat in turns:
        start_s, facing = max(start_s + _FOLLOWS_AFTER_S, path[-1][0] + 0.01), path[-1][1]
        for share in np.linspace(0, 1, 9):
            eased = np.sin(share * np.pi / 2) ** 2
            path.append((start_s + share * _FOLLOWS_FOR_S, facing + eased * (seat - facing)))
    talkers = talkers_at(speech, SEATS_DEG, rng)
    return Scene(room, talkers, neck=Neck(path=tuple(path)), duration_s=duration_s)


def conversation(
    head: Head, sentences: Sentences, duration_s: float, rng: np.random.Generator
) -> Scene:
    """Three people take turns of a sentence: two in front and one behind."""
    speech = take_turns(3, sentences, ONSET_S, duration_s, 0.5, rng)
    places = places_in([(-80, 80), (-80, 80), (110, 250)], rng)
    return in_a_room(head, talkers_at(speech, places, rng), duration_s, rng)


def overlap(
    head: Head, sentences: Sentences, talkers: int, duration_s: float, rng: np.random.Generator
) -> Scene:
    """People all round talk without regard to each other, pausing for up to 1.5 s."""
    speech = [
        take_turns(1, sentences, ONSET_S + rng.random(), duration_s, 1.5, rng)[0]
        for _ in range(talkers)
    ]
    places = places_in([(-180, 180)] * talkers, rng)
    return in_a_room(head, talkers_at(speech, places, rng), duration_s, rng)


def walk(
    head: Head,
    sentences: Sentences,
    duration_s: float,
    rng: np.random.Generator,
    speed_deg_s: float = WALKING_DEG_S,
) -> Scene:
    """Somebody talks while walking round the robot, from anywhere and either way."""
    scene = lone_talker(head, sentences, duration_s, rng)
    start = scene.talkers[0].azimuth_deg
    path = ((0.0, start), (duration_s, start + rng.choice([-1, 1]) * speed_deg_s * duration_s))
    return replace(scene, talkers=(replace(scene.talkers[0], path=path),))


def lone_talker(
    head: Head, sentences: Sentences, duration_s: float, rng: np.random.Generator
) -> Scene:
    """Somebody starts to talk, from anywhere."""
    speech = take_turns(1, sentences, ONSET_S, duration_s, 0.3, rng)
    return in_a_room(head, talkers_at(speech, [rng.uniform(-180, 180)], rng), duration_s, rng)


def nobody(
    head: Head, sound: np.ndarray | str, fixed_to: str, duration_s: float, rng: np.random.Generator
) -> Scene:
    """A noise as loud as a talker, from all round or from one direction."""
    noise = Noise(sound, fixed_to, rng.uniform(-180, 180), level_db=-30.0)
    return replace(in_a_room(head, (), duration_s, rng), noises=(noise,))


def beside_a_sound(
    head: Head,
    sentences: Sentences,
    sound: np.ndarray,
    under_db: float,
    duration_s: float,
    rng: np.random.Generator,
) -> Scene:
    """A sound plays throughout, and somebody starts to talk from another lateral angle."""
    places = places_in([(-90, 90)] * 2, rng)
    talker, source = np.where(rng.random(2) < 0.5, places, 180 - places)
    speech = take_turns(1, sentences, 3 * ONSET_S, duration_s, 0.5, rng)
    scene = in_a_room(head, talkers_at(speech, [talker], rng), duration_s, rng)
    noise = Noise(sound, "room", source, level_db=scene.talkers[0].level_db - under_db)
    return replace(scene, noises=(noise, *scene.noises))


def beside_a_wall(
    head: Head,
    sentences: Sentences,
    away_deg: float,
    distance_m: float,
    duration_s: float,
    rng: np.random.Generator,
) -> Scene:
    """A hard wall stands to one side of the head, and somebody talks so far away from that side."""
    scene, side = lone_talker(head, sentences, duration_s, rng), rng.choice([-1, 1])
    size = rng.uniform(5.5, 7), rng.uniform(4.5, 6), 2.8
    at = 2.0, size[1] / 2 + side * (size[1] / 2 - WALL_M), 1.2
    room = Room(size, rng.uniform(0.25, 0.55), at, near_wall=rng.uniform(0.85, 0.95))
    talker = replace(scene.talkers[0], azimuth_deg=-side * away_deg, distance_m=distance_m)
    return replace(scene, room=room, talkers=(talker,))


def two_at_once(
    head: Head,
    sentences: Sentences,
    places_deg: tuple[float, ...],
    under_db: float,
    duration_s: float,
    rng: np.random.Generator,
) -> Scene:
    """Two talk without a pause, the second so much softer; from `places_deg`, or from anywhere."""
    speech = [take_turns(1, sentences, ONSET_S, duration_s, 0.1, rng)[0] for _ in range(2)]
    loud, soft = talkers_at(speech, places_deg or places_in([(-180, 180)] * 2, rng), rng)
    talkers = loud, replace(soft, level_db=loud.level_db - under_db)
    return in_a_room(head, talkers, duration_s, rng)


def tune(rng: np.random.Generator, duration_s: float = 5.0) -> np.ndarray:
    """A melody in a voice's range: plucked or held notes of a few harmonics, with some vibrato."""
    harmonics = np.arange(1, rng.integers(3, 12))[:, None]
    timbre, decay = harmonics ** -rng.uniform(0.5, 2), rng.choice([0.5, 5.0])
    beat_s, vibrato = rng.uniform(0.12, 0.35), rng.choice([0, 0.01])
    pitch = rng.uniform(130, 520)
    notes: list[np.ndarray] = []
    while sum(map(len, notes)) < duration_s * SAMPLE_RATE:
        time_s = np.arange(0, beat_s * rng.choice([1, 1, 2]), 1 / SAMPLE_RATE)
        hertz = pitch * 2 ** (rng.choice([-5, -3, 0, 2, 4, 7]) / 12)
        phase = 2 * np.pi * hertz * time_s + hertz * vibrato / 6 * np.sin(2 * np.pi * 6 * time_s)
        swell = np.minimum(np.minimum(time_s, time_s[::-1]) / 0.015, 1) * np.exp(-decay * time_s)
        notes.append(swell * (timbre * np.sin(harmonics * phase)).sum(0))
    return np.concatenate(notes).astype(np.float32)


def take_turns(
    talkers: int,
    sentences: Sentences,
    start_s: float,
    end_s: float,
    longest_pause_s: float,
    rng: np.random.Generator,
) -> list[list[Utterance]]:
    """What each talker says. Unless they are alone, nobody speaks twice running."""
    speech: list[list[Utterance]] = [[] for _ in range(talkers)]
    speaker = int(rng.integers(talkers))
    while start_s < end_s:
        speech[speaker].append(Utterance(sentences[int(rng.integers(len(sentences)))], start_s))
        start_s = speech[speaker][-1].end_s + rng.uniform(0, longest_pause_s)
        speaker = (speaker + int(rng.integers(1, max(talkers, 2)))) % talkers
    return speech


def places_in(ranges: Sequence[tuple[float, float]], rng: np.random.Generator) -> np.ndarray:
    """An azimuth in degrees from each range, no two of them close."""
    while True:
        places = rng.uniform(*np.transpose(ranges))
        apart = np.degrees(np.abs(wrap(np.radians(places[:, None] - places))))
        if (apart < _LEAST_APART_DEG).sum() == len(places):
            return places


def talkers_at(
    speech: Sequence[Sequence[Utterance]],
    places: Sequence[float] | np.ndarray,
    rng: np.random.Generator,
) -> tuple[Talker, ...]:
    return tuple(
        Talker(str(k), tuple(said), float(place), rng.uniform(1.2, 1.8), rng.uniform(-32, -28))
        for k, (said, place) in enumerate(zip(speech, places, strict=True))
    )


def in_a_room(
    head: Head, talkers: tuple[Talker, ...], duration_s: float, rng: np.random.Generator
) -> Scene:
    """An ordinary room, with steady noise 20 dB below the talkers."""
    room = Room((rng.uniform(5, 8), rng.uniform(4.5, 6), 2.8), rng.uniform(0.25, 0.55))
    return Scene(head, talkers, (Noise("pink", level_db=-50.0),), room=room, duration_s=duration_s)
