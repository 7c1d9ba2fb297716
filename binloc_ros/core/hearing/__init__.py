"""From two ears' samples to an azimuth posterior for every frame."""
