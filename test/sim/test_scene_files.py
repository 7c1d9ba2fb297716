"""Scene files are read as people write them, or refused with the line and the cause."""

import tracemalloc
from dataclasses import fields

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.scene import load_scene
from binloc_ros.sim import scene as parts
from binloc_ros.sim.simulation import Simulation

SCENE = """\
room: {size_m: [4, 3, 2.5]}
faults: {right_delay_s: 0.0001, swap_ears: true}
talkers:
  - name: guest
    azimuth_deg: -45
    speech:
      - {start_s: 0.5, sound: cards_1}
"""


def load(folder, text, encoding="utf-8"):
    path = folder / "scene.yaml"
    path.write_bytes(text.encode(encoding))
    return load_scene(path)


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("", "", "utf-8-sig"),
        ("\n", "\r\n", "utf-16"),
        ("-45", "-045", "utf-8"),
        ("-45", "'-45'", "utf-8"),
        ("-45", "\N{MINUS SIGN}45", "utf-8"),
        ("0.0001", "1e-4", "utf-8"),
        ("true", "Yes", "utf-8"),
        ("room:", "---\nnoises:\nroom:", "utf-8"),
        ("name: guest", "<<: {name: guest, azimuth_deg: 10}", "utf-8"),
    ],
)
def test_ordinary_variants_mean_the_same(tmp_path, old, new, encoding):
    scene = load(tmp_path, SCENE.replace(old, new), encoding)
    (guest,) = scene.talkers
    assert (guest.name, guest.azimuth_deg, guest.speech[0].start_s) == ("guest", -45, 0.5)
    assert scene.faults == parts.Faults(right_delay_s=1e-4, swap_ears=True)
    assert (scene.room.size_m, scene.duration_s) == ((4, 3, 2.5), 1.82)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("azimuth_deg", "azimuth", "line 5: unknown key 'azimuth'; did you mean 'azimuth_deg'"),
        ("talkers", "takers", "did you mean 'talkers'"),
        ("room", "xyz", "the keys here are head, talkers"),
        ("-45", "left", "line 5: azimuth_deg must be a plain number"),
        ("-45", "1:30", "plain number"),
        ("-45", ".nan", "plain number"),
        ("-45", "", "line 5: azimuth_deg has no value"),
        ("-45", "-45\n    azimuth_deg: 3", "line 6: azimuth_deg is given twice"),
        ("-45", "-45\n    distance_m: 150", "distance_m must be from 0.2 to 50 m"),
        ("-45", "0\n    path: [[1, 0], [0, 5]]", "times in a path must increase"),
        ("-45", "0\n    path: [0, 5]", "each item of path must be a list"),
        ("-45", "0\n    path: [[0, 0, 1e300]]", "a distance in a path must be from 0.2 to 1000 m"),
        ("-45", "0\n    path: [[0, 1e300]]", "an angle in a path must be from"),
        ("-45", "0\n    path: [[1e300, 0]]", "a time in a path must be from"),
        ("cards_1", "~nobody-here/a.wav", "line 7: cannot read the audio file"),
        ("cards_1", r'"a\0b.wav"', "line 7: .*no file can be so named"),
        ("cards_1", r'"a\ud800.wav"', "line 7: .*no file can be so named"),
        ("0.5,", "0,5,", "decimals with a point"),
        ("2.5]", "2,5]", "three numbers"),
        ("true", "maybe", "true or false"),
        ("cards_1", "cards_9", "one of cards_1, cards_2"),
        ("cards_1", "absent.wav", "line 7: cannot read the audio file"),
        (", sound: cards_1", "", "sound is missing"),
        ("  - name", "\t- name", "line 4: this is not YAML"),
        ("talkers:", "talkers:\n  - {name: guest}", "two talkers are named 'guest'"),
        (SCENE, "# nothing\n", "is empty"),
        (SCENE, "- " * 2000, "not YAML"),
        (SCENE, "talkers: [" + "{}," * 33 + "]", "at most 32"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    with pytest.raises(BinlocError, match=message):
        load(tmp_path, SCENE.replace(old, new))


def test_aliases_cannot_make_a_small_file_endless(tmp_path):
    talker = "&talker {path: [" + "".join(f"[{time}, 1]," for time in range(1000)) + "]}"
    with pytest.raises(BinlocError, match="at most 200000 values"):
        load(tmp_path, f"talkers: [{talker}{', *talker' * 1000}]")


def test_sounds_are_found_beside_the_scene_at_any_rate(tmp_path):
    soundfile.write(tmp_path / "my voice.wav", np.sin(np.arange(48_000)), 48_000)
    scene = load(tmp_path, SCENE.replace("cards_1", "my voice.wav"))
    assert scene.talkers[0].speech[0].end_s == 1.5


def test_utterances_that_share_a_sound_share_its_memory(tmp_path):
    def render(count):
        scene = load(tmp_path, f"talkers: [{{speech: [&u {{sound: reader_1}}{',*u' * count}]}}]")
        tracemalloc.start()
        samples = Simulation(scene).step(16000).samples
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return samples, peak

    (one, least), (many, peak) = render(0), render(299)
    assert np.std(many) == pytest.approx(300 * np.std(one), rel=0.01)
    assert peak < least + 1e6


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_a_sound_file_may_be_at_any_level(tmp_path, scale):
    def render(scale):
        soundfile.write(tmp_path / "a.wav", scale * np.sin(np.arange(9000)), 16000, "FLOAT")
        scene = load(tmp_path, "{talkers: [{speech: [{sound: a.wav}]}], noises: [{sound: a.wav}]}")
        return Simulation(scene).step().samples

    np.testing.assert_allclose(render(scale), render(1), atol=1e-6)


def test_paths_at_their_limits_render_finite_audio(tmp_path):
    turn = "[[-1e6, -1e8], [1e6, 1e8]]"
    talker = "{path: [[0, 1e8, 1000], [0.02, -1e8, 0.2]], speech: [{sound: cards_1}]}"
    text = f"{{duration_s: 1, room: {{}}, base_path: {turn}, neck: {{path: {turn}}}, "
    scene = load(tmp_path, f"{text}talkers: [{talker}]}}")
    assert np.isfinite(Simulation(scene).step(1600).samples).all()


KINDS = {"neck": parts.Neck, "faults": parts.Faults, "room": parts.Room}
KINDS |= {"talkers": parts.Talker, "noises": parts.Noise}
KEYS = [(section, item.name) for section, kind in KINDS.items() for item in fields(kind)]
VALUES = ["0", "-1", "1", "1e300", "x", "no", "~", "[]", "[1, 1, 1]", "[[0, 1]]", "{}", "[{}]"]


@settings(derandomize=True, max_examples=120, deadline=None)
@given(key=st.sampled_from(KEYS), value=st.sampled_from(VALUES))
def test_any_scene_is_either_refused_or_renders_finite_audio(tmp_path_factory, key, value):
    section, name = key
    entry = f"{{{name}: {value}}}"
    text = f"{section}: [{entry}]" if section.endswith(("ers", "ses")) else f"{section}: {entry}"
    try:
        scene = load(tmp_path_factory.getbasetemp(), text)
    except BinlocError as error:
        assert "line 1" in str(error)
    else:
        assert np.isfinite(Simulation(scene).step().samples).all()
