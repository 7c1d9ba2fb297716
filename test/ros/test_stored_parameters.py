"""A parameter file that was written for a released version still sets what it did."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.parameter_files import check_files

STORED = Path(__file__).parents[1] / "stored" / "0.2.0"


@pytest.mark.parametrize("name", ["capture", "localiser", "tracker", "head_controller"])
def test_a_parameter_file_sets_every_value(probe, name):
    sections = yaml.safe_load((STORED / "robot.yaml").read_bytes())
    shared = sections["/**"]["ros__parameters"]
    ears = {f"ears.{key}": value for key, value in shared.pop("ears").items()}
    written = {key: shared.pop(key) for key in ("model", "joint", "head_frame")}
    written |= {} if name == "capture" else ears
    written |= shared if name == "head_controller" else {}
    written |= sections.get(f"/**/{name}", {}).get("ros__parameters", {})

    arguments = ["--ros-args", "--params-file", str(STORED / "robot.yaml")]
    check_files(arguments)
    (node,) = probe.host(BinlocNode(name, **probe.options() | {"cli_args": arguments}))
    for key, value in written.items():
        assert np.array_equal(node.get_parameter(key).value, value), key
