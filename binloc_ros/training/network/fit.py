"""Training the network from nothing, and adapting it to one measured head."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy import optimize
from torch import Tensor
from torch.nn import functional

from binloc_ros.core.head import Head
from binloc_ros.core.hearing.network import NetworkModel
from binloc_ros.training.network.architecture import Network, State, initial_weights
from binloc_ros.training.network.examples import Batch, Examples
from binloc_ros.training.network.muon import Muon
from binloc_ros.training.network.population import ONE_HEAD, STRANGERS, Population, spheres
from binloc_ros.training.network.sounds import Sounds

Progress = Callable[[float], None]
"""Called with the fraction done."""

_SHORT, _MEDIUM, _LONG = (80, 60), (48, 100), (20, 240)
_BATCH_CYCLE = (_SHORT, _MEDIUM, _SHORT, _LONG)
"""Scenes and frames. Each long batch starts from the memories that the last one left, so that the
network learns to run for ever."""
_TRAINING_RATE, _FINISHING_RATE, _ADAPTING_RATE = 4e-3, 1e-3, 1.5e-3
_FINISHING_SHARE = 1 / 14
_THIN_EVERY = 3
_ADULT_EAR_SPACING = 0.175


def train(
    heads: Sequence[Head],
    left_out: Sequence[Head],
    sounds: Sounds,
    *,
    steps: int,
    seed: int,
    progress: Progress,
) -> NetworkModel:
    """A network for any human-like head. The `left_out` heads calibrate front against back."""
    rng = np.random.default_rng(seed)
    # Heads measured in one laboratory share its quirks, so a large set counts for less per head.
    sets = [head.name.partition("_")[0] for head in heads]
    weights = [Counter(sets)[name] ** -0.6 for name in sets]
    plain = spheres(_ADULT_EAR_SPACING, 8, rng)
    weights += [0.05 * sum(weights) / len(plain)] * len(plain)
    population = Population([*heads, *plain], STRANGERS, weights)

    last = round(steps * _FINISHING_SHARE)
    main = 1 - last / steps
    examples = Examples(population, sounds, rng)
    network = _fit(
        initial_weights(rng),
        examples,
        steps - last,
        _TRAINING_RATE,
        lambda done: progress(main * done),
    )
    # Bass is the easiest sign of speech. Once all else is learnt, learn to do without it.
    rng = np.random.default_rng([seed, 1])
    examples = Examples(population, sounds, rng, _THIN_EVERY)
    network = _fit(
        network.to_arrays(),
        examples,
        last,
        _FINISHING_RATE,
        lambda done: progress(main + (1 - main) * done),
    )
    model = NetworkModel(network.to_arrays(), population.expected)
    if not left_out:
        return model
    strangers = Population(left_out, replace(ONE_HEAD, mirrored=0.5), expected=model.expected)
    return replace(model, side_trust=_side_trust(network, Examples(strangers, sounds, rng)))


def adapt(
    model: NetworkModel, head: Head, sounds: Sounds, *, steps: int, seed: int, progress: Progress
) -> NetworkModel:
    """`model`, trained further on this head alone."""
    population = Population([head], ONE_HEAD)
    examples = Examples(population, sounds, np.random.default_rng(seed), _THIN_EVERY)
    network = _fit(model.weights, examples, steps, _ADAPTING_RATE, progress)
    # The real head, in a real room, will differ from its measurements as a stranger's might.
    return replace(model, weights=network.to_arrays(), expected=population.expected)


def _fit(
    weights: Mapping[str, np.ndarray],
    examples: Examples,
    steps: int,
    rate: float,
    progress: Progress,
) -> Network:
    torch.set_flush_denormal(True)
    network = Network(weights)
    named = list(network.weights.items())
    optimisers = [
        Muon([w for name, w in named if name.endswith("_weight")], rate, weight_decay=0.03),
        torch.optim.Adam(
            [w for name, w in named if not name.endswith("_weight")], rate, (0.9, 0.98)
        ),
    ]
    carried: State | None = None
    for step in range(steps):
        shape = _BATCH_CYCLE[step % len(_BATCH_CYCLE)]
        batch = examples.batch(*shape)
        logits, state = _hear(network, batch, carried if shape == _LONG else None)
        carried = state if shape == _LONG else carried
        network.zero_grad()
        familiar = batch.talkers * batch.familiar[:, None, None]
        (_presence_loss(logits, batch.talkers) + 2 * _side_loss(logits, familiar)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser in optimisers:  # A short warm-up, a plateau, and a long way down.
            optimiser.param_groups[0]["lr"] = rate * min(
                (step + 1) / 30, 1, (1 - step / steps) / 0.75
            )
            optimiser.step()
        progress((step + 1) / steps)
    torch.set_flush_denormal(False)
    return network


def _hear(network: Network, batch: Batch, state: State | None = None) -> tuple[Tensor, State]:
    return network(torch.from_numpy(batch.bands), torch.from_numpy(batch.votes), state)


def _presence_loss(logits: Tensor, talkers: np.ndarray) -> Tensor:
    """Is a talker at each lateral angle, and do they add up to the right number?"""
    present, logits = torch.from_numpy(talkers).sum(2).clamp(max=1), logits[:, :, 0]
    each = functional.binary_cross_entropy_with_logits(logits, present, reduction="none")
    losses = each.sum(-1) + 0.3 * (logits.sigmoid() - present).sum(-1).square()
    # A robot hears noise all day and speech now and then, so scenes without speech count for more.
    return (losses * torch.where(present.sum((0, 2)) > 0, 1.0, 2.5)).mean()


def _side_loss(logits: Tensor, talkers: np.ndarray) -> Tensor:
    """Where there is a talker, are they in front?"""
    front, back = torch.from_numpy(talkers).unbind(2)
    logits = logits[:, :, 1]
    return (
        (front * functional.softplus(-logits) + back * functional.softplus(logits)).sum(-1).mean()
    )


@torch.no_grad()
def _side_trust(network: Network, examples: Examples) -> float:
    """The scale of the front/back logit that best predicts these examples, and at most 1."""
    batches = (examples.batch(*_MEDIUM) for _ in range(40))
    heard = [(_hear(network, batch)[0], batch.talkers) for batch in batches]
    best = optimize.minimize_scalar(
        lambda trust: sum(float(_side_loss(logits * trust, talkers)) for logits, talkers in heard),
        bounds=(0, 1),
    )
    return float(best.x)
