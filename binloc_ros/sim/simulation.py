"""A scene, played one block at a time."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import HOP_NS, HOP_S, HOP_SAMPLES
from binloc_ros.sim.convolver import FADE_IN
from binloc_ros.sim.head_filters import head_filters
from binloc_ros.sim.loudspeaker import Playback
from binloc_ros.sim.motion import Drive, Motor, Script
from binloc_ros.sim.render import Renderer
from binloc_ros.sim.room import DIRECTIONS
from binloc_ros.sim.scene import Noise, Scene
from binloc_ros.sim.sounds import Voice, loop_at_ears, noise_loop, read_loop
from binloc_ros.sim.wiring import Wiring

BLOCK_SAMPLES, BLOCK_NS = 4 * HOP_SAMPLES, 4 * HOP_NS
_TURNING = math.radians(2.0) * HOP_S


@dataclass(slots=True)
class Truth:
    """How things really stand at the start of each 10 ms hop, which is also a frame's stamp."""

    stamp_ns: np.ndarray
    """int64 [hops]."""
    head: np.ndarray
    """[hops]: the neck's angle plus the base's yaw, in radians."""
    azimuth: np.ndarray
    """[hops, talkers]: from the head, in the fixed frame, in radians."""
    speaking: np.ndarray
    """bool [hops, talkers]: within an utterance, its pauses included."""
    audible: np.ndarray
    """bool [hops, talkers]: within 30 dB of the loudest hop of that utterance."""

    @staticmethod
    def join(parts: list["Truth"]) -> "Truth":
        """All the rows of `parts`, in order."""
        columns = ([getattr(part, name) for part in parts] for name in Truth.__slots__)
        return Truth(*map(np.concatenate, columns))


@dataclass(slots=True)
class Block:
    """What the robot's sensors give over one step, and the truth behind it."""

    stamp_ns: int
    """Of the first sample."""
    samples: np.ndarray
    """float32 [n, 2] at 16 kHz."""
    neck_stamp_ns: np.ndarray
    """int64 [hops]."""
    neck: np.ndarray
    """[hops]: the encoder's readings, in radians."""
    base: np.ndarray
    """[hops]: the base's yaw at `truth.stamp_ns`, in radians."""
    base_position: np.ndarray
    """[hops]: where it is then, as x + iy in metres."""
    robot_speaking: bool
    truth: Truth
    reference: np.ndarray | None = None
    """float32 [n]: what the robot plays, if it tells."""


