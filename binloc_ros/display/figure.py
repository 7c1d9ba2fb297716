"""The picture of a run: direction against time, in the fixed frame."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.display.colours import talker_colour
from binloc_ros.display.from_above import INK, draw_moment, moments

_EVIDENCE = LinearSegmentedColormap.from_list("evidence", ["#ffffff", "#aab6c5", "#3b4a60"])
_TICKS = {180: "behind 180°", 90: "left 90°", 0: "ahead 0°", -90: "right -90°", -180: "-180°"}
_HALO = [withStroke(linewidth=3.5, foreground="white")]
_STYLES: dict[str, dict[str, Any]] = {
    "truth": {"color": "#ffe066", "linewidth": 17, "alpha": 0.45, "solid_capstyle": "butt"},
    "head": {"color": INK, "linewidth": 1.3},
    "talker speaks": {"linewidth": 2.6},
    "is silent": {"linewidth": 1, "alpha": 0.6},
    "other side possible": {"linewidth": 2, "linestyle": (0, (1, 1.2))},
    "strongest": {"marker": "o", "markersize": 6, "linestyle": "", "markeredgecolor": "white"},
    "weaker": {"marker": "D", "markersize": 5, "linestyle": "", "markeredgecolor": "white"},
}
_MOST_LABELS = 24


class Series(NamedTuple):
    """What there is to draw. The dictionaries' keys are seconds, and angles are in radians."""

    duration_s: float
    intensity: np.ndarray
    """[columns, 72], evenly spread over the duration."""
    states: dict[float, TrackState]
    head: dict[float, float]
    truth: dict[float, np.ndarray]
    chunks: dict[float, np.ndarray]


def draw(series: Series, title: str, from_above: bool) -> Figure:
    """The evidence as shading, with the other series drawn over it."""
    shown = moments(series.states) if from_above else []
    figure = Figure((11, 6.8 if shown else 4.6), dpi=130, layout="constrained")
    if shown:
        grid = figure.add_gridspec(2, len(shown), height_ratios=(2.3, 3.6))
        for index, (time_s, caption) in enumerate(shown):
            view = figure.add_subplot(grid[0, index])
            draw_moment(view, series.states[time_s], f"{time_s:.1f} s  {caption}")
    axes = figure.add_subplot(grid[1, :]) if shown else figure.add_subplot()

    painter = _Painter(axes, series)
    painter.evidence()
    painter.truth()
    painter.head()
    painter.talkers()
    painter.chunks()

    axes.set_yticks(list(_TICKS), list(_TICKS.values()))
    axes.set(xlabel="time (s)", ylim=(-185, 185))
    axes.grid(axis="y", color="#dee2e6", linewidth=0.6)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    axes.legend(
        handles=painter.legend(),
        loc="upper center",
        bbox_to_anchor=(0.5, -0.13),
        ncols=6,
        frameon=False,
    )
    figure.suptitle(title, x=0.01, ha="left", weight="bold", color=INK, parse_math=False)
    return figure


class _Painter:
    def __init__(self, axes: Axes, series: Series) -> None:
        self._axes = axes
        self._series = series
        self._used: dict[str, dict[str, Any]] = {}

    def evidence(self) -> None:
        intensity, end_s = self._series.intensity, self._series.duration_s
        self._axes.imshow(
            np.vstack([intensity.T, intensity.T[:1]]),
            cmap=_EVIDENCE,
            norm=PowerNorm(0.7, 0, max(np.percentile(intensity.max(1), 95), 0.05)),
            aspect="auto",
            origin="lower",
            extent=(0, end_s, -182.5, 182.5),
        )
        self._axes.set_xlim(0, end_s)

    def truth(self) -> None:
        for azimuth in np.transpose(list(self._series.truth.values())):
            self._line("truth", list(self._series.truth), azimuth, zorder=1)

    def head(self) -> None:
        head = dict(sorted(self._series.head.items()))
        if any(head.values()):
            self._line("head", list(head), list(head.values()), zorder=4)

    def talkers(self) -> None:
        tracks: dict[int, list[tuple]] = {}
        for time_s, state in self._series.states.items():
            for talker in state.talkers:
                row = time_s, talker.azimuth, talker.mirror, talker.speaking, talker.side_open
                tracks.setdefault(talker.id, []).append(row)
        for id, rows in tracks.items():
            times, azimuth, mirror, speaking, side_open = map(np.array, zip(*rows, strict=True))
            colour = talker_colour(id)
            for name, angle in {
                "talker speaks": np.where(speaking, azimuth, np.nan),
                "is silent": azimuth,
                "other side possible": np.where(side_open & speaking, mirror, np.nan),
            }.items():
                self._line(name, times, angle, color=colour, zorder=3)
            if len(tracks) <= _MOST_LABELS:
                self._axes.annotate(
                    str(id),
                    (times[0], np.degrees(azimuth[0])),
                    (-4, 0),
                    textcoords="offset points",
                    ha="right",
                    va="center",
                    color=colour,
                    weight="bold",
                    path_effects=_HALO,
                )

    def chunks(self) -> None:
        found = [
            (time_s, azimuth, rank > 0)
            for time_s, azimuths in self._series.chunks.items()
            for rank, azimuth in enumerate(azimuths)
        ]
        for is_weaker, name in enumerate(["strongest", "weaker"]):
            if points := [point[:2] for point in found if point[2] == is_weaker]:
                times, azimuth = zip(*points, strict=True)
                self._line(name, times, azimuth, color=talker_colour(is_weaker), zorder=3)

    def legend(self) -> list:
        lines = [Line2D([], [], label=name, **style) for name, style in self._used.items()]
        for line in lines:
            line.set_linewidth(min(line.get_linewidth(), 9))
        return [Patch(color=_EVIDENCE(0.6), label="heard, mirror images too"), *lines]

    def _line(self, name: str, times: Any, angle: Any, **options: Any) -> None:
        """Angles in radians, with a break wherever they wrap or jump to the other side."""
        degrees = np.degrees(wrap(np.asarray(angle, float)))
        if np.isnan(degrees).all():
            return
        jumps = np.flatnonzero(np.abs(np.diff(degrees)) > (180 if name == "head" else 20)) + 1
        time_s = np.insert(np.asarray(times, float), jumps, np.nan)
        style = _STYLES[name] | options
        self._axes.plot(time_s, np.insert(degrees, jumps, np.nan), **style)
        self._used.setdefault(name, style)
