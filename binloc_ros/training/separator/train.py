"""Fitting the separator to a stream of mixtures."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np
import torch

from binloc_ros.core.head import Head
from binloc_ros.core.separation.network import SeparatorModel, Widths
from binloc_ros.training.descent import Descent
from binloc_ros.training.network import population
from binloc_ros.training.network.sounds import Sounds
from binloc_ros.training.run import Run
from binloc_ros.training.separator.architecture import Network, initial_weights
from binloc_ros.training.separator.examples import Batch, Examples
from binloc_ros.training.separator.loss import PLAIN, loss

_FIRST_RATE, _FURTHER_RATE = 2.5e-3, 1e-3
_FRESH_EVERY = 2
"""The other batches start from the memories that the last one left, so that it can run for ever."""
_JUDGING_BATCHES, _ROOMS = 12, 24


def train(
    start: SeparatorModel | None,
    heads: Sequence[Head],
    sounds: Sounds,
    run: Run,
    left_out: Sequence[Head],
    dev_sounds: Sounds,
) -> SeparatorModel:
    """`start` trained further, or a new separator. It is judged on the `left_out` heads.

    It runs on the CPU, in half precision where that is faster.
    """
    rng = run.rng
    everyone, trials = population.like(heads, rng), []
    if left_out:
        strangers, same = everyone.strangers(left_out), np.random.default_rng(run.seed)
        examples = Examples(strangers, dev_sounds, same, _ROOMS)
        trials = [examples.batch() for _ in range(_JUDGING_BATCHES)]
    examples = Examples(everyone, sounds, rng, min(_ROOMS, run.steps))
    model = start or SeparatorModel(initial_weights(Widths(), rng))
    network, carried = Network(model.weights), None
    descent = Descent(network, run.done, run.steps, _FIRST_RATE if run.is_first else _FURTHER_RATE)
    is_fast = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    while descent.done < run.steps:
        batch = examples.batch()
        torch.set_flush_denormal(True)
        with torch.autocast("cpu", torch.bfloat16, enabled=is_fast):
            mask, said, carried = network(batch, carried if descent.done % _FRESH_EVERY else None)
        loss(mask, said, batch)[0].backward()
        torch.set_flush_denormal(False)
        descent.step(longest=10.0)
        if run.is_due(descent.done):
            model = replace(model, weights=descent.average.to_arrays())
            run.checkpoint(model, descent.done, judge(descent.average, trials) if trials else {})
    return model


def judge(network: Network, batches: Sequence[Batch]) -> dict[str, float]:
    """The mean loss, and the median error's power in percent of the mixture's."""
    answers = ((*network(batch)[:2], batch) for batch in batches)
    losses, errors = zip(*starmap(loss, answers), strict=True)
    error = 100 * torch.cat(errors)[:, PLAIN].median()
    return {"loss": float(np.mean(losses)), "error": float(error)}
