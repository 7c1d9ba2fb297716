"""What is left of the cues in lossy stereo.

A codec that is short of bits sends one spectrum for both ears and keeps only their levels, from
about 1.5 kHz up. The phase between the ears is then that of another direction, so a talker shifts
or gains a phantom. Nothing can restore it. `benchmarks/lossy_stereo.py` measures it.
"""

import logging

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.audio import AudioFile

_LEAST_KBPS = {"VORBIS": 80, "OPUS": 48, "MPEG_LAYER_III": 60, "MPEG_LAYER_II": 60}
"""For two channels. Under these, bearings can be tens of degrees off."""
_CLEAN_KBPS = 96
"""Under this, bearings hold but a phantom may appear."""

_log = logging.getLogger(__name__)


def check_bit_rate(file: AudioFile) -> None:
    """Refuse a file whose codec has destroyed the cues, and warn of one that has worn them."""
    if file.codec not in _LEAST_KBPS:
        return
    kilobits = file.path.stat().st_size * 8e-3 * 2 / file.channel_count
    kbps = kilobits / file.duration_s
    if kbps < _LEAST_KBPS[file.codec] and file.codec.startswith("MPEG"):
        kbps = kilobits / file.readable_s()  # One that was cut off still claims its full length.
    cause = f"{file.path} is compressed to {kbps:.0f} kbit/s, which"
    cure = "Record to WAV or FLAC, or at 128 kbit/s or more"
    if kbps < _LEAST_KBPS[file.codec]:
        raise BinlocError(f"{cause} loses the phase between the ears, and so the bearings. {cure}")
    if kbps < _CLEAN_KBPS:
        _log.warning("%s blurs the phase between the ears: phantoms may appear. %s", cause, cure)
