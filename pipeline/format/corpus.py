"""The corpus format: the files of a corpus folder and their columns. See docs/format.md."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import TriplepointError
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.format.slots import InputTriple, Lexicon
from pipeline.format.traits import Traits

FORMAT_VERSION = 2
SPLITS = ("train", "validation", "test")
WEBSPLIT_TASK = "split-and-rephrase"
"""The `task` in the manifest of a WebSplit folder, which has a format of its own."""

MANIFEST = "manifest.json"
LEXICON = "lexicon.json"
SURFACE_FORMS = "surface_forms.parquet"
INDEX = "index.parquet"
CARD = "README.md"
MALFORMED = "malformed.txt"

TRIPLE = pa.struct([(name, pa.string()) for name in InputTriple._fields])
MENTION = pa.struct(
    [
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("entity", pa.string()),  # an IRI, or the literal that is copied
        ("slot", pa.int32()),  # from 1; null unless the phrase is an entry of V^ext
        ("triple", pa.int32()),  # from 1; null for the item and for entities outside the triples
    ]
)
LABEL = pa.struct([("iri", pa.string()), ("label", pa.string())])
SPAN = pa.struct([("start", pa.int32()), ("end", pa.int32())])
SUPPORTED_SENTENCE = pa.struct(
    [
        ("text", pa.string()),
        ("triples", pa.list_(pa.int32())),  # those that it says, from 1
        ("kept", pa.list_(SPAN)),  # the parts of `summary` that it is made of
    ]
)
EXAMPLE = pa.schema(
    [
        ("item", pa.string()),
        ("label", pa.string()),
        ("type", pa.string()),
        ("summary", pa.string()),
        ("triples", pa.list_(TRIPLE)),
        ("slots", pa.list_(pa.string())),
        ("mentions", pa.list_(MENTION)),
        ("target", pa.list_(pa.string())),
        ("target_with_tuples", pa.list_(pa.string())),
        ("biography", pa.bool_()),
        # A benchmark such as WebNLG fills the rest. Its training split has a row for each text,
        # the other splits a row for each input, whose `summary` is the first reference.
        ("input_id", pa.string()),
        ("references", pa.list_(pa.string())),
        ("category", pa.string()),
        ("seen", pa.bool_()),
        # Format 1 lacks the rest, which then read as null.
        ("labels", pa.list_(LABEL)),
        ("supported", pa.list_(SUPPORTED_SENTENCE)),
        ("subset", pa.string()),  # of WebNLG 2020's test set
    ]
)
# One row for each example and each dropped article, to find either without reading the shards.
INDEX_ROW = pa.schema(
    [
        ("item", pa.string()),
        ("label", pa.string()),
        ("type", pa.string()),  # in a benchmark, the category
        ("split", pa.string()),  # null if dropped
        ("row", pa.int64()),  # from 0, through the split's shards in order; null if dropped
        ("dropped", pa.string()),  # a key of DROP_REASONS; null if kept
    ]
)
# The G^k sets of the training split, sorted by entity and rank.
SURFACE_FORM = pa.schema(
    [
        ("entity", pa.string()),
        ("form", pa.string()),
        ("count", pa.int64()),
        ("rank", pa.int32()),  # from 1
        ("type", pa.string()),
        ("frequent", pa.bool_()),
    ]
)

DROP_REASONS = {
    "not_a_biography": "its class does not descend from dbo:Person",
    "no_triples": "it has no triple",
    "empty_summary": "it has no text",
    "summary_too_long": "its first two sentences pass 2,000 characters",
    "rejected_by_spotlight": "the Spotlight server rejects its text",
    "item_not_found": "its main entity was not found in its summary",
    "input_held_out": "a validation or test file has the same triples",
    "too_few_triples": "it has fewer usable triples than Eq. 13's lower bound",
}


@dataclass(frozen=True)
class Statistics:
    """The figures of the paper's Tables 2 and 3, over all kept examples unless they say so."""

    entities: int
    predicates: int
    vocabulary: int
    triples_mean: float
    """Usable triples of a training article before Eq. 13, as is `triples_deviation`."""
    triples_deviation: float
    tokens_mean: float
    tokens_deviation: float
    copied_mean: float
    """Slots that a summary copies."""
    frequent_threshold: int
    q_mean: float
    """How many forms cover 95% of an entity's training mentions, on average (the mean q^k)."""
    q_mean_frequent: float
    coverage: list[float]
    """The share of training mentions covered at Q = 1 to 5."""
    slot_ranks: list[int]
    """How often an entity is copied from its first, second, ... slot."""
    top_predicates: list[tuple[str, float]]
    """The ten commonest, each with its share from 0 to 1, as in the next two."""
    top_triple_entities: list[tuple[str, float]]
    top_summary_entities: list[tuple[str, float]]
    triples_said: float | None = None
    """The share of training triples whose other end the text names. Format 1 lacks it."""
    other_words: float | None = None
    """A training text's words outside its input's terms, for each triple that it says."""


