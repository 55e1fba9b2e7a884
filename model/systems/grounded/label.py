"""The parts of the item's label, which the encoder reads and the decoder may copy.

A text calls "Silver Bow County, Montana" by its first three words, and a person by the surname. The
year of "The Lodger (2009 film)" is often in no triple.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.format.tokens import LABEL_PART
from pipeline.names import BRACKET

_PARTS = (
    r"^(?P<x>[^,(]*[^,( ])(?:$|[,(]| \()",  # Silver Bow County
    r"^(?:[^,(]* )?(?P<x>[^,( ]+)(?:$|[,(]| \()",  # County
    r"^(?P<x>[^,( ]+)",  # Silver
    r"^(?P<x>[^,(]+) [^,( ]+(?:$|[,(]| \()",  # Silver Bow
    r"^[^,( ]+ (?P<x>[^,(]*[^,( ])",  # Bow County
    r"^[^(]*, (?P<x>[^,(]*[^,( ])",  # Montana
    r" \((?P<x>[^()]+)\)$",  # 2009 film
    r" \((?P<x>[^(), ]+)[^()]*\)$",  # 2009
)
PARTS = len(_PARTS)
_ARTICLES = pa.array(["A", "An", "The"])


def part_token(part: int) -> str:
    """The token of the label's part `part`, counted from 1."""
    return f"{LABEL_PART}{part}]"


def label_parts(labels: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """`PARTS` strings for each label, null if it has no such part, and which of them can be copied.

    Those are the names and numbers that repeat neither the item's name nor an earlier part.
    """
    found = (pc.struct_field(pc.extract_regex(labels, pattern), 0) for pattern in _PARTS)
    columns = [pc.replace_substring_regex(labels, BRACKET.pattern, ""), *found]
    order = np.arange(len(columns) * len(labels)).reshape(len(columns), -1).T
    texts = pa.concat_arrays(columns)
    numbers = np.asarray(texts.dictionary_encode().indices.fill_null(-1))[order]
    is_new = ~np.tril(numbers[:, :, None] == numbers[:, None], -1).any(2)[:, 1:]
    parts = texts.take(order[:, 1:].ravel())
    is_name = pc.match_substring_regex(parts, r"^[\p{Lu}\d](?:.* [\p{Lu}\d])?\S*$")
    is_name = pc.and_not(is_name, pc.is_in(parts, _ARTICLES)).fill_null(False)
    return parts, is_new.ravel() & np.asarray(is_name)
