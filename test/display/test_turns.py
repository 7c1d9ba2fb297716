"""Turns as text."""

import csv

import pytest

from binloc_ros import BinlocError
from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.display import turns

TURN = TurnEvent("turn_ended", 2 * 10**9, 3, 1, 0.5, -(10**7), 2 * 10**9, 0.05, 2.6, True)


@pytest.mark.parametrize("name", ["=1+1.wav", "-a.wav", "@x.wav", "\t=1.wav", "0012", "MAR1"])
def test_a_name_that_a_spreadsheet_would_evaluate_is_spelt_as_a_path(name):
    assert next(csv.reader([turns.csv_row(TURN, name)]))[0] == f"./{name}"


def test_voices_name_the_turn_and_get_a_column_only_when_they_are_on():
    name = 'a;"b",\nc.wav'
    (row,) = csv.DictReader([turns.csv_heading(True), turns.csv_row(TURN, name, True)])
    assert list(row.values()) == [name, "0.0", "2.0", "3", "1", "28.6", "2.9", "149.0"]
    assert "voice" not in turns.csv_heading() + turns.table_heading()
    assert turns.table_row(TURN, True).split()[2:4] == ["3", "1"]
    assert turns.audacity_row(TURN) == "0.000000\t2.000000\tvoice_1"


def test_rttm_has_ten_fields_whatever_the_recording_is_called(tmp_path):
    turns.write_rttm(tmp_path / "turns.rttm", [TURN], "my take")
    line = "SPEAKER my_take 1 0.000 2.000 <NA> <NA> voice_1 <NA> <NA>\n"
    assert (tmp_path / "turns.rttm").read_text() == line


@pytest.mark.parametrize("event", [TURN, TurnEvent("interruption", 5, 0, None, -1.0, 5 * 10**9)])
def test_an_event_reads_back(event):
    text = turns.event_json(event)
    assert turns.event_json(turns.event_from_json(text)) == text


@pytest.mark.parametrize("text", ["hello", "[]", "{}", '{"start_s": NaN}'])
def test_a_strangers_string_is_no_event(text):
    with pytest.raises(BinlocError):
        turns.event_from_json(text)
