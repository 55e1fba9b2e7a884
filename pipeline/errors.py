"""The one error that users see as a message and not as a traceback."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class TriplepointError(Exception):
    """A failure that the user can mend. The message names the cause and the remedy."""


def printable(text: str) -> str:
    """Text whose control characters, which a terminal would obey, are spelt out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
