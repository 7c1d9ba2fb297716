"""ROS4HRI, as REP-155 specifies it. Import it only where it is asked for: it needs hri_msgs."""

from importlib.util import find_spec

from binloc_ros.core.errors import BinlocError

if not find_spec("hri_msgs"):
    raise BinlocError(
        "hri is true, but hri_msgs is not installed: install ros-$ROS_DISTRO-hri-msgs, or build "
        "ros4hri/hri_msgs in this workspace"
    )
