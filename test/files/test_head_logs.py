"""Head-angle logs as spreadsheets and loggers save them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binloc_ros import BinlocError
from binloc_ros.io.head_log import read_head_log, write_head_log


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "head.csv"

    def read(text, duration_s=1.5, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        stamp_ns, angle = read_head_log(path, duration_s)
        return stamp_ns / 1e9, np.degrees(angle)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "time_s,head_deg\n0,10\n0.25,-20.5\n1.5,30",
        "\ufefftime_s,head_deg\r\n0,10\r\n0.25,-20.5\r\n1.5,30\r\n",
        "time_s,head_deg\r0,10\r0.25,-20.5\r1.5,30\r",
        "time_s;head_deg\n0;10\n0,25;-20,5\n1,5;30",
        "sep=;\ntime_s;head_deg;\n0;10;\n0,25;\N{MINUS SIGN}20,5;\n1,5;30;",
        '"time_s","head_deg"\n"0","10"\n"0,25","-20,5"\n"1,5","30"',
        "Time (s)\tHead angle (°)\n0\t10°\n0.25 s\t-20.5 deg\n1.5\t30°",
        "# time_s head_deg\n  0   10\n 0.25 -20.5\n# paused\n1.5 +3e1",
        "Head angle over time, run 3\n\nTIME_S, HEAD_DEG\n0, 10\n\n,\n0.25, -20.5\n1.5, 30\nEnd,",
        "Time: 14:02,Head: left\ntime_s,head_deg\n0,10\n0.25,-20.5\n1.5,30",
        "n,tilt_deg,pan_deg,pan_vel_deg_s,millis\n1,5,10,0,0\n2,5,-20.5,0,250\n3,5,30,0,1500",
        "timeMs|yawDeg\n1500|30\n0|10\n250|-20.5\n250|-20.5",
        "time,head_rad\n0,0.174533\n0.25,-0.357792\n1.5,0.523599",
        "time_s,azimuth,head_elevation_deg\n0,10,5\n0.25,-20.5,5\n1.5,30,5",
        "time_s,yaw\n0,10\n0.25,339.5\n1.5,30",
        "time_s,head_deg\n0,10\n0.1,\n0.2,NaN\n0.25,-20.5\ntime_s,head_deg\n1.5,30\n1.6",
    ],
)
def test_ordinary_variants_read_alike(read, text, caplog):
    time_s, degrees = read(text)
    np.testing.assert_allclose(time_s, [0, 0.25, 1.5])
    np.testing.assert_allclose(degrees, [10, -20.5, 30], atol=1e-3)
    assert not caplog.text


def test_angles_that_wrap_take_the_short_way(read):
    assert read("time_s,head_deg\n0,170\n1,-170")[1] == pytest.approx([170, 190])
    assert read("time_s,head_deg\n0,350\n1,10")[1] == pytest.approx([-10, 10])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("0,10\n1,20", "order and units are unknown"),
        ("time_s,head_deg\n", "no readings"),
        ("time_s,angle\n0,0.1\n1,1.2", "'angle' is ambiguous"),
        ("time_s,position\n0,512\n1,700", "'position' is ambiguous"),
        ("time,head_deg\n0,10\n20,11\n40,12", "'time' is ambiguous"),
        ("time_s,pan_deg,yaw_deg\n0,1,2", "'pan_deg' and 'yaw_deg'"),
        ("time_s,azimuth,head_nod_deg\n0,45,5", "'azimuth' and 'head_nod_deg'"),
        ("time_s,head_nod_deg\n0,5", "no line names a time and an angle"),
        ("stamp,time_ms,head_deg\n0,0,5", "'stamp' and 'time_ms'"),
        ("time_s,head_rad\n0,0\n1,45", "too large for radians"),
        ("time_s,head_rad\n0,45\n1,45", "too large for radians"),
        ("time_s,head_deg\n1700000000.0,10\n1700000001.0,20", "origin is unknown"),
        ("time_s,head_deg\n55.0,10\n56.5,20", "origin is unknown"),
        ("time_s,head_deg\n14:02:11.5,10", "line 2.*seconds from the first audio sample"),
        ("time_s,head_deg\n" + "".join(f"{20 * n},9\n" for n in range(75)), "milliseconds"),
        ("time_s,head_deg\n0,10\n0,25,-20,5", "line 3 has more cells"),
        ('time_ms,head_deg\n960,10\n"1,040",20', "'1,040' on line 3"),
        ("time_s,head_deg\n0,10\n1,left", "line 3: head_deg is 'left'"),
        ("time_s,head_deg\n0,10\nO.5,20", "line 3"),
        ("time_s,head_deg\n0,1 rad", "line 2"),
        ("time_s,head_deg\n0,inf", "line 2"),
        ("time_s,head_deg\n0,10\n1,20\n0,-50\n1,-60", "two different angles at 0"),
    ],
)
def test_an_ambiguous_log_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(BinlocError, match=cause):
        read(text)


def test_utf_16_is_refused_with_what_to_do(read):
    with pytest.raises(BinlocError, match="UTF-8"):
        read("time_s,head_deg\n0,10", encoding="utf-16")


def test_a_log_that_covers_part_of_the_audio_is_reported(read, caplog):
    read("time_s,head_deg\n5,10\n9,20", duration_s=10)
    assert "from 5.00 to 9.00 s" in caplog.text


def test_radians_under_a_heading_of_degrees_are_reported(read, caplog):
    read("time_s,head_deg\n0,-1.2\n1,1.3")
    assert "head_rad" in caplog.text


def test_radians_may_wrap_or_run_on_for_many_turns(read):
    time_s = np.arange(1000) / 100
    for angle in (3 * time_s, 3 * time_s % (2 * np.pi)):
        text = "time_s,head_rad\n" + "".join(map("{},{}\n".format, time_s, angle))
        assert read(text, 10)[1] == pytest.approx(np.degrees(3 * time_s))


def test_a_written_log_reads_back(tmp_path):
    stamp_ns, angle = np.arange(500) * 10**7, np.linspace(-3, 7, 500)
    write_head_log(tmp_path / "head.csv", stamp_ns, angle)
    np.testing.assert_allclose(read_head_log(tmp_path / "head.csv"), [stamp_ns, angle], atol=1e-5)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.sampled_from([*'019.,;-e"\n\n\r\t #\0', "nan", "1e308", "time_s"]), max_size=30))
def test_any_text_gives_sound_readings_or_a_message(read, pieces):
    try:
        time_s, degrees = read("time_s,head_deg\n0,0\n" + "".join(pieces))
    except BinlocError as error:
        assert "head.csv" in str(error)
    else:
        assert np.isfinite(degrees).all() and (np.diff(time_s) > 0).all()
