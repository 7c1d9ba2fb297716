"""The ROS 2 nodes. Each one converts, calls and publishes."""