@dataclass(frozen=True)
class Manifest:
    name: str
    """Such as `full` or `pairs`. Behaviour follows `traits`; this only finds a paper's figures."""
    fingerprint: str
    """Changes whenever the settings, the inputs or the code's stages change the corpus."""
    articles: int
    splits: dict[str, int]
    dropped: dict[str, int]
    q: int
    e_min: int
    e_max: int
    linker: str
    settings: dict[str, Any]
    inputs: dict[str, dict[str, Any]]
    """For each input: its `file` name, `sha256`, and counts of `lines` and `malformed` lines."""
    files: dict[str, int]
    """Each file of the folder but the manifest, with its size in bytes."""
    statistics: Statistics
    traits: Traits
    about: str = ""
    """What the data is and whose, for the dataset card."""
    notes: list[str] = field(default_factory=list)
    """What its builder should know about this build."""
    format_version: int = FORMAT_VERSION
    checksums: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each of `files`. Format 1 has none."""

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        (folder / MANIFEST).write_text(text + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
            raise TriplepointError(
                f"{folder} is not a corpus: {cause}. "
                "Build one with `luigi --module tasks BuildFullCorpus`."
            )
        try:
            fields = json.loads(path.read_bytes())
            if fields.get("task") == WEBSPLIT_TASK:
                raise TriplepointError(
                    f"{folder} holds WebSplit, which pairs sentences with their rephrasings. "
                    "`triplepoint inspect` shows it and `datasets` loads it, but Triplepoint's "
                    "systems need triples with texts, as `BuildWebNLGCorpus` writes them."
                )
            if fields["format_version"] > FORMAT_VERSION:
                raise TriplepointError(
                    f"{folder} has the newer format version {fields['format_version']}; this "
                    f"release reads up to {FORMAT_VERSION}. Upgrade Triplepoint."
                )
            stored = fields.get("traits")
            traits = Traits(**stored) if stored else Traits.of_format_1(fields["name"])
            statistics = Statistics(**fields["statistics"])
            return cls(**fields | {"statistics": statistics, "traits": traits})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TriplepointError(
                f"{folder} is not a corpus, or its {MANIFEST} is damaged ({error!r}). "
                "Build it again."
            ) from error


class CorpusFolder:
    """A finished corpus, checked against its manifest."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.manifest = Manifest.load(self.path)
        for name, size in self.manifest.files.items():
            file = self.path / name
            if name != CARD and not (file.is_file() and file.stat().st_size == size):
                raise _damaged(file, "its size has changed" if file.exists() else "it is missing")

    @cached_property
    def lexicon(self) -> Lexicon:
        with reading(self.path / LEXICON):
            return Lexicon.load(self.path / LEXICON)

    def shards(self, split: str) -> list[Path]:
        if split not in SPLITS:
            raise TriplepointError(f"There is no split {split!r}. Choose {', '.join(SPLITS)}.")
        return [self.path / n for n in sorted(self.manifest.files) if n.startswith(f"data/{split}")]

    def tables(self, split: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The split's shards in order, one at a time."""
        for shard in self.shards(split):
            with reading(shard):
                table = open_parquet(shard).read(columns)
            yield with_new_columns(table, columns)

    def read(self, split: str, columns: Sequence[str] | None = None) -> pa.Table:
        """A whole split."""
        tables = list(self.tables(split, columns))
        empty = EXAMPLE.empty_table()
        return pa.concat_tables(tables) if tables else empty.select(columns or EXAMPLE.names)


def with_new_columns(table: pa.Table, columns: Sequence[str] | None = None) -> pa.Table:
    """Rows of an earlier format, with null for each of `columns` that a later one added."""
    for column in EXAMPLE:
        if column.name in (columns or EXAMPLE.names) and column.name not in table.column_names:
            table = table.append_column(column, pa.nulls(len(table), column.type))
    return table


def table_of(rows: list[Any], schema: pa.Schema) -> pa.Table:
    """A table from rows that are tuples or dictionaries."""
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))


def table_of_inputs(inputs: Sequence[Input]) -> pa.Table:
    rows = [vars(each) | {"labels": list(each.labels.items())} for each in inputs]
    return table_of(rows, pa.schema(map(EXAMPLE.field, INPUT_COLUMNS)))


def open_parquet(path: Path, **options: Any) -> pq.ParquetFile:
    return pq.ParquetFile(path, page_checksum_verification=True, **options)


def write_parquet(table: pa.Table, path: Path, rows_per_group: int = 2048) -> None:
    """Small row groups make one example quick to fetch; checksums make damage show."""
    options = {"compression": "zstd", "write_page_checksum": True}
    # Nobody filters on what is in a list, so its minima and maxima are not worth their time.
    flat = [each.name for each in table.schema if not pa.types.is_nested(each.type)]
    pq.write_table(table, path, row_group_size=rows_per_group, write_statistics=flat, **options)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a failure to read a corpus file as damage to that file."""
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise _damaged(path, str(error).strip().partition("\n")[0]) from error


def _damaged(path: Path, cause: str) -> TriplepointError:
    return TriplepointError(f"{path} is damaged: {cause}. Copy or build the corpus again.")
