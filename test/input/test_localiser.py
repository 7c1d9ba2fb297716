"""The way in: rates, blocks, sample types, stamps and corrections."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import resample_poly

from binloc_ros import BinlocError, EarSettings, Localiser
from binloc_ros.core.angles import lateral
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.ears import Ears
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise

MS = 1_000_000
MODEL = load_model()
TALKER = spatialise(demo_head(), demo_speech()[0], np.radians(40))[:24000]


def hear(samples, sample_rate=16000, **ears):
    return Localiser(MODEL, sample_rate, EarSettings(**ears)).push(samples)


def bearing(frames):
    return np.degrees(lateral(frames.azimuth[frames.intensity.sum(0).argmax()]))


def tone(hertz, rate):
    mono = np.sin(2 * np.pi * hertz * np.arange(rate // 2) / rate)
    return mono[:, None].repeat(2, 1).astype(np.float32)


def test_power_is_the_mean_square_of_each_hop():
    frames = Localiser().push(tone(1000, 16000) * [0.4, 0.2])
    assert frames.power[10:] == pytest.approx((0.4**2 + 0.2**2) / 4, rel=0.01)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 24414, 44100, 48000, 191999, 192000])
def test_every_rate_gives_the_same_bearing_and_a_frame_every_10_ms(rate):
    frames = hear(resample_poly(TALKER, rate, 16000), rate)
    assert bearing(frames) == pytest.approx(40, abs=5.1)
    assert frames.stamp_ns.tolist() == list(range(0, 1500 * MS, 10 * MS))
    np.testing.assert_allclose(frames.probability.sum(1), 1, atol=1e-4)


@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(st.sampled_from([8000, 16000, 44100, 48000]), st.lists(st.integers(0, 12000), max_size=30))
def test_block_size_does_not_change_the_posterior(rate, cuts):
    samples, start_ns = TALKER[:12000], 1_700_000_000_123_456_789
    whole = Localiser(MODEL, rate).push(samples, start_ns)
    localiser, edges = Localiser(MODEL, rate), [0, *sorted(cuts)]
    pieces = Frames.join(
        [
            localiser.push(block, start_ns + first * 10**9 // rate)
            for first, block in zip(edges, np.split(samples, edges[1:]), strict=True)
        ]
    )
    np.testing.assert_array_equal(pieces.stamp_ns, whole.stamp_ns)
    np.testing.assert_allclose(pieces.probability, whole.probability, atol=1e-4)
    np.testing.assert_allclose(pieces.activity, whole.activity, atol=1e-4)


@pytest.mark.parametrize("rate", [8000, 24414, 44100, 96000])
def test_resampling_keeps_a_tone_pure(rate):
    heard = Ears(rate, EarSettings()).push(tone(1000, rate))[4000:, 0]
    phase = 2 * np.pi * 1000 * np.arange(len(heard)) / 16000
    basis = np.column_stack([np.sin(phase), np.cos(phase)])
    weights = np.linalg.lstsq(basis, heard, rcond=None)[0]
    assert np.hypot(*weights) == pytest.approx(1, abs=0.01)
    assert np.std(heard - basis @ weights) < 1e-3


def test_sound_above_8_khz_does_not_fold_down():
    assert np.abs(Ears(48000, EarSettings()).push(tone(9000, 48000))[4000:]).max() < 1e-3


@pytest.mark.parametrize("delay_s", [-300e-6, 10e-6, 100e-6])
@pytest.mark.parametrize("rate", [16000, 44100])
def test_the_right_ear_gets_the_gain_and_delay_asked_for(rate, delay_s):
    ears = Ears(rate, EarSettings(right_gain_db=6, right_delay_s=delay_s))
    left, right = np.fft.rfft(ears.push(tone(1000, rate))[4000:5600].T)[:, 100]
    assert right / left == pytest.approx(10**0.3 * np.exp(-2j * np.pi * 1000 * delay_s), abs=1e-3)


def test_corrections_undo_crossed_wires():
    faulty = (TALKER * [1, -0.5])[:, ::-1]
    mended = hear(faulty, swap=True, invert_right=True, right_gain_db=20 * np.log10(2))
    np.testing.assert_allclose(mended.probability, hear(TALKER).probability, atol=1e-3)


def test_a_setting_that_is_given_replaces_the_models_and_leaves_its_others():
    calibrated = TrainedModel(MODEL.model, EarSettings(swap=True, mount_deg=10, right_gain_db=6))
    ears = Localiser(calibrated, ears=EarSettings(swap=True, right_gain_db=2)).ears
    assert ears == EarSettings(swap=True, mount_deg=10, right_gain_db=2)
    ears = Localiser(calibrated, ears=EarSettings(False, right_gain_db=0)).ears
    assert ears == EarSettings(mount_deg=10)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: (x * 2**15).astype(np.int16),
        lambda x: (x * 2**31).astype(">i4"),
        lambda x: (x * 2**7 + 128.5).astype(np.uint8),
        lambda x: np.asfortranarray(x, np.float64),
        lambda x: np.frombuffer(x.tobytes(), np.float32).reshape(-1, 2),
        lambda x: (x * 2**15).astype(int).tolist(),
        lambda x: x * 1e-4,
        lambda x: x * 2**31,
        lambda x: x * 0.01 + [0.3, -0.2],
    ],
)
def test_sample_type_level_and_dc_offset_do_not_change_the_bearing(convert):
    frames = hear(convert(np.float32(0.9 * TALKER / np.abs(TALKER).max())))
    assert bearing(frames) == pytest.approx(40, abs=5.1)
    assert frames.activity.mean() == pytest.approx(hear(TALKER).activity.mean(), abs=0.15)


@pytest.mark.parametrize("damage", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize("rate", [16000, 48000])
def test_a_stream_recovers_from_damaged_samples(damage, rate):
    samples = resample_poly(TALKER, rate, 16000)
    samples[:10, 0] = samples[rate // 4 : rate // 2, 1] = damage
    frames = hear(samples, rate)
    assert np.isfinite(frames.intensity).all()
    assert bearing(frames[70:]) == pytest.approx(40, abs=5.1)


@pytest.mark.parametrize("mix", [[[1, 1], [0, 0]], [[1, 0.5], [0, 0]], [[1, 0], [0, 0]]])
def test_a_copied_or_dead_ear_gives_no_speech(mix):
    assert hear(TALKER).activity.max() > 0.5
    assert not hear(TALKER @ mix).intensity.any()


@pytest.mark.parametrize("samples", [np.zeros(160), np.zeros((160, 1))])
def test_mono_is_refused_by_name(samples):
    with pytest.raises(BinlocError, match="mono"):
        hear(samples)


@pytest.mark.parametrize("rate", [0, 7999, 192001, float("nan")])
def test_a_rate_past_the_limits_is_refused(rate):
    with pytest.raises(BinlocError, match="8000 to 192000 Hz"):
        Localiser(MODEL, rate)


def stamps_ms(block_stamps_ms, **ears):
    localiser = Localiser(MODEL, ears=EarSettings(**ears))
    parts = [localiser.push(TALKER[:320], stamp * MS) for stamp in block_stamps_ms]
    return (Frames.join(parts).stamp_ns / MS).tolist()


def test_frames_after_a_lost_block_keep_their_true_time():
    assert stamps_ms([100, 120, 160]) == [100, 110, 120, 130, 160, 170]


def test_jitter_never_takes_time_backwards():
    assert np.diff(stamps_ms([0, 45, 46, 60, 80])).min() > 0


def test_latency_moves_the_frames_onto_the_necks_clock():
    assert stamps_ms([1000], latency_s=0.25) == [750, 760]


def test_a_jump_back_in_time_starts_afresh():
    localiser = Localiser(MODEL, 44100)
    first, again = (localiser.push(TALKER, 5 * MS) for _ in range(2))
    short = [localiser.push(TALKER[:1000], stamp * MS) for stamp in (9000, 8990)]
    np.testing.assert_array_equal(short[0].probability, short[1].probability)
    np.testing.assert_array_equal(first.stamp_ns, again.stamp_ns)
    np.testing.assert_array_equal(first.probability, again.probability)
