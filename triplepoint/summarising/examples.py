"""A corpus's rows, and the examples of an opened corpus, as descriptions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from pipeline.errors import TriplepointError, printable
from pipeline.format.corpus import SPLITS, CorpusFolder
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.format.slots import Entity, Triple
from pipeline.names import title
from pipeline.text.typed_names import iri_and_label
from triplepoint.summarising.records import Description
from triplepoint.summarising.subjects import is_called


def corpus_rows(
    corpus: CorpusFolder, split: str | None, entity: str | None, size: int
) -> Iterator[pa.Table]:
    """Batches of rows, with one shard in memory. An input with several texts comes once."""
    iri, label = iri_and_label(entity or "")
    last, found = None, False
    for name in [split] if split else SPLITS:
        for shard in corpus.tables(name, [*INPUT_COLUMNS, "input_id"]):
            wanted = []
            keys = (shard[column].to_pylist() for column in ("item", "label", "input_id"))
            for row, (item, called, id_) in enumerate(zip(*keys, strict=True)):
                is_repeat, last = id_ is not None and id_ == last, id_
                if not is_repeat and (not entity or is_called(iri, label, item, called)):
                    wanted.append(row)
            for start in range(0, len(wanted), size):
                found = True
                yield shard.take(wanted[start : start + size])
    if entity and not found:
        raise TriplepointError(
            printable(f"The corpus has no entity {entity}. Search with `triplepoint inspect`.")
        )


def of_rows(rows: pa.Table) -> list[Description]:
    descriptions = []
    for input_ in Input.all_of(rows):
        forms = input_.slots[:: len(input_.slots) // len(input_.triples)] if input_.triples else []
        descriptions.append(_description(input_, forms))
    return descriptions


def is_example(source: Any) -> bool:
    return hasattr(source, "item") and hasattr(source, "triples")


def of_example(example: Any) -> Description:
    return _description(example, [triple.slots[0].form for triple in example.triples])


def _description(stored: Any, forms: Sequence[str | None]) -> Description:
    """From an `Input` or an `Example`, and the first slot of each of its triples."""
    labels: Mapping[str, str] = stored.labels
    triples = []
    entities: dict[str, Entity] = {}
    for t, form in zip(stored.triples, forms, strict=True):
        triples.append(Triple(t.subject, t.predicate, t.object, t.datatype))
        entities.setdefault(t.subject, Entity(labels.get(t.subject) or title(t.subject)))
        if not t.datatype:
            other = t.subject if t.object == stored.item else t.object
            entities[other] = Entity(labels.get(other) or (title(other) if form else None), t.type)
    return Description(stored.item, stored.label, stored.type, triples, entities, dict(labels))
