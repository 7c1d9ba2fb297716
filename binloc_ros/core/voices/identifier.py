"""Gives each talker the voice that speaks in their place."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from binloc_ros.core.events import Forget
from binloc_ros.core.speech import Speech
from binloc_ros.core.tracking.pending import Pending
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turns import PAUSE_NS
from binloc_ros.core.voices.excerpts import Excerpts
from binloc_ros.core.voices.features import BANDS
from binloc_ros.core.voices.gallery import KEPT_NS, Gallery
from binloc_ros.core.voices.network import CONTEXT, VoiceModel
from binloc_ros.core.voices.prints import Print

_RECENT = 4
"""So many excerpts are compared with the rest of the turn, in case somebody else has taken over."""
_TAKEN_OVER = -3.0
_MOST_EXCERPTS = 30.0
_NEW_PLACE, _ELSEWHERE = 1.0, -2.0
"""Prior log odds: of a new voice at a new place, and of one that has only just spoken from another
direction. A seat never vouches for its last voice, which a stranger would then be given."""
_APART = 0.4
"""In the sine of the angle from the nose, which a mirror image shares."""
_SWEEP_NS = 1_000_000_000


class _Turn:
    """What has been heard at one place since the last long pause."""

    def __init__(self, model: VoiceModel, prior: dict[int | None, float]) -> None:
        self.excerpts, self._prior = Excerpts(model), prior
        self.voice: int | None = None
        self.spoke_ns = 0
        self._is_settled = False
        """Whether the voice's print holds this turn, and so can no longer speak against it."""
        self._recent: deque[Print] = deque()
        self._earlier = self._unlearnt = Print()

    def hear(self, excerpt: Print, gallery: Gallery) -> None:
        """Take in one more excerpt, and name the voice if that is now sure."""
        self._recent.append(excerpt)
        known = gallery.numbers
        if len(self._recent) > _RECENT:
            oldest = self._recent.popleft()
            self._earlier = (self._earlier + oldest).at_most(_MOST_EXCERPTS)
            self._unlearnt += oldest
        recent = sum(self._recent, Print())
        if self._earlier.excerpts and recent.odds(self._earlier) < _TAKEN_OVER:
            self._teach(gallery)
            self.voice, self._earlier = None, Print()
        if self.voice not in gallery or not self._is_settled:
            voice = gallery.name(recent + self._earlier, self._prior, self.spoke_ns)
            if voice is not None:
                self._is_settled = voice >= known
                self.voice = voice
        if self._unlearnt.excerpts >= _MOST_EXCERPTS:
            self._teach(gallery)

    def end(self, gallery: Gallery) -> None:
        """Let the voice's print learn from all that is left."""
        self._unlearnt = sum(self._recent, self._unlearnt)
        self._teach(gallery)

    def _teach(self, gallery: Gallery) -> None:
        if self.voice is not None:
            gallery.learn(self.voice, self._unlearnt, self.spoke_ns)
        self._unlearnt, self._is_settled = Print(), True


class Identifier:
    """States and speech in, the same states with voices out.

    Every turn begins with no voice, since anybody may have taken the seat. A silent talker keeps
    that of their last turn, until it speaks somewhere else.
    """

    _now_ns: int

    def __init__(self, model: VoiceModel) -> None:
        self._model = model
        self.reset()
        model.embed(np.zeros((CONTEXT + 2, BANDS), np.float32))  # No audio waits for the compiler.

    def push(self, state: TrackState, speech: Iterable[Speech]) -> TrackState:
        """Take one state, with the `speech` that the separator gave for it alone."""
        now_ns, gallery = state.stamp_ns, self.gallery
        if self._forgets.take(now_ns) or now_ns < self._now_ns:
            self.forget()
        self._now_ns = now_ns
        if not 0 <= now_ns - self._swept_ns < _SWEEP_NS:
            self._sweep(state)
        for id, turn in list(self._turns.items()):
            if now_ns - turn.spoke_ns > PAUSE_NS:
                self._turns.pop(id).end(gallery)
        for talker in state.talkers:
            if talker.speaking:
                if talker.id not in self._turns:
                    self._turns[talker.id] = _Turn(self._model, self._prior(talker, state))
                self._turns[talker.id].spoke_ns = now_ns
        for piece in speech:
            if piece.id in self._turns:
                self._turns[piece.id].excerpts.push(piece.samples)
        for id, turn in self._turns.items():
            if turn.spoke_ns == now_ns:
                for excerpt in turn.excerpts.take():
                    turn.hear(excerpt, gallery)
                    self._place(id, turn.voice)
        if not self._voices:
            return state
        voices = self._voices
        talkers = [
            talker._replace(voice=voice) if (voice := voices.get(talker.id)) in gallery else talker
            for talker in state.talkers
        ]
        return TrackState(now_ns, state.head, state.current, tuple(talkers))

    def expect(self, forget: Forget) -> None:
        """Forget all voices once the states have reached this stamp."""
        self._forgets.push(forget)

    def forget(self) -> None:
        """Drop every print now. Numbers are not used again."""
        self.gallery.forget()
        self._turns: dict[int, _Turn] = {}
        self._voices: dict[int, int | None] = {}

    def reset(self) -> None:
        """Forget everything."""
        self.gallery = Gallery()
        self._forgets: Pending[Forget] = Pending()
        self._now_ns = self._swept_ns = 0
        self.forget()

    def _prior(self, talker: Talker, state: TrackState) -> dict[int | None, float]:
        """Who is likely to begin a turn here. The place has no voice until that is heard."""
        prior: dict[int | None, float] = {None: _NEW_PLACE * (talker.id not in self._voices)}
        self._voices[talker.id], sine = None, math.sin(talker.azimuth - state.head)
        for other in state.talkers:
            voice = self._turns[other.id].voice if other.id in self._turns else None
            if voice is not None and abs(math.sin(other.azimuth - state.head) - sine) > _APART:
                prior[voice] = _ELSEWHERE
        return prior

    def _place(self, id: int, voice: int | None) -> None:
        """Whoever speaks here has left the places where nobody does."""
        if voice != self._voices.get(id):
            for at, who in self._voices.items():
                if who == voice and at not in self._turns:
                    self._voices[at] = None
            self._voices[id] = voice

    def _sweep(self, state: TrackState) -> None:
        """Drop old prints, and the talkers whom the tracker has dropped."""
        self._swept_ns, ids = state.stamp_ns, {talker.id for talker in state.talkers}
        self.gallery.forget(state.stamp_ns - KEPT_NS)
        self._voices = {id: voice for id, voice in self._voices.items() if id in ids}
