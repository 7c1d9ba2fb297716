"""Model files: versioned `.npz` archives of plain arrays, never pickles."""

import json
import zipfile
import zlib
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.files import existing_file

FORMAT = 2
"""Files in format 1 open too."""
SHIPPED = ("default", "gmm")
MAX_BYTES = 64_000_000
"""The limit on a model file, both packed and unpacked."""

_HEADER = "binloc"
_KINDS = ("gmm", "network")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, ValueError, TypeError),
)


def models_dir() -> Path:
    """The folder of the shipped models: in the installed package, or else in the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "models" if (package / "models").is_dir() else package.parent / "models"


def load_model(model: str | Path | TrainedModel = "default") -> TrainedModel:
    """A shipped model by name, or the one in a file. One that is already loaded is returned."""
    if isinstance(model, TrainedModel):
        return model
    if model == "correlogram":  # It has nothing to learn, and so no file.
        return TrainedModel(_model_class("correlogram")())
    path = models_dir() / f"{model}.npz" if model in SHIPPED else Path(model)
    if not path.suffix and not path.is_file():
        raise BinlocError(f"there is no model '{model}': give {', '.join(SHIPPED)} or a .npz file")
    existing_file(path, "model", MAX_BYTES)
    try:
        return _read(path)
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise BinlocError(f"{path} is damaged, or is not a binloc model: {cause}") from error


def save_model(path: str | Path, trained: TrainedModel) -> None:
    """Write a file that `load_model` reads. `trained.training` must be fit for JSON."""
    header = {
        "format": FORMAT,
        "kind": trained.model.kind,
        "ears": asdict(trained.ears),
        "training": trained.training,
    }
    arrays: dict = {_HEADER: np.array(json.dumps(header)), **trained.model.to_arrays()}
    with atomic_path(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _read(path: Path) -> TrainedModel:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise BinlocError(f"{path} unpacks to more than the limit of {MAX_BYTES / 1e6:.0f} MB")
    with np.load(path, allow_pickle=False) as file:
        arrays = {name: np.asarray(array) for name, array in file.items()}
    header = json.loads(str(arrays.pop(_HEADER)))
    kind = header["kind"]
    if header["format"] not in (1, FORMAT) or kind not in _KINDS:
        raise BinlocError(
            f"{path} holds a {kind} model in format {header['format']}, which this version of "
            "binloc_ros cannot read: upgrade it, or make the model again"
        )
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")
    if (kind, header["format"]) == ("network", 1):
        arrays = _from_format_1(arrays, header["training"])
    model = _model_class(kind).from_arrays(arrays)
    return TrainedModel(model, _ears(header["ears"]), dict(header["training"]))


def _from_format_1(
    arrays: dict[str, np.ndarray], training: dict[str, Any]
) -> dict[str, np.ndarray]:
    """A calibration keeps all that it knows of its head, and takes today's default weights."""
    from binloc_ros.io.model_format_1 import is_default_for_a_head, upgraded

    if not is_default_for_a_head(arrays, training):
        return upgraded(arrays)
    head = ["expected", "familiar"] + ([] if arrays["side_trust"] else ["side_trust"])
    return load_model("default").model.to_arrays() | {name: arrays[name] for name in head}


def _ears(values: dict[str, Any]) -> EarSettings:
    for name, value in dict(values).items():
        if not isinstance(value, int | float):
            raise ValueError(f"{name} is {value!r}")
    try:
        return EarSettings(**values)
    except BinlocError as error:
        raise ValueError(error) from error


def _model_class(kind: str) -> Any:
    """Imported on demand, since each kind brings kernels of its own."""
    return getattr(import_module(f"binloc_ros.core.hearing.{kind}"), f"{kind.title()}Model")
