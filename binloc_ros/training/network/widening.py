"""The same network in wider layers, as the start for further training."""

from collections.abc import Mapping

import numpy as np

from binloc_ros.core.hearing.network_layers import Widths


def widened(weights: Mapping[str, np.ndarray], wider: Mapping[str, np.ndarray]) -> dict:
    """Weights of the shape of `wider` that give the same answers as `weights`.

    New units start as they are in `wider`. Nothing that was there before listens to them.
    """
    old_axes, new_axes = _axes(Widths.of(weights)), _axes(Widths.of(wider))
    result = {}
    for name, old in weights.items():
        result[name] = new = np.array(wider[name], np.float32)
        rows, columns = map(_places, old_axes[name], new_axes[name])
        if name == "verdict":
            new[:] = 0
        elif name.endswith("_weight"):
            new[..., columns] = 0
        new[..., rows[:, None], columns] = old
    return result


def _axes(widths: Widths) -> dict[str, tuple[list[int], list[int]]]:
    """For the last two axes of each array, the lengths of the parts that lie along it."""
    band, region, scene, evidence, memory, belief = widths
    spectrum, shapes = [region] * widths.layers()["region"][0], widths.shapes()
    inputs = {
        "region": [band] * (shapes["region_weight"][1] // band),
        "summary": spectrum,
        "present": spectrum,
        "neighbours": [evidence] * 3,
        "rivals": [evidence] * 2,
        "overview": [memory] * 2,
        "belief": [memory] * 3,
    }
    outputs = {
        **dict.fromkeys(["scene_input", "scene_state"], [scene] * 3),
        **dict.fromkeys(["memory_input", "memory_state"], [memory] * 3),
        "present": [evidence, shapes["present_bias"][1] - evidence],
        "context": [belief, shapes["context_bias"][1] - belief],
        "verdict": [belief] * 3,
    }
    axes = {}
    for name, (*_, rows, columns) in shapes.items():
        layer = name.removesuffix("_weight")
        axes[name] = inputs.get(layer, [rows]), outputs.get(layer.removesuffix("_bias"), [columns])
    return axes


def _places(old: list[int], new: list[int]) -> np.ndarray:
    """Where each old index goes, when each part grows at its end."""
    starts = np.cumsum([0, *new[:-1]])
    return np.concatenate([start + np.arange(n) for start, n in zip(starts, old, strict=True)])
