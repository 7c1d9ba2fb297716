"""When to turn the head, and what a turn tells."""
