"""Views of the head and the talkers from above, at the moments that tell a run's story."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Arc, Circle, Ellipse, Polygon

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.display.colours import talker_colour
from binloc_ros.display.story import faces_speaker

INK = "#212529"

_MOST_MOMENTS = 4
_TURNED = np.radians(3.0)
_PLAIN_TURN = np.radians(35.0)


def moments(states: dict[float, TrackState]) -> list[tuple[float, str]]:
    """Keys and captions: the first doubt, its end, and the head facing each other talker."""
    found: dict[str, float] = {}
    doubt: TrackState | None = None
    previous_head = None
    for key, state in states.items():
        speaker = state.speaker
        is_still = previous_head is not None and abs(wrap(state.head - previous_head)) < 0.005
        previous_head = state.head
        if not (speaker and speaker.speaking):
            continue
        if speaker.side_open and not found:
            doubt, found["in front or behind?"] = state, key
        elif speaker.side_open:
            continue
        elif doubt and speaker.id == doubt.current:
            turn = abs(wrap(state.head - doubt.head))
            if len(found) == 1 and (is_still or turn > _PLAIN_TURN):
                found["a turn settles it" if turn > _TURNED else "listening settles it"] = key
        elif is_still and faces_speaker(state):
            found.setdefault(f"facing talker {speaker.id}", key)
    return [(key, caption) for caption, key in found.items()][:_MOST_MOMENTS]


def draw_moment(axes: Axes, state: TrackState, caption: str) -> None:
    """The fixed frame's zero is up the page."""
    axes.set(xlim=(-1.25, 1.25), ylim=(-1.2, 1.2), aspect="equal")
    axes.set_title(caption, fontsize=10.5, color=INK)
    axes.axis("off")
    axes.add_patch(Circle((0, 0), 1, facecolor="#f6f8fa", edgecolor="#ced4da"))
    for talker in state.talkers:
        _draw_talker(axes, talker)
    nose = [_at(state.head + side, 0.18) for side in (0.45, -0.45)] + [_at(state.head, 0.33)]
    axes.add_patch(Polygon(nose, color=INK))
    axes.add_patch(Circle((0, 0), 0.19, color=INK))
    for side in (np.pi / 2, -np.pi / 2):
        centre = _at(state.head + side, 0.21)
        axes.add_patch(Ellipse(centre, 0.07, 0.13, angle=np.degrees(state.head), color=INK))


def _draw_talker(axes: Axes, talker: Talker) -> None:
    colour = talker_colour(talker.id)
    is_solid = talker.speaking and not talker.side_open
    for azimuth in (talker.azimuth, talker.mirror)[: 1 + talker.side_open]:
        centre, inward = _at(azimuth, 1), np.degrees(azimuth) - 90
        face = colour if is_solid else "white"
        axes.add_patch(Circle(centre, 0.15, facecolor=face, edgecolor=colour, linewidth=1.5))
        label = "?" if talker.side_open else str(talker.id)
        ink = "white" if is_solid else colour
        axes.text(*centre, label, ha="center", va="center_baseline", color=ink, weight="bold")
        for step in range(3 * talker.speaking):
            size = 0.54 + 0.26 * step
            arc = Arc(centre, size, size, angle=inward, theta1=-26, theta2=26, linewidth=1.6)
            arc.set(color=colour, alpha=1 - 0.3 * step)
            axes.add_patch(arc)


def _at(azimuth: float, distance: float) -> tuple[float, float]:
    return -distance * np.sin(azimuth), distance * np.cos(azimuth)
