"""Audio files: whatever libsndfile reads."""

import logging
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
import soundfile

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.hearing.settings import checked_rate
from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.files import existing_file

MAX_CHANNELS = 64
SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".au", ".caf", ".w64"}
_CUT_OFF = re.compile(
    r"^\s*(?:data|SSND|Data Size)\s*: \d+ \(should be \d+\)|wasn't closed|lacks an end-of-stream",
    re.MULTILINE,
)
"""How libsndfile's log notes a file that ends too soon."""
_UNRECOGNISED = 1
"""libsndfile's SF_ERR_UNRECOGNISED_FORMAT."""
_PADDING = 4096

_log = logging.getLogger(__name__)


def ear_channels(
    count: int, channels: Sequence[int] | None, source: str, reference: int | None = None
) -> list[int]:
    """The left and right ear among `count` channels. `source` names the audio in messages."""
    if reference is not None:
        if channels is None and count == 3 and reference in range(3):
            channels = [channel for channel in range(3) if channel != reference]
        check_reference(reference, ear_channels(count, channels, source), count, source)
    if count < 2:
        raise BinlocError(f"{source} is mono: a bearing needs two ears, each on its own channel")
    if count > MAX_CHANNELS:
        raise BinlocError(f"{source} has {count} channels; the limit is {MAX_CHANNELS}")
    if channels is None:
        if count > 2:
            raise BinlocError(
                f"{source} has {count} channels: name the left and right ear, as in --channels 0,1"
            )
        return [0, 1]
    if len(channels) != 2 or channels[0] == channels[1]:
        raise BinlocError("channels must be two different numbers: the left ear, then the right")
    if not all(0 <= channel < count for channel in channels):
        raise BinlocError(f"{source} has channels 0 to {count - 1}, not {list(channels)}")
    return list(channels)


def check_reference(channel: int, ears: Sequence[int], count: int, source: str) -> None:
    """Refuse a reference that is one of the `ears`, or is not among the `count` channels."""
    if not 0 <= channel < count:
        raise BinlocError(f"{source} has channels 0 to {count - 1}, so no reference on {channel}")
    if channel in ears:
        raise BinlocError(
            f"channel {channel} cannot be both an ear and the reference: name the ears too"
        )


class AudioFile:
    """The two ears in a file of any length. `channels` counts from 0, left ear first."""

    def __init__(
        self, path: str | Path, channels: Sequence[int] | None = None, reference: int | None = None
    ) -> None:
        self.path = Path(path)
        with _open(path) as file:
            self._channels = ear_channels(file.channels, channels, str(path), reference)
            self._channels += [] if reference is None else [reference]
            self.sample_rate = checked_rate(file.samplerate)
            self.duration_s = file.frames / file.samplerate
            self.codec, self.channel_count = file.subtype, file.channels

    def readable_s(self) -> float:
        """The duration as found by decoding it all, whatever the header says."""
        done = 0
        with _open(self.path) as file:
            while len(block := _read(file, self.path, self.sample_rate, done)):
                done += len(block)
        return max(done, 1) / self.sample_rate

    def blocks(self, seconds: float = 1.0) -> Iterator[np.ndarray]:
        """float32 [n, 2] blocks, from the start. A `reference` is a third column."""
        size = max(1, round(seconds * self.sample_rate))
        done, has_warned = 0, False
        with _open(self.path) as file:
            while len(block := _read(file, self.path, size, done)):
                if self._channels != list(range(file.channels)):
                    block = block.take(self._channels, axis=1)
                if not has_warned and not np.isfinite(block).all():
                    has_warned = True
                    first = done + np.isfinite(block).all(axis=1).argmin()
                    _log.warning(
                        "%s has NaN or infinite samples, the first at %.2f s; heard as silence",
                        *(self.path, first / self.sample_rate),
                    )
                done += len(block)
                yield block
            if not done:
                raise BinlocError(f"{self.path} is truncated: none of its samples can be read")
            if done < file.frames or _CUT_OFF.search(file.extra_info):
                _log.warning(
                    "%s is truncated or was never closed: it ends at %.2f s",
                    *(self.path, done / self.sample_rate),
                )
            elif cause := _unfinished(self.path):
                _log.warning("only %.2f s were read: %s", done / self.sample_rate, cause)


