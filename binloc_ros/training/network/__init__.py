"""Training the network on scenes that are made up as it learns."""
