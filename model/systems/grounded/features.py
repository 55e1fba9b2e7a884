"""What the encoder reads: each triple's tokens and words, the graph's shape, and each slot's look.

A triple has Q + 1 slots here. The last holds the words of its predicate.
"""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.inputs.ragged import combine_chunks, each_distinct, relist
from model.inputs.vocabulary import RARE, SPECIALS
from model.systems.grounded.label import PARTS, label_parts
from pipeline.english.words import label_words
from pipeline.format.tokens import ITEM, NUMBER, UNKNOWN_TYPE
from pipeline.names import title, without_bracket

UNKNOWN = SPECIALS[RARE]

_SHAPES = ((r"\pL*\p{Lu}\pL*", "A"), (r"\p{Ll}+", "a"), (r"\d{4}", "Y"), (r"\d+", "0"))


@cache
def predicate_phrase(label: str) -> str:
    """`orbital period` for the label or local name `orbitalPeriod`."""
    return (
        " ".join(label_words(without_bracket(label.replace("_", " ")).rpartition("/")[2])) or "is"
    )


def predicate_phrases(rows: pa.Table) -> pa.Array:
    """One for each triple of the rows. A predicate has the same label in all of them."""
    given = combine_chunks(rows["labels"]).flatten()

    def phrases(predicates: pa.Array) -> pa.Array:
        labels = given.field("label").take(pc.index_in(predicates, given.field("iri")))
        pairs = zip(predicates.to_pylist(), labels.to_pylist(), strict=True)
        return pa.array(
            [predicate_phrase(label or title(iri)) for iri, label in pairs], pa.string()
        )

    return each_distinct(combine_chunks(rows["triples"]).flatten().field("predicate"), phrases)


def features(
    rows: pa.Table, q: int, *, predicates: bool, label: bool, masked: bool
) -> dict[str, pa.Array]:
    triples = combine_chunks(rows["triples"])
    flat = triples.flatten()
    count, field = len(flat), flat.field
    phrase = predicate_phrases(rows)
    words = pc.split_pattern(phrase, " ", max_splits=1)
    is_literal = field("datatype").is_valid()
    kind = pc.if_else(is_literal, field("object_token"), pc.coalesce(field("type"), ""))
    from_item = pc.cast(pc.equal(field("subject_token"), ITEM), pa.string())
    nodes = pa.concat_arrays([field("subject"), field("object")]).dictionary_encode().indices
    ends = _local(triples, np.asarray(nodes).reshape(2, count).T)
    by_triple = {
        "role": pc.binary_join_element_wise(field("points_at"), from_item, kind, " "),
        "subject": _known(field("subject_token")),
        "object": _known(field("object_token")),
        "predicate": field("predicate"),
        "first_word": pc.list_element(words, 0),
        "last_word": each_distinct(phrase, _last_word),
        "subject_node": pa.array(ends[:, 0]),
        "object_node": pa.array(ends[:, 1]),
    }

    offered = phrase if predicates else pa.nulls(count, pa.string())
    order = np.c_[np.arange(count * q).reshape(count, q), count * q + np.arange(count)]
    slots = pa.concat_arrays([combine_chunks(rows["slots"]).flatten(), offered]).take(order.ravel())
    if masked:  # a --paper corpus has 0 for every number
        slots = pc.if_else(pc.equal(slots, NUMBER), None, slots)
    texts = slots.dictionary_encode()
    numbers = np.asarray(texts.indices.fill_null(-1)).reshape(count, q + 1)
    side = field("points_at")
    on_subject = np.asarray(pc.equal(side, "subject"))[:, None] | (
        np.asarray(pc.equal(side, "both"))[:, None] & (np.arange(q) % 2 == 1)
    )
    node = np.c_[np.where(on_subject, ends[:, :1], ends[:, 1:]), np.zeros(count, ends.dtype)]
    by_slot = {
        "twin": pa.array((_local(triples, numbers) * (numbers >= 0)).ravel()),
        "node": pa.array((node * (numbers >= 0)).ravel()),
        "word": _last_word(texts.dictionary).take(texts.indices).fill_null(UNKNOWN),
        "shape": _shape(texts.dictionary).take(texts.indices).fill_null(UNKNOWN),
    }

    parts, can_copy = label_parts(combine_chunks(rows["label"]))
    by_part = {
        "part_word": _last_word(parts.fill_null("")),
        "part_open": pa.array((can_copy & label).view(np.uint8)),
    }
    offsets = np.asarray(triples.offsets) - triples.offsets[0].as_py()
    each = np.arange(len(rows) + 1, dtype=np.int32)
    return (
        {name: relist(triples, values) for name, values in by_triple.items()}
        | {n: pa.ListArray.from_arrays(offsets * (q + 1), v) for n, v in by_slot.items()}
        | {n: pa.ListArray.from_arrays(each * PARTS, v) for n, v in by_part.items()}
        | {
            "class": pa.ListArray.from_arrays(
                each, pc.coalesce(combine_chunks(rows["type"]), UNKNOWN)
            )
        }
    )


def _local(triples: pa.ListArray, numbers: np.ndarray) -> np.ndarray:
    """For numbers [triples, k]: where in its own input each first occurs, counted from 1."""
    lengths = np.diff(triples.offsets) * numbers.shape[1]
    starts = np.repeat(lengths.cumsum() - lengths, lengths).astype(np.int64)
    keys = (starts << 32) + numbers.ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    places = first[inverse] - starts + 1
    return places.astype(np.min_scalar_type(lengths.max(initial=1))).reshape(numbers.shape)


def _known(tokens: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(tokens, UNKNOWN_TYPE), UNKNOWN, tokens)


def _last_word(texts: pa.Array) -> pa.Array:
    spaced = pc.binary_join_element_wise("", texts, " ")
    return pc.list_element(pc.split_pattern(spaced, " ", max_splits=1, reverse=True), 1)


def _shape(texts: pa.Array) -> pa.Array:
    """`A A, A` for "New Haven, Connecticut", and `0 A Y` for "10 July 1919"."""
    texts = pc.utf8_slice_codeunits(texts, 0, 30)
    for pattern, symbol in _SHAPES:
        texts = pc.replace_substring_regex(texts, pattern, symbol)
    return pc.binary_join_element_wise("shape", pc.utf8_slice_codeunits(texts, 0, 6), " ")
