"""Fitting the voices' network to tell the training speakers apart."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import torch
from scipy.cluster.vq import kmeans
from torch import Tensor
from torch.nn import functional

from binloc_ros.core.head import Head
from binloc_ros.core.voices.network import COHORT, VoiceModel, Widths
from binloc_ros.training.descent import Descent
from binloc_ros.training.network import population
from binloc_ros.training.network.sounds import Sounds
from binloc_ros.training.run import Run
from binloc_ros.training.voices.architecture import Network, initial_weights
from binloc_ros.training.voices.examples import Examples
from binloc_ros.training.voices.teacher import Teacher, targets

STEPS = 5400
_FIRST_RATE, _FURTHER_RATE = 4e-3, 1e-3
_MARGIN, _TEACHER_WEIGHT = 0.2, 10.0
_COHORT_BATCHES = 16
_JUDGING_BATCHES, _JUDGED_FRAMES = 8, 100

Batch = tuple[np.ndarray, np.ndarray]


def train(
    start: VoiceModel | None,
    heads: Sequence[Head],
    speakers: Sequence[np.ndarray],
    sounds: Sounds,
    run: Run,
    left_out: Sequence[Head],
    dev_speakers: Sequence[np.ndarray],
    teacher: Teacher | None = None,
) -> VoiceModel:
    """`start` trained further, or a new network. It is judged on the `left_out` heads.

    With a `teacher`, it also learns where that puts each voice. It runs on the CPU, in half
    precision where that is faster.
    """
    rng = run.rng
    everyone, trials = population.like(heads, rng), []
    if dev_speakers:
        strangers, same = everyone.strangers(left_out or heads), np.random.default_rng(run.seed)
        examples = Examples(dev_speakers, strangers, sounds, same, speeds=[1.0])
        trials = [examples.batch(_JUDGED_FRAMES) for _ in range(_JUDGING_BATCHES)]
    examples = Examples(speakers, everyone, sounds, rng)
    weights = start.weights if start else initial_weights(Widths(), rng)
    width = Widths.of(weights).embedding
    centres = rng.normal(0, 0.05, (examples.voices, width))
    taught = targets(teacher, speakers, width) if teacher else None
    network = Network(weights, centres.astype(np.float32))
    descent = Descent(network, run.done, run.steps, _FIRST_RATE if run.is_first else _FURTHER_RATE)
    is_fast = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    half, loss = partial(torch.autocast, "cpu", torch.bfloat16, enabled=is_fast), 0.0
    recent: deque[Batch] = deque(maxlen=_COHORT_BATCHES)
    model = start
    while descent.done < run.steps:
        recent.append(examples.batch())
        features, voices = map(torch.from_numpy, recent[-1])
        with half():
            embeddings = network(features.bfloat16() if is_fast else features)
            error = network.loss(embeddings, voices, _MARGIN * min(4 * descent.done / run.steps, 1))
        if taught is not None:
            error += _TEACHER_WEIGHT * (
                1 - functional.cosine_similarity(embeddings, taught[voices]).mean()
            )
        error.backward()
        with half():
            descent.step(longest=10.0)
        loss += 0.05 * (error.item() - loss)
        if run.is_due(descent.done):
            model = with_cohort(descent.average, recent)
            scores = (
                {"loss": loss, "equal error": equal_error(descent.average, trials)}
                if trials
                else {}
            )
            run.checkpoint(model, descent.done, scores)
    assert model
    return model


def with_cohort(network: Network, batches: Iterable[Batch]) -> VoiceModel:
    """Its weights, and the centres of a clustering of these examples."""
    means = kmeans(_embedded(network, batches).numpy(), COHORT, iter=1, seed=0)[0]
    cohort = np.resize(means / np.linalg.norm(means, axis=1)[:, None], (COHORT, means.shape[1]))
    return VoiceModel.from_arrays(network.to_arrays() | {"cohort": cohort})


def equal_error(network: Network, batches: Sequence[Batch]) -> float:
    """The percentage of pairs judged wrongly, where as many are taken for one voice as for two."""
    voices, unit = np.concatenate([each for _, each in batches]), _embedded(network, batches)
    pairs = np.triu_indices(len(voices), 1)
    is_same = (voices[:, None] == voices)[pairs][(unit @ unit.T).numpy()[pairs].argsort()]
    missed, accepted = is_same.cumsum() / is_same.sum(), 1 - (~is_same).cumsum() / (~is_same).sum()
    return float(100 * np.maximum(missed, accepted).min())


def _embedded(network: Network, batches: Iterable[Batch]) -> Tensor:
    return functional.normalize(torch.cat([network(torch.from_numpy(x)) for x, _ in batches]))
