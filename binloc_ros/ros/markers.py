"""Talkers as RViz and Foxglove draw them."""

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.ros.detections import Placement
from binloc_ros.ros.messages import to_header

_LIFETIME = Duration(sec=2)
"""Long enough to outlast bursty audio; it only clears the view after the tracker has gone."""
_SPEAKING = ColorRGBA(r=0.1, g=0.8, b=0.3, a=1.0)
_SILENT = ColorRGBA(r=0.6, g=0.6, b=0.6, a=0.7)
_MIRROR = ColorRGBA(r=1.0, g=0.6, b=0.1, a=0.4)
_WHITE = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
_BALL = Vector3(x=0.25, y=0.25, z=0.25)


class Markers:
    """Draws a ball and an id for each talker, a ghost at an open mirror, and an arrow."""

    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()

    def draw(self, state: TrackState, place: Placement) -> MarkerArray:
        """The markers of this state, and deletions of those that have gone since the last."""
        header = to_header(state.stamp_ns, place.frame)
        markers = []

        def add(name: str, number: int, shape: int, **looks: object) -> None:
            markers.append(
                Marker(header=header, ns=name, id=number, type=shape, lifetime=_LIFETIME, **looks)
            )

        for talker in state.talkers:
            pose, label = place.pose(talker.azimuth), place.pose(talker.azimuth)
            label.position.z += _BALL.z
            colour = _SPEAKING if talker.speaking else _SILENT
            text = f"{talker.id}{'?' if talker.side_open else ''}"
            add("talkers", talker.id, Marker.SPHERE, pose=pose, scale=_BALL, color=colour)
            lettering = {"scale": Vector3(z=0.2), "color": _WHITE, "text": text}
            add("ids", talker.id, Marker.TEXT_VIEW_FACING, pose=label, **lettering)
            if talker.side_open:
                ghost = place.pose(talker.mirror)
                add("mirrors", talker.id, Marker.SPHERE, pose=ghost, scale=_BALL, color=_MIRROR)
            if talker.id == state.current:
                start = place.pose(talker.azimuth, share=0.0)
                size = Vector3(x=0.85 * place.range_m, y=0.04, z=0.04)
                add("speaker", 0, Marker.ARROW, pose=start, scale=size, color=colour)

        shown = {(marker.ns, marker.id) for marker in markers}
        for name, number in sorted(self._shown - shown):
            markers.append(Marker(header=header, ns=name, id=number, action=Marker.DELETE))
        self._shown = shown
        return MarkerArray(markers=markers)
