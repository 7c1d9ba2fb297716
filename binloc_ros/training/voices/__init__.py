"""Training the network that tells voices apart."""
