"""From posteriors and head angles to talkers in the fixed frame."""
