"""What `binloc calibrate` gains, measured on other speech and scenes than those of its sweep.

    python benchmarks/calibration.py DATA [--split dev] [--head SOFA ...] [--sweeps 3]

Each head gets 6 dB of gain error, 100 us of delay and 10 degrees of mounting error, and is swept
for 60 s past one talker in a simulated room. Each sweep has another room, talker and set of signs.
The head then hears the all-round scenes of `binloc evaluate`, and lone talkers in front.
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scenes import SWEEP, SWEEP_S

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.checks.take import Take
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.evaluation import all_round
from binloc_ros.evaluation.listening import Answer, Answers, Movement, VirtualListener
from binloc_ros.evaluation.mixtures import FRONTAL, Condition, trials
from binloc_ros.evaluation.report import Table
from binloc_ros.evaluation.study import Study
from binloc_ros.sim.scene import Faults, Noise, Room, Scene, Talker, Utterance
from binloc_ros.sim.takes import simulated_take
from binloc_ros.sim.wiring import Wiring
from binloc_ros.training.calibration.calibrate import calibrate

LATERAL_TOLERANCE = np.radians(7.5)
STATES = ("No faults", "Faults", "Calibrated")


def record_sweep(head: Head, faults: Faults, study: Study, rng: np.random.Generator) -> Take:
    """A talker 1.5 m ahead, 25 dB above the noise, in a living room or an office."""
    first = rng.integers(len(study.sentences))
    said = np.concatenate(study.sentences[first:] + study.sentences[:first])
    size = rng.uniform([4.5, 3.5, 2.5], [8, 6, 3.2])
    place = size * rng.uniform([0.25, 0.3, 0.3], [0.5, 0.7, 0.5])
    scene = Scene(
        head,
        (Talker(speech=(Utterance(np.resize(said, SWEEP_S * SAMPLE_RATE)),), level_db=-30),),
        (Noise(level_db=-55),),
        room=Room(tuple(size), rng.uniform(0.3, 0.6), tuple(place)),
        neck=SWEEP,
        faults=faults,
        duration_s=SWEEP_S,
    )
    return simulated_take(scene, int(rng.integers(2**32)))


def with_faults(head: Head, faults: Faults) -> Head:
    """The responses as the faulty wiring delivers them."""
    padded = np.pad(head.responses, ((0, 0), (0, 0), (0, 40))).swapaxes(1, 2)
    wired = Wiring(faults, -200, np.random.default_rng(0)).push(padded.reshape(-1, 2), 0)
    return replace(head, responses=wired.reshape(padded.shape).swapaxes(1, 2).copy())


def hear(
    model: TrainedModel, condition: Condition, mount_deg: float, study: Study, label: int
) -> Answers:
    """With a random turn wherever the model asks for one. The truth counts from the neck's zero."""
    listener = VirtualListener(model, condition.talkers)
    answers, rng = Answers(), study.rng(condition.head.name, condition.talkers, label)
    mixtures = study.mixtures * (1 if len(condition.azimuths) == len(AZIMUTHS) else 2)
    for trial in trials(condition, mixtures, study.sentences, [], rng):
        ((_, (azimuth, *_)),) = listener.answers(trial, [Movement.RANDOM])
        estimated = azimuth - np.radians(mount_deg)
        answers.append(Answer(condition, trial.mixture, trial.azimuth, estimated))
    return answers


def measure(study: Study, head: Head, sweep: int) -> tuple[dict[tuple[str, str], Answers], float]:
    """The answers for each kind of scene and each of `STATES`, and the CPU time of the fit."""
    (model,), rng = study.models.values(), study.rng(head.name, "sweep", sweep)
    gain, delay, mount = rng.choice([-1, 1], 3) * [6, 100e-6, 10]
    faults = Faults(mount_deg=mount, right_gain_db=gain, right_delay_s=delay)
    take = record_sweep(head, faults, study, rng)
    start = time.process_time()
    calibrated = calibrate(take, model, source=0.0).best.model
    seconds = time.process_time() - start

    faulty = with_faults(head, faults)
    robots = [(model, head, 0), (model, faulty, mount), (calibrated, faulty, mount)]
    scenes = [("round", 1, AZIMUTHS), ("round", 2, AZIMUTHS), ("round", 3, AZIMUTHS)]
    heard = defaultdict(Answers)
    for state, (trained, ears, mount_deg) in zip(STATES, robots, strict=True):
        for kind, talkers, azimuths in [*scenes, ("front", 1, FRONTAL)]:
            condition = Condition(ears, talkers, azimuths)
            heard[kind, state] += hear(trained, condition, mount_deg, study, sweep)
    return heard, seconds


def main() -> None:
    """Print a row for each head, and one for them all."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="as for binloc evaluate")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--head", type=Path, nargs="+", default=(), help="in place of the split's")
    parser.add_argument("--model", default="default")
    parser.add_argument("--sweeps", type=int, default=3, help="for each head")
    parser.add_argument(
        "--mixtures", type=int, default=10, help="all round, for each sweep and count"
    )
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    study = Study(
        args.data, args.split, [args.model], args.head, mixtures=args.mixtures, jobs=args.jobs
    )
    study.check()
    tasks = [(study, head, n) for head in study.heads.values() for n in range(args.sweeps)]
    results = study.map(measure, tasks, "Calibrating")

    pooled = defaultdict(Answers)
    for (_, head, _), (heard, _) in zip(tasks, results, strict=True):
        for key, answers in heard.items():
            pooled[(head.name, *key)] += answers
            pooled[("all", *key)] += answers
    for kind, title, tolerance in [
        ("round", "One to three talkers all round, within 10°, %", all_round.TOLERANCE),
        ("front", "One talker from -60° to 60°, lateral angle within 7.5°, %", LATERAL_TOLERANCE),
    ]:
        rows = []
        for name in [*study.heads, "all"]:
            by_state = [pooled[name, kind, state] for state in STATES]
            by_state = [each.folded() if kind == "front" else each for each in by_state]
            scores = [each.accuracy(tolerance) for each in by_state]
            rows.append([name, *scores, by_state[-1].margin(tolerance)])
        print(Table(title, ["Head", *STATES, "±"], rows).markdown())
    print(f"The slowest fit took {max(seconds for _, seconds in results):.1f} s of CPU.")


if __name__ == "__main__":
    main()
