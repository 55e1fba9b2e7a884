"""Targets without the asides in brackets that their inputs could never give.

A model that has learnt "Name (born" must go on with something, even if its input has no date.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.inputs.ragged import filtered


def without_guessed_asides(lists: pa.Array) -> pa.Array:
    """Semicolons divide a bracket into asides. A bracket goes if none of them stays.

    An aside stays if it copies something, and holds no other number and no foreign word. So does
    an abbreviation after a name that is written out: "National Football League (NFL)".
    """
    return _cut(_cut(lists, "(", ")"), "[", "]")


def _cut(lists: pa.Array, left: str, right: str) -> pa.Array:
    tokens = lists.flatten().dictionary_encode()
    numbers, owner = np.asarray(tokens.indices), np.asarray(pc.list_parent_indices(lists))

    def matching(pattern: str) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(tokens.dictionary, pattern))[numbers]

    opens, closes = matching(rf"^\{left}$"), matching(rf"^\{right}$")
    # A target whose brackets do not pair up loses only the brackets themselves.
    pairs_up = np.bincount(owner, opens.astype(int) - closes)[owner] == 0
    kept = pairs_up | ~(opens | closes)
    opens, closes = opens & pairs_up, closes & pairs_up
    depth = (opens.astype(int) - closes).cumsum() + closes
    inside = np.flatnonzero(depth > 0)
    first, last, semicolon = ((m & (depth == 1))[inside] for m in (opens, closes, matching("^;$")))
    divides = first | last | semicolon
    aside, bracket = divides.cumsum(), first.cumsum()

    def holds(marked: np.ndarray) -> np.ndarray:
        return np.bincount(aside, marked[inside])[aside] > 0

    after_name = np.roll(matching(r"^\p{Lu}\p{Ll}"), 2) & np.roll(opens, 1)
    is_given = matching(r"^\[(ext|label)_") | matching(r"^\p{Lu}{2,4}$") & after_name
    stays = holds(is_given) & ~holds(matching(r"^\d|[^\x00-\x7f–]"))
    words = stays & ~divides
    so_far = words.cumsum()
    follows_words = so_far > so_far[first][bracket - 1]
    has_words = np.bincount(bracket, words)[bracket] > 0
    kept[inside] = words | (first | last) & has_words | semicolon & stays & follows_words
    # "Airport, (code), is" needs one comma.
    rest = np.flatnonzero(kept)
    is_comma = matching("^,$")[rest]
    kept[rest[1:][is_comma[1:] & is_comma[:-1] & (np.diff(owner[rest]) == 0)]] = False
    return filtered(lists, kept)
