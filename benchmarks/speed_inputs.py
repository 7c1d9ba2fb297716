"""Writes the recordings that `speed.py` times the commands on: FOLDER [SECONDS | sweep | two]..."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from scenes import SWEEP_S, at_once, conversation, sweep

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.io.bags import write_bag
from binloc_ros.io.events import AudioBlock, Event, HeadAngles, Recording
from binloc_ros.io.head_log import write_head_log
from binloc_ros.sim.simulation import Block, Simulation

TAKE_S = 120


def events(take: list[Block], seconds: int) -> Iterator[Event]:
    """The take over and over, with the neck read 50 times a second."""
    for second in range(seconds):
        block = take[second % TAKE_S]
        shift_ns = second * 10**9 - block.stamp_ns
        yield HeadAngles(block.neck_stamp_ns[::2] + shift_ns, block.neck[::2])
        yield AudioBlock(second * 10**9, block.samples)


def write(folder: Path, take: list[Block], seconds: int) -> None:
    readings = []
    with soundfile.SoundFile(folder / f"{seconds}.wav", "w", SAMPLE_RATE, 2) as file:
        for event in events(take, seconds):
            if isinstance(event, AudioBlock):
                file.write(event.samples)
            else:
                readings.append(event)
    write_head_log(folder / f"{seconds}.csv", *map(np.concatenate, zip(*readings, strict=True)))
    write_bag(folder / f"{seconds}.bag", Recording(SAMPLE_RATE, events(take, seconds)))


if __name__ == "__main__":
    blocks = list(Simulation(conversation(np.random.default_rng(3), TAKE_S)).blocks(SAMPLE_RATE))
    for name in sys.argv[2:]:
        if name == "sweep":
            swept = events(list(Simulation(sweep()).blocks(SAMPLE_RATE)), SWEEP_S)
            write_bag(Path(sys.argv[1], "sweep.bag"), Recording(SAMPLE_RATE, swept))
        elif name == "two":
            two = Simulation(at_once(2, TAKE_S)).step(TAKE_S * SAMPLE_RATE).samples
            with soundfile.SoundFile(Path(sys.argv[1], "two.wav"), "w", SAMPLE_RATE, 2) as file:
                for _ in range(3600 // TAKE_S):
                    file.write(two)
        else:
            write(Path(sys.argv[1]), blocks, int(name))
