"""Hearing for a ROS 2 robot with two ears and a neck."""
