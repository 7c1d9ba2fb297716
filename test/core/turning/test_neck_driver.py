"""The neck driver keeps the limits and the speed, whatever it is told and whoever tells it."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from binloc_ros import Pipeline
from binloc_ros.core.angles import mirror
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.core.turning.joint import Joint
from binloc_ros.core.turning.neck import LEAD, NeckDriver
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.core.turning.sweep import Sweep
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.scene import Scene, Utterance
from binloc_ros.sim.scene import Talker as Speaker
from binloc_ros.sim.simulation import Simulation

TICK_S, TICK_NS = 0.02, 20_000_000
TINY = 1e-9
FAULTS = ("none", "silent", "nan", "rival", "held", "reversed", "pushed", "slow", "noisy")


def any_settings(rng):
    policy = rng.choice(["face", "resolve", "random", "off"], p=[0.5, 0.2, 0.2, 0.1])
    lowest, highest = rng.uniform(-170, 20), rng.uniform(21, 170)
    return TurnSettings(str(policy), lowest, highest, rng.uniform(5, 500), settle_s=0, retry_s=1)


class Wisher:
    """The driver with one of its users, or with wishes that no user should have."""

    def __init__(self, kind, rng):
        self._kind, self._rng = kind, rng
        self.sign = int(rng.choice([1, -1])) if kind == "anything" else 1
        self._controller, self._sweep = HeadController(), Sweep(TurnSettings(), 170, 180)
        drivers = {"controller": self._controller.driver, "sweep": self._sweep.driver}
        self.driver = drivers.get(kind) or NeckDriver(TurnSettings(), self.sign)

    def step(self, now_ns, settings):
        rng = self._rng
        if self._kind == "sweep":
            self._sweep.obey(settings)
            return self._sweep.watch(now_ns) or self._sweep.turn(now_ns, enough=False)
        self.driver.settings = settings
        if self._kind == "controller":
            azimuth = rng.uniform(-np.pi, np.pi)
            talker = Talker(0, azimuth, 0.05, True, 1.0, rng.random() < 0.5, mirror(azimuth), 0.5)
            return self._controller.push(TrackState(now_ns, 0.0, 0, (talker,)))
        target = rng.normal(0, 3) if rng.random() < 0.9 else math.nan
        return self.driver.watch(now_ns) or self.driver.turn(
            target, now_ns, "", rng.uniform(0.1, 20)
        )


def misuse(kind, seed, seen):
    """Eight seconds of faults and changes, with every command checked against the readings."""
    rng = np.random.default_rng(seed)
    wisher, bare = Wisher(kind, rng), seed % 2
    driver, settings, fault = wisher.driver, TurnSettings("face"), "none"
    neck = goal = math.tau * rng.integers(-1, 3) + rng.uniform(-1.5, 1.5)
    now_ns, read_ns, rate, turn = 10**12, 0, 0.0, None

    def outside(angle):
        nose = wisher.sign * (angle - zero)
        return abs(nose - settings.limit(nose))

    for _ in range(400):
        now_ns += TICK_NS
        if rng.random() < 0.02:
            fault = rng.choice(FAULTS) if fault == "none" else "none"
        if rng.random() < 0.01:
            settings = any_settings(rng)
        if rng.random() < 0.002:
            now_ns += int(rng.choice([-50, 3])) * 10**9
        gain = {"held": 0, "reversed": -0.1, "slow": 0.2}.get(fault, 1)
        neck += gain * min(max(goal - neck, -rate), rate) + 0.01 * (fault == "pushed")
        if fault == "rival":
            driver.push_head(now_ns - 10**6, neck + 1.2)
        if fault == "nan":
            driver.push_head(now_ns, math.nan)
        elif fault != "silent" or not read_ns:
            reading, read_ns = neck + rng.normal(0, 0.02) * (fault == "noisy"), now_ns
            driver.push_head(now_ns, reading)
        barred = settings.policy == "off" or now_ns - read_ns > 5e8 or fault == "rival"

        command = wisher.step(now_ns, settings)
        if command and not command.reason.startswith("to hold"):
            zero = math.tau * round(reading / math.tau) if abs(reading) > np.radians(190) else 0
            assert not barred and outside(command.angle) < TINY
            turn, start, setpoint = command, reading, reading
            seen["turns"] += 1
        elif command:
            assert min(start, turn.angle) - TINY <= command.angle <= max(start, turn.angle) + TINY
            turn = None
            seen[command.reason] += 1
        if command:
            assert abs(command.angle - reading) <= settings.max_speed * command.duration_s + TINY
            if not bare:
                goal, rate = command.angle, abs(command.angle - neck) / command.duration_s * TICK_S
        if turn and not driver.moving:  # A turn may end without a hold only by arriving.
            assert abs(turn.angle - reading) < np.radians(5)
            turn = None
        if turn:
            assert not barred and outside(turn.angle) < TINY
            assert abs(turn.angle - start) <= settings.max_speed * turn.duration_s + TINY

        elapsed_s = rng.choice([TICK_S, 5.0, -1.0], p=[0.9, 0.05, 0.05])
        if bare and (position := driver.ramp(elapsed_s)) is not None:
            assert not barred and outside(position) <= outside(start) + TINY
            assert (
                abs(position - setpoint) <= settings.max_speed * min(max(elapsed_s, 0), 0.05) + TINY
            )
            assert (
                abs(position - reading)
                <= max(LEAD, abs(setpoint - reading), abs(start - reading)) + TINY
            )
            goal, setpoint, rate = position, position, 0.2
            seen["steps"] += 1


@pytest.mark.parametrize("kind", ["anything", "controller", "sweep"])
def test_no_readings_faults_or_changes_yield_a_command_beyond_the_limits_or_the_speed(kind):
    seen = Counter()
    for seed in range(120):
        misuse(kind, seed, seen)
    assert seen["turns"] > 200 and seen["steps"] > 2000
    for cause in ("off", "stale", "tightened", "jumps", "did not follow", "started again"):
        assert any(cause in reason for reason in seen), cause


def reading(degrees, **settings):
    driver = NeckDriver(TurnSettings(**settings))
    driver.push_head(0, np.radians(degrees))
    return driver


@pytest.mark.parametrize(
    ("reads", "lowest", "highest", "goal"),
    [(350, -80, 80, 400), (370, -80, 80, 400), (-120, 0, 170, 40), (185, -180, 180, 40)],
)
def test_a_turn_is_on_the_joints_own_scale_and_at_the_speed_limit(reads, lowest, highest, goal):
    driver = reading(reads, min_angle_deg=lowest, max_angle_deg=highest)
    command = driver.turn(np.radians(40), 0, "")
    assert np.degrees(command.angle) == pytest.approx(goal)
    assert command.duration_s == pytest.approx(abs(goal - reads) / 120)
    assert abs(np.degrees(driver.ramp(TICK_S)) - reads) == pytest.approx(2.4)


def test_a_reading_that_fits_the_limits_on_no_scale_gets_no_command():
    driver = reading(220)
    assert driver.turn(0.0, 0, "") is None
    assert "outside the limits" in driver.objection(0)


def test_without_readings_the_hold_is_where_the_neck_should_be_by_now():
    driver = reading(0, max_speed_deg=40)
    driver.turn(np.radians(80), 0, "")
    assert driver.watch(500_000_000) is None
    assert np.degrees(driver.watch(525_000_000).angle) == pytest.approx(21)


def test_an_encoder_that_wraps_in_mid_turn_is_held_on_its_new_scale():
    driver = reading(358, max_speed_deg=100)
    driver.turn(np.radians(40), 0, "")
    driver.push_head(3 * 10**7, np.radians(1))
    hold = driver.watch(3 * 10**7)
    assert np.degrees(hold.angle) == pytest.approx(1) and hold.duration_s == 0.1


@pytest.mark.parametrize(("rate_hz", "apart_deg"), [(100, 20), (50, 67), (10, 12), (5, 30)])
def test_two_robots_readings_are_not_believed_until_one_stops(rate_hz, apart_deg):
    joint, half_ns = Joint(), 10**9 // (2 * rate_hz)
    for number in range(6 * rate_hz):
        joint.push(number * half_ns, np.radians(apart_deg) * (number % 2))
        assert joint.jumping or number < 2
    for number in range(6 * rate_hz, 12 * rate_hz):
        joint.push(number * half_ns, 0.0)
    assert not joint.jumping and joint.angle == 0


@pytest.mark.parametrize("rate_hz", [5, 30, 1000])
def test_a_fast_neck_with_a_noisy_encoder_is_believed(rate_hz):
    joint, time_s = Joint(), np.arange(5 * rate_hz) / rate_hz
    degrees = 80 * np.sin(6 * time_s) + np.random.default_rng(0).normal(0, 1, len(time_s))
    for moment, angle in zip(time_s, np.radians(degrees), strict=True):
        joint.push(round(moment * 1e9), angle)
        assert joint.angle == angle


def test_a_sweep_goes_on_after_a_short_gap_in_the_readings_and_gives_up_after_a_long_one():
    sweep = Sweep(replace(TurnSettings(), min_angle_deg=-30), 80, 20)
    sweep.driver.push_head(0, 0.0)
    assert np.degrees(sweep.turn(0, enough=False).angle) == pytest.approx(30)
    assert "stale" in sweep.watch(6 * 10**8).reason
    sweep.driver.push_head(15 * 10**8, 0.2)
    assert sweep.watch(15 * 10**8) is None
    assert np.degrees(sweep.turn(15 * 10**8, enough=False).angle) == pytest.approx(30)
    assert sweep.watch(4 * 10**9)
    assert sweep.failure == "the sweep was cut short: the head angle is stale"


def test_no_turn_begins_for_a_late_state_once_the_readings_are_known_to_be_stale():
    controller = HeadController(TurnSettings("face"))
    controller.push_head(0, 0.0)
    controller.watch(7 * 10**8)
    talker = Talker(0, 1.0, 0.05, True, 1.0, False, mirror(1.0), 1.0)
    assert controller.push(TrackState(4 * 10**8, 0.0, 0, (talker,))) is None
    assert "stale" in controller.status


@pytest.mark.parametrize("cause", ["off", "stale", "shutting down"])
def test_a_pipeline_gives_the_hold_as_its_command(cause):
    speaker = Speaker("left", (Utterance(np.concatenate(demo_speech()[:3])),), azimuth_deg=70)
    robot = Simulation(Scene(demo_head(), (speaker,), duration_s=5))
    pipeline = Pipeline(turning=TurnSettings("face", max_speed_deg=10))
    commands = []
    for block in robot.blocks():
        if commands and cause == "off":
            pipeline.controller.settings = TurnSettings("off")
        if not (commands and cause == "stale"):
            pipeline.push_head(block.neck_stamp_ns, block.neck)
        ends = commands and cause == "shutting down"
        if command := (pipeline.flush() if ends else pipeline.push(block.samples)).command:
            commands.append(command)
            robot.command(command.angle, command.duration_s)
    turn, hold = commands
    assert cause in hold.reason and abs(turn.angle) > np.radians(10)
    assert abs(np.degrees(block.neck[-1])) < (6 if cause == "stale" else 1)
