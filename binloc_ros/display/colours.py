"""Each talker has one colour, in the terminal and in pictures."""

_COLOURS = ("#e8590c", "#1c7ed6", "#2f9e44", "#be4bdb", "#d9a400", "#0ca6a6", "#e64980", "#8d6e63")


def talker_colour(id: int) -> str:
    """As `#rrggbb`; it reads on light and dark backgrounds."""
    return _COLOURS[id % len(_COLOURS)]
