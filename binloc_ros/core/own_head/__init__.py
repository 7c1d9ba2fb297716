"""What the robot learns of its own head as it listens: its width, and how solid it is."""
