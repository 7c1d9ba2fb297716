"""Learning a head from one sweep of its neck."""
