"""What the network is asked for, and how well it does."""

import torch
from torch import Tensor
from torch.nn import functional

from binloc_ros.training.network.examples import Batch

_ELSEWHERE, _AT_A_NOISE, _WITH_NOBODY = 1.0, 2.5, 1.5
"""What is added to the cost of a false talker: away from every true one; where there is a noise;
and in a scene without speech, since a robot hears noise all day and speech now and then."""


def loss(logits: Tensor, mask: Tensor, batch: Batch) -> Tensor:
    """For the outputs of `Network`."""
    familiar = batch.talkers * batch.familiar[:, None, None]
    speech = functional.binary_cross_entropy_with_logits(mask, batch.speech)
    return _presence_loss(logits, batch) + 2.5 * side_loss(logits, familiar) + 4 * speech


def side_loss(logits: Tensor, talkers: Tensor) -> Tensor:
    """Where there is a talker, are they in front?"""
    (front, back), logits = talkers.unbind(2), logits[:, :, 1]
    return (
        (front * functional.softplus(-logits) + back * functional.softplus(logits)).sum(-1).mean()
    )


def false_talkers(logits: Tensor, batch: Batch) -> Tensor:
    """[steps, scenes]: how many talkers are heard where there is only a noise."""
    return (logits[:, :, 0].sigmoid() * batch.noisy).sum(-1)


def scores(logits: Tensor, batch: Batch) -> dict[str, Tensor]:
    """Pairs of sums, whose ratios say in plain terms how well the network does."""
    heard, present = logits[:, :, 0].sigmoid(), batch.talkers.sum(2)
    false = false_talkers(logits, batch) > 0.3
    ghost = _nearby(heard * (batch.clear - batch.noisy)).amax(-1) > 0.3
    front, back = (batch.talkers * batch.familiar[:, None, None]).unbind(2)
    wrong = torch.where(logits[:, :, 1] > 0, back, front)
    pairs = {
        "missed": (present * (_nearby(heard) < 0.3), present),
        "noise heard": (false, batch.noisy.amax(-1)),
        "ghosts": (ghost, torch.ones_like(ghost)),
        "wrong side": (wrong, front + back),
    }
    return {
        name: torch.stack([part.sum().float() for part in pair]) for name, pair in pairs.items()
    }


def _nearby(heard: Tensor) -> Tensor:
    """The sum over 10 degrees either way."""
    return functional.pad(heard, (2, 2)).unfold(-1, 5, 1).sum(-1)


def _presence_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Is a talker at each lateral angle, and do they add up to the right number?"""
    present, heard = batch.talkers.sum(2).clamp(max=1), logits[:, :, 0].sigmoid()
    nobody = (present.sum((0, 2)) == 0)[:, None]
    weight = 1 + _ELSEWHERE * batch.clear + _AT_A_NOISE * batch.noisy + _WITH_NOBODY * nobody
    each = functional.binary_cross_entropy_with_logits(
        logits[:, :, 0], present, weight, reduction="none"
    )
    # A few degrees of error cannot be helped on a strange head. Missing a talker is far worse.
    missed = -(present * _nearby(heard).clamp(1e-6, 1).log()).sum(-1)
    # One strong false talker is reported, where many faint ones are not.
    strong = false_talkers(logits, batch).square()
    return (each.sum(-1) + missed + 0.3 * (heard - present).sum(-1).square() + 7 * strong).mean()
