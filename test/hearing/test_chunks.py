import numpy as np
import pytest
from scipy.signal import resample_poly

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import AudioBlock, BaseYaw, HeadAngles, RobotSpeaking
from binloc_ros.core.hearing.chunks import Chunker
from binloc_ros.core.hearing.localiser import Localiser
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise

MS = 10**6
SPEECH = demo_speech()[0][:24000]


def heard_from(azimuth_deg):
    return spatialise(demo_head(), SPEECH, np.radians(azimuth_deg))


def chunker(rate=16000, ears=None, **options):
    localiser = Localiser(load_model("gmm"), rate, ears)
    return Pipeline(localiser, chunker=Chunker(localiser, **{"talkers": 1} | options))


def push(chunks, samples, stamp_ns=None):
    return chunks.feed(AudioBlock(stamp_ns, samples)).chunks


def run(chunks, ears, block=10**6):
    blocks = (ears[start : start + block] for start in range(0, len(ears), block))
    return [chunk for each in blocks for chunk in push(chunks, each)] + chunks.flush().chunks


def spans_ms(chunks):
    return [(round(chunk.start_ns / MS), round(chunk.end_ns / MS)) for chunk in chunks]


def test_each_chunk_is_judged_from_its_own_audio_alone():
    ears = np.vstack([100 * heard_from(-50)[:8000], heard_from(30)[8000:16000]])
    ears[4000:8001] = 0  # Time for the DC filter to settle, which alone runs on across chunks.
    first, second = run(chunker(), ears)
    (alone,) = run(chunker(), ears[8000:])
    np.testing.assert_allclose(second.frames.probability, alone.frames.probability, atol=1e-4)
    assert np.degrees([*first.azimuth, *second.azimuth]) == pytest.approx([-50, 30], abs=5.5)


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("block", [97, 8000])
def test_block_size_does_not_change_the_chunks(rate, block):
    ears = resample_poly(heard_from(20), rate, 16000)
    whole, cut = (
        run(chunker(rate, chunk_s=0.333), ears),
        run(chunker(rate, chunk_s=0.333), ears, block),
    )
    assert spans_ms(cut) == [(0, 333), (333, 666), (666, 999), (999, 1332), (1332, 1500)]
    for one, other in zip(whole, cut, strict=True):
        assert np.array_equal(one.azimuth, other.azimuth)


def test_a_few_samples_at_the_end_are_no_chunk():
    assert spans_ms(run(chunker(), heard_from(20)[:8100])) == [(0, 500)]
    assert run(chunker(), np.zeros((0, 2))) == []


def test_silence_is_a_chunk_with_no_direction():
    (chunk,) = run(chunker(), np.zeros((8000, 2)))
    assert len(chunk.azimuth) == 0


@pytest.mark.parametrize("angles_come_first", [True, False])
def test_directions_are_in_the_fixed_frame_whichever_arrives_first(angles_come_first):
    ears = np.vstack([heard_from(45)[:4000], heard_from(45 - 25)[4000:8000]])
    readings = np.array([0, 240, 260, 500]) * MS, np.radians([100, 100, 125, 125])
    chunks = chunker()
    if angles_come_first:
        chunks.feed(HeadAngles(*readings))
    assert push(chunks, ears) == []
    if not angles_come_first:
        chunks.feed(HeadAngles(*readings))
    assert np.degrees(chunks.flush().chunks[0].azimuth) == pytest.approx([145], abs=5.5)


def test_the_mounting_angle_and_a_reversed_neck_are_corrected():
    chunks = chunker(ears=EarSettings(mount_deg=10, reverse_neck=True))
    chunks.feed(HeadAngles(0, np.radians(-40)))
    assert np.degrees(run(chunks, heard_from(20)[:8000])[0].azimuth) == pytest.approx([70], abs=5.5)


def test_the_bases_yaw_counts_and_the_robots_own_voice_does_not():
    chunks = chunker()
    for event in BaseYaw(0, np.radians(90)), RobotSpeaking(500 * MS, True):
        chunks.feed(event)
    first, *others = run(chunks, heard_from(20))
    assert np.degrees(first.azimuth) == pytest.approx([110], abs=5.5)
    assert [len(chunk.azimuth) for chunk in others] == [0, 0]


def test_a_chunk_waits_no_more_than_a_second_for_head_angles():
    assert spans_ms(push(chunker(), heard_from(20))) == [(0, 500)]


def test_chunks_keep_their_grid_across_a_gap_and_start_again_when_time_goes_back():
    chunks, ears = chunker(), heard_from(20)[:8000]
    found = [
        c for ms in (1000, 3_601_250, 0) for c in push(chunks, ears, ms * MS)
    ] + chunks.flush().chunks
    assert spans_ms(found) == [
        (1000, 1500),
        (3_601_000, 3_601_500),
        (3_601_500, 3_601_750),
        (0, 500),
    ]


@pytest.mark.parametrize(
    "options", [{"chunk_s": 0}, {"chunk_s": np.nan}, {"talkers": 0}, {"talkers": 99}]
)
def test_settings_out_of_range_are_refused(options):
    with pytest.raises(BinlocError, match="must"):
        chunker(**options)
