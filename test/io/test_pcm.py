"""Bytes become the right samples, and blocks get the right stamps."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.blocks import Blocks
from binloc_ros.io.pcm import AudioDecoder, PcmFormat
from binloc_ros.io.sample_clock import SampleClock

BLOCK_NS = 40_000_000
HALF_AND_MINUS_QUARTER = {
    "S8": "40 e0",
    "U8": "c0 60",
    "S16LE": "0040 00e0",
    "S16BE": "4000 e000",
    "U16LE": "00c0 0060",
    "S24LE": "000040 0000e0",
    "S24BE": "400000 e00000",
    "U24LE": "0000c0 000060",
    "S24_32LE": "00004000 0000e0ff",
    "S24_32BE": "00400000 00e00000",
    "S32LE": "00000040 000000e0",
    "U32BE": "c0000000 60000000",
    "F32LE": "0000003f 000080be",
    "F32BE": "3f000000 be800000",
    "F64LE": "000000000000e03f 000000000000d0bf",
}


@pytest.mark.parametrize(("name", "octets"), HALF_AND_MINUS_QUARTER.items())
def test_every_pcm_format_has_full_scale_at_one(name, octets):
    samples = PcmFormat(name, 2, 16000).decode(bytes.fromhex(octets))
    assert samples.dtype == np.float32
    assert samples.tolist() == [[0.5, -0.25]]


@settings(derandomize=True, deadline=None)
@given(
    name=st.sampled_from([*HALF_AND_MINUS_QUARTER, "float", "signed_padded_24", "mp3", ""]),
    channels=st.integers(0, 4),
    rate=st.sampled_from([0, 16000, 10**6]),
    data=st.binary(max_size=96),
)
def test_any_message_gives_two_ears_or_a_reason(name, channels, rate, data):
    frame = SimpleNamespace(format=name, channel_count=channels, sampling_frequency=rate, data=data)
    try:
        (packet,) = AudioDecoder().push(frame)
    except BinlocError as error:
        assert str(error)
    else:
        assert packet.samples.shape[1] == 2 and packet.samples.dtype == np.float32


def test_audio_utils_stamps_the_end_of_a_block():
    header = SimpleNamespace(stamp=SimpleNamespace(sec=7, nanosec=64_000_000))
    fields = {"format": "signed_16", "channel_count": 2, "sampling_frequency": 16000}
    (packet,) = AudioDecoder().push(SimpleNamespace(header=header, data=bytes(4096), **fields))
    assert packet.stamp_ns == 7 * 10**9


def stamp_errors_ms(true_ns, arrival_ns):
    clock = SampleClock()
    stamps = [clock.stamp(int(arrival), BLOCK_NS) for arrival in arrival_ns]
    return (np.array(stamps) - true_ns) / 1e6, np.diff(stamps)


@pytest.mark.parametrize("ppm", [-200, 200])
def test_a_device_200_ppm_off_keeps_its_stamps_within_10_ms_for_an_hour(ppm):
    true_ns = 10**9 + np.arange(90_000) * BLOCK_NS * (1 + ppm / 1e6)
    delay_ns = np.random.default_rng(0).exponential(4e6, len(true_ns))
    errors, steps = stamp_errors_ms(true_ns, true_ns + BLOCK_NS + delay_ns)
    assert np.abs(errors).max() < 10
    assert np.abs(steps[50:] - BLOCK_NS).max() <= 2e6


def test_blocks_held_up_by_a_stall_keep_their_own_stamps():
    true_ns = np.arange(250) * BLOCK_NS
    arrival_ns = true_ns + BLOCK_NS
    arrival_ns[60:135] = arrival_ns[135]
    assert np.abs(stamp_errors_ms(true_ns, arrival_ns)[0]).max() < 1


def test_a_device_that_opens_with_a_backlog_is_soon_stamped_right():
    true_ns = np.arange(50) * BLOCK_NS
    errors, steps = stamp_errors_ms(true_ns, np.maximum(true_ns + BLOCK_NS, 5 * BLOCK_NS))
    assert np.abs(errors[10:]).max() < 1 and steps.min() > 0


def test_seconds_of_starvation_are_not_taken_for_a_loss():
    true_ns = np.arange(400) * BLOCK_NS
    late_ns = np.interp(np.arange(400), [100, 110, 160, 220, 230], [0, 60e6, 150e6, 50e6, 0])
    assert np.abs(stamp_errors_ms(true_ns, true_ns + BLOCK_NS + late_ns)[0]).max() < 10


@pytest.mark.parametrize("jump_s", [0.2, 3600, -3600])
def test_stamps_follow_unannounced_losses_and_steps_of_the_clock(jump_s):
    true_ns = 10**13 + np.arange(200) * BLOCK_NS
    true_ns[60:] += round(jump_s * 1e9)
    assert np.abs(stamp_errors_ms(true_ns, true_ns + BLOCK_NS)[0][165:]).max() < 1


@pytest.mark.parametrize("pieces", [(640,), (641,), (639,), (640, 640, 1, 640, 3), (341, 683, 7)])
def test_pieces_of_any_length_become_blocks_that_are_stamped_right_and_lose_nothing(pieces):
    samples, sample_ns = np.arange(16000 * 60)[:, None], 62_500
    ends = np.cumsum(np.resize(pieces, 1400))
    blocks, heard = Blocks(16000, 0.04), pieces[0]  # The first only shows where pieces end.
    for end, piece in zip(ends, np.split(samples, ends), strict=False):
        if block := blocks.push(int(end) * sample_ns, piece):
            stamp_ns, given = block
            assert stamp_ns == heard * sample_ns
            assert len(given) >= 640 and (given == samples[heard : heard + len(given)]).all()
            heard += len(given)
            assert end - heard < 160
    assert ends[-1] - heard < 640
