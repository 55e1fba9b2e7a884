"""Finding articles by name, class and split, in the corpus's index and without its shards."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import TriplepointError
from pipeline.format.corpus import DROP_REASONS, SPLITS
from pipeline.names import DBR, expand, resource, shorten, title
from triplepoint.inspection.example import printable
from triplepoint.inspection.scan import equal, matching, quote, read_column, read_rows, where

DROPPED = "dropped"
LONGEST_NAME = 1000
LONGEST_TITLE = 255
SUGGESTIONS = 5

_ADDRESS = re.compile(
    r"^(?:dbr:|https?://(?:dbpedia\.org/(?:resource|page)|en\.(?:m\.)?wikipedia\.org/wiki)/)", re.I
)


@dataclass(frozen=True)
class Entry:
    """A row of the index: an example, or an article that was dropped."""

    position: int
    item: str
    label: str
    type: str | None
    split: str | None
    row: int | None
    dropped: str | None

    @property
    def reason(self) -> str | None:
        return self.dropped and DROP_REASONS.get(self.dropped, self.dropped)

    def check_kept(self) -> None:
        if self.dropped:
            name = printable(shorten(self.item))
            raise TriplepointError(f"{name} was dropped from this corpus: {self.reason}.")


class Index:
    """Each column is read when it is first needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._columns: dict[str, pa.ChunkedArray] = {}

    def entries(self, positions: np.ndarray) -> list[Entry]:
        rows = zip(positions.tolist(), read_rows([self.path], positions), strict=True)
        return [Entry(position, **row.to_pylist()[0]) for position, row in rows]

    def find(self, name: str) -> np.ndarray:
        """The positions of the one entity that `name` names. The exact spelling wins."""
        if not name.strip():
            raise TriplepointError("The entity's name is empty. Give a name, dbr: form or IRI.")
        positions = self.named(name)
        items = self.items(positions)
        if len(items) == 1:
            return positions
        if items:
            raise TriplepointError(
                f"{name!r} names several entities. Choose one of {_listed(items)}."
            )
        holding = sorted(self.items(self.search(name)[:1000]), key=len)
        near = holding or self.items(self.near(name))
        raise TriplepointError(f"This corpus has no entity {name!r}. {suggest(near)}")

    def named(self, name: str) -> np.ndarray:
        """The positions whose IRI or label is `name`, as typed or else in any case."""
        iri, label = iri_and_label(name)
        for column, text in (("item", iri), ("label", label)):
            found = equal(self._column(column), text, ignore_case=True)
            if len(found):
                values = self._column(column)
                exact = [values[position].as_py() == text for position in found.tolist()]
                return found[exact] if any(exact) else found
        return found

    def search(self, text: str) -> np.ndarray:
        """The labels that hold the words of `text`, those that begin with them first."""
        words = iri_and_label(text)[1][:LONGEST_TITLE].split()
        labels, pattern = self._column("label"), ".*".join(map(_with_any_accents, words))
        within = matching(labels, pattern, ignore_case=True)
        starting = matching(labels, f"^{pattern}", ignore_case=True) if len(within) else within
        return np.concatenate([starting, within[~np.isin(within, starting)]])

    def near(self, name: str) -> np.ndarray:
        return nearest(self._column("label"), name)

    def select(self, type: str | None = None, split: str | None = None) -> np.ndarray:
        """The examples of a class and a split. The split `dropped` gives dropped articles."""
        splits = self._column("split")
        if split is None:
            positions = where(pc.is_valid(splits))
        elif split == DROPPED:
            positions = where(pc.is_null(splits))
        elif split in SPLITS:
            positions = equal(splits, split)
        else:
            raise TriplepointError(f"There is no split {split!r}. Choose {', '.join(SPLITS)}.")
        if type is None:
            return positions
        return positions[np.isin(positions, equal(self._column("type"), self.class_iri(type)))]

    @cached_property
    def classes(self) -> Counter[str]:
        """The number of examples of each class."""
        types = self._column("type").filter(pc.is_valid(self._column("split"))).drop_null()
        return Counter({c["values"]: c["counts"] for c in types.value_counts().to_pylist()})

    def class_iri(self, name: str) -> str:
        """The class that `name` names: `dbo:SoccerPlayer`, its IRI, or `soccer player`."""
        from rapidfuzz import process

        if expand(name) in self.classes:
            return expand(name)
        known = {title(iri).lower().replace(" ", ""): iri for iri in self.classes}
        wanted = title(expand(name)).lower().replace(" ", "")
        if wanted in known:
            return known[wanted]
        near = [known[key] for key, _, _ in process.extract(wanted, list(known), limit=3)]
        advice = f" The nearest are {_listed(near, 'and')}." if near else ""
        raise TriplepointError(f"No example has the class {name!r}.{advice}")

    def items(self, positions: np.ndarray) -> list[str]:
        """The distinct entities at `positions`."""
        items = self._column("item")
        return list(dict.fromkeys(items[position].as_py() for position in positions.tolist()))

    def rows(self, positions: np.ndarray) -> pa.ChunkedArray:
        """Where in their split the examples at `positions` are."""
        return self._column("row").take(positions)

    def ordinals(self) -> dict[int, int]:
        """For each position, which of its entity's rows it is, from 1."""
        counts: Counter[str] = Counter()
        ordinals = {}
        for position, item in enumerate(self._column("item").to_pylist()):
            counts[item] += 1
            ordinals[position] = counts[item]
        return ordinals

    def _column(self, name: str) -> pa.ChunkedArray:
        if name not in self._columns:
            self._columns[name] = read_column(self.path, name)
        return self._columns[name]


