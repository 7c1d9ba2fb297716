"""The speed of the Python API, beside pyroomacoustics. `speed.py` runs this in fresh processes.

Each row of results is printed as a line of JSON.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from statistics import median

import numpy as np
from scenes import at_once, conversation
from scipy.signal import resample_poly

from binloc_ros import AudioBlock, Localiser, Pipeline, Tracker, TrackerSettings
from binloc_ros.core import pipeline as core
from binloc_ros.core.frames import FRAME_SAMPLES, HOP_NS, HOP_S, HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.hearing.chunks import Chunker
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import Simulation

DURATION_S = 60
RUNS = 3
EAR_SPACING_M = 0.25
"""Sound goes round a head, so free-field microphones must be further apart than its ears."""

Row = tuple[str, float, str, float | None]
"""What was measured, its value, its unit and its target."""


class Take:
    """A minute of conversation, cut into blocks before anything is timed."""

    def __init__(self, scene: Scene | None = None) -> None:
        self.scene = scene or conversation(np.random.default_rng(2), DURATION_S)
        blocks = list(Simulation(self.scene).blocks(SAMPLE_RATE))
        self.samples = np.concatenate([block.samples for block in blocks])
        self.neck = np.concatenate([block.neck for block in blocks])

    def blocks(self, block_s: float, rate: int = SAMPLE_RATE) -> list[tuple]:
        """Each block's samples and stamp, then the stamp and angle of one neck reading."""
        samples = resample_poly(self.samples, rate, SAMPLE_RATE).astype(np.float32, order="C")
        hops = round(block_s / HOP_S)
        parts = np.split(samples, len(self.neck) // hops)
        last = range(hops - 1, len(self.neck), hops)
        return [
            (part, (hop + 1 - hops) * HOP_NS, hop * HOP_NS, float(self.neck[hop]))
            for part, hop in zip(parts, last, strict=True)
        ]


def cost(work: Callable[[], object], audio_s: float = DURATION_S) -> float:
    """Milliseconds of CPU, in all threads, per second of audio: the median of a few runs."""
    spent = []
    for _ in range(RUNS):
        began = time.process_time()
        work()
        spent.append(time.process_time() - began)
    return 1000 * median(spent) / audio_s


def feed(pipeline: Pipeline, blocks: list[tuple]) -> None:
    for samples, stamp_ns, neck_ns, angle in blocks:
        pipeline.push_head(neck_ns, angle)
        pipeline.push(samples, stamp_ns)


def pipeline_cost(take: Take, block_s: float, rate: int = SAMPLE_RATE, **options: bool) -> float:
    pipeline, blocks = Pipeline(sample_rate=rate, **options), take.blocks(block_s, rate)
    feed(pipeline, blocks[:100])
    return cost(lambda: (pipeline.reset(), feed(pipeline, blocks)))


def localiser_cost(take: Take, model: str) -> float:
    localiser, blocks = Localiser(model), take.blocks(0.04)
    return cost(lambda: [localiser.push(block[0]) for block in blocks])


def chunk_cost(take: Take) -> float:
    localiser, blocks = Localiser(), take.blocks(0.5)
    chunks = core.Pipeline(localiser, chunker=Chunker(localiser))
    return cost(lambda: [chunks.feed(AudioBlock(block[1], block[0])) for block in blocks])


def fresh_start_ms(take: Take) -> float:
    """A new pipeline and one second of audio, once the kernels are loaded."""
    return cost(lambda: Pipeline().push(take.samples[:SAMPLE_RATE]), audio_s=1)


def tracker_cost(take: Take, head_sigma_deg: float = 0.0) -> float:
    localiser, controller = Localiser(), HeadController()
    tracker = Tracker(TrackerSettings(head_sigma_deg=head_sigma_deg))
    random, sigma = np.random.default_rng(0), np.radians(head_sigma_deg)
    heard = [
        (localiser.push(samples), neck_ns, random.normal(angle, sigma))
        for samples, _, neck_ns, angle in take.blocks(0.04)
    ]

    def track() -> None:
        tracker.reset()
        controller.reset()
        for frames, neck_ns, angle in heard:
            tracker.push_head(neck_ns, angle)
            controller.push_head(neck_ns, angle)
            for state in tracker.push(frames):
                controller.push(state)

    return cost(track)


def slowest_block_ms(take: Take) -> float:
    """The 99.9th percentile of CPU time, over conversations with digital silence between."""
    pipeline, blocks, spent = Pipeline(), take.blocks(0.04), []
    feed(pipeline, blocks[:100])
    pipeline.reset()
    for minute in range(6):
        shift_ns = minute * DURATION_S * 10**9
        for samples, stamp_ns, neck_ns, angle in blocks:
            block = samples * (minute % 3 != 1), stamp_ns + shift_ns, neck_ns + shift_ns, angle
            began = time.thread_time()
            feed(pipeline, [block])
            spent.append(time.thread_time() - began)
    return 1000 * float(np.percentile(spent, 99.9))


def peer_cost(take: Take, algorithm: str) -> float:
    """One map of 72 directions for each frame, over the band that the localiser hears."""
    import pyroomacoustics

    microphones = np.array([[0, 0], [EAR_SPACING_M / 2, -EAR_SPACING_M / 2]])
    make = pyroomacoustics.doa.algorithms[algorithm]
    peer = make(microphones, SAMPLE_RATE, FRAME_SAMPLES, n_grid=72)
    window, seconds = np.hanning(FRAME_SAMPLES), 4

    def locate() -> None:
        for start in range(0, seconds * SAMPLE_RATE, HOP_SAMPLES):
            spectrum = np.fft.rfft(take.samples[start : start + FRAME_SAMPLES].T * window)
            peer.locate_sources(spectrum[:, :, None], freq_range=[80, 5000])

    return cost(locate, seconds)


def other_threads_cost(take: Take) -> float:
    """CPU outside the calling thread, with blocks arriving at the pace that a robot sees."""
    pipeline, blocks = Pipeline(), take.blocks(0.04)
    feed(pipeline, blocks[:100])
    time.sleep(1.0)
    began = time.process_time() - time.thread_time()
    for block in blocks[100:150]:
        feed(pipeline, [block])
        time.sleep(0.04)
    return max(1000 * (time.process_time() - time.thread_time() - began) / 2.0, 0.0)


def everything(take: Take) -> Iterator[Row]:
    yield "Pipeline, 40 ms blocks", (whole := pipeline_cost(take, 0.04)), "ms/s", 5
    yield "Pipeline, 10 ms blocks", pipeline_cost(take, 0.01), "ms/s", 8
    yield "Pipeline, 40 ms blocks at 48 kHz", pipeline_cost(take, 0.04, 48_000), "ms/s", 6
    yield "Pipeline, 1 s blocks", pipeline_cost(take, 1.0), "ms/s", None
    yield "Localiser alone, `default`", localiser_cost(take, "default"), "ms/s", 4
    yield "Localiser alone, `gmm`", (gmm := localiser_cost(take, "gmm")), "ms/s", 5
    yield "Tracker and controller alone", tracker_cost(take), "ms/s", 1
    yield "The same with 20 degrees of noise on the neck", tracker_cost(take, 20), "ms/s", 1
    yield "Directions for each 500 ms chunk", chunk_cost(take), "ms/s", None
    yield "A new pipeline and its first second", fresh_start_ms(take), "ms", None
    yield "pyroomacoustics SRP-PHAT", peer_cost(take, "SRP"), "ms/s", None
    yield "pyroomacoustics NormMUSIC", (peer := peer_cost(take, "NormMUSIC")), "ms/s", None
    yield "Pipeline against NormMUSIC", peer / whole, "times faster", 25
    yield "`gmm` localiser against NormMUSIC", peer / gmm, "times faster", 25
    yield "Slowest block at p99.9, digital silence included", slowest_block_ms(take), "ms", 2
    yield "CPU of idle BLAS and numba threads", other_threads_cost(take), "ms/s", 0.1
    rendering = cost(lambda: all(Simulation(take.scene).blocks()))
    yield (
        "Simulator: three talkers, a room, turning",
        1000 / rendering,
        "times real time",
        50,
    )


def speech(_: Take) -> Iterator[Row]:
    for talkers in range(3):
        take = Take(at_once(talkers, DURATION_S))
        plain, separating = (pipeline_cost(take, 0.04, separate=on) for on in (False, True))
        yield f"{talkers} talking without a pause: the pipeline", plain, "ms/s", None
        yield "The same, separated", separating, "ms/s", 10 if talkers == 2 else None


def without_avx(take: Take) -> Iterator[Row]:
    yield "Pipeline, 40 ms blocks", pipeline_cost(take, 0.04), "ms/s", None
    yield "Pipeline, 10 ms blocks", pipeline_cost(take, 0.01), "ms/s", None
    yield "Localiser alone, `gmm`", localiser_cost(take, "gmm"), "ms/s", None


if __name__ == "__main__":
    for row in {"everything": everything, "speech": speech, "without-avx": without_avx}[
        sys.argv[1]
    ](Take()):
        print(json.dumps(row), flush=True)
