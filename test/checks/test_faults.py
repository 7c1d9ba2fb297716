"""Each fault of a robot's first day is found and named, and a healthy robot is left in peace."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy.signal import istft, stft
from takes import SHAKE, STILL, record

from binloc_ros import EarSettings
from binloc_ros.core.checks.examination import examine
from binloc_ros.core.checks.finding import corrected
from binloc_ros.core.hearing.front_end import FrontEnd
from binloc_ros.io.audio import AudioFile
from binloc_ros.io.events import AudioBlock, HeadAngles, Recording
from binloc_ros.io.models import load_model
from binloc_ros.io.sofa import read_sofa
from binloc_ros.io.takes import read_take
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise

MODEL = load_model()
SPEECH = np.concatenate(demo_speech())[: 5 * 16000]


def check(take, source=None, **ears):
    source = None if source is None else np.radians(source)
    findings = examine(take, MODEL, EarSettings(**ears), source).findings
    return {finding.code: finding for finding in findings}


def watch(samples, sample_rate=16000, block=640):
    front_end = FrontEnd(sample_rate, EarSettings())
    for start in range(0, len(samples), block):
        hops = front_end.push(samples[start : start + block])
    return hops.findings


@pytest.mark.parametrize("neck", [STILL, SHAKE])
@pytest.mark.parametrize("azimuth", [0, 45, -90, 180])
def test_a_healthy_head_raises_no_finding(azimuth, neck):
    take = record(azimuth, neck)
    assert not check(take)
    assert not check(take, azimuth)


def test_a_talker_who_walks_is_not_a_drifting_clock():
    assert not check(record(walk=((0, -20), (8, 25))))


@pytest.mark.parametrize(
    ("faults", "code", "words"),
    [
        ({"dead_ear": "left"}, "dead", "left ear is dead"),
        ({"dead_ear": "right"}, "dead", "right ear is dead"),
        ({"copy_left": True}, "duplicated", "mono"),
        ({"clip_db": -20}, "clipping", "capture gain"),
        ({"invert_right": True}, "inverted", "invert_right to true"),
        ({"right_gain_db": -6}, "gain", "right ear is about"),
        ({"right_delay_s": 0.005}, "clocks", "ms apart"),
    ],
)
def test_faults_in_the_ears_show_in_a_live_stream(faults, code, words):
    (finding,) = watch(record(20, duration_s=4, **faults).samples)
    assert finding.code == code and words in finding.message
    assert finding.fatal == (code not in ("clipping", "gain"))


def test_microphones_that_differ_only_in_the_bass_are_not_inverted():
    samples = record(0, SHAKE).samples
    spectrum = np.fft.rfft(samples[:, 1])
    spectrum[: 450 * len(samples) // 16000] *= -1
    samples[:, 1] = np.fft.irfft(spectrum)
    assert not watch(samples)


@pytest.mark.parametrize("azimuth", [60, -60, 75])
def test_ears_whose_bass_is_out_of_phase_are_never_condemned_for_a_talker_aside(azimuth):
    samples = record(azimuth, duration_s=15, noise_db=-45).samples
    spectrum = np.fft.rfft(samples[:, 1])
    spectrum[: 300 * len(samples) // 16000] *= -1
    samples[:, 1] = np.fft.irfft(spectrum)
    assert not any(finding.fatal for finding in watch(samples, block=len(samples)))


@pytest.mark.parametrize(("azimuth", "echo_samples"), [(90, 50), (60, 45)])
def test_a_hard_wall_beside_the_far_ear_is_not_a_second_clock(azimuth, echo_samples):
    direct, echo = (spatialise(demo_head(), SPEECH, np.radians(x)) for x in (azimuth, -azimuth - 5))
    assert not watch(direct + 0.85 * np.roll(echo, echo_samples, 0), block=len(SPEECH))


@pytest.mark.parametrize("azimuth", [0, 180])
def test_a_symmetric_head_that_faces_a_talker_with_no_room_has_two_ears(azimuth):
    assert not watch(spatialise(demo_head(), SPEECH, np.radians(azimuth)), block=len(SPEECH))


def denoised(signal):
    spectra = stft(signal, nperseg=512)[2]
    power = np.abs(spectra) ** 2 + 1e-20
    noise = 4 * np.quantile(power, 0.25, axis=1, keepdims=True)
    return istft(spectra * np.maximum(0.05, 1 - noise / power))[1][: len(signal)]


@pytest.mark.parametrize("other", [np.copy, lambda x: 0.3 * x, np.negative, denoised])
def test_one_microphone_on_both_channels_is_found_through_noise_gain_and_denoising(other):
    take = record(30, duration_s=3)
    take.samples[:, 1] = other(take.samples[:, 0])
    take.samples[:] += np.random.default_rng(0).normal(0, 3e-4, take.samples.shape)
    assert [finding.code for finding in watch(take.samples)] == ["duplicated"]
    assert list(check(take)) == list(check(take, right_delay_s=2e-4)) == ["duplicated"]


def test_a_verdict_stands_through_silence_and_falls_once_the_wiring_is_mended():
    speech = record(20, duration_s=12).samples
    quiet = np.random.default_rng(0).normal(0, 1e-4, (20 * 16000, 2))
    faulty = np.vstack([speech * [1, -1], quiet])
    assert [finding.code for finding in watch(faulty)] == ["inverted"]
    assert not watch(np.vstack([faulty, speech]))


@pytest.mark.parametrize(("mix", "code"), [([1, 0], "dead"), ([1, -1], "inverted")])
def test_ears_that_have_long_been_sound_are_still_watched(mix, code):
    speech = record(20, duration_s=12).samples
    later = np.tile(speech * mix, (3, 1))
    assert [finding.code for finding in watch(np.vstack([speech, later]))] == [code]


@pytest.mark.parametrize(("azimuth", "louder_db"), [(90, 8), (60, 7), (30, 3.5)])
def test_a_talker_near_one_ear_brings_no_advice_on_gain(azimuth, louder_db):
    """A measured head's near ear gains this much in the bass as a talker comes to 25 cm."""
    near = spatialise(demo_head(), SPEECH, np.radians(azimuth)) * [10 ** (louder_db / 20), 1]
    assert not watch(near)


