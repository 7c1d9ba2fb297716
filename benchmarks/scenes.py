"""Seeded scenes for the benchmarks. Nothing was tuned on them."""

import numpy as np

from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.scene import Neck, Noise, Room, Scene, Talker, Utterance

SWEEP_S = 60
SWEEP = Neck(path=((0, 0), *((4 + 8 * leg, 80 * (-1) ** leg) for leg in range(8))))


def sweep() -> Scene:
    """The head turns to and fro before a loudspeaker, as `binloc calibrate` wants it."""
    speech = Noise(np.concatenate(demo_speech()), fixed_to="room", level_db=-30)
    return Scene(demo_head(), noises=(speech,), room=Room(), neck=SWEEP, duration_s=SWEEP_S)


def at_once(talkers: int, duration_s: float) -> Scene:
    """Up to two people talk without a pause, in a noisy room."""
    said = (np.concatenate(demo_speech(voice)) for voice in ("reader", "cards"))
    both = tuple(
        Talker(str(azimuth), (Utterance(np.resize(sound, round(duration_s * 16_000))),), azimuth)
        for sound, azimuth in zip(said, (35, -50), strict=True)
    )
    noises = (Noise(level_db=-55),)
    return Scene(demo_head(), both[:talkers], noises, room=Room(), duration_s=duration_s)


def conversation(
    random: np.random.Generator,
    duration_s: float,
    *,
    pause_s: tuple[float, float] = (-0.7, 0.7),
    scripted_neck: bool = True,
) -> Scene:
    """Three people in a noisy room take turns. A negative pause is an interruption."""
    sentences = demo_speech()
    azimuths = random.uniform(-180, -100) + np.array([0, 120, 240]) + random.uniform(-35, 35, 3)
    speech: list[list[Utterance]] = [[], [], []]
    path, time_s, speaker = [(0.0, 0.0)], 0.2, 0
    while time_s < duration_s:
        utterance = Utterance(sentences[random.integers(len(sentences))], time_s)
        speech[speaker].append(utterance)
        path += [(time_s + 0.1, path[-1][1]), (time_s + 0.7, random.uniform(-80, 80))]
        time_s = max(utterance.end_s + random.uniform(*pause_s), time_s + 0.8)
        speaker = (speaker + random.integers(1, 3)) % 3
    return Scene(
        demo_head(),
        tuple(
            Talker(name, tuple(said), azimuth, level_db=-38)
            for name, said, azimuth in zip("abc", speech, azimuths, strict=True)
        ),
        (Noise(level_db=-60),),
        room=Room(t60_s=0.5),
        neck=Neck(path=tuple(path) if scripted_neck else ()),
        duration_s=duration_s,
    )
