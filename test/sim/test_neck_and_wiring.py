"""The simulated motor has limits, and the simulated wiring has the faults asked of it."""

import numpy as np
import pytest

from binloc_ros.core.head import lag
from binloc_ros.sim.bundled import demo_head
from binloc_ros.sim.motion import Motor
from binloc_ros.sim.scene import Faults, Neck, Scene
from binloc_ros.sim.simulation import Simulation
from binloc_ros.sim.wiring import Wiring

EARS = np.random.default_rng(0).standard_normal((16_000, 2)).astype(np.float32) / 10


def wired(ears=EARS, **faults):
    return Wiring(Faults(**faults), -200, np.random.default_rng(0)).push(ears, 0)


def test_the_motor_keeps_to_its_speed_and_stops_at_its_limit_without_overshoot():
    motor = Motor(Neck(limit_deg=60, speed_deg_s=100, acceleration_deg_s2=1000, latency_s=0.05))
    motor.command(np.radians(170))
    angle = np.degrees(motor.advance(100))
    assert not angle[:5].any()
    assert np.diff(angle).max() == pytest.approx(1.0)
    assert np.abs(np.diff(angle, 2)).max() < 0.1001
    assert angle.max() == pytest.approx(60, abs=0.05)
    assert angle[80:] == pytest.approx(60)


def test_the_motor_takes_as_long_as_it_is_told_to():
    motor = Motor(Neck(latency_s=0))
    motor.command(np.radians(-40), duration_s=1.0)
    assert np.degrees(motor.advance(110))[[49, 109]] == pytest.approx([-20, -40], abs=1)


def test_a_faulty_encoder_misleads_but_the_truth_does_not():
    neck = Neck(start_deg=30, reading_noise_deg=2)
    faults = Faults(reverse_encoder=True, reading_delay_s=0.1)
    block = Simulation(Scene(demo_head(), neck=neck, faults=faults)).step(64_000)
    readings = np.degrees(block.neck)
    assert (readings.mean(), readings.std()) == pytest.approx((-30, 2), abs=0.3)
    assert np.degrees(block.truth.head) == pytest.approx(30)
    assert np.array_equal(block.neck_stamp_ns, block.truth.stamp_ns + 10**8)


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ({}, EARS),
        ({"swap_ears": True}, EARS[:, ::-1]),
        ({"invert_right": True, "right_gain_db": -20}, EARS * [1, -0.1]),
        ({"dead_ear": "left"}, EARS * [0, 1]),
        ({"copy_left": True}, EARS[:, [0, 0]]),
        ({"dc_offset": 0.05, "clip_db": -20}, (EARS + 0.05).clip(-0.1, 0.1)),
    ],
)
def test_each_fault_does_what_its_name_says(faults, expected):
    np.testing.assert_allclose(wired(**faults), expected, atol=1e-6)


def test_a_drifting_clock_delays_the_right_ear_more_and_more():
    left, right = wired(EARS[:, [0, 0]], right_delay_s=-1e-4, drift_ppm=500).T
    assert lag(left[:400], right[:400]) == pytest.approx(-1.5, abs=0.2)
    assert lag(left[-400:], right[-400:]) == pytest.approx(6.3, abs=0.2)
