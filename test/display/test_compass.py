"""The terminal shows what the monitor knows, and fits 80 by 24."""

import pytest
from made_up import state, talker
from rich.console import Console

from binloc_ros.display.compass import Compass
from binloc_ros.display.monitor import Monitor
from binloc_ros.display.status import Status


@pytest.fixture
def monitor(monkeypatch):
    monkeypatch.setattr("binloc_ros.display.monitor.STALE_S", float("inf"))
    return Monitor("/robot")


def screen(monitor):
    console = Console(width=80, color_system=None)
    with console.capture() as captured:
        console.print(Compass(monitor, "a note", quiet=True))
    lines = captured.get().splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    return lines


@pytest.mark.parametrize(
    ("degrees", "row", "column"), [(0, 1, 19), (90, 8, 5), (180, 15, 19), (-90, 8, 33)]
)
def test_the_compass_has_ahead_at_the_top_and_left_on_the_left(monitor, degrees, row, column):
    monitor.add_state(state(0, 0, talker(degrees)))
    assert screen(monitor)[row][column] == "7"


def test_it_shows_the_ears_a_crowd_and_why_the_head_does_not_turn(monitor):
    crowd = [talker(30 * id, id, side_open=True)._replace(voice=id + 20) for id in range(10)]
    monitor.add_state(state(0, 0, *crowd))
    monitor.levels_db = -31.2, -200.0
    monitor.report(Status("head_controller", "ok", "no commands, as policy is off"))
    text = "\n".join(screen(monitor))
    assert f"left  {'▮' * 13}{'·' * 7}  -31 dBFS" in text and f"right {'·' * 20} -200" in text
    assert "or 150°?, voice 21" in text
    assert "Head: no commands, as policy is off" in text


def test_problems_take_the_place_of_old_news_and_cannot_steer_the_terminal(monitor):
    monitor.add_state(state(0, 0, talker(40)))
    monitor.report(Status("capture", "error", "lost [bold]USB\x1b[2J\n" + "again " * 20))
    *_, news, problem, _, note = screen(monitor)
    assert news.endswith("talker 7 is at 40 degrees") and note == "a note"
    assert problem.startswith("Microphones: lost [bold]USB [2J again")


def test_an_old_picture_is_called_stale(monitor, monkeypatch):
    monkeypatch.setattr("binloc_ros.display.monitor.STALE_S", -1)
    assert "Waiting for /robot." in screen(monitor)
    monitor.add_state(state(0, 0))
    assert "Stale: no more talkers come from /robot." in screen(monitor)


def test_off_a_terminal_the_compass_tells_the_story_in_lines(monitor, capsys):
    states = [state(0, 0), state(1, 0, talker(40, side_open=True))]
    states += [state(step, min(10 * step, 140), talker(140)) for step in range(2, 20)]
    with Compass(monitor):
        for each in [*states, state(20, 140)]:
            monitor.add_state(each)
    assert [line.split(" s  ")[1] for line in capsys.readouterr().out.splitlines()] == [
        "talker 7 is heard at 40 or 140 degrees: in front or behind?",
        "talker 7 is at 140 degrees",
        "the head faces talker 7",
        "talker 7 is forgotten",
    ]


def test_off_a_terminal_each_change_of_status_is_printed_once(monitor, capsys):
    compass = Compass(monitor)
    monitor.report(Status("tracker", "ok", "nobody is speaking"))
    for reason in "turning", "turning", "no turn is needed":
        monitor.report(Status("head_controller", "ok", reason))
        compass.print_changes()
    assert capsys.readouterr().out == "Head: turning\nHead: no turn is needed\n"
