"""A running pipeline in a browser: one page, and a server on loopback that only sends."""
