"""A pair of live microphones, through PortAudio."""

import atexit
import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.io.blocks import Blocks
from binloc_ros.io.microphone_settings import NO_CHANNEL, MicrophoneSettings
from binloc_ros.io.pcm import AudioPacket

_OPEN_TIMEOUT_S = 10.0
_PERIODS = 4
"""PortAudio divides the latency that it is given into this many, and wakes for each."""
_LEAST_SLACK_S = 0.04
"""How much the device must buffer, for the times when Python is busy."""
_FROZEN_S = 1.0
_GIVE_UP_S = 3.0
_RETRY_S = 0.5
_CLOSE_TIMEOUT_S = 0.5
_IF_HELD = (
    "A card is not listed while PipeWire, PulseAudio or another program holds it: "
    "`fuser -v /dev/snd/*` names which. Stop that, or listen through the device pipewire or pulse"
)
"""PortAudio lists an ALSA card only if it can open it."""


class Microphone:
    """Stamped blocks from one device, which is reopened whenever it goes away or freezes.

    PortAudio's calls can hang for good, so one daemon thread makes them all.

        with Microphone(MicrophoneSettings(device="USB")) as microphone:
            for packet in microphone.packets():
                ...
    """

    def __init__(
        self,
        settings: MicrophoneSettings,
        clock: Callable[[], int] = time.time_ns,
        on_audio: Callable[[], None] = lambda: None,
    ) -> None:
        """Open the device, or raise `BinlocError`. `on_audio` is called on the audio thread."""
        self.settings = settings
        self.name = ""
        self.sample_rate = settings.sample_rate
        self.dropped = 0
        """Blocks thrown away because nobody read them in time."""
        self.overruns = 0
        self.reopened = 0
        self._clock, self._on_audio = clock, on_audio
        self._blocks: Blocks
        self._queue: deque[tuple[int, np.ndarray]] = deque(
            maxlen=max(2, round(settings.queue_s / settings.block_s))
        )
        self._heard_at = time.monotonic()
        self._failure = ""
        self._stderr = _Stderr()
        self._tried, self._ready, self._closing = (threading.Event() for _ in range(3))
        self._thread = threading.Thread(target=self._keep_open, name="microphone", daemon=True)
        self._thread.start()
        if not self._tried.wait(_OPEN_TIMEOUT_S) or not self.name:
            self.close()
            raise BinlocError(self._failure or "the sound system does not answer")

    @property
    def problem(self) -> str:
        """Why no audio is coming, or nothing if it is."""
        if time.monotonic() - self._heard_at < _FROZEN_S:
            return ""
        self._stderr.restore()
        if self._failure:
            return f"lost the device {self.name!r}, and will reopen it: {self._failure}"
        return f"the device {self.name!r} is frozen: it is open but sends nothing"

    def read(self, wait_s: float = 0.0) -> list[AudioPacket]:
        """The blocks that have come, oldest first. If none has, wait so long for one."""
        self._ready.wait(wait_s)
        self._ready.clear()
        blocks = [self._queue.popleft() for _ in range(len(self._queue))]
        return [self._packet(*block) for block in blocks]

    def packets(self, on_problem: Callable[[str], None] = lambda _: None) -> Iterator[AudioPacket]:
        """Blocks as they come, for ever. `on_problem` hears once of each outage."""
        reported = False
        while True:
            yield from self.read(_RETRY_S)
            problem = self.problem
            if problem and not reported:
                on_problem(problem)
            reported = bool(problem)

    def close(self) -> None:
        """Let go of the device. Returns promptly even if it is frozen."""
        self._closing.set()
        self._thread.join(_CLOSE_TIMEOUT_S)
        self._stderr.restore()

    def __enter__(self) -> "Microphone":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _packet(self, stamp_ns: int, block: np.ndarray) -> AudioPacket:
        ears, channel = list(self.settings.channels), self.settings.reference_channel
        reference = None if channel == NO_CHANNEL else block[:, channel]
        return AudioPacket(stamp_ns, block.take(ears, axis=1), self.sample_rate, reference)

    def _keep_open(self) -> None:
        try:
            with self._stderr.saved():
                import sounddevice
        except OSError as error:
            self._failure = f"{error}; on Debian or Ubuntu, install libportaudio2"
            self._tried.set()
            return
        # Its exit handler would wait for ever on a frozen sound server.
        atexit.unregister(sounddevice._exit_handler)
        while not self._closing.is_set():
            try:
                if self.name or self._failure or not sounddevice._initialized:
                    with self._stderr.saved():
                        _rescan(sounddevice)
                self._stream(sounddevice)
            except BinlocError as error:
                self._failure = str(error)
            except sounddevice.PortAudioError as error:
                self._failure = (
                    f"cannot open {self.settings.device or 'the default input'}: {error}"
                )
            self._tried.set()
            self._closing.wait(_RETRY_S)

    def _stream(self, sounddevice: ModuleType) -> None:
        """Open the device, and return once it has stopped."""
        device = self._find(sounddevice)
        channels = self.settings.channel_count or self.settings.last_channel + 1
        if channels > device["max_input_channels"]:
            raise BinlocError(
                f"{channels} channels are needed, but {device['name']!r} has "
                f"{device['max_input_channels']}"
            )
        options = {"device": device["index"], "channels": channels, "dtype": "float32"}
        if not self.sample_rate:
            try:
                sounddevice.check_input_settings(samplerate=SAMPLE_RATE, **options)
                self.sample_rate = SAMPLE_RATE
            except sounddevice.PortAudioError:
                self.sample_rate = round(device["default_samplerate"])
        self._blocks = Blocks(self.sample_rate, self.settings.block_s)
        with sounddevice.InputStream(
            samplerate=self.sample_rate,
            latency=max(_PERIODS * self.settings.block_s, _LEAST_SLACK_S),
            callback=self._copy,
            **options,
        ) as stream:
            self.reopened += bool(self.name)
            self.name, self._failure, opened_at = device["name"], "", time.monotonic()
            if not self.reopened:
                self._heard_at = opened_at
            self._tried.set()
            while not self._closing.wait(_RETRY_S):
                if not stream.active:
                    self._failure = "it stopped"
                    return
                if time.monotonic() - max(self._heard_at, opened_at) > _GIVE_UP_S:
                    return

    def _copy(self, samples: np.ndarray, _count: int, _time: Any, status: Any) -> None:
        if status.input_overflow:
            self.overruns += 1
            self._blocks.restart()
        if not (block := self._blocks.push(self._clock(), samples)):
            return
        self.dropped += len(self._queue) == self._queue.maxlen
        self._queue.append(block)
        self._heard_at = time.monotonic()
        self._ready.set()
        if not self._closing.is_set():
            self._on_audio()

    def _find(self, sounddevice: ModuleType) -> dict[str, Any]:
        """The one input that the settings name, and after a loss only the same product."""
        inputs = [item for item in sounddevice.query_devices() if item["max_input_channels"]]
        wanted = self.settings.device
        if wanted:
            matches = [item for item in inputs if item["name"] == wanted] or [
                item for item in inputs if wanted.casefold() in item["name"].casefold()
            ]
        else:
            matches = [item for item in inputs if item["index"] == sounddevice.default.device[0]]
        if self.name:
            matches = [item for item in matches if _product(item["name"]) == _product(self.name)]
        if len(matches) == 1:
            return matches[0]
        names = ", ".join(repr(item["name"]) for item in matches or inputs) or "none"
        if matches:
            raise BinlocError(f"several input devices match {wanted!r}: {names}")
        missing = f"no input device matches {wanted!r}" if wanted else "no default input device"
        raise BinlocError(f"{missing}; the input devices are: {names}. {_IF_HELD}")


class _Stderr:
    """sounddevice mutes the process's stderr while PortAudio starts, which may take for ever."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._copy: int | None = None

    @contextmanager
    def saved(self) -> Iterator[None]:
        """Within this, another thread can `restore` it."""
        with os.fdopen(os.dup(2), "wb") as copy:
            self._copy = copy.fileno()
            try:
                yield
            finally:
                with self._lock:
                    self._copy = None

    def restore(self) -> None:
        """Let the message that is about to be written be seen."""
        with self._lock:
            if self._copy is not None:
                os.dup2(self._copy, 2)


def _rescan(sounddevice: ModuleType) -> None:
    """PortAudio lists devices only when it starts, and sounddevice has no public way to restart."""
    if sounddevice._initialized:
        sounddevice._terminate()
    sounddevice._initialize()


def _product(name: str) -> str:
    """A device's name without its ALSA card number, which can change when it is plugged back."""
    return re.sub(r" \(hw:\d+,", " (", name)
