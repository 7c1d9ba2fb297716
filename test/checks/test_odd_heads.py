"""Sound ears on a small head, or on none, must not be called faulty."""

import numpy as np
import pytest

from binloc_ros.core.hearing.front_end import FrontEnd
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.sim.bundled import demo_speech
from binloc_ros.sim.scene import Faults, Room, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation
from binloc_ros.training.heads import sphere_head

NARROWEST = sphere_head(0.04, shadow=0)


def record(head, azimuth_deg, **more):
    talker = Talker("a", (Utterance(demo_speech("reader")[0], 0.2),), azimuth_deg, 0.5)
    return Simulation(Scene(head, (talker,), duration_s=7, **more)).step(7 * 16000).samples


def hear(samples):
    return FrontEnd(16000, EarSettings()).push(samples)


@pytest.mark.parametrize("hiss_db", [-90, -70, -55])
@pytest.mark.parametrize("room", [None, Room(t60_s=0.15)])
@pytest.mark.parametrize("azimuth_deg", [0, 90])
def test_microphones_4_cm_apart_are_never_silenced(azimuth_deg, room, hiss_db):
    hops = hear(record(NARROWEST, azimuth_deg, room=room, microphone_noise_db=hiss_db))
    assert not hops.findings
    assert hops.healthy.all()


def test_a_difference_in_the_bass_alone_is_no_gain_error():
    samples = record(sphere_head(0.07), 0, room=Room())
    spectrum = np.fft.rfft(samples[:, 1])
    spectrum[: 400 * 7] *= 0.4
    samples[:, 1] = np.fft.irfft(spectrum)
    assert not hear(samples).findings


@pytest.mark.parametrize("azimuth_deg", [-45, 0, 45])
@pytest.mark.parametrize("head", [NARROWEST, sphere_head(0.08)], ids=["bare", "small"])
def test_a_gain_error_is_still_found(head, azimuth_deg):
    samples = record(head, azimuth_deg, room=Room(), faults=Faults(right_gain_db=-7))
    (finding,) = hear(samples).findings
    assert finding.fix["right_gain_db"] == pytest.approx(7, abs=2)
