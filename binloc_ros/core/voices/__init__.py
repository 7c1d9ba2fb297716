"""Knowing a voice again, wherever it moves."""
