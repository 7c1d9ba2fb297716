"""Saving what a simulation renders, as it renders it."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from filecmp import cmp
from pathlib import Path

import numpy as np
import soundfile

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.io.events import Recording
from binloc_ros.io.head_log import write_head_log
from binloc_ros.io.outputs import output_folder
from binloc_ros.sim.loop import events_of
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import BLOCK_NS, Block, Truth

_TRUTH = "truth.jsonl"
_FILES = {"audio": "audio.wav", "head_angles": "head_angles.csv", "truth": _TRUTH}
_BAG = {"bag": "bag", "truth": _TRUTH}
_WITH_REFERENCE = {"with_reference": "with_reference.wav"}
_LONGEST_WAV_S = 5 * 3600
"""Past 4 GB, a WAV file needs its RF64 form."""


def save_files(
    folder: Path, scene: Scene, blocks: Iterable[Block], sources: Sequence[Path] = ()
) -> dict[str, Path]:
    """Write the audio, the head's angle in the fixed frame, and the truth. Returns their paths.

    `sources` are the scene's files, as `read_scene` gives them. The demo has none.
    """
    form = "WAV" if scene.duration_s < _LONGEST_WAV_S else "RF64"
    stamp_ns, angle = [], []
    names = _FILES | (_WITH_REFERENCE if scene.robot_voice and scene.loudspeaker.reference else {})
    with _take(folder, names, sources) as drafts:
        try:
            with ExitStack() as stack:
                files = [
                    stack.enter_context(_wav(drafts / names[key], channels, form))
                    for key, channels in (("audio", 2), ("with_reference", 3))
                    if key in names
                ]
                for block in _noting_truth(drafts / _TRUTH, scene, blocks):
                    files[0].write(block.samples)
                    if block.reference is not None:
                        files[1].write(np.column_stack([block.samples, block.reference]))
                    stamp_ns.append(block.neck_stamp_ns)
                    angle.append(block.neck + block.base)
        except soundfile.LibsndfileError as error:
            raise BinlocError(f"cannot write {folder}: {error.error_string}") from error
        write_head_log(drafts / _FILES["head_angles"], *map(np.concatenate, (stamp_ns, angle)))
    return {key: folder / name for key, name in names.items()}


def _wav(path: Path, channels: int, form: str) -> soundfile.SoundFile:
    return soundfile.SoundFile(os.fsencode(path), "w", SAMPLE_RATE, channels, "FLOAT", format=form)


def save_bag(
    folder: Path, scene: Scene, blocks: Iterable[Block], sources: Sequence[Path] = ()
) -> dict[str, Path]:
    """As `save_files`, but with a bag such as a robot would record."""
    from binloc_ros.io.bags import write_bag

    with _take(folder, _BAG, sources) as drafts:
        noted = _noting_truth(drafts / _TRUTH, scene, blocks)
        events = (event for block in noted for event in events_of(scene, block))
        write_bag(drafts / _BAG["bag"], Recording(SAMPLE_RATE, events))
    return {key: folder / name for key, name in _BAG.items()}


@contextmanager
def _take(folder: Path, names: dict[str, str], sources: Sequence[Path]) -> Iterator[Path]:
    """The drafts of one scene's outputs. Its files and its bag may share a folder and a truth."""
    scene_name = os.path.relpath(sources[0].resolve(), folder.resolve()) if sources else "demo"
    with output_folder(folder, f"the scene {scene_name}", names.values(), sources) as drafts:
        yield drafts
        truth, other = folder / _TRUTH, folder / (_FILES["audio"] if names is _BAG else _BAG["bag"])
        if other.exists() and truth.exists() and not cmp(truth, drafts / _TRUTH, shallow=False):
            raise BinlocError(
                f"will not replace {truth}: it describes {other}, which this run does not match. "
                "Write somewhere else"
            )


def _noting_truth(path: Path, scene: Scene, blocks: Iterable[Block]) -> Iterator[Block]:
    """Pass the blocks on, and write their truth to `path`."""
    with path.open("w", encoding="utf-8") as file:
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
