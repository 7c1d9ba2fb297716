"""The server sends to its own page on loopback, takes nothing in, and holds nobody up."""

from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from browsing import moments_until, with_socket
from made_up import frames_from_ahead, state, talker

from binloc_ros.core.errors import BinlocError
from binloc_ros.web.feed import KEPT_MOMENTS
from binloc_ros.web.server import Server

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def ask(server, path, method="GET", **headers):
    """The response. Its connection stays open for as long as it is kept."""
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.connection = connection
    return response


def at(time_s):
    return lambda moment: moment["time_s"] == time_s


def test_it_listens_on_loopback_alone(server):
    sockets = [line.split()[1:4:2] for line in Path("/proc/net/tcp").read_text().splitlines()]
    ours = [local for local, state in sockets if state == "0A" and f":{server.port:04X}" in local]
    assert ours == [f"0100007F:{server.port:04X}"]


def test_the_page_may_load_nothing_from_elsewhere(server):
    page, script = ask(server, "/"), ask(server, "/main.js")
    assert page.status == 200 and b"<title>binloc" in page.read()
    assert "default-src 'self'" in page.getheader("Content-Security-Policy")
    assert "javascript" in script.getheader("Content-Type")
    assert ask(server, "/../server.py").status == 404
    assert ask(server, "/", "POST").status == 405


@pytest.mark.parametrize("path", ["/", "/live", "/speech"])
def test_another_sites_name_or_page_is_refused_and_a_tunnel_is_not(server, path):
    def status(**headers):
        return ask(server, path, **headers, **({} if path == "/" else UPGRADE)).status

    assert status(Host="localhost:9000", Origin="http://localhost:9000") in (200, 101)
    for host in "example.test", "localhost.example.test", "":
        assert status(Host=host, Origin=f"http://{host}") == 403
    for origin in "http://example.test", "http://localhost:9001", "null":
        assert status(Host="localhost:9000", Origin=origin) == 403


def test_a_port_that_is_taken_gets_a_clear_error(server, monitor):
    with pytest.raises(BinlocError, match=f"port {server.port}: address already in use"):
        Server(monitor, server.port)


def test_a_newcomer_gets_the_last_half_minute_and_then_each_moment_once(server, monitor):
    for step in range(1000):
        monitor.add_state(state(step, 0))

    async def use(socket):
        earlier = await moments_until(socket, at(39.96))
        await socket.send_str('{"policy": "face"}')
        monitor.add_frames(frames_from_ahead(np.array([40 * 10**9])))
        monitor.add_state(state(1000, 90, talker(30, side_open=True)))
        return earlier, await moments_until(socket, at(40))

    earlier, (moment,) = with_socket(f"{server.url}/live", use)
    assert len(earlier) == KEPT_MOMENTS
    assert (moment["head_deg"], moment["current"], moment["heard"][54]) == (90, 7, 1000)
    assert (moment["talkers"][0]["azimuth_deg"], moment["talkers"][0]["mirror_deg"]) == (30, 150)


def test_viewers_who_stop_reading_hold_up_neither_hearing_nor_others_nor_the_end(monitor):
    with Server(monitor, 0) as server:
        stuck = [ask(server, path, **UPGRADE) for path in ("/speech", "/live")]
        with_socket(f"{server.url}/live", lambda socket: socket.receive())
        assert len(monitor.listeners) == 1
        for step in range(251):
            monitor.add_speech(np.zeros(100_000, np.float32))  # Far more than a socket holds.
            monitor.add_state(state(step, 0))
        moments = with_socket(f"{server.url}/live", lambda socket: moments_until(socket, at(10)))
        assert len(moments) == 251
    assert [response.status for response in stuck] == [101, 101]
    assert monitor.listeners == monitor.watchers == ()
