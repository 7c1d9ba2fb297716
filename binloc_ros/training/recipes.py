"""The ways to make a model, from files to a `TrainedModel` that records how it was made."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.network import NetworkModel
from binloc_ros.io.audio import read_mono, speech_files
from binloc_ros.io.models import load_model
from binloc_ros.io.sofa import read_sofa
from binloc_ros.sim import bundled
from binloc_ros.training.heads import sphere_head
from binloc_ros.training.network.sounds import Sounds
from binloc_ros.training.settings import ADAPTING_STEPS, TRAINING_STEPS, TrainingSettings

EAR_SPACINGS_M = (0.06, 0.25)
MOST_RECORDINGS = 1000
"""Of a larger corpus, this many files are read, evenly spread."""
_LONGEST_RECORDING = 20 * 16_000
"""Longer recordings are cut into pieces, each of which counts as one."""
_USUAL_SHADOW = 0.8


@dataclass(frozen=True)
class Recipe:
    """What to start from, and what to listen to."""

    start: str = "default"
    """`gmm`, or the network to adapt."""
    speech: Path | None = None
    noise: Path | None = None
    settings: TrainingSettings = field(default_factory=TrainingSettings)
    progress: Callable[[float], None] = lambda fraction: None

    def for_measured_head(self, sofa: Path) -> TrainedModel:
        """The paper's model for this head, or the network trained further on it."""
        head = read_sofa(sofa, full_circle=True)
        if self._variant:
            return self._mixtures(head, head=sofa.stem)
        steps = ADAPTING_STEPS if self.settings.steps is None else self.settings.steps
        if not steps:
            return self._untrained(head, head=sofa.stem)
        _need_torch("install it, or give --steps 0 to use the head's cues without training")
        from binloc_ros.training.network.fit import adapt

        seed = self.settings.seed
        model = adapt(
            self._network(), head, self._sounds(), steps=steps, seed=seed, progress=self.progress
        )
        return self._recorded(model, head=sofa.stem, steps=steps, start=Path(self.start).stem)

    def for_ear_spacing(self, metres: float) -> TrainedModel:
        """A model for a round head whose microphones are this far apart."""
        least, most = EAR_SPACINGS_M
        if not least <= metres <= most:
            guess = [metres / per for per in (100, 1000) if least <= metres / per <= most]
            hint = f"; did you mean {guess[0]:g}?" if guess else ""
            raise BinlocError(
                f"the ear spacing is in metres, from {least} to {most}, not {metres:g}{hint}"
            )
        make = self._mixtures if self._variant else self._untrained
        return make(sphere_head(metres, shadow=_USUAL_SHADOW), ear_spacing_m=metres)

    def for_any_head(self, folder: Path) -> TrainedModel:
        """A new network, from all the SOFA files in a folder."""
        if self._variant or self.speech is None:
            raise BinlocError("--heads trains a network, and needs --speech with many speakers")
        files = {path.stem: path for path in sorted(folder.glob("*.sofa"))}
        if unknown := set(self.settings.leave_out) - set(files):
            raise BinlocError(f"{folder} has no head named {', '.join(sorted(unknown))}")
        if not set(files) - set(self.settings.leave_out):
            raise BinlocError(f"{folder} has no .sofa files to train on")
        _need_torch("install it")
        from binloc_ros.training.network.fit import train

        heads = {name: read_sofa(path, full_circle=True) for name, path in files.items()}
        left_out = {name: heads.pop(name) for name in sorted(set(self.settings.leave_out))}
        steps = self.settings.steps or TRAINING_STEPS
        model = train(
            list(heads.values()),
            list(left_out.values()),
            self._sounds(),
            steps=steps,
            seed=self.settings.seed,
            progress=self.progress,
        )
        return self._recorded(model, heads=list(heads), left_out=list(left_out), steps=steps)

    @property
    def _variant(self) -> str | None:
        return self.settings.variant or ("mct-norm" if self.start == "gmm" else None)

    def _mixtures(self, head: Head, /, **record: Any) -> TrainedModel:
        from binloc_ros.training.gmm import fit_gmm

        speech = _recordings(self.speech or bundled.SPEECH)
        model = fit_gmm(head, speech, str(self._variant), self.settings.seed, self.progress)
        return self._recorded(model, variant=self._variant, **record)

    def _untrained(self, head: Head, /, **record: Any) -> TrainedModel:
        record["start"] = Path(self.start).stem
        return TrainedModel(self._network().for_head(head), training=record)

    def _network(self) -> NetworkModel:
        model = load_model(self.start).model
        if not isinstance(model, NetworkModel):
            raise BinlocError(
                f"{self.start} is not a network; for the paper's model say --model gmm"
            )
        return model

    def _sounds(self) -> Sounds:
        noise = _recordings(self.noise) if self.noise else []
        return Sounds(_recordings(self.speech or bundled.SPEECH), noise)

    def _recorded(self, model: Any, **record: Any) -> TrainedModel:
        sounds = {"speech": self.speech or "demo", "noise": self.noise}
        record |= {kind: Path(folder).name for kind, folder in sounds.items() if folder}
        return TrainedModel(model, training=record | {"seed": self.settings.seed})


def _recordings(folder: Path) -> list[np.ndarray]:
    pieces: list[np.ndarray] = []
    for path in _thinned(speech_files(folder)):
        sound = read_mono(path)
        pieces += np.array_split(sound, len(sound) // _LONGEST_RECORDING + 1)
    pieces = _thinned([piece for piece in pieces if piece.any()])
    if not pieces:
        raise BinlocError(f"every recording in {folder} is silent")
    return pieces


def _thinned(items: list) -> list:
    return items[:: len(items) // MOST_RECORDINGS + 1]


def _need_torch(remedy: str) -> None:
    if not find_spec("torch"):
        raise BinlocError(f"training the network needs torch (pip install torch): {remedy}")
