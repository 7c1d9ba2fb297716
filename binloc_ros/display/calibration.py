"""The picture of a calibration: what was measured, and what it gained."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from binloc_ros.io.pictures import save_picture
from binloc_ros.training.calibration.calibrate import Calibration
from binloc_ros.training.calibration.scoring import TOLERANCE


def draw_calibration(calibration: Calibration, path: Path) -> None:
    """Write the picture to `path`."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    lags, accuracy = figure.subplots(1, 2)
    _draw_lags(lags, calibration)
    _draw_accuracy(accuracy, calibration)
    save_picture(figure, path, dpi=110)


def _draw_lags(axes: Axes, calibration: Calibration) -> None:
    curve, facing = calibration.sweep.curve, calibration.geometry.facing
    head = np.linspace(*curve.reach)
    axes.plot(np.degrees(facing - curve.head), curve.lag_s * 1e6, ".", ms=4, label="onsets")
    axes.plot(np.degrees(facing - head), curve.at(head) * 1e6, label="fit")
    axes.set(
        title="The lag between the ears",
        xlabel="Talker from the nose, degrees",
        ylabel="Lead of the left ear, µs",
    )
    axes.grid(alpha=0.3)
    axes.legend()


def _draw_accuracy(axes: Axes, calibration: Calibration) -> None:
    axes.axline((0, 0), slope=1, color="grey", lw=1)
    for label, marker, candidate in [
        ("before", "x", calibration.candidates[0]),
        ("after", "o", calibration.best),
    ]:
        score = candidate.score
        label += f": {score.accuracy:.0%} within {np.degrees(TOLERANCE):.0f}°"
        axes.plot(np.degrees(score.true), np.degrees(score.heard), marker, ms=5, label=label)
    axes.set(
        title="The part that was held back",
        xlabel="Talker from the nose, degrees",
        ylabel="Heard at, degrees",
    )
    axes.grid(alpha=0.3)
    axes.legend()
