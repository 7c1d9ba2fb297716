"""The papers' protocols and ours."""