def read_mono(path: str | Path) -> np.ndarray:
    """float32 [n] at 16 kHz: the mean of a file's channels."""
    with _open(path) as file:
        sample_rate = checked_rate(file.samplerate)
        parts: list[np.ndarray] = []
        while len(block := _read(file, path, 60 * sample_rate, 60 * sample_rate * len(parts))):
            parts.append(block.mean(axis=1))
    signal = np.concatenate([np.empty(0, np.float32), *parts])
    if not len(signal) or not np.isfinite(signal).all():
        raise BinlocError(f"{path} is truncated, or has NaN or infinite samples")
    return resample(signal, sample_rate)


def resample(signals: np.ndarray, sample_rate: float) -> np.ndarray:
    """float32 [..., m] at 16 kHz, from whole signals [..., n], with no delay."""
    if sample_rate != SAMPLE_RATE:
        from scipy.signal import resample_poly

        ratio = Fraction(SAMPLE_RATE, round(sample_rate))
        signals = resample_poly(signals, ratio.numerator, ratio.denominator, axis=-1)
    return np.ascontiguousarray(signals, np.float32)


def speech_files(folder: str | Path) -> list[Path]:
    """The audio files in a folder and below it, in order of name."""
    if not Path(folder).is_dir():
        raise BinlocError(f"{folder} is not a folder")
    files = sorted(
        path
        for path in Path(folder).rglob("*")
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()
    )
    if not files:
        raise BinlocError(f"there are no audio files in {folder}")
    return files


def write_audio(path: str | Path, samples: np.ndarray, sample_rate: int = SAMPLE_RATE) -> None:
    """Write [n] or [n, channels] in the format that the suffix names; WAV as floats, unclipped."""
    subtype = {".wav": "FLOAT", ".flac": "PCM_24"}.get(Path(path).suffix.lower())
    with atomic_path(path) as draft:
        try:
            soundfile.write(os.fsencode(draft), samples, sample_rate, subtype)
        except (soundfile.SoundFileError, TypeError) as error:
            raise BinlocError(f"cannot write {path}: {error}") from error


class _ForwardOnly(soundfile.SoundFile):
    """soundfile seeks after every read of a seekable file, which garbles MP3 and slows FLAC."""

    def seekable(self) -> bool:
        return False


def _open(path: str | Path) -> soundfile.SoundFile:
    if existing_file(path, "audio file").suffix.lower() == ".raw":
        raise BinlocError(f"{path} has no header to give its rate and format: convert it to WAV")
    try:
        file = _ForwardOnly(os.fsencode(path))
    except soundfile.LibsndfileError as error:
        hint = (
            f" If it is audio, convert it: {_ffmpeg(path)}" if error.code == _UNRECOGNISED else ""
        )
        raise BinlocError(f"cannot read {path} as audio: {error.error_string}{hint}") from error
    if not file.frames:
        file.close()
        raise BinlocError(_unfinished(path) or f"{path} is empty: it has a header and no samples")
    return file


def _unfinished(path: str | Path) -> str | None:
    """What to say of a WAV file that is longer than its header says."""
    with Path(path).open("rb") as file:
        form, declared = file.read(4), int.from_bytes(file.read(4), "little")
    if form != b"RIFF" or Path(path).stat().st_size < declared + _PADDING:
        return None
    return (
        f"{path} holds more than its header says, as when a recorder is killed. "
        f"Repair it: {_ffmpeg(path, '-ignore_length', '1')}"
    )


def _ffmpeg(path: str | Path, *options: str) -> str:
    return shlex.join(["ffmpeg", *options, "-i", str(path), str(Path(path).with_suffix(".flac"))])


def _read(file: soundfile.SoundFile, path: str | Path, size: int, done: int) -> np.ndarray:
    try:
        return file.read(size, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError as error:
        raise BinlocError(
            f"{path} is truncated or damaged after {done / file.samplerate:.1f} s: "
            f"{error.error_string}"
        ) from error
