"""`speaker/audio`, as a recogniser's node reads it."""

import re
import sys

import numpy as np
import pytest
from audio_common_msgs.msg import AudioDataStamped, AudioInfo
from launching import ROOT, Run, launch
from ros_probe import Watch

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.audio_output import LATCHED
from binloc_ros.ros.tracker import TrackerNode


@pytest.mark.parametrize("split", ["false", "true"])
def test_the_speakers_audio_is_published_whole_and_the_launch_says_so(probe, scene_file, split):
    audio = probe.subscribe(AudioDataStamped, "speaker/audio")
    infos = probe.subscribe(AudioInfo, "speaker/audio_info", LATCHED)
    with launch("sim.launch.xml", scene=scene_file(50), separate="true", split=split) as run:
        probe.wait_until(lambda: infos and len(audio) > 40)
        run.wait_for_output("speech is published on /binloc/speaker/audio")
        run.interrupt()
    assert (infos[0].channels, infos[0].sample_rate, infos[0].sample_format) == (1, 16_000, "S16LE")
    pieces = [np.frombuffer(message.audio.data, "<i2") for message in audio[:40]]
    assert np.concatenate(pieces).std() > 100
    gaps_ns = np.diff([*map(stamp_of, audio[:40])]) - 62_500 * np.array([*map(len, pieces[:-1])])
    assert np.median(np.abs(gaps_ns)) == 0


def test_no_speech_is_published_unless_it_is_asked_for(probe, scene_file):
    watch = Watch(probe)
    with launch("sim.launch.xml", scene=scene_file(50)):
        probe.wait_until(lambda: watch.faces(50))
        assert probe.node.count_publishers("talkers")
        assert not probe.node.count_publishers("speaker/audio")


def test_a_tracker_that_has_no_audio_says_that_it_cannot_separate(probe):
    with pytest.raises(BinlocError, match="hearing_node"):
        TrackerNode(**probe.options(separate=True))


@pytest.mark.whisper
def test_the_manuals_example_takes_the_speakers_audio_to_text(probe, scene_file):
    page = (ROOT / "docs/speech.md").read_text(encoding="utf-8")
    example = re.search(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]
    reader = {"azimuth_deg": 40, "speech": [{"start_s": 1, "sound": "reader_3"}]}
    scene = scene_file(
        0,
        duration_s=8,
        talkers=[reader],
        noises=[{"fixed_to": "room", "azimuth_deg": -40, "level_db": -36}],
    )
    # Tests have only loopback, so the model must have been fetched before.
    with Run([[sys.executable, "-c", example]], {"HF_HUB_OFFLINE": "1"}) as transcriber:
        probe.wait_until(lambda: probe.node.count_subscribers("events"))
        with launch("sim.launch.xml", scene=scene, separate="true"):
            transcriber.wait_for_output("rather cold")
