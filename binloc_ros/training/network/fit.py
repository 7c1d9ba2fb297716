"""Fitting the network's weights to a stream of examples."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from scipy import optimize

from binloc_ros.training.descent import Descent
from binloc_ros.training.network.architecture import Network, State
from binloc_ros.training.network.examples import LONG, SHORT, Batch, Examples, Mix
from binloc_ros.training.network.loss import false_talkers, loss, scores, side_loss

_FRESH_EVERY = 3
"""The other long batches start from the memories that the last one left, so that the network
learns to run for ever."""


class Fit:
    """A network in training, on a GPU if there is one."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._network = Network(weights).to(self._device)
        self._average = Network(weights).to(self._device).requires_grad_(False)

    @property
    def weights(self) -> dict[str, np.ndarray]:
        """A copy, as they are now."""
        return self._average.to_arrays()

    def steps(self, examples: Examples, done: int, steps: int, rate: float) -> Iterator[int]:
        """Learn from a short and a long batch at a time, and yield how many of `steps` are done."""
        descent = Descent(self._network, done, steps, rate)
        self._average = descent.average
        carried: State | None = None
        for step in range(done, steps):
            self._learn(examples, SHORT, None)
            carried = self._learn(examples, LONG, carried if step % _FRESH_EVERY else None)
            descent.step(longest=2.0)
            yield step + 1

    def judge(self, batches: Sequence[Batch]) -> dict[str, float]:
        """The mean loss, and then each of `loss.scores` in percent."""
        losses, counts = [], []
        for batch in map(self._on_device, batches):
            logits, mask, _ = self._average(*batch[:3])
            losses.append(float(loss(logits, mask, batch)))
            counts.append(scores(logits, batch))
        sums = {name: torch.stack([each[name] for each in counts]).sum(0) for name in counts[0]}
        shares = {name: float(100 * pair[0] / pair[1].clamp(min=1)) for name, pair in sums.items()}
        return {"loss": float(np.mean(losses))} | shares

    def side_trust(self, batches: Sequence[Batch]) -> float:
        """The scale of the front/back logit that best predicts these batches, and at most 1."""
        on_device = map(self._on_device, batches)
        heard = [(self._average(*batch[:3])[0], batch.talkers) for batch in on_device]
        best = optimize.minimize_scalar(
            lambda trust: sum(float(side_loss(logits * trust, true)) for logits, true in heard),
            bounds=(0, 1),
        )
        return float(best.x)

    def _learn(self, examples: Examples, mix: Mix, state: State | None) -> State:
        batch = self._on_device(examples.batch(mix))
        torch.set_flush_denormal(True)
        logits, mask, state = self._network(batch.bands, batch.votes, batch.voters, state)
        (loss(logits, mask, batch) / 2).backward()
        torch.set_flush_denormal(False)
        examples.fooled(false_talkers(logits, batch).amax(0).numpy(force=True))
        return state

    def _on_device(self, batch: Batch) -> Batch:
        return Batch(*(torch.from_numpy(part).to(self._device) for part in batch))
