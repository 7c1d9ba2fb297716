"""The settings of `binloc train`."""

from dataclasses import dataclass

from binloc_ros.core.settings import Settings, setting

TRAINING_STEPS = 20_000
ADAPTING_STEPS = 600


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """How to train, whatever the head."""

    variant: str | None = setting(
        None,
        "Train this one of the paper's four models; --model gmm means mct-norm.",
        choices=("clean-itd", "clean", "mct", "mct-norm"),
    )
    steps: int | None = setting(
        None,
        f"Batches for the network: {ADAPTING_STEPS} with --sofa and {TRAINING_STEPS} with --heads "
        "unless given. With 0, a measured head needs no torch, but only a turn tells its front "
        "from its back.",
        limits=(0, 10**7),
    )
    leave_out: tuple[str, ...] = setting(
        (), "With --heads, the heads that are kept back to calibrate front against back."
    )
    widths: tuple[int, ...] = setting(
        (),
        "With --heads, the units of the band, region, scene, evidence, memory and belief layers.",
        limits=(16, 512),
    )
    teacher: bool = setting(
        False, "With --voices, learn from Resemblyzer's encoder too, which must be installed."
    )
    resume: bool = setting(False, "Go on from the checkpoint that a stopped run left beside --out.")
    seed: int = setting(0, "Seed of every random choice.", limits=(0, 2**32 - 1))
