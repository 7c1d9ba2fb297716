"""Finding faults in how the ears and the neck are wired."""