class Simulation:
    """Renders what a head hears while it and the talkers move. Stamps count from zero."""

    def __init__(self, scene: Scene, seed: int = 0) -> None:
        if seed < 0:
            raise BinlocError(f"a seed cannot be negative: {seed}")
        self.scene = scene
        sounds, hiss, self._encoder = np.random.default_rng(seed).spawn(3)
        self._hop = 0
        self._hops = max(round(scene.duration_s / HOP_S), 1)
        self._filters = head_filters(scene.head)

        # Sources that the head can turn against: voices, then noises that stand in the room.
        self._voices = [Voice(voice) for voice in scene.voices]
        standing = [noise for noise in scene.noises if noise.fixed_to == "room"]
        self._standing = [(noise, noise_loop(noise, sounds)) for noise in standing]
        self._scripts = [Script(v.path, v.azimuth_deg, v.distance_m) for v in scene.voices]
        self._scripts += [Script((), noise.azimuth_deg, noise.distance_m) for noise in standing]
        self._position = np.array([script.start for script in self._scripts], complex)
        heights = [voice.height_m for voice in scene.voices] + [0.0] * len(standing)
        self._drive = Drive(scene.base_path)
        from_head = self._position - self._drive.position(np.zeros(()))
        if scene.robot_voice:
            from_head[len(scene.talkers)] = self._position[len(scene.talkers)]
        self._first_distance = np.hypot(np.abs(from_head), heights, dtype=np.float32)[:, None]
        self._placed: dict[int, complex] = {}
        self._renderers = [Renderer(self._filters, scene.room, sounds, up) for up in heights]
        # The other noises sound the same wherever the head points.
        self._ambient = [
            (noise, loop_at_ears(noise_loop(noise, sounds), self._responses(noise)))
            for noise in scene.noises
            if noise.fixed_to != "room"
        ]

        robot = scene.robot_voice
        self._playback = Playback(scene.loudspeaker, robot.level_db) if robot else None
        self._motor = Motor(scene.neck)
        self._neck_script = Script(scene.neck.path, scene.neck.start_deg)
        self._neck = float(self._neck_script.angle(np.zeros(())))
        self._turning = False
        self._wiring = Wiring(scene.faults, scene.microphone_noise_db, hiss)

    def command(self, angle: float, duration_s: float = 0.0) -> None:
        """Send the neck to `angle` radians, over about `duration_s` or as fast as it goes."""
        self._motor.command(angle, duration_s)

    def move_talker(self, name: str, x: float, y: float) -> None:
        """Over the next step, take a talker off their path to (x, y) in the fixed frame."""
        names = [talker.name for talker in self.scene.talkers]
        if name not in names:
            raise BinlocError(f"the scene has no talker {name!r}, only: {', '.join(names)}")
        self._placed[names.index(name)] = complex(x, y)

    def blocks(
        self, samples: int = BLOCK_SAMPLES, duration_s: float | None = None
    ) -> Iterator[Block]:
        """Step on until `duration_s`: by default the scene's, or for ever if it repeats."""
        if duration_s is not None:
            last = round(duration_s / HOP_S)
        else:
            last = sys.maxsize if self.scene.repeat else self._hops
        while self._hop < last:
            yield self.step(min(samples, (last - self._hop) * HOP_SAMPLES))

    def step(self, samples: int = BLOCK_SAMPLES, head_angle: float | None = None) -> Block:
        """The next `samples`, a multiple of 160.

        `head_angle` is where something else, such as Gazebo, has moved the neck by their end.
        """
        hops, rest = divmod(samples, HOP_SAMPLES)
        if rest or hops < 1:
            raise BinlocError(f"a step is a multiple of {HOP_SAMPLES} samples, not {samples}")
        scene, talkers = self.scene, len(self.scene.talkers)
        edges = np.arange(self._hop, self._hop + hops + 1)
        time_s = (edges % self._hops if scene.repeat else edges) * HOP_S

        neck = self._move_neck(time_s, head_angle)
        base, origin = self._drive.yaw(time_s), self._drive.position(time_s)
        nose = base + neck + math.radians(scene.faults.mount_deg)
        position = self._move_sources(time_s)
        signals, speaking, audible = self._emit(hops)
        reference = None
        if self._playback:
            carrier = nose if scene.loudspeaker.fixed_to == "head" else base
            position[talkers] = origin + position[talkers] * np.exp(1j * carrier)
            signals[talkers], reference = self._playback.push(signals[talkers])
        position -= origin

        ears = self._hear(signals, position, nose, origin, self._is_turning(neck))
        heard = self._wiring.push(ears, self._hop * HOP_SAMPLES)
        self._hop += hops

        stamp_ns = edges[:-1] * HOP_NS
        azimuth = np.angle(position[:talkers, :-1]).T
        return Block(
            stamp_ns=int(stamp_ns[0]),
            samples=heard,
            neck_stamp_ns=stamp_ns + round(scene.faults.reading_delay_s * 1e9),
            neck=self._read_encoder(neck[:-1]),
            base=base[:-1],
            base_position=origin[:-1],
            robot_speaking=bool(speaking[talkers:].any()),
            truth=Truth(
                stamp_ns, (base + neck)[:-1], azimuth, speaking[:talkers].T, audible[:talkers].T
            ),
            reference=reference if scene.loudspeaker.reference else None,
        )

    def _move_neck(self, time_s: np.ndarray, head_angle: float | None) -> np.ndarray:
        if head_angle is not None:
            neck = np.linspace(self._neck, head_angle, len(time_s))
        elif self.scene.neck.path:
            neck = self._neck_script.angle(time_s)
        else:
            neck = np.concatenate([[self._neck], self._motor.advance(len(time_s) - 1)])
        self._neck = float(neck[-1])
        return neck

    def _move_sources(self, time_s: np.ndarray) -> np.ndarray:
        position = np.empty((len(self._scripts), len(time_s)), complex)
        for index, script in enumerate(self._scripts):
            if index in self._placed:
                start = self._position[index] if self._hop else self._placed[index]
                position[index] = np.linspace(start, self._placed[index], len(time_s))
            else:
                position[index] = script.position(time_s) if script.moves else script.start
        self._position = position[:, -1].copy()
        return position

    def _emit(self, hops: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each source's samples, with the voices' filled in, and when they speak and sound."""
        signals = np.zeros((len(self._scripts), hops, HOP_SAMPLES), np.float32)
        speaking, audible = np.zeros((2, len(self._voices), hops), bool)
        done = 0
        while done < hops:
            hop = (self._hop + done) % self._hops if self.scene.repeat else self._hop
            stop = min(hops, done + self._hops - hop) if self.scene.repeat else hops
            for index, voice in enumerate(self._voices):
                rows = index, slice(done, stop)
                voice.read(hop, signals[rows], speaking[rows], audible[rows])
            done = stop
        return signals.reshape(-1, hops * HOP_SAMPLES), speaking, audible

    def _hear(
        self,
        signals: np.ndarray,
        position: np.ndarray,
        nose: np.ndarray,
        origin: np.ndarray,
        turning: np.ndarray,
    ) -> np.ndarray:
        first, count = self._hop * HOP_SAMPLES, signals.shape[1]

        def play(noise: Noise, loop: np.ndarray) -> np.ndarray:
            samples = read_loop(loop, first, count)
            return (samples.T * _per_sample(turning)).T if noise.while_turning else samples

        for index, (noise, loop) in enumerate(self._standing, len(self._voices)):
            signals[index] = play(noise, loop)
        ears = np.zeros((count, 2), np.float32)
        signals *= self._first_distance
        for renderer, signal, path in zip(self._renderers, signals, position, strict=True):
            ears += renderer.push(signal, path, nose, origin)
        for noise, loop in self._ambient:
            ears += play(noise, loop)
        return ears

    def _is_turning(self, neck: np.ndarray) -> np.ndarray:
        turning = np.concatenate([[self._turning], np.abs(neck[1:] - neck[:-1]) > _TURNING])
        self._turning = turning[-1]
        return turning

    def _read_encoder(self, neck: np.ndarray) -> np.ndarray:
        sigma = math.radians(self.scene.neck.reading_noise_deg)
        reading = self._encoder.normal(neck, sigma) if sigma else neck
        return -reading if self.scene.faults.reverse_encoder else reading

    def _responses(self, noise: Noise) -> np.ndarray:
        if noise.fixed_to == "diffuse":
            return self._filters.ring(DIRECTIONS)
        return self._filters.responses(np.radians([noise.azimuth_deg]))


def _per_sample(edges: np.ndarray) -> np.ndarray:
    """Values at the edges of hops [..., hops + 1], faded into one another: float32 [..., n]."""
    values = edges.astype(np.float32)[..., None]
    faded = values[..., :-1, :] + FADE_IN * (values[..., 1:, :] - values[..., :-1, :])
    return faded.reshape(*edges.shape[:-1], -1)
