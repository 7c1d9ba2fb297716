"""The localiser's layers, and their compiled forward pass. It steps on every second frame.

Two paths meet. The scene path reads the whole spectrum: it tells in which bands there is speech,
and front from back. The angle path runs the same few weights at each lateral angle, on that angle's
votes, and remembers what it found there. Sharing those weights is what lets a small network keep
several sources apart, and judge each by its own sound.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from binloc_ros.core.hearing.spectral_cues import BAND_INPUTS, BANDS, Cues
from binloc_ros.core.hearing.votes import LANES, LATERAL_COUNT, VOTE_BANDS, VOTES
from binloc_ros.core.kernels import aligned_zeros, kernel, subroutine
from binloc_ros.core.network import layers
from binloc_ros.core.network.layers import GROUPS, INPUTS, ONE, OUTPUTS, Layers

HINTS = 2
"""How many values the scene tells each angle."""
_REGIONS = 5
PER_ANGLE, _PER_BAND = 80, 32
"""Room, in whole panels, for two values at each lateral angle, and for one in each band."""


class Widths(NamedTuple):
    """The units in each layer: multiples of 16."""

    band: int = 32
    region: int = 64
    scene: int = 96
    evidence: int = 48
    memory: int = 32
    belief: int = 32

    @staticmethod
    def of(weights: Mapping[str, np.ndarray]) -> "Widths":
        """Those that these weights have."""
        names = "band", "region", "summary", "evidence", "neighbours", "belief"
        return Widths(*(weights[f"{name}_bias"].shape[-1] for name in names))

    def layers(self) -> dict[str, tuple[int, int, int]]:
        """The groups, inputs and outputs of each layer."""
        band, region, scene, evidence, memory, belief = self
        spectrum = _REGIONS * region
        return {
            "band": (BANDS, BAND_INPUTS, band),
            "region": (_REGIONS, BANDS // _REGIONS * band, region),
            "summary": (1, spectrum, scene),
            "scene_input": (1, scene, 3 * scene),
            "scene_state": (1, scene, 3 * scene),
            "present": (1, spectrum, evidence + PER_ANGLE + _PER_BAND),
            "context": (1, scene, belief + PER_ANGLE + _PER_BAND),
            "evidence": (1, VOTES + HINTS + VOTE_BANDS, evidence),
            "neighbours": (1, 3 * evidence, memory),
            "rivals": (1, 2 * evidence, memory),
            "memory_input": (1, memory, 3 * memory),
            "memory_state": (1, memory, 3 * memory),
            "overview": (1, 2 * memory, belief),
            "belief": (1, 3 * memory, belief),
        }

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Every array of weights. `places` let the shared layers know which angle they are at."""
        return layers.weight_shapes(self.layers()) | {
            "evidence_places": (LATERAL_COUNT, self.evidence),
            "belief_places": (LATERAL_COUNT, self.belief),
            "verdict": (2, 3 * self.belief),
        }


(
    _BAND, _REGION, _SUMMARY, _SCENE_INPUT, _SCENE_STATE, _PRESENT, _CONTEXT,
    _EVIDENCE, _NEIGHBOURS, _RIVALS, _MEMORY_INPUT, _MEMORY_STATE, _OVERVIEW, _BELIEF,
) = range(len(Widths().layers()))  # fmt: skip
_SCENE, _MEMORY, _EVIDENT, _BELIEVED, _NOW, _LATELY, _FIRST, _SECOND, _SPARE, _BUFFERS = range(10)
"""Rows of working memory. The first two are all that is remembered. The second to the fourth have
an empty angle at either end, so that every angle has two neighbours."""
_SKEW = 112
"""Rows that are whole pages apart would compete for the same places in the cache."""
_BATCH = 4
"""Steps for which the scene path's large layers are read from memory only once."""


class Forward:
    """The weights as the kernels read them, and their memory of one stream."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        sizes = Widths.of(weights).layers()
        self._layers = Layers(weights, list(sizes))
        self._extras = tuple(
            weights[name].ravel() for name in ("evidence_places", "belief_places", "verdict")
        )
        widest = max(max(inputs, 2 * outputs) for _, inputs, outputs in sizes.values())
        self._work = aligned_zeros((_BUFFERS, 2 * _BATCH * BANDS * widest + _SKEW))

    def reset(self) -> None:
        """Forget all steps so far."""
        self._work[:_EVIDENT] = 0

    def push(self, cues: Cues) -> np.ndarray:
        """Logits [steps, 2, LATERAL_COUNT] of "a talker is here" and of "in front"."""
        logits = np.empty((len(cues.votes), 2, LATERAL_COUNT), np.float32)
        _forward(
            self._layers.weights, self._layers.shapes, *self._extras, self._work, *cues, logits
        )
        return logits


@kernel
def _forward(
    weights: np.ndarray, shapes: np.ndarray, evidence_places: np.ndarray, belief_places: np.ndarray,
    verdict: np.ndarray, work: np.ndarray, bands: np.ndarray, votes: np.ndarray,
    logits: np.ndarray,
) -> None:  # fmt: skip
    for start in range(0, len(logits), _BATCH):
        steps = min(len(logits) - start, _BATCH)
        _scene_path(weights, shapes, work, bands[start * BANDS * BAND_INPUTS :], steps)
        for step in range(steps):
            now = work[_NOW, step * shapes[_PRESENT, OUTPUTS] :]
            lately = work[_LATELY, step * shapes[_CONTEXT, OUTPUTS] :]
            _gather(shapes, now, lately, votes[start + step], work[_FIRST])
            _remember(weights, shapes, evidence_places, work, now)
            _decide(weights, shapes, belief_places, verdict, work, lately, logits[start + step])


@subroutine
def _scene_path(
    weights: np.ndarray, shapes: np.ndarray, work: np.ndarray, bands: np.ndarray, steps: int
) -> None:
    """What each step's spectrum says now, and what the scene has lately been like."""
    first, second, width = work[_FIRST], work[_SECOND], shapes[_SUMMARY, OUTPUTS]
    layers.linear(weights, shapes[_BAND], bands, steps, first)
    layers.rectify(first, steps * shapes[_REGION, GROUPS] * shapes[_REGION, INPUTS])
    layers.linear(weights, shapes[_REGION], first, steps, second)
    layers.rectify(second, steps * shapes[_SUMMARY, INPUTS])
    layers.linear(weights, shapes[_PRESENT], second, steps, work[_NOW])
    layers.linear(weights, shapes[_SUMMARY], second, steps, first)
    on_input, on_state = shapes[_SCENE_INPUT], shapes[_SCENE_STATE]
    for step in range(steps):
        summary = first[step * width :]
        layers.gru(weights, on_input, on_state, summary, ONE, work[_SCENE], work[_SPARE])
        layers.copy(work[_SCENE], width, second[step * width :])
    layers.linear(weights, shapes[_CONTEXT], second, steps, work[_LATELY])


