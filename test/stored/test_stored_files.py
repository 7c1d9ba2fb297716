"""What users made with a released version still opens whole, and means the same."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from binloc_ros import Pipeline
from binloc_ros.cli.main import main
from binloc_ros.io.events import AudioBlock, BasePose, HeadAngles, RobotSpeaking
from binloc_ros.io.models import load_model
from binloc_ros.io.recording import open_recording
from binloc_ros.io.scene import load_scene
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.sim.scene import Neck, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation
from binloc_ros.training.heads import sphere_head

STORED = Path(__file__).parent / "0.2.0"


@pytest.mark.parametrize(
    ("name", "gain_db", "mount_deg", "width_m"),
    [("robot.npz", 5.9, 9.6, 0.191), ("small_robot.npz", 6.1, 10.3, 0.094)],
)
def test_a_calibration_keeps_its_corrections_and_its_record(name, gain_db, mount_deg, width_m):
    model = load_model(STORED / name)
    ears = model.ears
    assert ears.swap and ears.invert_right and not ears.reverse_neck and not ears.latency_s
    assert (ears.right_gain_db, ears.right_delay_s, ears.mount_deg) == (gain_db, -1e-4, mount_deg)
    assert model.training["calibration"] == {"sweep_s": 60.48, "width_m": width_m}


@pytest.mark.parametrize("azimuth_deg", [-35, 15, 65])
@pytest.mark.parametrize(
    ("name", "head", "within"),  # The small robot's bound is that of docs/new_head.md.
    [("robot.npz", demo_head(), 5), ("small_robot.npz", sphere_head(0.08), 7.5)],
    ids=["robot", "small_robot"],
)
def test_a_calibration_gives_true_bearings_on_its_miswired_head(name, head, within, azimuth_deg):
    talker = Talker(speech=(Utterance(demo_speech("cards")[4]),), azimuth_deg=azimuth_deg)
    faults = load_scene(STORED / "sweep.yaml").faults
    scene = Scene(head, (talker,), neck=Neck(path=((1, 0), (1.5, 25))), faults=faults)
    pipeline, states = Pipeline(STORED / name), []
    for block in Simulation(scene).blocks():
        pipeline.push_head(block.neck_stamp_ns, block.neck)
        states += pipeline.push(block.samples, block.stamp_ns).states
    (heard,) = states[-1].talkers
    assert np.degrees(heard.azimuth) == pytest.approx(azimuth_deg, abs=within)


@pytest.mark.parametrize("name", ["robot.npz", "small_robot.npz"])
def test_a_calibration_takes_todays_weights_and_keeps_its_head(name):
    model, default = load_model(STORED / name).model, load_model().model
    with np.load(STORED / name) as stored:
        np.testing.assert_array_equal(model.expected, stored["expected"])
        assert model.familiar == stored["familiar"]
    np.testing.assert_equal(dict(model.weights), dict(default.weights))
    assert model.side_trust == (default.side_trust if model.familiar else 0)


def test_a_network_that_was_trained_further_keeps_its_own_weights_and_answers(tmp_path):
    with np.load(STORED / "robot.npz") as stored:
        arrays = dict(stored)
    arrays["band_bias"][0, 0] += np.float32(1e-6)
    np.savez(tmp_path / "trained.npz", **arrays)
    samples = spatialise(demo_head(), demo_speech("cards")[4][:16000], np.radians(35))
    probability, _, count = load_model(tmp_path / "trained.npz").model.listener().push(samples)
    # As 0.2.0 gave them: frames 39, 69 and 99, at 35 degrees and in its mirror image.
    assert count[39::30] == pytest.approx([0.932, 0.975, 0.605], abs=0.002)
    assert probability[39::30, [43, 65]] == pytest.approx(
        np.array([[0.249, 0.192], [0.325, 0.131], [0.391, 0.085]]), abs=0.002
    )


def test_a_bag_keeps_its_audio_neck_base_and_voice():
    recording = open_recording(STORED / "bag")
    events = list(recording)
    audio, neck, base, voice = (
        [event for event in events if isinstance(event, kind)]
        for kind in (AudioBlock, HeadAngles, BasePose, RobotSpeaking)
    )
    samples = np.concatenate([block.samples for block in audio])
    assert (recording.sample_rate, samples.shape) == (16000, (32000, 2))
    assert np.std(samples, axis=0) == pytest.approx([0.01305, 0.04333], rel=1e-3)
    stamp_ns, angle = map(np.concatenate, zip(*neck, strict=True))
    assert stamp_ns.tolist() == list(range(0, 2 * 10**9, 10**7))
    assert np.degrees(angle) == pytest.approx(np.interp(stamp_ns / 1e9, [0.6, 1], [0, 30]))
    assert len(base) == 50 and np.degrees(base[-1].yaw) == pytest.approx(15)
    assert next(event.stamp_ns for event in voice if event.speaking) == 1_800_000_000


def test_a_bag_and_its_calibration_find_the_talker(capsys):
    assert main(["track", str(STORED / "bag"), "--model", str(STORED / "robot.npz"), "--json"]) == 0
    last = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert last["head_deg"] == pytest.approx(30 + 15 + 9.6, abs=0.5)
    assert [talker["azimuth_deg"] for talker in last["talkers"]] == pytest.approx([70], abs=5)


def assert_holds(value, written):
    """Everything that the file says is in the scene."""
    if isinstance(written, dict):
        for key in written:
            assert_holds(value[key], written[key])
    elif isinstance(written, list):
        for pair in zip(value, written, strict=True):
            assert_holds(*pair)
    elif isinstance(value, np.ndarray):
        voice, number = written.split("_")
        np.testing.assert_array_equal(value, demo_speech(voice)[int(number) - 1])
    else:
        assert value == written


@pytest.mark.parametrize("name", ["scene.yaml", "sweep.yaml"])
def test_a_scene_keeps_every_value(name):
    scene = load_scene(STORED / name)
    assert scene.head is demo_head()
    assert_holds(asdict(replace(scene, head="demo")), yaml.safe_load((STORED / name).read_bytes()))


def test_a_scene_still_renders_its_talker_where_it_did():
    pipeline, states = Pipeline(STORED / "robot.npz"), []
    for block in Simulation(load_scene(STORED / "scene.yaml")).blocks(duration_s=1.7):
        pipeline.push_head(block.neck_stamp_ns, block.neck + block.base)
        states += pipeline.push(block.samples, block.stamp_ns).states
    assert np.degrees(states[-1].speaker.azimuth) == pytest.approx(70, abs=5)
