"""The protocols of the tracker and the head controller."""
