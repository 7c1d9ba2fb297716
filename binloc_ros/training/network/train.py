"""Training the network for any head, and adapting it to one measured head."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from binloc_ros.core.head import Head
from binloc_ros.core.hearing.network import NetworkModel
from binloc_ros.core.hearing.network_layers import Widths
from binloc_ros.training.network import population
from binloc_ros.training.network.architecture import initial_weights
from binloc_ros.training.network.examples import LONG, SHORT, Batch, Examples
from binloc_ros.training.network.fit import Fit
from binloc_ros.training.network.population import ONE_HEAD, Population
from binloc_ros.training.network.sounds import Sounds
from binloc_ros.training.network.widening import widened
from binloc_ros.training.run import Run

_FIRST_RATE, _FURTHER_RATE = 3e-3, 1e-3
"""For a new network, and for one that has learnt already."""
_JUDGING_BATCHES, _JUDGING_ROOMS = 40, 64


def train(
    start: NetworkModel | None,
    widths: Widths,
    heads: Sequence[Head],
    sounds: Sounds,
    run: Run,
    left_out: Sequence[Head] = (),
    dev_sounds: Sounds | None = None,
) -> NetworkModel:
    """A network for any human-like head: `start` in layers of these `widths`, or a new one.

    It is judged on the `left_out` heads, which also calibrate front against back.
    """
    rng = run.rng
    everyone = population.like(heads, rng)
    weights = initial_weights(widths, rng)
    model = NetworkModel(widened(start.weights, weights) if start else weights, everyone.expected)
    trials: list[Batch] = []
    if left_out:
        strangers = everyone.strangers(left_out)
        examples = Examples(
            strangers, dev_sounds or sounds, np.random.default_rng(run.seed), _JUDGING_ROOMS
        )
        trials = [examples.batch(mix) for mix in (SHORT, LONG) * (_JUDGING_BATCHES // 2)]
    return _fit(model, Examples(everyone, sounds, rng), run, trials)


def adapt(model: NetworkModel, head: Head, sounds: Sounds, run: Run) -> NetworkModel:
    """`model`, trained further on this head alone."""
    alone = Population([head], ONE_HEAD)
    # The real head, in a real room, will differ from its measurements as a stranger's might, so
    # the trust in front against back stays as it is.
    model = replace(model, expected=alone.expected)
    return _fit(model, Examples(alone, sounds, run.rng), run, [])


def _fit(
    model: NetworkModel, examples: Examples, run: Run, trials: Sequence[Batch]
) -> NetworkModel:
    fit = Fit(model.weights)
    for done in fit.steps(
        examples, run.done, run.steps, _FIRST_RATE if run.is_first else _FURTHER_RATE
    ):
        if run.is_due(done):
            trust = fit.side_trust(trials) if trials else model.side_trust
            model = replace(model, weights=fit.weights, side_trust=trust)
            run.checkpoint(model, done, fit.judge(trials) if trials else {})
    return model
