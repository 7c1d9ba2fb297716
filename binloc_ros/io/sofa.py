"""Measured heads and rooms in SOFA (AES69) files.

Real files break the convention in many harmless ways, so this reads the few variables that it
needs with h5py, and then asks the responses themselves whether they are what they claim to be.
"""

from pathlib import Path

import h5py
import numpy as np
from scipy import fft

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import Head, lag
from binloc_ros.core.hearing.settings import checked_rate
from binloc_ros.io.audio import resample
from binloc_ros.io.files import existing_file

MAX_VALUES = 50_000_000
"""The limit on directions x ears x taps."""
_OPTIONAL = ("ListenerPosition", "ListenerView", "Data.Delay")
"""A column of these that was never filled in counts as 0: at the origin, facing along x."""
_UNSET = 1e30
"""Such columns hold NaN, or netCDF's fill value of 1e37."""
_WIDEST_GAP_DEG = 45
_HORIZONTAL_DEG = 15
_MARGIN_S = 0.001
"""Room on each side of a response for the ringing of a delay or a change of rate."""


def read_sofa(path: str | Path, full_circle: bool = False) -> Head:
    """The head in a file, at 16 kHz. With `full_circle`, refuse one not measured all round."""
    path = existing_file(path, "SOFA file")
    try:
        with h5py.File(path, "r", locking=False) as file:
            responses = _responses(file)
            head = Head(responses, *_directions(file, len(responses)), name=path.stem)
        if np.ptp(head.azimuth) + np.ptp(head.elevation) < 1e-3:
            raise BinlocError(
                "all its responses have the same direction, so it describes no head (decoder "
                "filters look like this). Give a set of HRIRs or BRIRs"
            )
        faults = [*_side_faults(head), *(_coverage_faults(head) if full_circle else [])]
        if faults:
            raise BinlocError(". Also, ".join(faults))
    except BinlocError as error:
        raise BinlocError(f"cannot use {path}: {error}") from error
    except (OSError, LookupError, ValueError, TypeError, RuntimeError) as error:
        raise BinlocError(f"{path} is damaged, or is not a SOFA file: {error}") from error
    return head


def _values(file: h5py.File, name: str) -> np.ndarray:
    if name not in file:
        raise BinlocError(f"it has no {name}")
    if file[name].size > MAX_VALUES:
        raise BinlocError(f"{name} has {file[name].size:,} values; the limit is {MAX_VALUES:,}")
    values = file[name].astype(np.float32)[...]
    if name in _OPTIONAL:
        values = np.where((np.abs(values) < _UNSET).any(axis=0), values, 0)
    if not values.size or not np.isfinite(values).all():
        raise BinlocError(f"{name} is empty, or has NaN or infinite values")
    return values


def _responses(file: h5py.File) -> np.ndarray:
    """float32 [directions, 2, taps] at 16 kHz, with `Data.Delay` applied."""
    if "Data.IR" not in file:
        raise BinlocError("it holds no impulse responses: convert it to SimpleFreeFieldHRIR")
    shape = file["Data.IR"].shape
    if len(shape) != 3 or shape[1] != 2:
        raise BinlocError(f"Data.IR has the shape {list(shape)}, not [directions, 2 ears, taps]")
    responses = _values(file, "Data.IR")
    sample_rate = checked_rate(float(_values(file, "Data.SamplingRate").flat[0]))
    delay = _values(file, "Data.Delay") if "Data.Delay" in file else np.zeros(1)
    delay = np.broadcast_to(delay - delay.min(), shape[:2])
    if sample_rate == SAMPLE_RATE and not delay.any():
        return responses

    margin = round(_MARGIN_S * sample_rate)
    taps = shape[2] + int(delay.max()) + 2 * margin
    if len(responses) * 2 * taps > 2 * MAX_VALUES:
        raise BinlocError(f"Data.Delay, of up to {delay.max():g} samples, is too long")
    size = fft.next_fast_len(taps, real=True)
    turns = -2j * np.pi * fft.rfftfreq(size)
    parts = []
    for start in range(0, len(responses), 256):
        rows = slice(start, start + 256)
        spectra = fft.rfft(responses[rows], size) * np.exp(turns * (delay[rows, :, None] + margin))
        parts.append(resample(fft.irfft(spectra, size)[..., :taps], sample_rate))
    return np.concatenate(parts) * np.float32(sample_rate / SAMPLE_RATE)


def _directions(file: h5py.File, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each source's azimuth and elevation, as the listener sees it."""
    source = _points(file, "SourcePosition", "spherical")
    if "ListenerPosition" in file:
        source = source - _points(file, "ListenerPosition", "cartesian")
    x, y, z = source.T
    azimuth, elevation = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    if "ListenerView" in file:
        view = _points(file, "ListenerView", "cartesian")
        azimuth = azimuth - np.arctan2(view[:, 1], view[:, 0])
    if len(azimuth) not in (1, count):
        raise BinlocError(f"it has {count} responses but {len(azimuth)} positions")
    return np.resize(wrap(azimuth), count), np.resize(elevation, count)


def _points(file: h5py.File, name: str, usual_type: str) -> np.ndarray:
    """Cartesian [points, 3]."""
    points = _values(file, name).reshape(-1, 3).astype(float)
    attributes = file[name].attrs
    if "spherical" not in str(attributes.get("Type", usual_type)).lower():
        return points
    in_radians = "rad" in str(attributes.get("Units")).lower()
    azimuth, elevation = points.T[:2] if in_radians else np.radians(points.T[:2])
    radius = points[:, 2]
    if name != "ListenerPosition":
        radius = np.where(radius > 0, radius, 1.0)  # Files that only mean a direction give 0.
    flat = radius * np.cos(elevation)
    return np.stack([flat * np.cos(azimuth), flat * np.sin(azimuth), radius * np.sin(elevation)], 1)


def _side_faults(head: Head) -> list[str]:
    """Sound from the left must reach the left ear first."""
    leftward = np.sin(head.azimuth) * np.cos(head.elevation)
    rows = np.flatnonzero(np.abs(leftward) > 0.3)
    if not len(rows):
        return []
    rows = rows[:: 1 + len(rows) // 24]
    start = max(0, int(np.abs(head.responses[rows]).argmax(-1).min()) - 32)
    left, right = head.responses[rows, :, start : start + 256].swapaxes(0, 1)
    agreement = np.mean(np.sign(lag(left, right)) * np.sign(leftward[rows]))
    if agreement < -0.5:
        return [
            "sound from the left reaches its right ear first, so its azimuths are mirrored (SOFA "
            "counts them to the left) or its ears are swapped. Negate the azimuths in the file"
        ]
    if agreement < 0.5:
        return [
            "the delay between its channels does not follow the direction, so they are not two "
            "ears, or the delays were removed and not kept in Data.Delay. Give complete HRIRs"
        ]
    return []


def _coverage_faults(head: Head) -> list[str]:
    ring = head.ring()
    if abs(elevation := np.degrees(ring.elevation[0])) > _HORIZONTAL_DEG:
        return [f"it has no horizontal ring: the nearest is at {elevation:.0f} degrees"]
    gaps = np.degrees(np.diff(ring.azimuth, append=ring.azimuth[0] + 2 * np.pi))
    if gaps.max() > _WIDEST_GAP_DEG + 0.1:
        return [
            f"it has a gap of {gaps.max():.0f} degrees between azimuths, and a model needs the "
            f"whole circle in steps of {_WIDEST_GAP_DEG} at most. Use `binloc calibrate` or "
            "`binloc train --ear-spacing` instead"
        ]
    return []
