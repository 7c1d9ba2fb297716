"""Who keeps talking over the speaker."""

from binloc_ros.core.tracking.talkers import Talker, TrackState

# In states of 40 ms.
_ENOUGH, _MOST = 12.0, 20.0
"""Half a second of overlap makes a rival. Less is a word put in, or the end of the last turn."""
_FADING = 0.12


class Overlap:
    """Counts how much each talker has lately spoken at once with another."""

    def __init__(self) -> None:
        self._counts: dict[int, float] = {}

    def rival(self, state: TrackState) -> Talker | None:
        """Take in the next state, and give the speaker's rival, if they have one."""
        speaking = [talker.id for talker in state.talkers if talker.speaking]
        if len(speaking) < 2 and not self._counts:
            return None
        counts, self._counts = self._counts, {}
        for talker in state.talkers:
            overlaps = len(speaking) > 1 and talker.id in speaking
            count = counts.get(talker.id, 0.0) + (1.0 if overlaps else -_FADING)
            if count > 0:
                self._counts[talker.id] = min(count, _MOST)
        rivals = [talker for talker in state.talkers if self._counts.get(talker.id, 0) > _ENOUGH]
        if state.speaker not in rivals:
            return None
        return next((talker for talker in rivals if talker.id != state.current), None)
