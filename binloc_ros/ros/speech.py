"""`speaker/audio`: the speech of whoever has the floor, as recognisers take it."""

from collections.abc import Iterable

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.speech import Speech
from binloc_ros.ros.audio_output import AudioOutput
from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.node import BinlocNode


class SpeechOutput:
    """Exists only if speech was asked for, and says so in the log and in diagnostics."""

    def __init__(self, node: BinlocNode) -> None:
        self._output = AudioOutput(node, "speaker/audio", "S16LE")
        self._output.describe(1, SAMPLE_RATE)
        node.get_logger().warning(f"separate is on: speech is published on {self._output.topic}")

    def send(self, speaker: Iterable[Speech]) -> None:
        """One message for each piece. Its frame names the talker."""
        for piece in speaker:
            self._output.send(piece.stamp_ns, f"talker_{piece.id}", piece.pcm())

    def report(self, report: Report) -> None:
        """Repeat the format too, for subscribers that do not ask for latched messages."""
        self._output.describe(1, SAMPLE_RATE)
        report.values["speech_published_on"] = self._output.topic
