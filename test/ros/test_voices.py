"""`voices:=true`."""

import pytest
from launching import launch
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.errors import BinlocError
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.tracker import TrackerNode


def test_talkers_get_voices_until_a_reset_and_no_speech_is_published(probe, scene_file):
    messages = probe.subscribe(Detection3DArray, "talkers")
    reset = probe.node.create_client(Trigger, "reset")

    def hears(voice):
        return messages and voice in [x.voice for x in from_detections(messages[-1]).talkers]

    with launch("sim.launch.xml", scene=scene_file(50), voices="true", split="true"):
        probe.wait_until(lambda: hears(0) and reset.service_is_ready())
        assert "voice_0" in [x.hypothesis.class_id for x in messages[-1].detections[0].results]
        assert not probe.node.count_publishers("speaker/audio")
        reset.call_async(Trigger.Request())
        probe.wait_until(lambda: hears(1))


def test_a_tracker_that_has_no_audio_says_that_it_cannot_know_voices(probe):
    with pytest.raises(BinlocError, match=r"voices needs the audio.*hearing_node"):
        TrackerNode(**probe.options(voices=True))
