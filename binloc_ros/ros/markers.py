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
_LOOKS = {  # Shape, size, and how far out it stands as a share of the range.
    "talkers": (Marker.SPHERE, _BALL, 1.0),
    "mirrors": (Marker.SPHERE, _BALL, 1.0),
    "ids": (Marker.TEXT_VIEW_FACING, Vector3(z=0.2), 1.0),
    "speaker": (Marker.ARROW, Vector3(y=0.04, z=0.04), 0.0),
}


class Markers:
    """Draws a ball and an id for each talker, a ghost at an open mirror, and an arrow."""

    def __init__(self) -> None:
        self._shown: dict[tuple[str, int], Marker] = {}

    def draw(self, state: TrackState, place: Placement) -> MarkerArray:
        """The markers of this state, and deletions of those that have gone since the last."""
        header = to_header(state.stamp_ns, place.frame)
        gone, self._shown = self._shown, {}

        def add(name: str, number: int, azimuth: float, colour: ColorRGBA) -> Marker:
            shape, size, share = _LOOKS[name]
            marker = gone.pop((name, number), None) or Marker(
                ns=name, id=number, type=shape, scale=size, lifetime=_LIFETIME
            )
            marker.header, marker.color = header, colour
            place.put(marker.pose, azimuth, share)
            self._shown[name, number] = marker
            return marker

        for talker in state.talkers:
            colour = _SPEAKING if talker.speaking else _SILENT
            place.put_talker(add("talkers", talker.id, talker.azimuth, colour).pose, talker)
            label = add("ids", talker.id, talker.azimuth, _WHITE)
            place.put_talker(label.pose, talker)
            label.text = f"{talker.id}{'?' if talker.side_open else ''}"
            label.pose.position.z += _BALL.z
            if talker.side_open:
                add("mirrors", talker.id, talker.mirror, _MIRROR)
            if talker.id == state.current:
                range_m = talker.position.range_m if talker.position else place.range_m
                add("speaker", 0, talker.azimuth, colour).scale.x = 0.85 * range_m

        for marker in gone.values():
            marker.header, marker.action = header, Marker.DELETE
        return MarkerArray(markers=[*self._shown.values(), *gone.values()])