def test_a_talker_who_is_heard_elsewhere_is_reported_with_the_likely_cause():
    message = check(record(13), 45)["bearing"].message
    assert "not at 45" in message and "closer together" in message
    assert "delayed" in check(record(0, right_delay_s=0.0003), 0)["bearing"].message


def test_a_finding_clears_once_the_stream_is_sound_again():
    samples = record(20, duration_s=13).samples
    samples[1000:1010] = np.nan
    assert [finding.code for finding in watch(samples[:32000])] == ["damaged"]
    assert not watch(samples)


def test_digital_silence_is_named():
    assert [finding.code for finding in watch(np.zeros((16000, 2)))] == ["silent"]


def test_two_devices_that_started_far_apart_are_found():
    assert "two devices" in check(record(20, right_delay_s=0.09))["unrelated"].message


def test_a_dead_ear_that_hisses_is_found():
    take = record(20)
    take.samples[:, 1] = np.random.default_rng(0).normal(0, 0.003, len(take.samples))
    assert check(take)["unrelated"].fatal


@pytest.mark.parametrize("neck", [STILL, SHAKE])
@pytest.mark.parametrize("ppm", [20, -80, 400])
def test_two_drifting_clocks_are_found_and_explained(ppm, neck):
    findings = check(record(20, neck, drift_ppm=ppm))
    assert list(findings) == ["clocks"] and "one stereo device" in findings["clocks"].message


@pytest.mark.parametrize("fault", ["swap_ears", "reverse_encoder"])
def test_a_turn_shows_swapped_ears_or_a_reversed_encoder(fault):
    message = check(record(10, SHAKE, **{fault: True}))["reversed"].message
    assert "swap" in message and "reverse_neck" in message


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("reverse", [False, True])
def test_knowing_where_the_talker_stands_tells_the_two_apart(swapped, reverse):
    findings = check(record(45, SHAKE, swap_ears=swapped, reverse_encoder=reverse), 45)
    assert ("swapped" in findings, "reversed" in findings) == (swapped, reverse)


def test_swapped_ears_show_without_a_turn_if_the_talkers_side_is_known():
    take = record(-45, duration_s=5, swap_ears=True)
    assert check(replace(take, neck=np.empty(0)), -45)["swapped"].fix == {"swap": True}


@pytest.mark.parametrize("late_s", [-0.3, 0.08])
def test_the_delay_between_audio_and_joint_states_is_measured(late_s):
    finding = check(record(10, SHAKE, reading_delay_s=late_s))["latency"]
    assert finding.fix["latency_s"] == pytest.approx(-late_s, abs=0.025)


def test_the_suggested_settings_cure_every_fault_at_once():
    faults = {"invert_right": True, "right_gain_db": -7, "reading_delay_s": 0.2}
    take = record(45, SHAKE, swap_ears=True, reverse_encoder=True, **faults)
    findings = check(take, 45)
    assert set(findings) == {"inverted", "gain", "latency", "swapped", "reversed"}
    assert not check(take, 45, **asdict(corrected(EarSettings(), findings.values())))


def test_lost_blocks_leave_a_take_aligned_with_the_neck():
    start, block = 10**18, np.ones((8000, 2), np.int16)
    events = [
        HeadAngles(start + np.array([0, 2 * 10**9]), np.array([0.0, 1.0])),
        *(AudioBlock(start + half * 10**9 // 2, block) for half in (0, 1, 3)),
    ]
    take = read_take(Recording(16000, iter(events), start_ns=start))
    assert take.samples[::8000, 0].astype(bool).tolist() == [True, True, False, True]
    assert take.head_at(np.array(1.5), EarSettings()) == 0.75


@pytest.mark.data
def test_healthy_recordings_of_every_test_head_raise_no_finding(data):
    found = []
    for path in sorted((data / "test" / "heads").glob("*.sofa")):
        head = read_sofa(path)
        for azimuth, neck in [(0, STILL), (90, STILL), (-90, STILL), (0, SHAKE), (-45, SHAKE)]:
            found += [
                (path.stem, azimuth, code) for code in check(record(azimuth, neck, head=head))
            ]
    assert not found


@pytest.mark.data
@pytest.mark.parametrize("name", ["twoears_jido_speech.flac", "amt_rendered_two_speakers.flac"])
def test_published_recordings_raise_no_finding(data, name):
    file = AudioFile(data / "as_published" / name)
    events = (AudioBlock(n * 10**9, block) for n, block in enumerate(file.blocks()))
    assert not check(read_take(Recording(file.sample_rate, events)))
