"""A private PulseAudio server, whose null sink's monitor stands in for a pair of microphones."""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import soundfile

_ALSA_CHANNEL_MAPS = {
    2: "front-left,front-right",
    6: "front-left,front-right,rear-left,rear-right,front-center,lfe",
}


class Pulse:
    """A context manager. A process with `env` in its environment hears the device `pulse`."""

    def __init__(self, sample_format="s16le", channels=2, rate=16000):
        self._folder = tempfile.TemporaryDirectory(prefix="pulse-")
        self._socket = f"{self._folder.name}/socket"
        self._map, self._rate = _ALSA_CHANNEL_MAPS[channels], rate
        self._sink = f"rate={rate} channels={channels} format={sample_format} norewinds=1"
        self.env = {"PULSE_SERVER": f"unix:{self._socket}", "PULSE_SOURCE": "ears.monitor"}
        self._own_env = (
            os.environ | self.env | dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), self._folder.name)
        )
        self._players = []

    def __enter__(self):
        self.plug_in()
        return self

    def __exit__(self, *_):
        self.unplug()
        self._folder.cleanup()

    def plug_in(self):
        self._server = self._start(
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1"),
            *("--disable-shm=yes", "--use-pid-file=no"),
            *("-L", f"module-null-sink sink_name=ears {self._sink} channel_map={self._map}"),
            *("-L", f"module-native-protocol-unix socket={self._socket} auth-anonymous=1"),
        )
        while self._start("pactl", "info").wait():
            assert self._server.poll() is None, "PulseAudio did not start"
            time.sleep(0.02)

    def unplug(self):
        for process in (*self._players, self._server):
            process.kill()
            process.wait()

    def freeze(self):
        self._server.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._server.send_signal(signal.SIGCONT)

    def play(self, samples):
        """Start to play float [n, channels] into the microphones; returns the player's process."""
        path = Path(self._folder.name, f"{len(self._players)}.wav")
        soundfile.write(path, samples, self._rate, "FLOAT")
        options = ("-d", "ears", "--latency-msec=300", f"--channel-map={self._map}")
        self._players.append(self._start("paplay", *options, path))
        return self._players[-1]

    def _start(self, *command):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, env=self._own_env, **quiet)
