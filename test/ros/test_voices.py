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

    def voices():
        talkers = from_detections(messages[-1]).talkers if messages else ()
        return {talker.id: talker.voice for talker in talkers if talker.voice is not None}

    with launch("sim.launch.xml", scene=scene_file(50), voices="true", split="true", policy="off"):
        probe.wait_until(reset.service_is_ready)
        probe.wait_until_seen_by("tracker")  # Or else the request could be lost.
        before = probe.wait_until(voices)
        named = {x.hypothesis.class_id for each in messages[-1].detections for x in each.results}
        assert {f"voice_{voice}" for voice in before.values()} <= named
        assert not probe.node.count_publishers("speaker/audio")
        probe.wait_until(reset.call_async(Trigger.Request()).done)
        probe.wait_until(lambda: voices().keys() - before.keys())
        assert min(voices().values()) > max(before.values())


def test_a_tracker_that_has_no_audio_says_that_it_cannot_know_voices(probe):
    with pytest.raises(BinlocError, match=r"voices needs the audio.*hearing_node"):
        TrackerNode(**probe.options(voices=True))
