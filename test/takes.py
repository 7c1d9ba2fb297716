"""Short recordings of one talker, made with the simulated head, faults and all."""

import numpy as np

from binloc_ros.io.audio import write_audio
from binloc_ros.io.head_log import write_head_log
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.scene import Faults, Neck, Noise, Room, Scene, Talker, Utterance
from binloc_ros.sim.takes import simulated_take

STILL = ()
SHAKE = ((0, 0), (1, 40), (3, -40), (5, 40), (7, -40), (8, 0))
SWEEP = ((0, 0), (2, 80), (6, -80), (10, 80), (14, -80), (18, 80), (22, -80), (24, 0))


def record(azimuth=0, neck=STILL, duration_s=8, *, head=None, walk=(), noise_db=-60, **faults):
    speech = Utterance(np.resize(np.concatenate(demo_speech()), duration_s * 16000))
    scene = Scene(
        head or demo_head(),
        (Talker(speech=(speech,), azimuth_deg=azimuth, path=walk),),
        (Noise(level_db=noise_db),),
        room=Room(t60_s=0.35),
        neck=Neck(path=neck),
        faults=Faults(**faults),
        duration_s=duration_s,
    )
    return simulated_take(scene)


def as_input(take, folder):
    """Save a take, and return the words that give it to a command."""
    write_audio(folder / "ears.wav", take.samples)
    write_head_log(folder / "head.csv", take.neck_time_s * 1e9, take.neck)
    return [str(folder / "ears.wav"), "--head-angles", str(folder / "head.csv")]
