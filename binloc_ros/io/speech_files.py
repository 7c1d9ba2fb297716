"""Separated speech as mono files that line up with the recording, written in flat memory."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.speech import Speech
from binloc_ros.core.update import Update
from binloc_ros.io.outputs import output_folder

SPEAKER = "speaker.wav"
LONGEST_S = 36 * 3600
"""A WAV file holds no more."""
_SILENCE = np.zeros(60 * SAMPLE_RATE, np.int16)
_FULL_SCALE = 0.99


class SpeechFiles:
    """`talker_<id>.wav` and `speaker.wav` in `folder`. Their first sample is at `start_ns`."""

    def __init__(self, folder: Path, start_ns: int = 0) -> None:
        self._folder, self._start_ns = folder, start_ns
        self._ends: dict[tuple[str, int], int] = {}
        self.names: list[str] = []
        self._create(SPEAKER)

    def add(self, update: Update) -> None:
        """Write its speech. No file stays open, as there may be any number of talkers."""
        for piece in update.speech:
            if (name := f"talker_{piece.id}.wav") not in self.names:
                self._create(name)
            self._mix_in(name, [piece])
        if update.speaker:
            self._mix_in(SPEAKER, update.speaker)

    def finish(self, samples: int) -> None:
        """Make every file this long."""
        for name in self.names:
            with self._open(name) as file:
                _extend(file, samples)
                file.truncate(samples)

    def _create(self, name: str) -> None:
        self._open(name, "w", SAMPLE_RATE, 1, "PCM_16").close()
        self.names.append(name)

    def _open(self, name: str, mode: str = "r+", *form: int | str) -> soundfile.SoundFile:
        return soundfile.SoundFile(os.fsencode(self._folder / name), mode, *form)

    def _mix_in(self, name: str, pieces: Iterable[Speech]) -> None:
        """A new speaker's first words may lie under the last one's last."""
        try:
            with self._open(name) as file:
                for piece in pieces:
                    at = self._place(name, piece)
                    at, samples = max(at, 0), piece.samples[max(-at, 0) :]
                    _extend(file, at)
                    file.seek(at)
                    there = file.read(len(samples), "float32", fill_value=0)
                    file.seek(at)
                    file.write(_within_scale(there + samples))
        except soundfile.LibsndfileError as error:
            raise BinlocError(f"cannot write {name}: {error.error_string}") from error

    def _place(self, name: str, piece: Speech) -> int:
        """A piece follows the one before without a click, though a bag's stamps may jitter."""
        at = round((piece.stamp_ns - self._start_ns) * SAMPLE_RATE / 1e9)
        if abs(at - (end := self._ends.get((name, piece.id), at))) < HOP_SAMPLES:
            at = end
        self._ends[name, piece.id] = at + len(piece.samples)
        return at


def save_demo_voices(
    folder: Path, updates: Iterable[Update], duration_s: float, start_ns: int = 0
) -> str:
    """Write the speech of a demo, and return a line that says so."""
    with output_folder(folder, "the demo's voices", is_whole=True) as drafts:
        files = SpeechFiles(drafts, start_ns)
        for update in updates:
            files.add(update)
        files.finish(round(duration_s * SAMPLE_RATE))
    return f"Hear each talker alone, even where two talk at once: {folder / 'talker_*.wav'}"


def _extend(file: soundfile.SoundFile, samples: int) -> None:
    file.seek(0, soundfile.SEEK_END)
    while file.frames < samples:
        file.write(_SILENCE[: samples - file.frames])


def _within_scale(samples: np.ndarray) -> np.ndarray:
    """Two talkers together may be a little louder than the ear that heard them both."""
    return samples / max(np.abs(samples).max(initial=0) / _FULL_SCALE, 1)
