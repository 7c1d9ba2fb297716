"""How well people are known by their voices."""
