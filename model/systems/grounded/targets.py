"""Targets in which all that the input holds is copied, so the decoder knows what it has said."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.neural.ragged import whole
from model.systems.grounded.features import phrases
from pipeline.names import title, without_bracket
from pipeline.slots import InputTriple
from pipeline.tokens import slot_token

Edit = tuple[int, int, str]
"""The tokens from one position to another, and the token that takes their place."""

LEVELS = (1, 2, 4, 7)
"""A target's level is how many of these its uncopied names and numbers reach."""


def predicate_token(triple: int) -> str:
    return f"[predicate_{triple}]"


def rewritten(rows: pa.Table, q: int, *, names: bool, predicates: bool) -> pa.Array:
    """With `names`, an input entity in any wording becomes one of its slots."""
    lists = whole(rows["target"])
    tokens = lists.flatten()
    offsets = np.asarray(lists.offsets) - lists.offsets[0].as_py()
    edits = [
        *(_reworded_names(rows, offsets.tolist(), q) if names else ()),
        *(_predicate_phrases(rows, lists) if predicates else ()),
    ]
    choice, taken = np.arange(len(tokens)), bytearray(len(tokens))
    for number, (start, stop, _) in enumerate(edits):
        if not any(taken[start:stop]):
            taken[start:stop] = b"\1" + b"\2" * (stop - start - 1)
            choice[start] = len(tokens) + number
    kept = np.frombuffer(taken, np.uint8) < 2
    pool = pa.concat_arrays([tokens, pa.array([edit[2] for edit in edits], pa.string())])
    before = np.r_[0, kept.cumsum()].astype(np.int32)
    return pa.ListArray.from_arrays(before[offsets], pool.take(choice[kept]))


def levels(targets: pa.Array) -> np.ndarray:
    """How far each target goes beyond its input: 0 if it copies all its names and numbers."""
    tokens = targets.flatten().dictionary_encode()
    numbers, owner = np.asarray(tokens.indices), np.asarray(pc.list_parent_indices(targets))
    is_name = np.asarray(pc.match_substring_regex(tokens.dictionary, r"^[\p{Lu}\d]"))[numbers]
    is_stop = np.asarray(pc.equal(tokens.dictionary, "."))[numbers]
    is_name[:1] = False
    is_name[1:] &= ~is_stop[:-1] & (owner[1:] == owner[:-1])
    counts = np.bincount(owner[is_name], minlength=len(targets))
    return np.searchsorted(LEVELS, counts, side="right").astype(np.uint8)


def _reworded_names(rows: pa.Table, offsets: list[int], q: int) -> Iterator[Edit]:
    mentions = whole(rows["mentions"])
    flat = mentions.flatten()
    reworded = pc.and_(flat.field("slot").is_null(), flat.field("triple").is_valid())
    affected = pc.unique(pc.list_parent_indices(mentions).filter(reworded))
    for index, row in zip(affected.to_pylist(), rows.take(affected).to_pylist(), strict=True):
        starts = _token_starts(row)
        for mention in row["mentions"]:
            if mention["triple"] and not mention["slot"]:
                inside = [
                    n for n, at in enumerate(starts) if mention["start"] <= at < mention["end"]
                ]
                if inside and (slot := _plainest_slot(row, mention["entity"], q)):
                    yield offsets[index] + inside[0], offsets[index] + inside[-1] + 1, slot


def _token_starts(row: dict[str, Any]) -> list[int]:
    """Where in the summary each token of the target starts."""
    text, position, starts = row["summary"], 0, []
    copied = {
        m["start"]: m["end"] for m in row["mentions"] if m["slot"] or m["entity"] == row["item"]
    }
    for token in row["target"]:
        while text[position].isspace():
            position += 1
        starts.append(position)
        position = copied.get(position, position + len(token))
    return starts


def _plainest_slot(row: dict[str, Any], term: str, q: int) -> str | None:
    """The slot with the term's own name, or else its first: "the UK" is not "the British"."""
    name = without_bracket(title(term))
    slots = [
        (form != name, index + 1)
        for index, form in enumerate(row["slots"])
        if form and InputTriple(**row["triples"][index // q]).term(index % q) == term
    ]
    return slot_token(min(slots)[1]) if slots else None


def _predicate_phrases(rows: pa.Table, lists: pa.Array) -> Iterator[Edit]:
    """Each place where a target spells out a predicate of its input, the longest first."""
    triples, tokens = whole(rows["triples"]), lists.flatten()
    owner = np.asarray(pc.list_parent_indices(triples))
    words = pc.split_pattern(phrases(triples.flatten().field("predicate")), " ")
    wanted = pa.table(
        {"row": owner, "word": pc.list_element(words, 0), "triple": np.arange(len(owner))}
    )
    token_owner = np.asarray(pc.list_parent_indices(lists))
    written = pa.table({"row": token_owner, "word": tokens, "at": np.arange(len(tokens))})
    written = written.filter(pc.is_in(tokens, pc.unique(wanted["word"])))
    pairs = wanted.join(written, ["row", "word"], join_type="inner", use_threads=False)
    triple, at = pairs["triple"].to_numpy(), pairs["at"].to_numpy()
    first_word = np.asarray(words.offsets)
    length = np.diff(first_word)[triple]
    matches = at + length <= np.searchsorted(token_owner, owner[triple], side="right")
    for step in range(1, length.max(initial=0)):
        going = np.flatnonzero(matches & (length > step))
        expected = words.flatten().take(first_word[triple[going]] + step)
        matches[going] = np.asarray(pc.equal(tokens.take(at[going] + step), expected))
    number = triple - np.searchsorted(owner, owner[triple]) + 1
    found = np.c_[at, at + length, number][matches]
    for start, stop, n in found[np.lexsort((found[:, 2], found[:, 0] - found[:, 1]))].tolist():
        yield start, stop, predicate_token(n)
