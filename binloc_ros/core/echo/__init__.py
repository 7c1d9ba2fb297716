"""Taking the robot's own voice out of what its ears hear."""
