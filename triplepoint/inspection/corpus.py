"""A corpus in Python: examples as records, and everything as pandas DataFrames."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import TriplepointError
from pipeline.format.corpus import (
    EXAMPLE,
    INDEX,
    SPLITS,
    SURFACE_FORMS,
    CorpusFolder,
    open_parquet,
    reading,
    with_new_columns,
)
from pipeline.names import DBO, DBR
from pipeline.text.typed_names import iri_and_label, is_exact_iri
from triplepoint.display.table import Table
from triplepoint.inspection import statistics
from triplepoint.inspection.example import Example, short_name
from triplepoint.inspection.index import DROPPED, Index, IndexRow
from triplepoint.inspection.render import alignment_table
from triplepoint.inspection.scan import equal, read_column, read_rows
from triplepoint.inspection.search import nearest, suggest

if TYPE_CHECKING:
    import pandas as pd

_AT_ONCE = 2048


def open_corpus(path: str | Path) -> "Corpus":
    """Open a corpus folder. Only its manifest is read until you ask for more."""
    return Corpus(CorpusFolder(Path(path).expanduser()))


class Corpus:
    def __init__(self, folder: CorpusFolder) -> None:
        self.folder = folder
        self.manifest = folder.manifest
        self.index = Index(folder.path / INDEX, self.names)

    def __len__(self) -> int:
        return sum(self.manifest.splits.values())

    def __repr__(self) -> str:
        return f"<Corpus {self.manifest.name} in {self.folder.path}: {len(self):,} examples>"

    def __contains__(self, name: str) -> bool:
        return any(not entry.dropped for entry in self.index.entries(self.index.named(name)))

    def __iter__(self) -> Iterator[Example]:
        """Every example, split by split, without holding them all."""
        for split in SPLITS:
            tables = self.folder.tables(split)
            batches = (batch for table in tables for batch in table.to_batches(_AT_ONCE))
            for number, row in enumerate(row for batch in batches for row in batch.to_pylist()):
                yield Example.from_row(row, split, number)

    def __getitem__(self, name: str) -> Example:
        """The (first) example of an entity, by its name, `dbr:` form or IRI."""
        if not isinstance(name, str):
            raise TriplepointError(f"{name!r} is not a name. Give one, or use `sample` or a loop.")
        return self.load(self.positions(name)[:1])[0]

    def sample(
        self,
        n: int = 5,
        seed: int = 0,
        *,
        entity: str | None = None,
        type: str | None = None,
        split: str | None = None,
    ) -> list[Example]:
        """Up to `n` random examples. A larger `n` with the same seed adds to the end."""
        if n < 0 or seed < 0:
            raise TriplepointError("A sample's size and seed cannot be negative.")
        positions = self.positions(entity, type, split)
        return self.load(np.random.default_rng(seed).permutation(positions)[:n])

    def examples(
        self, split: str | None = None, type: str | None = None, columns: list[str] | None = None
    ) -> "pd.DataFrame":
        """A row for each example, with the shards' columns (or just `columns`) and `split`."""
        stored = [name for name in columns or EXAMPLE.names if name != "split"]
        if unknown := set(stored) - set(EXAMPLE.names):
            raise TriplepointError(
                f"There is no column {min(unknown)!r}. Choose from {', '.join(EXAMPLE.names)}."
            )
        parts = []
        for name in [split] if split else SPLITS:
            table = self.folder.read(name, stored or ["item"])
            if type:
                table = table.take(self.index.rows(self.index.select(type, name)))
            parts.append(table.select(stored).append_column("split", pa.repeat(name, len(table))))
        return pa.concat_tables(parts).to_pandas()

    def alignments(self, examples: str | Example | Iterable[str | Example]) -> "pd.DataFrame":
        """Table 4 with a row for each slot: of an entity or an example, or of several."""
        found: list[Example] = []
        for one in [examples] if isinstance(examples, str | Example) else examples:
            found += self.load(self.positions(one)) if isinstance(one, str) else [one]
        return alignment_table(found).frame()

    def surface_forms(self, entity: str | None = None) -> "pd.DataFrame":
        """The G^k sets of the training split with their counts: all, or one entity's."""
        path = self.folder.path / SURFACE_FORMS
        with reading(path):
            forms = open_parquet(path).read()
        return (forms if entity is None else forms.take(self._form_rows(entity))).to_pandas()

    def statistics(self, name: str = "corpus") -> "pd.DataFrame":
        """One of the tables that `triplepoint inspect CORPUS` prints."""
        tables = {table.name: table for table in self.tables}
        if name not in tables:
            raise TriplepointError(f"There is no table {name!r}. Choose {', '.join(tables)}.")
        return tables[name].frame().set_index(tables[name].columns[0])

    @cached_property
    def tables(self) -> list[Table]:
        return statistics.tables(self.folder, self.index.classes, self.names)

    def names(self, iris: Collection[str]) -> dict[str, str]:
        """What to call each entity, predicate or class. The shards are read for their labels."""
        wanted = {iri for iri in iris if not iri.startswith((DBR, DBO))}
        labels: dict[str, str] = {}
        shards = (shard for split in SPLITS for shard in self.folder.tables(split, ["labels"]))
        while wanted - labels.keys() and (shard := next(shards, None)) is not None:
            pairs = pc.list_flatten(shard["labels"])
            pairs = pairs.filter(pc.is_in(pc.struct_field(pairs, "iri"), pa.array(wanted)))
            distinct = pa.Table.from_struct_array(pairs).group_by(["iri", "label"]).aggregate([])
            labels |= {pair["iri"]: pair["label"] for pair in distinct.to_pylist()}
        return {iri: short_name(iri, labels) for iri in iris}

    def positions(
        self, entity: str | None = None, type: str | None = None, split: str | None = None
    ) -> np.ndarray:
        """Where in the index the examples are that pass these filters."""
        if split == DROPPED:
            raise TriplepointError(f"Dropped articles have no example. Choose {', '.join(SPLITS)}.")
        if entity is None:
            return self.index.select(type, split)
        found = self.index.find(entity)
        self.index.entries(found[:1])[0].check_kept()
        return found[np.isin(found, self.index.select(type, split))] if type or split else found

    def load(self, positions: np.ndarray) -> list[Example]:
        entries = self.index.entries(positions)
        return [
            Example.from_row(row.to_pylist()[0], entry.split or "", entry.row or 0)
            for entry, row in zip(entries, self.rows(entries), strict=True)
        ]

    def rows(self, entries: list[IndexRow]) -> list[pa.Table]:
        """Examples as the shards store them."""
        rows: dict[IndexRow, pa.Table] = {}
        for split in SPLITS:
            if wanted := [entry for entry in entries if entry.split == split]:
                found = read_rows(self.folder.shards(split), [entry.row or 0 for entry in wanted])
                rows.update(zip(wanted, map(with_new_columns, found), strict=True))
        return [rows[entry] for entry in entries]

    def forms(self, entity: str) -> list[dict[str, Any]]:
        """One entity's G^k set, the commonest form first. It is empty if training never saw it."""
        rows = read_rows([self.folder.path / SURFACE_FORMS], self._form_rows(entity))
        return [row.to_pylist()[0] for row in rows]

    def suggest_mentioned(self, name: str) -> str:
        """A sentence that names the entities with a G^k set that are spelt most like `name`."""
        entities = self._form_entities
        labels = pc.replace_substring(pc.replace_substring(entities, DBR, ""), "_", " ")
        return suggest([entities[row].as_py() for row in nearest(labels, name).tolist()])

    def _form_rows(self, entity: str) -> np.ndarray:
        iri = iri_and_label(entity)[0]
        for spelling in dict.fromkeys([entity, iri]):
            if len(exact := equal(self._form_entities, spelling)):
                return exact
        if is_exact_iri(entity):
            return exact
        loose = equal(self._form_entities, iri, ignore_case=True)
        if len(loose):
            return loose
        # Outside DBpedia an IRI need not spell its entity's name.
        by_label = self.index.items(self.index.named(entity))
        return equal(self._form_entities, by_label[0]) if by_label else loose

    @cached_property
    def _form_entities(self) -> pa.ChunkedArray:
        return read_column(self.folder.path / SURFACE_FORMS, "entity")
