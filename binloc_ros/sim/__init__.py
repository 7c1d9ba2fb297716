"""A simulated head in a simulated room."""
