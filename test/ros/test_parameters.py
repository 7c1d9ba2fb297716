"""Parameters are described, checked, and never silently ignored."""

import pytest
import yaml
from launching import ROOT, Run, executable, read_launch
from rclpy.parameter import get_parameter_value, parameter_value_to_python

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.ros.head_controller import HeadControllerNode
from binloc_ros.ros.localiser import LocaliserNode
from binloc_ros.ros.main import with_hearing
from binloc_ros.ros.parameter_files import check_files
from binloc_ros.ros.reference import reference
from binloc_ros.ros.settings import NODES, parameter_name, parameter_names
from binloc_ros.ros.tracker import TrackerNode

CONFIG = ROOT / "config/binloc.yaml"


def test_every_parameter_is_described_and_every_number_has_a_range(probe):
    for node in probe.host(*with_hearing(None, **probe.options())):
        for name in parameter_names(NODES[node.get_name()]):
            descriptor, value = node.describe_parameter(name), node.get_parameter(name).value
            assert descriptor.description
            if type(value) in (int, float):
                assert descriptor.integer_range or descriptor.floating_point_range, name


def test_only_safe_and_valid_changes_apply_at_run_time(probe):
    (node,) = probe.host(HeadControllerNode(**probe.options()))
    assert probe.set_parameter("head_controller", max_angle_deg=30.0).successful
    assert not probe.set_parameter("head_controller", max_speed_deg=9000.0).successful
    assert not probe.set_parameter("head_controller", joint="elbow").successful
    assert "one of" in probe.set_parameter("head_controller", policy="stare").reason
    assert "less than" in probe.set_parameter("head_controller", min_angle_deg=40.0).reason
    assert node.settings[TurnSettings] == TurnSettings(max_angle_deg=30.0)


@pytest.mark.parametrize(
    ("name", "typed", "stored"),
    [
        ("policy", "off", "off"),
        ("max_speed_deg", "60", 60.0),
        ("min_angle_deg", "-30", -30.0),
        ("policy", "on", "resolve"),
        ("max_speed_deg", "9000", 120.0),
        ("max_speed_deg", ".nan", 120.0),
        ("max_speed_deg", "true", 120.0),
        ("max_speed_deg", "[60]", 120.0),
    ],
)
def test_ros2_param_set_works_as_typed_or_changes_nothing(probe, name, typed, stored):
    (node,) = probe.host(HeadControllerNode(**probe.options()))
    value = parameter_value_to_python(get_parameter_value(typed))  # As the command reads it.
    result = probe.set_parameter("head_controller", **{name: value})
    assert result.successful == (stored != getattr(TurnSettings(), name))
    assert repr(node.get_parameter(name).value) == repr(stored)
    assert getattr(node.settings[TurnSettings], name) == stored


def test_a_parameter_cannot_be_deleted(probe):
    probe.host(HeadControllerNode(**probe.options()))
    assert "needs a value" in probe.set_parameter("head_controller", policy=None).reason


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"max_sped_deg": 10.0}, "unknown parameter 'max_sped_deg'; did you mean 'max_speed_deg'"),
        ({"swap": True}, "did you mean 'ears.swap'"),
        ({"max_speed_deg": "fast"}, "max_speed_deg must be a number"),
        ({"max_speed_deg": 0}, "from 5 to 500 degrees/s"),
        ({"command_joints": ["tilt"]}, "must include the joint 'head_yaw'"),
        ({"model": "/no/such/model.npz"}, "model.npz"),
    ],
)
def test_a_bad_parameter_is_refused_with_its_cause(probe, given, message):
    with pytest.raises(BinlocError, match=message):
        HeadControllerNode(**probe.options(**given))


def test_values_are_read_as_people_write_them(probe):
    given = {
        "policy": False,
        "max_angle_deg": 45,
        "launch.min_angle_deg": "-30",
        "launch.policy": "",
    }
    (node,) = probe.host(HeadControllerNode(**probe.options(**given)))
    assert node.settings[TurnSettings] == TurnSettings("off", -30.0, 45.0)


