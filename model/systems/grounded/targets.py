"""Targets in which all that the input holds is copied, so the decoder knows what it has said."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.inputs.ragged import combine_chunks
from model.systems.grounded.features import predicate_phrases
from model.systems.grounded.phrases import Phrases, replace_phrases
from pipeline.format.slots import InputTriple
from pipeline.format.tokens import slot_token
from pipeline.names import title, without_bracket


def predicate_token(triple: int) -> str:
    return f"[predicate_{triple}]"


def rewritten(rows: pa.Table, q: int, *, names: bool, predicates: bool) -> pa.Array:
    """The targets, with a token for each phrase that the input offers. The longest phrase wins.

    With `names`, an input entity in any wording becomes one of its slots.
    """
    lists, wanted = combine_chunks(rows["target"]), []
    if names:
        wanted.append(_reworded_names(rows, q))
    if predicates:
        wanted.append(_predicates(rows))
    return replace_phrases(lists, wanted) if wanted else lists


def _named(token: Callable[[int], str], indices: np.ndarray) -> pa.Array:
    return pa.array([token(n + 1) for n in range(indices.max(initial=0) + 1)]).take(indices)


def _predicates(rows: pa.Table) -> Phrases:
    triples = combine_chunks(rows["triples"])
    owner = np.asarray(pc.list_parent_indices(triples))
    place = np.arange(len(owner)) - np.searchsorted(owner, owner)
    texts = predicate_phrases(rows)
    return Phrases(owner, texts, _named(predicate_token, place))


def _reworded_names(rows: pa.Table, q: int) -> Phrases:
    mentions = combine_chunks(rows["mentions"])
    flat = mentions.flatten()
    reworded = pc.and_(flat.field("slot").is_null(), flat.field("triple").is_valid())
    owner = pc.list_parent_indices(mentions).filter(reworded)
    inputs = rows.select(["summary", "triples", "slots"]).take(owner).to_pylist()
    texts, tokens = [], []
    for mention, row in zip(flat.filter(reworded).to_pylist(), inputs, strict=True):
        tokens.append(_plainest_slot(row, mention["entity"], q))
        texts.append(row["summary"][mention["start"] : mention["end"]] if tokens[-1] else "")
    return Phrases(np.asarray(owner), pa.array(texts, pa.string()), pa.array(tokens, pa.string()))


def _plainest_slot(row: dict[str, Any], term: str, q: int) -> str | None:
    """The slot with the term's own name, or else its first: "the UK" is not "the British"."""
    name = without_bracket(title(term))
    slots = [
        (form != name, index + 1)
        for index, form in enumerate(row["slots"])
        if form and InputTriple(**row["triples"][index // q]).term(index % q) == term
    ]
    return slot_token(min(slots)[1]) if slots else None
