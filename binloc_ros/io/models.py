"""The localiser's models, by name or from their files."""

from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.hearing.traits import USUAL_TRAITS, Traits
from binloc_ros.io.archives import models_dir, read_archive, write_archive
from binloc_ros.io.suppressor import load_suppressor

SHIPPED = ("default", "gmm")


def load_model(model: str | Path | TrainedModel = "default") -> TrainedModel:
    """A shipped model by name, or the one in a file. One that is already loaded is returned."""
    if isinstance(model, TrainedModel):
        return model
    if model == "correlogram":  # It has nothing to learn, and so no file.
        return TrainedModel(_model_class("correlogram")(), suppressor=load_suppressor)
    path = models_dir() / f"{model}.npz" if model in SHIPPED else Path(model)
    if not path.suffix and not path.is_file():
        raise BinlocError(f"there is no model '{model}': give {', '.join(SHIPPED)} or a .npz file")
    with read_archive(path, ("network", "gmm")) as (header, arrays):
        if (header["kind"], header["format"]) == ("network", 1):
            arrays = _from_format_1(arrays, header["training"])
        loaded = _model_class(header["kind"]).from_arrays(arrays)
        ears, traits = _ears(header["ears"]), _traits(header.get("traits", {}), header["kind"])
        return TrainedModel(loaded, ears, dict(header["training"]), load_suppressor, traits)


def save_model(path: str | Path, trained: TrainedModel) -> None:
    """Write a file that `load_model` reads. `trained.training` must be fit for JSON."""
    model, ears = trained.model, asdict(trained.ears)
    header = {"ears": ears, "training": trained.training}
    if model.kind in USUAL_TRAITS:  # Only a localiser has any.
        header["traits"] = trained.traits._asdict()
    write_archive(path, model.kind, model.to_arrays(), **header)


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


def _traits(values: dict[str, Any], kind: str) -> Traits:
    """Those that a file lacks are as usual for its kind."""
    for name, value in dict(values).items():
        if not isinstance(value, int | float) or not 1e-4 <= value <= 10:
            raise ValueError(f"{name} is {value!r}")
    return USUAL_TRAITS[kind]._replace(**{name: float(values[name]) for name in values})


def _model_class(kind: str) -> Any:
    """Imported on demand, since each kind brings kernels of its own."""
    return getattr(import_module(f"binloc_ros.core.hearing.{kind}"), f"{kind.title()}Model")
