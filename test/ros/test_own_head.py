"""What the localiser learns of the head, over real rclpy."""

import pytest
from ros_probe import Driver, values

from binloc_ros.ros.localiser import LocaliserNode
from binloc_ros.ros.tracker import TrackerNode
from binloc_ros.sim.bundled import demo_speech
from binloc_ros.sim.scene import Neck, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation
from binloc_ros.training.heads import sphere_head

START_NS = 1000 * 10**9
ANGLES = 25, -15, 40, 0, -35, 15


@pytest.mark.parametrize("is_apart", [False, True])
def test_the_neck_s_turns_teach_the_width_and_diagnostics_show_it(probe, is_apart):
    speech = tuple(Utterance(demo_speech("reader")[0], start_s) for start_s in (0.3, 7.5))
    neck = Neck(path=tuple((2 * k + s, deg) for k, deg in enumerate(ANGLES) for s in (0.0, 1.7)))
    scene = Scene(sphere_head(0.09, shadow=0), (Talker("a", speech, 10),), neck=neck, duration_s=12)
    localiser = LocaliserNode(**probe.options())
    probe.host(localiser, *([] if is_apart else [TrackerNode(localiser, **probe.options())]))
    driver = Driver(probe)
    for block in Simulation(scene).blocks(3200):
        driver.play(block, START_NS)
        probe.wait_until(driver.joints.get_subscription_count)
    learnt = values(probe.wait_for_report("localiser"))
    assert int(learnt["head_width_mm"]) == pytest.approx(90, rel=0.1)
    assert learnt["head_kind"] == "bare"
    assert int(learnt["head_turns_used"]) > 0
