"""Training the separator, in the rooms that train the localiser."""
