"""Deaths: of a talker who was never real, who has long been silent, or who is another."""

import math

from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.hypotheses import is_walking, likeliest, likeliest_on, side_weight
from binloc_ros.core.tracking.kalman import merge, wrapped
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.settings import MAX_TALKERS
from binloc_ros.core.tracking.state import AZIMUTH, FREE, KINDS, TENTATIVE, Tracks
from binloc_ros.core.tracking.talkers import SIDE_SURE

_SAME_PLACE = math.radians(7.0)
_LEANS = 0.6
_FAINTLY = 0.1
_VAGUE_SIGMAS = 1.5


@subroutine
def is_gone(tracks: Tracks, row: int, timeout_s: float, model: Parameters) -> bool:
    """Whether a tentative talker is disproved, or any talker has been silent too long."""
    is_disproved = tracks.id[row] == TENTATIVE and tracks.evidence_s[row] < -model.disproof_s
    return is_disproved or tracks.silent_s[row] > timeout_s


@subroutine
def join_elder(tracks: Tracks, row: int, model: Parameters) -> None:
    """If a talker turns out to stand where an older one does, that one carries on for both."""
    weight, is_tentative = tracks.weight[row], tracks.id[row] == TENTATIVE
    is_too_new = is_tentative and tracks.evidence_s[row] < model.proof_s / 2
    if is_too_new or tracks.heard[row] < model.bar or is_walking(weight):
        return
    best = likeliest(weight)
    mean, covariance = tracks.mean[row, best], tracks.covariance[row, best]
    leans = side_weight(weight, best // KINDS) > _LEANS
    for elder in range(MAX_TALKERS):
        is_older = tracks.id[elder] >= 0 and (is_tentative or tracks.id[elder] < tracks.id[row])
        if not is_older or is_walking(tracks.weight[elder]):
            continue
        for side in range(2):
            h, chance = (
                likeliest_on(tracks.weight[elder], side),
                side_weight(tracks.weight[elder], side),
            )
            variance = tracks.covariance[elder, h, AZIMUTH, AZIMUTH]
            apart = abs(wrapped(tracks.mean[elder, h, AZIMUTH] - mean[AZIMUTH]))
            # One whose side is an even chance may be the mirror image of a settled, silent talker.
            is_alike = leans or chance < SIDE_SURE or tracks.heard[elder] > _FAINTLY
            is_near = apart < _SAME_PLACE and is_alike
            is_vague = max(apart / _VAGUE_SIGMAS, _SAME_PLACE) ** 2 < variance
            if chance > 1 - SIDE_SURE and (is_near or is_vague):
                share = variance / (variance + covariance[AZIMUTH, AZIMUTH])
                merge(tracks.mean[elder, h], tracks.covariance[elder, h], mean, covariance, share)
                tracks.heard[elder] = min(tracks.heard[elder] + tracks.heard[row], 1.0)
                tracks.speaking[elder] = max(tracks.speaking[elder], tracks.speaking[row])
                tracks.id[row] = FREE
                return
