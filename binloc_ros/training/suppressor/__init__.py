"""Training the network that turns down what is left of the robot's voice."""