def test_nodes_in_one_process_must_agree_about_the_ears(probe):
    localiser = LocaliserNode(**probe.options(**{"ears.reverse_neck": True}))
    with pytest.raises(BinlocError, match=r"same ears.reverse_neck, so set it under /\*\*"):
        probe.host(localiser, TrackerNode(localiser, **probe.options()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/**/tracker: {ros__parameters: {seats: [1.0]}}", "under tracker .* mean 'seats_deg'"),
        ("binloc: {tracker: {ros__parameters: {policy: face}}}", "belongs to head_controller"),
        ("/binloc/localizer: {ros__parameters: {model: gmm}}", "did you mean 'localiser'"),
        ("/**: {ros_parameters: {model: gmm}}", "ros__parameters"),
        ("/**: [", "cannot read"),
    ],
)
def test_a_slip_in_a_parameter_file_is_an_error(tmp_path, text, message):
    (tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(BinlocError, match=message):
        check_files(["--params-file", str(tmp_path / "robot.yaml")])


def check_sections(tmp_path, sections, *remappings):
    text = yaml.safe_dump({node: {"ros__parameters": values} for node, values in sections.items()})
    (tmp_path / "robot.yaml").write_text(text)
    check_files(["-r", "__ns:=/binloc", *remappings, "--params-file", str(tmp_path / "robot.yaml")])


@pytest.mark.parametrize(
    "node", ["binloc", "robot_node", "/**/neck", "/binloc/neck", "/robot/head_controller", "/*"]
)
def test_limits_that_would_reach_no_node_are_an_error(tmp_path, node):
    with pytest.raises(BinlocError, match=r"max_angle_deg in .* would be ignored"):
        check_sections(tmp_path, {"/**": {"max_angle_deg": 80}, node: {"max_angle_deg": 30}})


@pytest.mark.parametrize(
    "sections",
    [
        {"/binloc/*": {"max_angle_deg": 30}},
        {"/*/head_controller": {"max_angle_deg": 30}},
        {"/binloc/tracker": {"timeout_s": 9}, "/other/head_controller": {"max_angle_deg": 30}},
        {"camera": {"device": "/dev/video0"}},
        {"scan_filter": {"max_angle_deg": 30, "range_max": 5, "frame": "laser"}},
        {"/binloc/renamed": {"max_angle_deg": 30}},
    ],
)
def test_sections_that_reach_their_node_or_are_anothers_are_accepted(tmp_path, sections):
    assert check_sections(tmp_path, sections, "-r", "head_controller:__node:=renamed") is None


@pytest.mark.parametrize("file", sorted(x.name for x in (ROOT / "launch").glob("*.xml")))
def test_a_mistyped_params_path_reaches_every_node_that_takes_the_file(file):
    needed = {"calibrate": {"head_command": "x"}, "record": {"bag": "x"}, "replay": {"bag": "x"}}
    commands = read_launch(file, params="/no/such file.yaml", **needed.get(file.split(".")[0], {}))
    (command,) = (x for x in commands if "/no/such file.yaml" in x)
    with pytest.raises(BinlocError, match=r"such file\.yaml: No such file"):
        check_files(command)


def test_a_file_may_hold_other_programs_parameters():
    assert check_files(["--params-file", str(ROOT / "config/ros2_control.yaml")]) is None


def test_a_node_stops_at_a_slip_with_one_line(tmp_path):
    (tmp_path / "robot.yaml").write_text("/**: {ros__parameters: {devise: USB}}")
    with Run(read_launch("capture.launch.xml", params=tmp_path / "robot.yaml")) as run:
        assert run.wait() == [1]
        assert run.output == "error: unknown parameter 'devise'; did you mean 'device'?\n"


def test_a_section_that_ros_would_pass_over_is_an_error(tmp_path):
    (tmp_path / "robot.yaml").write_text("tracker: {ros__parameters: {timeout_s: 5.0}}")
    arguments = ["--ros-args", "-r", "__ns:=/binloc", "--params-file", tmp_path / "robot.yaml"]
    with Run([[executable("tracker_node"), *arguments]]) as run:
        assert run.wait() == [1]
        assert "/**/tracker" in run.output


def test_the_shipped_parameter_file_holds_the_defaults():
    defaults = {
        parameter_name(group, name): list(value) if isinstance(value, tuple) else value
        for group in sum(NODES.values(), ())
        for name, value, _ in group().described()
    }
    check_files(["--params-file", str(CONFIG)])
    for section in yaml.safe_load(CONFIG.read_text()).values():
        given = section["ros__parameters"]
        assert given == {name: defaults[name] for name in given}


def test_the_reference_page_is_current():
    page = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert page.endswith(reference()), "run: python -m binloc_ros.ros.reference docs/reference.md"


def test_rviz_shows_topics_that_exist(probe):
    probe.host(*with_hearing(None, **probe.options()))
    config = yaml.safe_load((ROOT / "config/binloc.rviz").read_text())
    displays = config["Visualization Manager"]["Displays"]
    topics = [display["Topic"]["Value"] for display in displays if "Topic" in display]
    assert topics and all(map(probe.node.count_publishers, topics))
