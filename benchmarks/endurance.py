"""Push a day of simulated audio through one pipeline, and check that it ends as it began.

    python benchmarks/endurance.py [--hours 24]

Every five minutes brings a new conversation. It plays once in closed loop, then again and again
from other directions and at other levels, and ends in digital silence.
"""

import argparse
import math
import resource
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scenes import conversation

from binloc_ros import Pipeline, TrackerSettings, TurnSettings
from binloc_ros.core.angles import wrap
from binloc_ros.core.frames import HOP_NS, HOP_SAMPLES
from binloc_ros.core.update import Update
from binloc_ros.sim.simulation import Block, Simulation

START_NS = 1_800_000_000 * 10**9
"""A wall-clock stamp, too large for a float to hold to the nanosecond."""
TAKE_S, REPLAYS, SILENT_TAKES = 20, 12, 2
EPISODE_S = TAKE_S * (1 + REPLAYS + SILENT_TAKES)
MOST_GROWTH_MB = 10


@dataclass
class Tally:
    """What went in and what came out."""

    hops: int = 0
    frames: int = 0
    states: int = 0
    stamp_error_ns: int = 0
    not_finite: int = 0
    most_talkers: int = 0
    left_after_silence: int = 0


class Run:
    def __init__(self) -> None:
        tracker = TrackerSettings(timeout_s=TAKE_S * SILENT_TAKES - 10)
        self.pipeline = Pipeline(tracker=tracker, turning=TurnSettings("face", retry_s=5))
        self.random = np.random.default_rng(0)
        self.tally = Tally()

    def episode(self) -> float:
        """Play five minutes. Returns how often the speaker was within 10 degrees in closed loop."""
        scene = conversation(self.random, TAKE_S, pause_s=(0.2, 0.8), scripted_neck=False)
        simulation = Simulation(scene, int(self.random.integers(2**31)))
        take, hits = [], []
        for block in simulation.blocks():
            take.append(block)
            update = self.push(block)
            if update.command:
                simulation.command(update.command.angle, update.command.duration_s)
            if len(real := block.truth.azimuth[-1, block.truth.speaking[-1]]) and update.states:
                found = update.states[-1].speaker
                hits.append(bool(found and abs(wrap(found.azimuth - real[0])) < math.radians(10)))
        for _ in range(REPLAYS):
            yaw, gain = self.random.uniform(-np.pi, np.pi), 10 ** self.random.uniform(-2, 0)
            for block in take:
                self.push(block, yaw, gain)
        for block in take * SILENT_TAKES:
            update = self.push(block, gain=0.0)
        self.tally.left_after_silence += len(update.states[-1].talkers)
        return float(np.mean(hits))

    def push(self, block: Block, yaw: float = 0.0, gain: float = 1.0) -> Update:
        tally = self.tally
        stamp_ns = START_NS + tally.hops * HOP_NS
        self.pipeline.push_head(block.neck_stamp_ns + (stamp_ns - block.stamp_ns), block.neck)
        self.pipeline.push_base(stamp_ns + 3 * HOP_NS, yaw)
        # Only the first block is stamped, so any drift in the pipeline's own count would show.
        update = self.pipeline.push(block.samples * gain, None if tally.hops else stamp_ns)
        frames, states, _ = update
        tally.hops += len(block.samples) // HOP_SAMPLES
        tally.frames += len(frames)
        tally.states += len(states)
        tally.stamp_error_ns = max(tally.stamp_error_ns, abs(int(frames.stamp_ns[0]) - stamp_ns))
        total = float(frames.probability.sum() + frames.count.sum())
        for state in states:
            total += state.head + sum(talker.azimuth + talker.sigma for talker in state.talkers)
            tally.most_talkers = max(tally.most_talkers, len(state.talkers))
        tally.not_finite += not math.isfinite(total)
        return update


def memory_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hours", type=float, default=24.0)
    episodes = max(round(parser.parse_args().hours * 3600 / EPISODE_S), 2)

    run = Run()
    accuracy, memory = [], []
    for done in range(1, episodes + 1):
        accuracy.append(run.episode())
        memory.append(memory_mb())
        if done * EPISODE_S % 3600 == 0:
            print(f"{done * EPISODE_S // 3600} h: {memory[-1]:.0f} MB", file=sys.stderr)
    run.tally.states += len(run.pipeline.flush().states)

    tally = run.tally
    early_mb, late_mb = map(np.median, np.array_split(memory, 2))
    early, late = (100 * np.mean(half) for half in np.array_split(accuracy, 2))
    checks = {
        f"median memory was {early_mb:.0f} MB in the first half and {late_mb:.0f} MB in the "
        f"second, and at most {max(memory):.0f} MB": late_mb - early_mb < MOST_GROWTH_MB,
        f"{tally.frames} frames for {tally.hops} hops": tally.frames == tally.hops,
        f"{tally.states} states, one per four frames": tally.states == tally.frames // 4,
        f"stamps drifted by {tally.stamp_error_ns} ns": not tally.stamp_error_ns,
        f"{tally.not_finite} blocks gave NaN or infinity": not tally.not_finite,
        f"{tally.left_after_silence} talkers outlived a silence; at most {tally.most_talkers} "
        "were known at once": not tally.left_after_silence,
        f"the speaker was within 10 degrees {early:.0f}% of the time in the first half, and "
        f"{late:.0f}% in the second": late > 50,
    }
    print(f"{tally.hops * HOP_NS / 3.6e12:.2f} hours of audio")
    for finding, is_good in checks.items():
        print("ok    " if is_good else "FAILED", finding)
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
