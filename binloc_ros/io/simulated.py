"""Saving what a simulation renders, as it renders it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import soundfile

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.events import AudioBlock, BaseYaw, Event, HeadAngles, Recording, RobotSpeaking
from binloc_ros.io.head_log import write_head_log
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import BLOCK_NS, Block, Truth

_LONGEST_WAV_S = 8 * 3600
"""Past 4 GB, a WAV file needs its RF64 form."""


def save_files(folder: Path, scene: Scene, blocks: Iterable[Block]) -> dict[str, Path]:
    """Write the audio, the head's angle in the fixed frame, and the truth. Returns their paths."""
    paths = {
        "audio": folder / "audio.wav",
        "head_angles": folder / "head_angles.csv",
        "truth": folder / "truth.jsonl",
    }
    form = "WAV" if scene.duration_s < _LONGEST_WAV_S else "RF64"
    stamp_ns, angle = [], []
    with ExitStack() as stack:
        draft = stack.enter_context(atomic_path(paths["audio"]))
        try:
            with soundfile.SoundFile(draft, "w", SAMPLE_RATE, 2, "FLOAT", format=form) as audio:
                for block in _noting_truth(stack, paths["truth"], scene, blocks):
                    audio.write(block.samples)
                    stamp_ns.append(block.neck_stamp_ns)
                    angle.append(block.neck + block.base)
        except soundfile.LibsndfileError as error:
            raise BinlocError(f"cannot write {paths['audio']}: {error.error_string}") from error
        write_head_log(paths["head_angles"], np.concatenate(stamp_ns), np.concatenate(angle))
    return paths


def save_bag(folder: Path, scene: Scene, blocks: Iterable[Block]) -> dict[str, Path]:
    """Write a bag such as a robot would record, and the truth. Returns their paths."""
    from binloc_ros.io.bags import write_bag

    paths = {"bag": folder / "bag", "truth": folder / "truth.jsonl"}
    with ExitStack() as stack:
        noted = _noting_truth(stack, paths["truth"], scene, blocks)
        events = (event for block in noted for event in _events(scene, block))
        write_bag(paths["bag"], Recording(SAMPLE_RATE, events))
    return paths


def _events(scene: Scene, block: Block) -> Iterator[Event]:
    yield HeadAngles(block.neck_stamp_ns, block.neck)
    if scene.base_path:
        yield BaseYaw(int(block.truth.stamp_ns[-1]), float(block.base[-1]))
    if scene.robot_voice:
        yield RobotSpeaking(block.stamp_ns, block.robot_speaking)
    yield AudioBlock(block.stamp_ns, block.samples)


def _noting_truth(
    stack: ExitStack, path: Path, scene: Scene, blocks: Iterable[Block]
) -> Iterator[Block]:
    """Pass the blocks on. Their truth appears at `path` if `stack` closes without an error."""
    file = stack.enter_context(stack.enter_context(atomic_path(path)).open("w", encoding="utf-8"))
    for block in blocks:
        for row in np.flatnonzero(block.truth.stamp_ns % BLOCK_NS == 0).tolist():
            print(_truth_json(scene, block.truth, row), file=file)
        yield block


def _truth_json(scene: Scene, truth: Truth, row: int) -> str:
    talkers = [
        {"name": talker.name, "azimuth_deg": round(azimuth, 2), "speaking": speaking}
        for talker, azimuth, speaking in zip(
            scene.talkers,
            np.degrees(truth.azimuth[row]).tolist(),
            truth.speaking[row].tolist(),
            strict=True,
        )
    ]
    head_deg = round(np.degrees(wrap(truth.head[row])), 2)
    time_s = truth.stamp_ns[row] / 1e9
    return json.dumps({"time_s": time_s, "head_deg": head_deg, "talkers": talkers})
