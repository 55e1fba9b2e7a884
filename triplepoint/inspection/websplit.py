"""A WebSplit folder as tables: its counts, and sentences with some of their rephrasings."""

import random
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from pipeline.errors import TriplepointError
from pipeline.format.corpus import reading
from pipeline.format.websplit import SplitManifest, split_file
from triplepoint.display.table import Table, cells

SENTENCES, REPHRASINGS = 3, 3
"""How many are shown, unless the user asks for more sentences."""


def websplit_tables(
    folder: Path,
    manifest: SplitManifest,
    words: str | None,
    sample: int | None,
    seed: int,
    category: str | None,
    split: str | None,
) -> list[Table]:
    """Random sentences that hold `words`. With nothing asked for, the counts come first."""
    if split and split not in manifest.counts:
        raise TriplepointError(f"There is no split {split!r}. Choose {', '.join(manifest.counts)}.")
    wanted = (words or "").removeprefix("dbr:").replace("_", " ").casefold()
    found = []
    for name in [split] if split else manifest.counts:
        with reading(path := folder / split_file(name)):
            rows = pq.read_table(path, columns=["sentence", "category"]).to_pylist()
        found += [
            (path, row["sentence"])
            for row in rows
            if wanted in row["sentence"].casefold()
            and (not category or category.casefold() == row["category"].casefold())
        ]
    if not found:
        raise TriplepointError("No sentence passes these filters. Try fewer words, or no --class.")
    draws = random.Random(seed)
    drawn = draws.sample(found, min(sample or SENTENCES, len(found)))
    tables = [_example(n, _row(*place), draws) for n, place in enumerate(drawn, 1)]
    if words or sample or category or split:
        return tables
    columns = ["Split", "Complex sentences", "Pairs", "Triples"]
    return [Table("counts", "WebSplit", columns, [cells(*row) for row in manifest.rows()]), *tables]


def _row(path: Path, sentence: str) -> dict[str, Any]:
    """Only the row group that holds the sentence is read."""
    with reading(path):
        file = pq.ParquetFile(path, page_checksum_verification=True)
        for group in range(file.num_row_groups):
            sentences = file.read_row_group(group, ["sentence"])["sentence"].to_pylist()
            if sentence in sentences:
                return file.read_row_group(group).slice(sentences.index(sentence), 1).to_pylist()[0]
    raise KeyError(sentence)


def _example(number: int, row: dict[str, Any], draws: random.Random) -> Table:
    rows = [cells("sentence", "", row["sentence"])]
    for index, triple in enumerate(row["triples"], 1):
        rows.append(cells("triple", str(index), " | ".join(triple.values())))
    every = row["rephrasings"]
    for index in sorted(draws.sample(range(len(every)), min(REPHRASINGS, len(every)))):
        for text, part in zip(every[index]["texts"], every[index]["partition"], strict=True):
            rows.append(cells(f"rephrasing {index + 1}", ", ".join(map(str, part)), text))
    title = f"{row['category']}, {len(every):,} rephrasing{'s' * (len(every) > 1)}"
    return Table(f"example_{number}", title, ["What", "Triples", "Text"], rows)
