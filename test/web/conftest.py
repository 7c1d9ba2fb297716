"""A monitor that the tests feed, and a real server for it."""

import pytest

from binloc_ros.display.monitor import Monitor
from binloc_ros.web.server import Server


@pytest.fixture
def monitor(monkeypatch):
    """It never goes stale, however slow the machine."""
    monkeypatch.setattr("binloc_ros.display.monitor.STALE_S", float("inf"))
    return Monitor("/robot")


@pytest.fixture
def server(monitor):
    with Server(monitor, 0) as server:
        yield server
