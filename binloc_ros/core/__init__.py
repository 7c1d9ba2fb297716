"""Hearing, tracking and turning, with no I/O, clocks, threads or ROS."""