def iri_and_label(name: str) -> tuple[str, str]:
    """What a typed name, `dbr:` form, IRI or Wikipedia address would be as an IRI and a label."""
    if len(name) > LONGEST_NAME:
        raise TriplepointError(f"A name has at most {LONGEST_NAME:,} characters. Shorten it.")
    name = unicodedata.normalize("NFC", " ".join(name.encode(errors="replace").decode().split()))
    if name.startswith("<") and name.endswith(">") and "://" in name:
        name = name[1:-1]
    local = _ADDRESS.sub("", name)
    if local == name and "://" in expand(name):
        return expand(name), title(expand(name))
    iri = resource(unquote(local))
    return iri, unquote(iri.removeprefix(DBR)).replace("_", " ")


def nearest(labels: pa.ChunkedArray, name: str) -> np.ndarray:
    """The positions of the labels that are spelt most like `name`, the nearest first."""
    from rapidfuzz import fuzz, process

    wanted, step = iri_and_label(name)[1].lower(), 1 << 16
    scores: dict[str, tuple[float, int]] = {}
    for start in range(0, len(labels), step):
        part = pc.utf8_lower(labels.slice(start, step)).to_pylist()
        found = process.extract(wanted, part, scorer=fuzz.ratio, score_cutoff=65, limit=None)
        for label, score, position in found:
            scores.setdefault(label, (-score, start + position))
    return np.array([position for _, position in sorted(scores.values())[:SUGGESTIONS]], int)


def suggest(iris: list[str]) -> str:
    return f"Did you mean {_listed(iris)}?" if iris else "No name is close to it."


def _with_any_accents(word: str) -> str:
    """A pattern by which `cizma` finds Čizma."""
    return "".join(f"[{quote(letter)}{_accented().get(letter.lower(), '')}]" for letter in word)


@cache
def _accented() -> dict[str, str]:
    from anyascii import anyascii

    variants: defaultdict[str, str] = defaultdict(str)
    for letter in map(chr, [*range(0xC0, 0x250), *range(0x1E00, 0x1F00)]):
        if letter.islower():
            variants[anyascii(letter)] += letter
    return variants


def _listed(iris: list[str], last: str = "or") -> str:
    *names, final = (printable(shorten(iri)) for iri in iris[:SUGGESTIONS])
    return f"{', '.join(names)} {last} {final}" if names else final
