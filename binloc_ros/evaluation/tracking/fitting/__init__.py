"""Fits the tracker's parameters, and a localiser's traits, on development data."""
