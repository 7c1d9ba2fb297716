"""The ways to make a model, from files to a `TrainedModel` that records how it was made."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.network import NetworkModel
from binloc_ros.core.hearing.network_layers import Widths
from binloc_ros.io.audio import read_mono, speech_files
from binloc_ros.io.models import load_model, save_model
from binloc_ros.io.separator import load_separator
from binloc_ros.io.sofa import read_sofa
from binloc_ros.io.suppressor import load_suppressor
from binloc_ros.io.voices import load_voice_model
from binloc_ros.sim import bundled
from binloc_ros.training.checkpoints import steps_done
from binloc_ros.training.heads import sphere_head
from binloc_ros.training.network.corpus import Corpus
from binloc_ros.training.network.sounds import Sounds
from binloc_ros.training.run import Run
from binloc_ros.training.settings import ADAPTING_STEPS, TRAINING_STEPS, TrainingSettings

EAR_SPACINGS_M = (0.04, 0.25)
_MOST_RECORDINGS = 1000
"""The paper's mixtures need few. Of a larger corpus, this many files are read, evenly spread."""
_LONGEST_RECORDING = 20 * 16_000
"""Longer recordings are cut into pieces, each of which counts as one."""
_USUAL_SHADOW = 0.8


@dataclass(frozen=True)
class Recipe:
    """What to start from, and what to listen to."""

    start: str | None = None
    """`gmm`, or a network. With none, `for_any_head` starts afresh, and the rest from `default`."""
    speech: Sequence[Path] = ()
    noise: Sequence[Path] = ()
    settings: TrainingSettings = field(default_factory=TrainingSettings)
    progress: Callable[[float], None] = lambda fraction: None
    report: Callable[[int, dict[str, float]], None] = lambda step, scores: None
    """Called with the scores on the heads that are left out."""
    dev_speech: Sequence[Path] = ()
    dev_noise: Sequence[Path] = ()
    checkpoint: Path | None = None
    """A model file that holds the network so far, and from which `settings.resume` goes on."""

    def for_measured_head(self, sofa: Path) -> TrainedModel:
        """The paper's model for this head, or the network trained further on it."""
        head = read_sofa(sofa, full_circle=True)
        if self._variant:
            return self._mixtures(head, head=sofa.stem)
        steps = ADAPTING_STEPS if self.settings.steps is None else self.settings.steps
        if not steps:
            return self._untrained(head, head=sofa.stem)
        _need_torch("install it, or give --steps 0 to use the head's cues without training")
        from binloc_ros.training.network.train import adapt

        record = {"head": sofa.stem, "start": Path(self.start or "default").stem}
        run = self._run(NetworkModel.kind, steps, record)
        model = adapt(self._network(self._origin(run)), head, self._sounds(), run)
        return self._recorded(model, steps=steps, **record)

    def for_ear_spacing(self, metres: float) -> TrainedModel:
        """A model for microphones this far apart. A network learns what lies between them."""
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
        """A network for any head, from all the SOFA files in a folder."""
        known, strangers, record = self._heads(folder)
        from binloc_ros.training.network.train import train

        steps = self.settings.steps or TRAINING_STEPS
        run = self._run(NetworkModel.kind, steps, record)
        start = self._network(origin) if (origin := self._origin(run)) else None
        sounds, dev = self._sounds(), self._dev_sounds()
        model = train(start, self._widths(start), known, sounds, run, strangers, dev)
        return self._recorded(model, steps=steps, **record)

    def separator(self, folder: Path) -> TrainedModel:
        """A separator for any head, from all the SOFA files in a folder."""
        if self.settings.widths:
            raise BinlocError("--widths are the localiser's, and do not go with --separator")
        known, strangers, record = self._heads(folder)
        from binloc_ros.training.separator.train import train

        steps = self.settings.steps or TRAINING_STEPS
        run = self._run("separator", steps, record)
        start = load_separator(origin) if (origin := self._origin(run)) else None
        model = train(start, known, self._sounds(), run, strangers, self._dev_sounds())
        return self._recorded(model, steps=steps, **record)

    def suppressor(self, folder: Path) -> TrainedModel:
        """The network that turns down what is left of the robot's voice, from SOFA files."""
        if self.settings.widths:
            raise BinlocError("--widths are the localiser's, and do not go with --suppressor")
        known, strangers, record = self._heads(folder)
        from binloc_ros.training.suppressor.train import STEPS, train

        steps = self.settings.steps or STEPS
        run = self._run("suppressor", steps, record)
        start = load_suppressor(origin) if (origin := self._origin(run)) else None
        model = train(start, known, self._sounds(), run, strangers, self._dev_sounds())
        return self._recorded(model, steps=steps, **record)

    def voices(self, folder: Path) -> TrainedModel:
        """A network that tells voices apart, through all the SOFA files in a folder."""
        if self.settings.widths:
            raise BinlocError("--widths are the localiser's, and do not go with --voices")
        known, strangers, record = self._heads(folder)
        from binloc_ros.training.voices.speakers import read_speakers
        from binloc_ros.training.voices.teacher import resemblyzer
        from binloc_ros.training.voices.train import STEPS, train

        teacher = resemblyzer() if self.settings.teacher else None
        record |= {"teacher": "Resemblyzer"} if teacher else {}
        steps = self.settings.steps or STEPS
        run = self._run("voices", steps, record)
        start = load_voice_model(origin) if (origin := self._origin(run)) else None
        speakers = read_speakers(self.speech)
        dev = read_speakers(self.dev_speech) if self.dev_speech else []
        model = train(start, known, speakers, self._sounds(), run, strangers, dev, teacher)
        return self._recorded(model, steps=steps, **record)

    def _heads(self, folder: Path) -> tuple[list[Head], list[Head], dict[str, Any]]:
        """Those to train on, those that are left out, and the record of a run on them."""
        if self._variant or not self.speech:
            raise BinlocError("--heads trains a network, and needs --speech with many speakers")
        files = {path.stem: path for path in sorted(folder.glob("*.sofa"))}
        if unknown := set(self.settings.leave_out) - set(files):
            raise BinlocError(f"{folder} has no head named {', '.join(sorted(unknown))}")
        if not set(files) - set(self.settings.leave_out):
            raise BinlocError(f"{folder} has no .sofa files to train on")
        if (self.dev_speech or self.dev_noise) and not self.settings.leave_out:
            raise BinlocError(
                "the dev sounds are heard through the heads of --leave-out: name some"
            )
        _need_torch("install it")
        heads = {name: read_sofa(path, full_circle=True) for name, path in files.items()}
        left_out = {name: heads.pop(name) for name in sorted(set(self.settings.leave_out))}
        record: dict[str, Any] = {"heads": list(heads), "left_out": list(left_out)}
        record |= {"start": Path(self.start).stem} if self.start else {}
        return list(heads.values()), list(left_out.values()), record

    def _run(self, kind: str, steps: int, record: dict[str, Any]) -> Run:
        """What is left of a run, which may be resumed."""

        def keep(model: Any, done: int, scores: dict[str, float]) -> None:
            if self.checkpoint:
                save_model(self.checkpoint, self._recorded(model, steps=done, **record))
            if scores:
                self.report(done, scores)

        path, resume = self.checkpoint, self.settings.resume
        done = steps_done(path, kind, record, steps, resume=resume) if path else None
        return Run(steps, self.settings.seed, done or 0, "start" not in record, self.progress, keep)

    def _origin(self, run: Run) -> str | Path | None:
        """The model that it goes on from."""
        return self.checkpoint if run.done else self.start

    def _widths(self, start: NetworkModel | None) -> Widths:
        least = Widths.of(start.weights) if start else Widths(*[0] * len(Widths._fields))
        wanted = self.settings.widths or tuple(map(max, least, Widths()))
        if len(wanted) != len(least) or any(
            n % 16 or n < m for n, m in zip(wanted, least, strict=True)
        ):
            raise BinlocError(
                f"--widths takes a multiple of 16 for each of {', '.join(Widths._fields)}"
                + (f", and at least the {','.join(map(str, least))} of the start" if start else "")
            )
        return Widths(*wanted)

    @property
    def _variant(self) -> str | None:
        return self.settings.variant or ("mct-norm" if self.start == "gmm" else None)

    def _mixtures(self, head: Head, /, **record: Any) -> TrainedModel:
        from binloc_ros.training.gmm import fit_gmm

        speech = _recordings(self.speech or [bundled.SPEECH])
        model = fit_gmm(head, speech, str(self._variant), self.settings.seed, self.progress)
        return self._recorded(model, variant=self._variant, **record)

    def _untrained(self, head: Head, /, **record: Any) -> TrainedModel:
        record["start"] = Path(self.start or "default").stem
        return TrainedModel(self._network().for_head(head), training=record)

    def _network(self, origin: str | Path | None = None) -> NetworkModel:
        model = load_model(origin or self.start or "default").model
        if not isinstance(model, NetworkModel):
            raise BinlocError(
                f"{self.start} is not a network; for the paper's model say --model gmm"
            )
        return model

    def _sounds(self) -> Sounds:
        return Sounds(Corpus(self.speech or [bundled.SPEECH]), Corpus(self.noise))

    def _dev_sounds(self) -> Sounds:
        return Sounds(Corpus(self.dev_speech or self.speech), Corpus(self.dev_noise or self.noise))

    def _recorded(self, model: Any, **record: Any) -> TrainedModel:
        sounds = {"speech": self.speech or [Path("demo")], "noise": self.noise}
        record |= {
            kind: ", ".join(f.name for f in given) for kind, given in sounds.items() if given
        }
        return TrainedModel(model, training=record | {"seed": self.settings.seed})


def _recordings(folders: Sequence[Path]) -> list[np.ndarray]:
    pieces: list[np.ndarray] = []
    for path in _thinned([path for folder in folders for path in speech_files(folder)]):
        sound = read_mono(path)
        pieces += np.array_split(sound, len(sound) // _LONGEST_RECORDING + 1)
    pieces = _thinned([piece for piece in pieces if piece.any()])
    if not pieces:
        raise BinlocError(f"every recording in {', '.join(map(str, folders))} is silent")
    return pieces


def _thinned(items: list) -> list:
    return items[:: len(items) // _MOST_RECORDINGS + 1]


def _need_torch(remedy: str) -> None:
    if not find_spec("torch"):
        install = f"{sys.executable} -m pip install torch"
        raise BinlocError(f"training the network needs torch ({install}): {remedy}")
