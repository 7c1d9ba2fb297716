"""/humans/candidate_matches: which tracked face each voice may belong to."""

from collections.abc import Collection, Mapping

from hri_msgs.msg import IdsMatch

from binloc_ros.core.face_matches import face_probabilities
from binloc_ros.ros.hri.voices import Voice
from binloc_ros.ros.node import BinlocNode

_LEAST = 0.05


class Matches:
    """A person manager keeps a match until it is told a confidence of 0, or either id goes."""

    def __init__(self, node: BinlocNode) -> None:
        self._publisher = node.advertise(IdsMatch, "/humans/candidate_matches")
        self._proposed: set[tuple[str, str]] = set()

    def propose(self, voice: Voice, faces: Mapping[str, float]) -> None:
        """Given the faces' azimuths in the fixed frame, while the voice speaks."""
        chances = face_probabilities(voice.talker, list(faces.values()))
        for face, chance in zip(faces, chances.tolist(), strict=True):
            if chance >= _LEAST:
                self._proposed.add((voice.id, face))
                self._publish(voice.id, face, chance)
            elif (voice.id, face) in self._proposed:
                self._withdraw(voice.id, face)

    def keep_only(self, voices: Collection[str], faces: Collection[str]) -> None:
        """Withdraw the matches of ids that are no longer tracked."""
        for voice, face in sorted(self._proposed):
            if voice not in voices or face not in faces:
                self._withdraw(voice, face)

    def _withdraw(self, voice: str, face: str) -> None:
        self._proposed.remove((voice, face))
        self._publish(voice, face, 0.0)

    def _publish(self, voice: str, face: str, confidence: float) -> None:
        match = IdsMatch(id1=voice, id1_type=IdsMatch.VOICE, id2=face, id2_type=IdsMatch.FACE)
        match.confidence = confidence
        self._publisher.publish(match)
