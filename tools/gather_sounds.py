"""Usage: python tools/gather_sounds.py OUT

Fill OUT with the sounds from Debian 12's packages that the default model learns to ignore.
It needs apt-get, fluidsynth and mido, and installs nothing. models/README.md has the credits.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import mido
import numpy as np
import soundfile

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.io.audio import read_mono

PACKAGES = [
    "fluid-soundfont-gm",
    "hyperrogue-music",
    "scratch",
    "sonic-pi-samples",
    "tuxpaint-stamps-default",
]
RECORDINGS = {  # Each folder is drawn from as often as any other.
    "animals": ["tuxpaint/stamps/animals/**/*.ogg", "scratch/Media/Sounds/Animal/*"],
    "things": [
        "tuxpaint/stamps/ho*/**/*.ogg",
        "tuxpaint/stamps/vehicles/**/*.ogg",
        "scratch/Media/Sounds/[EIP]*/*",
        "scratch/Media/Sounds/Human/[BCFS]*",
        "sonic-pi/samples/*.flac",
    ],
    "music": ["hyperrogue/music/*.ogg", "scratch/Media/Sounds/Music Loops/*"],
}
SPOKEN = ("_desc", "Vocal", "BeatBox")
LONGEST_S = 80
TUNE_S, TUNES, PROGRAMS = 6, 512, 128
_TICKS_PER_S = 960


def gather(share: Path, out: Path) -> None:
    for folder, patterns in RECORDINGS.items():
        (out / folder).mkdir(parents=True, exist_ok=True)
        paths = sorted(path for pattern in patterns for path in share.glob(pattern))
        for index, path in enumerate(paths):
            if not any(word in path.name for word in SPOKEN):
                sound = read_mono(path)[: LONGEST_S * SAMPLE_RATE]
                save(out / folder / f"{index}_{path.stem}.flac", sound)


def play_tunes(font: Path, out: Path, work: Path) -> None:
    """Random tunes on every General MIDI instrument, alone and with accompaniment."""
    rng, track = np.random.default_rng(0), mido.MidiTrack()
    timed = []
    for tune in range(TUNES):
        programs = [tune % PROGRAMS, *rng.integers(PROGRAMS, size=rng.choice([0, 0, 1, 2]))]
        for channel, program in enumerate(programs):
            timed += voice(tune * TUNE_S, channel, int(program), rng)
    now = 0
    for time_s, message in sorted(timed, key=lambda each: each[0]):
        tick = round(time_s * _TICKS_PER_S)
        track.append(message.copy(time=tick - now))
        now = tick
    mido.MidiFile(tracks=[track]).save(work / "tunes.mid")
    render = ["fluidsynth", "-niq", "-R0", "-C0", "-r", str(SAMPLE_RATE), "-O", "float", "-F"]
    subprocess.run([*render, work / "tunes.wav", font, work / "tunes.mid"], check=True)
    (out / "tunes").mkdir(parents=True, exist_ok=True)
    played = np.resize(read_mono(work / "tunes.wav"), (TUNES, TUNE_S * SAMPLE_RATE))
    for tune, sound in enumerate(played):
        # Training speech is compressed, so a codec must not be a sign of speech.
        save(out / "tunes" / f"{tune}.{'ogg' if rng.random() < 0.5 else 'flac'}", sound)


def voice(start_s: float, channel: int, program: int, rng: np.random.Generator) -> list:
    """One instrument's random walk, as (time, message)."""
    vibrato = int(rng.choice([0, 0, rng.integers(128)]))
    settings = [
        mido.Message("control_change", channel=channel, control=120),
        mido.Message("program_change", channel=channel, program=program),
        mido.Message("control_change", channel=channel, control=1, value=vibrato),
    ]
    timed = [(start_s, message) for message in settings]
    time_s, note, beat_s = start_s, rng.integers(40, 80), rng.uniform(0.1, 0.4)
    while (end_s := time_s + beat_s * rng.choice([1, 1, 2, 3])) < start_s + TUNE_S:
        note = int(np.clip(note + rng.integers(-4, 5), 33, 90))
        press = mido.Message("note_on", channel=channel, note=note, velocity=rng.integers(60, 120))
        release_s = end_s - (end_s - time_s) * rng.uniform(0.01, 0.4)
        timed += [(time_s, press), (release_s, press.copy(velocity=0))]
        time_s = end_s
    return timed


def save(path: Path, sound: np.ndarray) -> None:
    if sound.any():
        soundfile.write(path, 0.7 * sound / np.abs(sound).max(), SAMPLE_RATE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        work, out = Path(name), Path(sys.argv[1])
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=work, check=True)
        for package in work.glob("*.deb"):
            subprocess.run(["dpkg", "--extract", package, work], check=True)
        gather(work / "usr/share", out)
        play_tunes(work / "usr/share/sounds/sf2/FluidR3_GM.sf2", out, work)
