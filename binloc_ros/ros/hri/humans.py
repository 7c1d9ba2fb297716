"""All that the tracker node does under /humans."""

from collections.abc import Callable

from geometry_msgs.msg import PoseArray
from hri_msgs.msg import IdsList

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import Faces
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.update import Update
from binloc_ros.ros.detections import Placement
from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.hri.matches import Matches
from binloc_ros.ros.hri.voices import Voices
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import HeadSettings, OutputSettings
from binloc_ros.ros.transforms import Transforms

_PERIOD_NS = 200_000_000


class Humans:
    """Publishes voices, and matches them with the faces that another node tracks."""

    def __init__(
        self, node: BinlocNode, tracker: Tracker, to_faces: Callable[[PoseArray], Faces]
    ) -> None:
        """The faces also tell the `tracker` which side its talkers are on."""
        self._node, self._tracker, self._to_faces = node, tracker, to_faces
        self._voices, self._matches, self._transforms = (
            Voices(node),
            Matches(node),
            Transforms(node),
        )
        self._faces: list[str] = []
        self._tracked = node.subscribe(IdsList, "/humans/faces/tracked", self._see, True, depth=1)
        self._published_ns = 0
        self._place: Placement | None = None
        self._problem = ""

    def push(self, update: Update, place: Placement) -> None:
        """Follow an update of the tracker's."""
        self._place = place
        for state in update.states:
            if self._voices.follow(state) or abs(state.stamp_ns - self._published_ns) >= _PERIOD_NS:
                self._publish(state.stamp_ns, place)
        self._voices.hear(update.speech)

    def clear(self) -> None:
        """Nobody is tracked, as the audio has stopped or the talkers are forgotten."""
        if self._place and self._voices.follow(TrackState(self._published_ns, 0.0, None, ())):
            self._publish(self._published_ns, self._place)

    def report(self, report: Report) -> None:
        """Say why a face could not be placed."""
        if self._problem:
            report.warnings["hri"] = f"a face is not matched with voices: {self._problem}"
        self._problem = ""

    def _see(self, message: IdsList) -> None:
        self._faces = list(message.ids)

    def _publish(self, stamp_ns: int, place: Placement) -> None:
        self._published_ns = stamp_ns
        self._voices.publish(stamp_ns, place)
        self._node.poll(self._tracked)
        voices = self._voices.by_talker.values()
        self._matches.keep_only({voice.id for voice in voices}, self._faces)
        # A silent talker may have left, so a face in their place proves nothing.
        if self._faces and (speaking := [voice for voice in voices if voice.talker.speaking]):
            azimuths = self._azimuths(stamp_ns, place)
            self._tracker.expect(Faces(stamp_ns, list(azimuths.values())))
            for voice in speaking:
                self._matches.propose(voice, azimuths)

    def _azimuths(self, now_ns: int, place: Placement) -> dict[str, float]:
        settings, azimuths = self._node.settings, {}
        frames = (
            settings[HeadSettings].head_frame,
            settings[OutputSettings].fixed_frame,
            place.frame,
        )
        self._transforms.take(now_ns)
        for face in self._faces:
            try:
                seen = self._to_faces(self._transforms.locate(f"face_{face}", frames))
            except BinlocError as error:
                self._problem = str(error)
            else:
                nose = self._tracker.body.nose(seen.stamp_ns) if seen.from_nose else 0.0
                azimuths[face] = nose + seen.azimuth[0]
        return azimuths
