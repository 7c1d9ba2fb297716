"""How well each talker is drawn out of the mixture."""
