"""Associate: share each peak's mass among the talkers who could have made it, and nobody."""

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.observation import likelihood, peak_at
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.settings import MAX_TALKERS
from binloc_ros.core.tracking.state import FREE, MOST_PEAKS, NOBODY, TENTATIVE, Peaks, Tracks, View


@subroutine
def associate(
    peaks: Peaks,
    tracks: Tracks,
    view: View,
    speaker: int,
    weight: float,
    is_seated: bool,
    model: Parameters,
    traits: Traits,
) -> None:
    """Add the shares under one particle's `view`, times its `weight`, to those of the peaks.

    The highest peak is dealt first, and a talker can make no more than one talker's mass in all.
    A particle that has sampled the `speaker` of that peak favours them.
    """
    claim, room = tracks.work[0], tracks.work[1]
    for row in range(MAX_TALKERS):
        room[row] = 0.0 if tracks.id[row] == FREE else 1.0
    newcomer = model.unseated if is_seated else model.newcomer
    for index in range(MOST_PEAKS):
        peak, claims = peak_at(peaks, index), newcomer
        if peak.mass == 0:
            return
        for row in range(MAX_TALKERS):
            speaking = tracks.speaking[row]
            if index == 0 and speaker != NOBODY:
                speaking = 1.0 if row == speaker else 0.0
            claim[row] = room[row] * (model.onset + speaking)
            if claim[row] > 0:
                hypotheses = tracks.weight[row], tracks.mean[row], tracks.covariance[row]
                claim[row] *= likelihood(*hypotheses, peak, view, model, traits)
                claim[row] *= model.tentative if tracks.id[row] == TENTATIVE else 1.0
                claims += claim[row]
        for row in range(MAX_TALKERS):
            share = min(peak.mass * claim[row] / claims, room[row])
            room[row] -= share
            peaks.share[index, row] += weight * share
        peaks.share[index, NOBODY] += weight * peak.mass * newcomer / claims
