"""Each talker's own speech, from two ears and the tracker's directions."""
