"""The page in a real Chromium."""

import shutil
import threading

import numpy as np
import pytest
from made_up import frames_from_ahead, state, talker

from binloc_ros.core.frames import HOP_NS
from binloc_ros.display.colours import talker_colour
from binloc_ros.display.monitor import Monitor
from binloc_ros.display.status import Status
from binloc_ros.web.server import Server

pytestmark = pytest.mark.browser

CENTRE_OF_COLOUR = """([id, hex]) => {
  const canvas = document.getElementById(id), { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const rgb = [1, 3, 5].map((at) => parseInt(hex.substr(at, 2), 16));
  let [x, y, count] = [0, 0, 0];
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (rgb.every((value, part) => Math.abs(data[4 * pixel + part] - value) < 3)) {
      [x, y, count] = [x + (pixel % width) / width, y + pixel / width / height, count + 1];
    }
  }
  return count > 50 && [x / count, y / count];
}"""
NOTE_WHAT_IS_PLAYED = """
  const { start } = AudioBufferSourceNode.prototype;
  window.played = [];
  AudioBufferSourceNode.prototype.start = function (when) {
    played.push([when, ...this.buffer.getChannelData(0)]);
    start.call(this, when);
  };
"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)


@pytest.fixture
def page(browser):
    """The size of a small phone. Its scripts must not fail, nor ask for anything from elsewhere."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 640}), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield page
    page.close()
    assert not faults


def shows(page, selector, text):
    page.locator(selector, has_text=text).first.wait_for()


def until(page, condition):
    """Wait while the page runs, and give the condition's value."""
    while not (value := condition()):
        page.evaluate("new Promise(requestAnimationFrame)")
    return value


def test_a_talker_is_drawn_where_they_are_and_all_fits_a_phone(page, server, monitor):
    monitor.levels_db = -31.0, -200.0
    monitor.report(Status("head_controller", "ok", "no turn is needed"))
    for step in range(100):
        monitor.add_frames(frames_from_ahead((4 * step - np.arange(4)[::-1]) * HOP_NS))
        if step == 50:
            monitor.add_interruption(7)
        monitor.add_state(state(step, 0, talker(90)._replace(voice=3)))
    page.goto(server.url)
    shows(page, "#headline", "Talker 7 has the floor")
    shows(page, "#talkers li", "90° ±2°has the floorvoice 3")
    shows(page, "#head", "no turn is needed")
    shows(page, "#story li", "Talker 7 interrupts the robot")
    shows(page, ".legend li", "interrupts the robot")
    assert page.locator("#ears output").all_inner_texts() == ["\N{MINUS SIGN}31 dBFS", "no signal"]

    def centre(canvas):
        return until(page, lambda: page.evaluate(CENTRE_OF_COLOUR, [canvas, talker_colour(7)]))

    assert centre("room") == pytest.approx([0.15, 0.5], abs=0.1)
    assert centre("directions") == pytest.approx([0.85, 0.25], abs=0.1)
    assert centre("turns")[1] < 0.3
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#listen").is_hidden()


def test_names_and_messages_stay_text(page):
    markup = "<img src=x><b>" + "x" * 300
    monitor = Monitor(markup)
    monitor.report(Status(markup, "error", markup, [(markup, markup)]))
    with Server(monitor, 0) as server:
        page.goto(server.url)
        shows(page, "#alerts p", markup)
        page.click("summary")
        for selector in "#source", "summary b", "summary span", "dt", "dd":
            shows(page, selector, markup)
        assert page.locator("img").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_says_when_it_is_stale_or_cut_off_and_comes_back_by_itself(page, monitor, monkeypatch):
    with Server(monitor, 0) as server:
        page.goto(server.url)
        shows(page, "#state", "Waiting")
        monitor.add_state(state(0, 0, talker(90)))
        shows(page, "#state", "Live")
        with monkeypatch.context() as later:
            later.setattr("binloc_ros.display.monitor.STALE_S", -1)
            shows(page, "#alerts p", "Nothing new has come")
    shows(page, "#state", "Offline")
    with Server(restarted := Monitor("/again"), server.port):
        restarted.add_state(state(0, 0, talker(40, id=2, side_open=True)))
        shows(page, "#headline", "Talker 2: in front or behind?")
        shows(page, "#state", "Live")
        assert page.locator("#talkers li").count() == 1


def test_a_connection_that_stalls_is_not_taken_for_live(page, server, monitor):
    monitor.add_state(state(0, 0))
    page.goto(server.url)
    shows(page, "#state", "Live")
    stalling = threading.Lock()
    with stalling:
        server._loop.call_soon_threadsafe(stalling.acquire)
        shows(page, "#state", "Offline")
    shows(page, "#state", "Live")


def test_speech_is_fetched_only_on_request_and_is_played_in_order(page, server, monitor):
    monitor.separates = True
    page.add_init_script(NOTE_WHAT_IS_PLAYED)
    page.goto(server.url)
    shows(page, "#listen", "Listen to the speaker")
    assert not monitor.listeners
    page.click("#listen")
    until(page, lambda: monitor.listeners)
    pieces = np.random.default_rng(0).uniform(-1, 1, (2, 1600)).astype(np.float32)
    for piece in pieces:
        monitor.add_speech(piece)
    first, second = until(page, lambda: page.evaluate("played.length == 2 && played"))
    assert np.array_equal([first[1:], second[1:]], pieces)
    assert second[0] >= first[0] + 0.1 - 1e-9
    page.click("#listen")
    until(page, lambda: not monitor.listeners)
