"""What every protocol is given: the data, the models, seeds and workers."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.io.audio import read_mono, speech_files
from binloc_ros.io.models import SHIPPED, load_model
from binloc_ros.io.sofa import read_sofa

MOST_SENTENCES = 200
"""Of a larger corpus, this many files are read, evenly spread."""
_LONGEST_HOPS = 3 * SAMPLE_RATE // HOP_SAMPLES
_LONGEST_RECORDING = 15 * SAMPLE_RATE
_SILENCE_DB = -30.0


class MissingDataError(BinlocError):
    """A protocol needs a kind of data that this study does not have."""


@dataclass(frozen=True)
class Study:
    """One run of `binloc evaluate`. Files are read when a protocol first asks for them.

    `data` holds `<split>/{heads,rooms,speech,noise}`. Each can be named directly instead.
    """

    data: Path | None = None
    split: str = "dev"
    model_names: Sequence[str] = SHIPPED
    head_files: Sequence[Path] = ()
    room_files: Sequence[Path] = ()
    speech_folder: Path | None = None
    noise_folder: Path | None = None
    sound_folder: Path | None = None
    seed: int = 0
    quick: bool = False
    mixtures: int | None = None
    """For each cell of a table of chunks, in place of the protocol's own number."""
    jobs: int = -1
    progress: Callable[[str, float], None] = lambda description, fraction: None

    @cached_property
    def models(self) -> dict[str, TrainedModel]:
        """The models under test."""
        return {name: load_model(name) for name in self.model_names}

    def model(self, name: str) -> TrainedModel:
        """A model by name or path, whether under test or not."""
        return self.models.get(name) or load_model(name)

    @cached_property
    def heads(self) -> dict[str, Head]:
        """Heads measured without a room, by name."""
        return self._read_sofas(self.head_files, "heads")

    @cached_property
    def rooms(self) -> dict[str, Head]:
        """Heads measured in rooms, by name."""
        return self._read_sofas(self.room_files, "rooms")

    @cached_property
    def sentences(self) -> list[np.ndarray]:
        """Mono speech, each `as_sentence`."""
        return [as_sentence(_read_sound(path)) for path in self._speech_files]

    @cached_property
    def speakers(self) -> list[str]:
        """Who says each sentence, taking a file's name up to its last underscore for that."""
        return [path.stem.rsplit("_", 1)[0] for path in self._speech_files]

    @cached_property
    def noises(self) -> dict[str, np.ndarray]:
        """Mono noises by name. A split that has none borrows the training noises."""
        folder = self.noise_folder or self.find(self.split, "noise") or self.find("train", "noise")
        if folder is None:
            raise MissingDataError("there are no noises: give --noise DIR")
        return {path.stem: _read_sound(path) for path in speech_files(folder)}

    @cached_property
    def sounds(self) -> dict[str, np.ndarray]:
        """Everyday sounds by name. A name is that of a class, and then a number."""
        folder = self.sound_folder or self.find(self.split, "sounds")
        if folder is None:
            raise MissingDataError("there are no everyday sounds: give --sounds DIR")
        return {path.stem: _read_sound(path) for path in _thinned(speech_files(folder))}

    @cached_property
    def children(self) -> list[np.ndarray]:
        """Children's speech, each `as_sentence`."""
        folder = self.find(self.split, "voices")
        files = [path for path in speech_files(folder) if "child" in path.name] if folder else []
        if not files:
            raise MissingDataError(f"there are no files named child* in {self.split}/voices")
        return [as_sentence(_read_sound(path)) for path in _thinned(files)]

    @cached_property
    def recordings(self) -> dict[str, np.ndarray]:
        """Whole recordings by name: the split's `voices`, unless other speech is given."""
        folder = None if self.speech_folder else self.find(self.split, "voices")
        files = _thinned(speech_files(folder)) if folder else self._speech_files
        return {path.stem: _read_sound(path)[:_LONGEST_RECORDING] for path in files}

    def others(self, kind: str) -> dict[str, Head]:
        """The SOFA files of another of the split's folders, by name."""
        return self._read_sofas((), kind)

    def check(self) -> None:
        """Read what all protocols need, so that a bad file is refused before any long run."""
        if not (self.models and self.sentences and (self.heads | self.rooms)):
            raise BinlocError(
                f"there are no heads: give a data folder with SOFA files in {self.split}/heads or "
                f"{self.split}/rooms, or --head SOFA"
            )

    def description(self) -> dict[str, Any]:
        """What sets this study apart from another, fit for JSON."""
        return {
            "split": self.split,
            "seed": self.seed,
            "quick": self.quick,
            "mixtures": self.mixtures,
            "models": list(self.models),
            "heads": list(self.heads),
            "rooms": list(self.rooms),
        }

    def find(self, *parts: str) -> Path | None:
        """A path in the data folder, if it is there."""
        path = self.data and self.data.joinpath(*parts)
        return path if path and path.exists() else None

    def rng(self, *labels: object) -> np.random.Generator:
        """A generator that depends on the seed and `labels` alone, not on what else is run."""
        return np.random.default_rng([self.seed, *(zlib.crc32(ascii(x).encode()) for x in labels)])

    def map(self, function: Callable, arguments: Iterable[tuple], description: str) -> list:
        """`function(*each)` for all `arguments`, in order, on the worker processes."""
        calls = [delayed(function)(*each) for each in arguments]
        results: list[Any] = []
        self.progress(description, 0.0)
        # Arrays shared through files would be read-only, and every kernel compiled again for them.
        for result in Parallel(self.jobs, return_as="generator", max_nbytes=None)(calls):
            results.append(result)
            self.progress(description, len(results) / len(calls))
        return results

    @cached_property
    def _speech_files(self) -> list[Path]:
        folder = self.speech_folder or self.find(self.split, "speech")
        if folder is None:
            raise BinlocError(
                f"there is no speech: give a data folder with {self.split}/speech, or --speech DIR"
            )
        return _thinned(speech_files(folder))

    def _read_sofas(self, files: Sequence[Path], kind: str) -> dict[str, Head]:
        folder = self.find(self.split, kind)
        files = files or (sorted(folder.glob("*.sofa")) if folder else [])
        if len({path.stem for path in files}) < len(files):
            raise BinlocError(f"two of the {kind} have the same file name, which labels their rows")
        return {path.stem: read_sofa(path).ring() for path in files}


def as_sentence(speech: np.ndarray) -> np.ndarray:
    """A recording at unit RMS, without the frames at its ends that are over 30 dB down.

    Of one longer than 3 s, the stretch with the least silence is kept.
    """
    hops = np.pad(speech, (0, -len(speech) % HOP_SAMPLES)).reshape(-1, HOP_SAMPLES)
    energy = np.sum(hops.astype(float) ** 2, 1)
    sounding = energy > energy.max() * 10 ** (_SILENCE_DB / 10)
    window = np.ones(min(_LONGEST_HOPS, len(hops)))
    start = np.convolve(sounding, window, "valid").argmax()
    first, last = start + np.flatnonzero(sounding[start : start + _LONGEST_HOPS])[[0, -1]]
    sentence = hops[first : last + 1].ravel()
    return (sentence / np.sqrt(np.mean(sentence.astype(float) ** 2))).astype(np.float32)


def _thinned(files: list[Path]) -> list[Path]:
    return files[:: -(-len(files) // MOST_SENTENCES)]


def _read_sound(path: Path) -> np.ndarray:
    sound = read_mono(path)
    if not sound.any():
        raise BinlocError(f"{path} is silent")
    return sound
