"""Who spoke when in a meeting, by our voices and by Resemblyzer's on one ear; and what ours cost.

    python benchmarks/voices.py DATA [--split dev] [--quick]

It needs `pip install resemblyzer`. The peer hears each whole turn at the louder ear before it
answers, keeps a running mean for each voice, and gets the threshold that suits these very scenes
best. It is given our tracker's turns, and then the true ones, which no robot has.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from resemblyzer import VoiceEncoder, normalize_volume

from binloc_ros import Pipeline, TurnSettings
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.turns import STATE_NS
from binloc_ros.evaluation.diarisation import DiarisationError
from binloc_ros.evaluation.report import Table
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.voices import protocol, scenes
from binloc_ros.evaluation.voices.scores import Hearing
from binloc_ros.io.labels.labels import Segment
from binloc_ros.sim.loop import closed_loop
from binloc_ros.sim.simulation import BLOCK_SAMPLES, Simulation

THRESHOLDS = np.arange(0.5, 0.96, 0.01)
REPEATS = 5


def play(script: scenes.Script, model: TrainedModel, seed: int) -> tuple[Hearing, np.ndarray]:
    """What we made of a script, and the ears' samples [n, 2]."""
    pipeline = protocol.pipeline_for(script, model)
    blocks, updates = zip(*closed_loop(Simulation(script.scene, seed), pipeline), strict=True)
    states = [state for update in (*updates, pipeline.flush()) for state in update.states]
    return Hearing(script, states), np.concatenate([block.samples for block in blocks])


def cost_ms(ears: np.ndarray) -> float:
    """What voices add to separating, in 40 ms blocks, per second of a talker's speech."""
    blocks, spent_s = np.array_split(ears, len(ears) // BLOCK_SAMPLES), {False: [], True: []}
    for voices in [False, True] * REPEATS:
        pipeline = Pipeline(turning=TurnSettings("off"), separate=True, voices=voices)
        start_s = time.process_time()
        states = [state for block in blocks for state in pipeline.push(block).states]
        spent_s[voices].append(time.process_time() - start_s)
    speaking = sum(talker.speaking for state in states for talker in state.talkers)
    return 1e3 * (min(spent_s[True]) - min(spent_s[False])) / (speaking * STATE_NS / 1e9)


def embed(encoder: VoiceEncoder, ears: np.ndarray, turn: Segment) -> np.ndarray:
    """The peer's embedding of a turn."""
    both = ears[round(turn.start_s * SAMPLE_RATE) : round(turn.end_s * SAMPLE_RATE)]
    return encoder.embed_utterance(normalize_volume(both[:, both.std(0).argmax()], -30))


def renamed(turns: Sequence[Segment], embeddings: Sequence, threshold: float) -> list[Segment]:
    """Each turn joins the nearest running mean, or starts a new one."""
    sums, named = [], []
    for turn, embedding in zip(turns, embeddings, strict=True):
        cosines = [embedding @ total / np.linalg.norm(total) for total in sums]
        voice = int(np.argmax([*cosines, threshold]))
        sums += [0] * (voice == len(sums))
        sums[voice] = sums[voice] + embedding
        named.append(turn._replace(name=str(voice)))
    return named


def peers_error(
    encoder: VoiceEncoder, heard: Sequence[Hearing], ears: Sequence, turns: Sequence
) -> float:
    """In percent, at its best threshold."""
    embeddings = [
        [embed(encoder, samples, turn) for turn in each]
        for samples, each in zip(ears, turns, strict=True)
    ]
    runs = list(zip(heard, turns, embeddings, strict=True))
    return 100 * min(
        DiarisationError.total(run.error(renamed(*said, threshold)) for run, *said in runs).rate
        for threshold in THRESHOLDS
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--quick", action="store_true")
    args = parser.parse_args()
    study = Study(args.data, args.split, quick=args.quick)
    encoder, model, rows = VoiceEncoder("cpu", verbose=False), study.model("default"), []
    for where, scripts in protocol.draw(study, scenes.meeting).items():
        played = (play(script, model, seed) for seed, script in enumerate(scripts))
        heard, ears = zip(*played, strict=True)
        tracked = [each.turns(by_voice=False) for each in heard]
        true = [[Segment(*turn[:2], "") for turn in script.turns] for script in scripts]
        peer = [peers_error(encoder, heard, ears, turns) for turns in (tracked, true)]
        rows.append([where, *protocol.meeting_scores(heard)[:2], *peer, f"{cost_ms(ears[0]):.2f}"])
    columns = ["Where", "By place", "By voice", "Peer", "Peer, with true turns"]
    cost = "Our CPU (ms per second of a talker's speech)"
    print(Table("Diarisation error in a meeting (%)", [*columns, cost], rows).markdown())


if __name__ == "__main__":
    main()
