"""Fitting models to heads."""
