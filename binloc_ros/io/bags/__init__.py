"""ROS 2 bags, MCAP and sqlite3, read and written with no ROS installed."""

from binloc_ros.io.bags.reader import read_bag
from binloc_ros.io.bags.storage import is_bag
from binloc_ros.io.bags.writer import BagWriter, write_bag

__all__ = ["BagWriter", "is_bag", "read_bag", "write_bag"]
