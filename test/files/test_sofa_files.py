"""SOFA files are read correctly, or refused with the cause."""

import h5py
import numpy as np
import pytest

from binloc_ros import BinlocError
from binloc_ros.core.head import lag
from binloc_ros.io.sofa import read_sofa

RING = np.arange(0.0, 360, 15)
PROBES = np.radians([-135, -30, 0, 90, 165])


def itd_s(azimuth, elevation=0.0):
    return 0.0007 * np.sin(azimuth) * np.cos(elevation)


def write(path, azimuth=RING, elevation=0.0, rate=16000, in_delay=False, **changes):
    """A pulse at each ear. `changes` replace variables, as values or as (values, attributes)."""
    azimuth, elevation = np.broadcast_arrays(azimuth, elevation)
    delay = rate * (0.001 + np.outer(itd_s(*np.radians([azimuth, elevation])), [-0.5, 0.5]))
    taps = np.arange(rate // 200) - rate * 0.001 - (0 * delay if in_delay else delay)[..., None]
    variables = {
        "Data.IR": np.exp(-((taps * 8000 / rate) ** 2)),
        "Data.SamplingRate": [rate],
        "Data.Delay": delay if in_delay else [[0, 0]],
        "SourcePosition": np.column_stack([azimuth, elevation, np.ones(len(azimuth))]),
    } | changes
    with h5py.File(path, "w") as file:
        for name, value in variables.items():
            values, attributes = value if isinstance(value, tuple) else (value, {})
            if values is not None:
                file.create_dataset(name, data=values).attrs.update(attributes)
    return path


def positions(azimuth, radius=1.0):
    return np.column_stack(np.broadcast_arrays(azimuth, 0.0, radius))


CARTESIAN = np.column_stack([np.cos(np.radians(RING)), np.sin(np.radians(RING)), 0 * RING])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rate": 44100},
        {"rate": 96000, "in_delay": True},
        {"in_delay": True},
        {"azimuth": np.roll(RING, 7) - 360},
        {"azimuth": np.tile(RING, 3), "elevation": np.repeat([-40, 0, 60], len(RING))},
        {"SourcePosition": (2 * CARTESIAN, {"Type": np.bytes_(b"Cartesian"), "Units": "meter"})},
        {"SourcePosition": (CARTESIAN + 3, {"Type": "cartesian"}), "ListenerPosition": [[3, 3, 3]]},
        {"SourcePosition": (positions(np.radians(RING)), {"Units": "radian, radian, metre"})},
        {"SourcePosition": (positions(RING, 0), {"Units": h5py.Empty("S1")}), "Data.Delay": None},
        dict.fromkeys(["ListenerPosition", "ListenerView", "ListenerUp"], np.full((1, 3), np.nan)),
        {"ListenerView": (np.full((24, 3), np.nan), {"Type": "spherical"})},
        {"ListenerPosition": np.full((1, 3), 9.969209968386869e36), "Data.Delay": [[np.nan] * 2]},
        {"SourcePosition": [[0, 0, 2]], "ListenerView": (positions(-RING), {"Type": "spherical"})},
    ],
)
def test_every_way_of_describing_a_head_reads_alike(tmp_path, options):
    responses = read_sofa(write(tmp_path / "a.sofa", **options), full_circle=True).at(PROBES)
    np.testing.assert_allclose(lag(*responses.swapaxes(0, 1)) / 16000, itd_s(PROBES), atol=8e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"SourcePosition": positions(-RING)}, "mirrored.*Negate"),
        ({"azimuth": np.arange(-90.0, 91, 5)}, "gap of 180 degrees.*binloc calibrate"),
        ({"elevation": 45}, "no horizontal ring"),
        ({"SourcePosition": positions(0 * RING)}, "no head"),
        ({"in_delay": True, "Data.Delay": None}, "does not follow the direction"),
        ({"Data.IR": np.ones((24, 4, 8))}, "2 ears"),
        ({"Data.IR": None}, "no impulse responses"),
        ({"Data.IR": np.full((24, 2, 8), np.nan)}, "NaN"),
        ({"ListenerView": np.vstack([CARTESIAN[1:], [np.nan] * 3])}, "ListenerView .* NaN"),
        ({"SourcePosition": [[0, 0, 2]], "ListenerView": np.full((24, 3), np.nan)}, "no head"),
        ({"Data.Delay": [[0, 1e9]]}, "too long"),
        ({"Data.SamplingRate": [48]}, "sample rate"),
        ({"SourcePosition": positions(RING[:5])}, "24 responses but 5 positions"),
        ({"SourcePosition": None}, "no SourcePosition"),
    ],
)
def test_a_file_that_would_give_a_wrong_model_is_refused(tmp_path, options, cause):
    with pytest.raises(BinlocError, match=cause):
        read_sofa(write(tmp_path / "a.sofa", **options), full_circle=True)


def test_half_a_circle_serves_for_rendering(tmp_path):
    assert len(read_sofa(write(tmp_path / "a.sofa", np.arange(-90.0, 91, 5))).azimuth) == 37


def test_an_oversized_file_is_refused_before_it_is_read(tmp_path):
    with h5py.File(tmp_path / "a.sofa", "w") as file:
        file.create_dataset("Data.IR", (10**5, 2, 10**5), "f8", chunks=(1, 2, 1000))
    with pytest.raises(BinlocError, match="limit"):
        read_sofa(tmp_path / "a.sofa")


def test_a_truncated_file_is_refused(tmp_path):
    path = write(tmp_path / "a.sofa")
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(BinlocError, match="damaged"):
        read_sofa(path)


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "our_copy"),
    [
        ("KEMAR_HRTFs_lfcorr", "kemar_tuberlin_3m"),
        ("3DTI_HRTF_IRC1008_128s_48000Hz", "listen_1008"),
    ],
)
def test_published_heads_have_the_delays_of_their_other_editions(data, name, our_copy):
    paths = data / "as_published" / f"{name}.sofa", data / "train" / "heads" / f"{our_copy}.sofa"
    lags = [lag(*read_sofa(path, True).at(PROBES).swapaxes(0, 1)) for path in paths]
    np.testing.assert_allclose(*lags, atol=2)


@pytest.mark.data
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("UniS_Anechoic_BRIR_16k", "mirrored.*gap of 180"),
        ("3DTI_BRIR_small_44100Hz", "gap of 90"),
        ("AmbiHOA3_magLS", "no head"),
    ],
)
def test_published_files_that_are_not_whole_heads_are_refused(data, name, cause):
    with pytest.raises(BinlocError, match=cause):
        read_sofa(data / "as_published" / f"{name}.sofa", full_circle=True)
