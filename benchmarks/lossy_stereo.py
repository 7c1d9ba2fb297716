"""What lossy codecs do to the cues and the bearings; the limits in `io.lossy` rest on this.

Usage: python benchmarks/lossy_stereo.py DATA
"""

import io
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import resample_poly, stft

from binloc_ros import Pipeline
from binloc_ros.core.angles import lateral
from binloc_ros.io.audio import read_mono, speech_files
from binloc_ros.io.sofa import read_sofa
from binloc_ros.sim.bundled import demo_head
from binloc_ros.sim.scene import Noise, Room, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation

SECONDS = 4
AZIMUTHS_DEG = (-70, -40, -15, 25, 45, 60)
CODECS = [
    ("OGG", "VORBIS", None, (0.2, 0.4, 0.6, 0.8, 0.95)),
    ("OGG", "OPUS", None, (0.75, 0.85, 0.9, 0.92, 0.95)),
    ("MP3", "MPEG_LAYER_III", "VARIABLE", (0.4, 0.6, 0.8, 0.95)),
    ("MP3", "MPEG_LAYER_III", "CONSTANT", (0.6, 0.8, 0.89, 0.92, 0.95)),
]


def takes(data):
    """One talker each, on two heads, with and without a room."""
    speech = speech_files(data / "dev" / "speech")
    heads = demo_head(), read_sofa(data / "dev" / "heads" / "fabian.sofa")
    for index, azimuth in enumerate(AZIMUTHS_DEG):
        file = speech[index * len(speech) // len(AZIMUTHS_DEG)]
        said = Utterance(np.resize(read_mono(file), SECONDS * 16000))
        talker, room = Talker(speech=(said,), azimuth_deg=azimuth), Room(t60_s=0.35)
        scene = Scene(heads[index % 2], (talker,), (Noise(level_db=-60),))
        yield Simulation(replace(scene, room=room) if index % 3 else scene).step(len(said.sound))


def heard(samples, rate):
    """The speaker's lateral angle in degrees, and how many talkers there seemed to be."""
    pipeline = Pipeline(sample_rate=rate)
    states = pipeline.push(samples).states + pipeline.flush().states
    angles = [lateral(state.speaker.azimuth) for state in states if state.speaker]
    ids = {talker.id for state in states for talker in state.talkers}
    return np.array([np.degrees(np.median(angles or np.nan)), len(ids)])


def phase_errors(original, decoded, rate):
    """The mean error of the phase between the ears, in degrees, under and over 1.5 kHz."""
    spectra = (stft(x[: len(original)].T, nperseg=rate // 32)[2] for x in (original, decoded))
    true, coded = (left * right.conj() for left, right in spectra)
    error = np.abs(np.angle(true * coded.conj(), deg=True))
    return [np.average(error[band], weights=np.abs(true[band])) for band in np.s_[3:47, 47:230]]


def main(data):
    blocks = list(takes(data))
    print("rate  codec                    kbit/s  worst shift  phantoms  phase: low  high")
    for rate, (form, codec, mode, levels) in product((16000, 48000), CODECS):
        originals = [resample_poly(block.samples, rate // 16000, 1) for block in blocks]
        before = [heard(original, rate) for original in originals]
        for level in levels:
            rows = []
            for original, was in zip(originals, before, strict=True):
                file, options = io.BytesIO(), {"compression_level": level, "bitrate_mode": mode}
                soundfile.write(file, original, rate, codec, format=form, **options)
                decoded = soundfile.read(io.BytesIO(file.getvalue()), dtype="float32")[0]
                kbps = len(file.getvalue()) * 8e-3 / SECONDS
                change = heard(decoded, rate) - was
                rows.append([kbps, *change, *phase_errors(original, decoded, rate)])
            kbps, shift, more, low, high = np.transpose(rows)
            print(
                f"{rate} {codec:14} {mode or '':9} {kbps.mean():6.0f} {np.abs(shift).max():12.1f}"
                f" {more.clip(0).sum():9.0f} {low.mean():11.0f} {high.mean():5.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
