"""Whisper's wrong words in the separated speech, beside a rival, alone and over the robot.

    python benchmarks/word_errors.py DATA [--split dev] [--scenes 30] [CASE ...]

It needs torch, transformers and jiwer, and fetches openai/whisper-base from the model hub. The
talkers are the split's adult readers, each with one whole sentence. At most all of it is wrong.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import jiwer
import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

from binloc_ros import Pipeline, TurnSettings
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.evaluation.report import Table
from binloc_ros.evaluation.separation.protocol import draw, measured_rooms
from binloc_ros.evaluation.separation.scores import auxiva, record
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking.own_voice_scenes import interrupted
from binloc_ros.evaluation.tracking.playing import heads_all_round
from binloc_ros.sim.scene import Talker

READERS = "libri"
Heard = Iterator[tuple[str, Talker, np.ndarray]]
"""A row of the table, who spoke, and the audio that the recogniser is given."""


def in_rooms(study: Study, talkers: int, count: int) -> Heard:
    """Each talker's whole stream, from a cold start and a still head."""
    for seed, scene in enumerate(draw(study, measured_rooms(study), talkers, count, among=READERS)):
        take = record(scene, Pipeline(turning=TurnSettings("off"), separate=True), seed)
        systems = {"The better ear": take.better_ears(), "Separated": take.own()}
        if talkers == 2:
            systems["AuxIVA, offline"] = take.own(auxiva(take.ears))
        for system, streams in systems.items():
            for talker, audio in zip(scene.talkers, streams, strict=True):
                yield system, talker, audio


def interrupting(study: Study, count: int) -> Heard:
    """A visitor says one sentence while the robot speaks, and the same to a silent robot."""
    heads = cycle([*heads_all_round(study), *measured_rooms(study)])
    readers = [sound for name, sound in study.recordings.items() if name.startswith(READERS)]
    for seed, (head, said) in enumerate(zip(heads, readers[:count], strict=False)):
        for over_db in None, 5, 15, 25:
            rng = study.rng("interrupting", seed)
            scene = interrupted(head, study.sentences, [said], over_db or 0, rng)
            scene = scene if over_db else replace(scene, robot_voice=None)
            system = f"The robot {over_db} dB over" if over_db else "A silent robot"
            yield system, scene.talkers[0], record(scene, Pipeline(separate=True), seed).own()[0]


CASES = {
    "interrupting": interrupting,
    "two": lambda study, count: in_rooms(study, 2, count),
    "alone": lambda study, count: in_rooms(study, 1, 2 * count),
}


class Recogniser:
    """Whisper, told that the speech is English."""

    def __init__(self, name: str = "openai/whisper-base") -> None:
        is_fast = torch.cpu.get_capabilities().get("avx512_bf16")
        self._type = torch.bfloat16 if is_fast else torch.float32
        self._processor = WhisperProcessor.from_pretrained(name)
        self._model = WhisperForConditionalGeneration.from_pretrained(name, dtype=self._type)

    def wrong_words(self, said: list[str], audio: list[np.ndarray]) -> np.ndarray:
        """[sentences, 2]: how many of each one's words are wrong, and how many it has."""
        counts, normalise = [], self._processor.tokenizer.normalize
        for first in range(0, len(audio), 12):
            level = [0.5 * x / (np.abs(x).max() + 1e-9) for x in audio[first : first + 12]]
            inputs = self._processor(level, sampling_rate=SAMPLE_RATE, return_tensors="pt")
            tokens = self._model.generate(
                inputs.input_features.to(self._type), language="en", max_new_tokens=50
            )
            heard = self._processor.batch_decode(tokens, skip_special_tokens=True)
            for true, text in zip(map(normalise, said[first:]), heard, strict=False):
                words = len(true.split())
                counts.append((min(jiwer.wer(true, normalise(text)), 1) * words, words))
        return np.array(counts)


def transcripts(study: Study) -> dict[int, str]:
    """What each of the study's recordings says, by its `id`."""
    with study.find(study.split, "voices", "transcripts.tsv").open(encoding="utf-8") as file:
        texts = {
            Path(row["file"]).stem: row["text"] for row in csv.DictReader(file, delimiter="\t")
        }
    return {id(sound): texts[name] for name, sound in study.recordings.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; by default all")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--scenes", type=int, default=30)
    args = parser.parse_args()
    logging.set_verbosity_error()
    study, recogniser, rows = Study(args.data, args.split), Recogniser(), []
    texts = transcripts(study)
    for case in args.cases or CASES:
        systems = defaultdict(list)
        for system, talker, audio in CASES[case](study, args.scenes):
            systems[system].append((texts[id(talker.speech[0].sound)], audio))
        for system, pairs in systems.items():
            wrong, words = recogniser.wrong_words(*map(list, zip(*pairs, strict=True))).sum(0)
            rows.append([case, system, int(words), 100 * wrong / words])
    print(Table("Whisper base", ["Case", "Audio", "Words", "Wrong (%)"], rows).markdown())


if __name__ == "__main__":
    main()
