"""Whom the robot attends to, among the talkers that the tracker reports."""
