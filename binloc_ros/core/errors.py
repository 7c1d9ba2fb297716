"""The one exception that users are meant to see."""


class BinlocError(Exception):
    """Bad input or set-up. The message names the cause and is shown without a traceback."""