@subroutine
def _gather(
    shapes: np.ndarray, now: np.ndarray, lately: np.ndarray, votes: np.ndarray, inputs: np.ndarray
) -> None:
    """A row of angles for each input: the votes, the scene's hints, and the voters who speak."""
    hints = now[shapes[_EVIDENCE, OUTPUTS] :]
    mask, context = hints[PER_ANGLE:], lately[shapes[_BELIEF, OUTPUTS] + PER_ANGLE :]
    for row in range(VOTES):
        layers.copy(votes[row], LANES, inputs[row * LANES :])
    for hint in range(HINTS):
        for angle in range(LATERAL_COUNT):
            inputs[(VOTES + hint) * LANES + angle] = hints[angle * HINTS + hint]
    for band in range(VOTE_BANDS):
        speech, out = (
            layers.sigmoid(mask[band] + context[band]),
            inputs[(VOTES + HINTS + band) * LANES :],
        )
        for angle in range(LANES):
            out[angle] = speech * votes[VOTES + band, angle]


@subroutine
def _remember(
    weights: np.ndarray, shapes: np.ndarray, places: np.ndarray, work: np.ndarray, now: np.ndarray
) -> None:
    """Set each angle's evidence against its neighbours' and all the others', and remember it."""
    angles, width, narrow = (
        np.intp(LATERAL_COUNT),
        shapes[_EVIDENCE, OUTPUTS],
        shapes[_RIVALS, OUTPUTS],
    )
    first, second, spare = work[_FIRST], work[_SECOND], work[_SPARE]
    evidence = work[_EVIDENT, width:]
    layers.linear_by_column(weights, shapes[_EVIDENCE], first, np.intp(LANES), angles, evidence)
    _activate(evidence, width, places, now)
    layers.across(weights, shapes[_NEIGHBOURS], work[_EVIDENT], angles, first)
    layers.pool(evidence, angles, width, spare)
    layers.linear(weights, shapes[_RIVALS], spare, ONE, second)
    layers.add(first, angles, narrow, second)
    on_input, on_state = shapes[_MEMORY_INPUT], shapes[_MEMORY_STATE]
    layers.gru(weights, on_input, on_state, first, angles, work[_MEMORY, narrow:], spare)


@subroutine
def _decide(
    weights: np.ndarray, shapes: np.ndarray, places: np.ndarray, verdict: np.ndarray,
    work: np.ndarray, lately: np.ndarray, logits: np.ndarray,
) -> None:  # fmt: skip
    """Judge each angle by its own memory, its neighbours', all the others' and the scene's."""
    angles, width, narrow = (
        np.intp(LATERAL_COUNT),
        shapes[_BELIEF, OUTPUTS],
        shapes[_RIVALS, OUTPUTS],
    )
    shared, belief = work[_SECOND], work[_BELIEVED, width:]
    layers.pool(work[_MEMORY, narrow:], angles, narrow, work[_SPARE])
    layers.linear(weights, shapes[_OVERVIEW], work[_SPARE], ONE, shared)
    layers.add(shared, ONE, width, lately)
    layers.across(weights, shapes[_BELIEF], work[_MEMORY], angles, belief)
    _activate(belief, width, places, shared)
    for output in range(2):
        taps = verdict[output * 3 * width :]
        for angle in range(LATERAL_COUNT):
            around = work[_BELIEVED, angle * width :]
            total = lately[width + output * LATERAL_COUNT + angle]
            for unit in range(np.uintp(3 * width)):
                total += around[unit] * taps[unit]
            logits[output, angle] = total


@subroutine
def _activate(units: np.ndarray, width: int, places: np.ndarray, shared: np.ndarray) -> None:
    """Add what is particular to each angle and what is common to all, and rectify."""
    layers.add(units, ONE, len(places), places)
    layers.add(units, np.intp(LATERAL_COUNT), width, shared)
    layers.rectify(units, len(places))
