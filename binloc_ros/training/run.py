"""One run of training, whatever the network."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

CHECKPOINT_STEPS = 500


@dataclass(frozen=True)
class Run:
    """How long to train, and whom to tell."""

    steps: int
    seed: int = 0
    done: int = 0
    """The steps of an earlier run that this one resumes."""
    is_first: bool = False
    """Whether the network began from nothing."""
    progress: Callable[[float], None] = lambda fraction: None
    checkpoint: Callable[[Any, int, dict[str, float]], None] = lambda *_: None
    """Called now and then with the model so far, the steps done, and its scores if it is judged."""

    @property
    def rng(self) -> np.random.Generator:
        """A resumed run hears new examples."""
        return np.random.default_rng([self.seed, self.done])

    def is_due(self, done: int) -> bool:
        """Report that so many steps are done, and say whether it is time for a checkpoint."""
        self.progress(done / self.steps)
        return done % CHECKPOINT_STEPS == 0 or done == self.steps
