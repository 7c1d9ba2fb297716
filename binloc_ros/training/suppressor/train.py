"""Fitting the suppressor to what the canceller leaves of simulated scenes."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from binloc_ros.core.echo.cues import BANDS
from binloc_ros.core.echo.suppressor import LAYERS, STATE, SuppressorModel
from binloc_ros.core.head import Head
from binloc_ros.core.network.layers import weight_shapes
from binloc_ros.training.descent import Descent
from binloc_ros.training.layers import Trainable, random_weights
from binloc_ros.training.network.sounds import Sounds
from binloc_ros.training.run import Run
from binloc_ros.training.suppressor import scenes
from binloc_ros.training.suppressor.examples import Example, example_of

STEPS = 1600
_RATE = 3e-3
_ROWS, _EXCERPT = 32, 150
"""A batch has so many excerpts, of so many steps."""
_BATCHES_FOR_A_SCENE, _SCENES_FOR_A_HEAD, _JUDGING_SHARE = 2, 8, 0.05
_FROM_THE_START = 0.1
"""This share of the excerpts begin with the robot's first word."""
_GAIN_WEIGHT = 12.0
_DISGUISE = 0.2
"""Each excerpt's cues are shifted by about so much, lest the network learn the scenes by heart."""


class Network(Trainable):
    """`core.echo.suppressor.judge`, for many scenes at once."""

    def forward(self, cues: Tensor) -> Tensor:
        """Logits [steps, rows, BANDS + 1], from cues [steps, rows, BANDS, CUE_COUNT]."""
        steps, rows = cues.shape[:2]
        padded = functional.pad(cues, (0, 0, 1, 1))
        around = torch.cat([padded[:, :, :-2], cues, padded[:, :, 2:]], 3)
        local = self.linear("local", around.flatten(0, 2)).relu_().view(steps * rows, -1)
        gathered = self.linear("gather", local).relu_().view(steps, rows, -1)
        memory = self.remember("memory", gathered, torch.zeros(rows, STATE))
        logits = self.linear("out", torch.cat([local, memory.flatten(0, 1)], 1))
        return logits.view(steps, rows, -1)[..., : BANDS + 1]


def train(
    start: SuppressorModel | None,
    heads: Sequence[Head],
    sounds: Sounds,
    run: Run,
    left_out: Sequence[Head],
    dev_sounds: Sounds,
) -> SuppressorModel:
    """`start` trained further, or a new suppressor. It is judged on the `left_out` heads."""
    rng, count = run.rng, -(-run.steps // _BATCHES_FOR_A_SCENE)
    examples = make_examples(heads, sounds, count, rng)
    judging = round(_JUDGING_SHARE * count) if left_out else 0
    return fit(start, examples, make_examples(left_out, dev_sounds, judging, rng), run)


def make_examples(
    heads: Sequence[Head], sounds: Sounds, count: int, rng: np.random.Generator
) -> list[Example]:
    """So many scenes in which the robot's voice was found."""
    weights = {name: np.zeros(shape, np.float32) for name, shape in weight_shapes(LAYERS).items()}
    examples: list[Example] = []
    while len(examples) < count:
        head = heads[len(examples) // _SCENES_FOR_A_HEAD % len(heads)]
        example = example_of(scenes.draw(head, sounds, rng), weights)
        examples += [example] if len(example.cues) >= _EXCERPT else []
    return examples


def fit(
    start: SuppressorModel | None, examples: Sequence[Example], trials: Sequence[Example], run: Run
) -> SuppressorModel:
    """Descend on random excerpts of the examples."""
    rng = run.rng
    model = start or SuppressorModel(random_weights(weight_shapes(LAYERS), rng, ("out",)))
    network = Network(model.weights)
    descent = Descent(network, run.done, run.steps, _RATE)
    while descent.done < run.steps:
        cues, targets = _batch(examples, rng)
        _loss(network(cues), targets).backward()
        descent.step(longest=1.0)
        if run.is_due(descent.done):
            model = SuppressorModel(descent.average.to_arrays())
            run.checkpoint(model, descent.done, _judge(descent.average, trials) if trials else {})
    return model


def _batch(examples: Sequence[Example], rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    excerpts = []
    for index in rng.integers(len(examples), size=_ROWS):
        cues, targets = examples[index]
        first = rng.integers(len(cues) - _EXCERPT + 1) * (rng.random() > _FROM_THE_START)
        excerpts.append((cues[first : first + _EXCERPT], targets[first : first + _EXCERPT]))
    cues, targets = (np.stack(column, 1) for column in zip(*excerpts, strict=True))
    shift = torch.from_numpy(_DISGUISE * rng.standard_normal(cues.shape[1:], np.float32))
    return torch.from_numpy(cues).float().add_(shift), torch.from_numpy(targets).float()


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    gains = functional.mse_loss(logits[..., :BANDS].sigmoid(), targets[..., :BANDS])
    presence = functional.binary_cross_entropy_with_logits(logits[..., BANDS], targets[..., BANDS])
    return _GAIN_WEIGHT * gains + presence


def _judge(network: Network, trials: Sequence[Example]) -> dict[str, float]:
    """The loss, and in percent the steps in which a visitor is missed, and is imagined."""
    logits = torch.cat([network(torch.from_numpy(x.cues[:, None]).float()) for x in trials])[:, 0]
    targets = torch.from_numpy(np.concatenate([x.targets for x in trials])).float()
    said, is_there = logits[:, BANDS] > 0, targets[:, BANDS] > 0
    return {
        "loss": float(_loss(logits, targets)),
        "missed": 100 * float((~said)[is_there].float().mean()),
        "imagined": 100 * float(said[~is_there].float().mean()),
    }
