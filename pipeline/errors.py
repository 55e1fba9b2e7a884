"""The one error that users see as a message and not as a traceback."""


class TriplepointError(Exception):
    """A failure that the user can mend. The message names the cause and the remedy."""
