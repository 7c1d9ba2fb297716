"""Christensen and Barker's Figures 3 to 5, on a rendered meeting, beside the room filter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from binloc_ros.core.events import AudioBlock, HeadAngles
from binloc_ros.core.frames import HOP_S, SAMPLE_RATE, Frames
from binloc_ros.core.hearing.localiser import Localiser, TrainedModel
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.evaluation.mixtures import covers
from binloc_ros.evaluation.report import Report, Table, new_figure
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.scores import Run
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import Simulation, Truth

RUNS = 5
DURATION_S = 30.0
SIGMAS_DEG = (0, 10, 20, 30, 50, 70, 90, None)
"""The noise on each frame's head angle. None is no head angle at all."""

_DRAWN_SIGMAS_DEG = (0, 50, None)
_PAPER = "paper filter, correlogram"


class _System(NamedTuple):
    filter: str
    model: TrainedModel


class _Result(NamedTuple):
    """Of one run, with one row for each system and a column for each head-angle noise."""

    diarisation: np.ndarray
    head_error_deg: np.ndarray
    current: np.ndarray
    """[systems, sigmas, frames]."""
    true_seat: np.ndarray


def meeting(study: Study) -> Report:
    """Who speaks, of five in known seats, as the head angle gets noisier."""
    reach = np.radians(np.arange(-90, 91, 5))
    rooms = {name: room for name, room in study.rooms.items() if covers(room, reach)}
    if not rooms:
        raise MissingDataError("the meeting needs a room measured from -90 to 90 degrees")
    systems = {_PAPER: _System("paper", study.model("correlogram"))}
    systems |= {
        f"room filter, {name}": _System("room", model) for name, model in study.models.items()
    }
    runs, duration_s = (1, 15.0) if study.quick else (RUNS, DURATION_S)
    sigmas = _DRAWN_SIGMAS_DEG if study.quick else SIGMAS_DEG
    names = list(rooms)[-1:] if study.quick else list(rooms)

    jobs = [
        (
            scenes.meeting(rooms[name], study.sentences, duration_s, rng),
            list(systems.values()),
            sigmas,
            rng,
        )
        for name in names
        for rng in (study.rng("meeting", name, run) for run in range(runs))
    ]
    results: list[_Result] = study.map(_hold_meeting, jobs, "Meetings")
    errors = 100 * np.array([result.diarisation for result in results])
    head_errors = np.mean([result.head_error_deg for result in results], 0)
    by_room = errors.reshape(len(names), runs, len(systems), -1).mean(1)

    columns = ["System", *("none" if sigma is None else str(sigma) for sigma in sigmas)]
    by_noise = "by the noise on the head angle in degrees"
    return Report(
        [
            Table(f"Diarisation error (%), {by_noise}", columns, _rows(systems, errors.mean(0))),
            Table(
                f"Head-angle RMS error (degrees), {by_noise}", columns, _rows(systems, head_errors)
            ),
            Table(
                f"Diarisation error (%) in each room, {by_noise}",
                ["Room", *columns],
                [
                    [name, *row]
                    for name, room_errors in zip(names, by_room, strict=True)
                    for row in _rows(systems, room_errors)
                ],
            ),
        ],
        {
            "meeting_segmentations": _segmentations(results[-1], list(systems), sigmas),
            "meeting_errors": _curves(list(systems), sigmas, errors.mean(0), head_errors),
        },
    )


def _hold_meeting(
    scene: Scene, systems: list[_System], sigmas: Sequence[int | None], rng: np.random.Generator
) -> _Result:
    """Every system hears the same audio and gets the same readings."""
    seed = int(rng.integers(2**31))
    blocks = list(Simulation(scene, seed).blocks(SAMPLE_RATE))
    truth = Truth.join([block.truth for block in blocks])
    noise = rng.standard_normal(len(truth.head))
    audio = [AudioBlock(block.stamp_ns, block.samples) for block in blocks]
    runs = []
    for system in systems:
        hearing = Pipeline(Localiser(system.model))
        frames = Frames.join([hearing.feed(block).frames for block in audio])
        for sigma in sigmas:
            settings = TrackerSettings(scenes.SEATS_DEG, sigma or 0, system.filter, seed=seed)
            tracking = Pipeline(tracker=Tracker(settings))
            if sigma is not None:
                tracking.feed(HeadAngles(truth.stamp_ns, truth.head + np.radians(sigma) * noise))
            runs.append(Run(truth, tracking.feed(frames).states + tracking.flush().states))
    shape = len(systems), len(sigmas)
    return _Result(
        np.reshape([run.diarisation_error() for run in runs], shape),
        np.degrees([run.head_error() for run in runs]).reshape(shape),
        np.reshape([run.current() for run in runs], (*shape, -1)).astype(np.int8),
        truth.speaking.argmax(1),
    )


def _rows(systems: dict[str, _System], values: np.ndarray) -> list[list]:
    return [[name, *row] for name, row in zip(systems, values, strict=True)]


def _segmentations(result: _Result, systems: list[str], sigmas: Sequence[int | None]) -> Figure:
    """Figure 3, for the paper's system and for the first room filter."""
    figure, axes = new_figure(len(_DRAWN_SIGMAS_DEG), 2, sharex=True, sharey=True)
    figure.set_figheight(6)
    time_s = np.arange(len(result.true_seat)) * HOP_S
    for row, sigma in zip(axes, _DRAWN_SIGMAS_DEG, strict=True):
        known = "no head angle" if sigma is None else f"{sigma}° of head noise"
        for system, panel in enumerate(row):
            current = result.current[system, sigmas.index(sigma)]
            panel.plot(time_s, result.true_seat, color="0.8", linewidth=5, label="true")
            panel.plot(time_s, np.where(current < 0, np.nan, current), linewidth=1, label="found")
            panel.set_title(f"{systems[system]}; {known}", fontsize="medium")
    axes[0, -1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.supxlabel("Time (s)")
    figure.supylabel("Seat")
    return figure


def _curves(
    systems: list[str], sigmas: Sequence[int | None], errors: np.ndarray, head_errors: np.ndarray
) -> Figure:
    """Figures 4 and 5. The last column, with no head angle, is drawn as a level."""
    figure, axes = new_figure(1, 2)
    figure.set_figheight(4.2)
    labels = "Diarisation error (%)", "Head-angle RMS error (degrees)"
    for panel, values, label in zip(axes, (errors, head_errors), labels, strict=True):
        for name, row in zip(systems, values, strict=True):
            (line,) = panel.plot(sigmas[:-1], row[:-1], marker="o", label=name)
            panel.axhline(row[-1], color=line.get_color(), linestyle=":")
        panel.set(xlabel="Noise on the head angle (degrees)", ylabel=label, ylim=(0, None))
    axes[1].axline((0, 0), slope=1, color="0.5", linestyle="--", label="the readings themselves")
    axes[1].plot([], [], color="0.5", linestyle=":", label="with no head angle")
    figure.legend(*axes[1].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
