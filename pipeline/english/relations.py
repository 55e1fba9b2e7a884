"""What a predicate means for a text: its frames, and whether it is worth saying at all."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from pipeline.english import kinds, values
from pipeline.english.frames import Frame, frame
from pipeline.english.labels import COUNTING, frames_from_label, split_unit
from pipeline.english.words import label_words
from pipeline.format.predicates import takes_common_nouns
from pipeline.names import DBO

RANGE, SAME, GIVEN = "+", "&", "/"
"""How two relations become one: as a start and an end, by one value that both have, or as one
whose wording the other's presence allows."""

# What describes a page or a record, or repeats the entity's name, and not the entity.
_METADATA = re.compile(
    r"wiki ?page.*|(?:.* )?(?:thumbnail|depiction|image|logo|flag|picture|photo|signature|caption"
    r"|map|icon|url|uri|homepage|website|webpage|template)(?: (?:size|description|link|file|alt))?"
    r"|abstract|comment|text"
    r"|(?:pref |alt |given |family |first |last |sur)?(?:name|label)|same as|see also"
    r"|(?:is )?primary topic(?: of)?|was derived from|is defined by|page|date modified|modified"
    r"|.*main category|commons .*|described by source|different from|on focus list .*|hypernym"
    r"|statistic (?:label|value)|version info|lat|long|point|sitelinks|statements"
)
_DUBLIN_CORE_SUBJECT = "http://purl.org/dc/terms/subject"
_DETAIL = re.compile(
    r".*\b(?:(?:long|full) name|id|ids|identifier|code|isbn|issn|isni|oclc|lcc|lccn|dcc"
    r"|doi|sku|zip|zipcode|postcode|version|port|badge|reference|title"
    r"|abbreviation|icd\d+|pubchem|omim|latitude|longitude|coordinates?|telephone|email)\b.*"
    r"|(?!number of).*number|type|instance of|occupation|emedicine .*|drugbank|atc .*"
    r"|background|gender|sex(?: or gender)?|time|.* (?:system|as of)"
)
_OPAQUE = re.compile(r"[a-z]{0,4}[ -]?\d{2,}|p\d|[0-9a-f-]{20,}")
_SORTS = {kinds.PERSON, kinds.WORK, kinds.PLACE}
_LEVELS = {
    **dict.fromkeys(("city", "town", "location city", "address locality"), values.SETTLEMENT),
    **dict.fromkeys(("county", "district"), values.COUNTY),
    **dict.fromkeys(("state", "province", "address region", "is part of"), values.REGION),
    **dict.fromkeys(("country", "location country", "address country"), values.COUNTRY),
    **dict.fromkeys(("nationality", "citizenship", "country of citizenship"), values.COUNTRY),
}
_PAIRING = re.compile(r"([^,@]+) ([+&/]) ([^,@]+)")
_ENTRY = re.compile(r"(dbo:)?(.+?)(?: @([\w/]+))?")


@dataclass(frozen=True, eq=False)
class Relation:
    name: str
    """Its first label, which predicates of any vocabulary share if they mean the same."""
    frames: tuple[Frame, ...]
    rank: int
    """Its place in `relations.txt`, which lists the more telling relations first."""
    options: frozenset[str] = frozenset()
    unit: str = ""
    is_listed: bool = True

    @cached_property
    def is_detail(self) -> bool:
        """Whether a summary says it only on request."""
        return "minor" in self.options

    @cached_property
    def is_common(self) -> bool:
        """Whether its values are kinds of thing, which lose their capital in running text."""
        return "common" in self.options or (not self.is_listed and takes_common_nouns(self.name))

    @cached_property
    def shapes_the_text(self) -> bool:
        """Whether it decides the tense, or another relation's wording, even where it is unsaid."""
        is_paired = any(
            self.name in (each.first, each.second) for each in pairings() if each.how != SAME
        )
        return (
            is_paired
            or not self.options.isdisjoint(("ended", "retired"))
            or self.name == "birth date"
        )

    def level_of(self, label: str) -> int:
        """The level of place that the predicate with this label points at, if it tells."""
        return _level(label) if self.is_listed else 0


class Pairing(NamedTuple):
    first: str
    how: str
    second: str
    relation: Relation


@dataclass(frozen=True)
class _Entry:
    only_dbpedia: bool
    sorts: frozenset[str]
    relation: Relation


def normal_label(label: str) -> str:
    return " ".join(label_words(label)).lower().replace(",", "")


def is_listed(label: str) -> bool:
    """Whether `relations.txt` has the label, for any sort of subject."""
    return normal_label(label) in _lexicon()[0]


def is_metadata(predicate: str, label: str) -> bool:
    return predicate == _DUBLIN_CORE_SUBJECT or bool(_METADATA.fullmatch(normal_label(label)))


@lru_cache(maxsize=1 << 14)
def relation(predicate: str, label: str, sort: str, noun: str = "") -> Relation | None:
    """For a subject of this sort and noun. None for metadata and for a predicate with no name."""
    key = normal_label(label)
    if not key or is_metadata(predicate, label) or _OPAQUE.fullmatch(key):
        return None
    words, unit = split_unit(label_words(label))
    own = tuple(map(frame, frames_from_label(words)))
    fitting = [
        entry
        for entry in _lexicon()[0].get(key, ())
        if (predicate.startswith(DBO) or not entry.only_dbpedia)
        and (not entry.sorts or entry.sorts & {sort, noun})
    ]
    if not fitting:
        options = frozenset(["minor"] if _DETAIL.fullmatch(key) else [])
        unit = values.CODE if options else unit or values.COUNT * key.startswith(COUNTING)
        return Relation(key, own, _lexicon()[2], options, unit, is_listed=False)
    listed = max(fitting, key=lambda each: (noun in each.sorts, bool(each.sorts))).relation
    # DBpedia's ontology fixes the units. Another graph's `height` may be in any.
    return listed if predicate.startswith(DBO) else _without_unit(listed)


@lru_cache(maxsize=1 << 12)
def from_label(label: str) -> Relation:
    """For a value that fits none of its listed relation's frames, as a population of "small"."""
    words, unit = split_unit(label_words(label))
    frames = tuple(map(frame, frames_from_label(words)))
    return Relation(normal_label(label), frames, _lexicon()[2], frozenset(["minor"]), unit, False)


@lru_cache(maxsize=1 << 12)
def implied_sort(predicate: str, label: str) -> str | None:
    """The sort of thing that has this predicate, if it tells: only a person has a `birthDate`."""
    found = relation(predicate, label, kinds.NONE)
    return next(iter(found.options & _SORTS), None) if found else None


@lru_cache(maxsize=1 << 12)
def _level(label: str) -> int:
    return _LEVELS.get(normal_label(label), 0)


@lru_cache(maxsize=1 << 12)
def scheduled(label: str) -> Relation:
    """For a date that is still to come, of which no verb in the past tense is true."""
    noun = normal_label(label)
    noun = noun if noun.endswith(("date", "year", "time")) else f"{noun} date"
    return Relation(noun, (frame(f"its {noun} is {{}}"),), _lexicon()[2], is_listed=False)


def pairings() -> list[Pairing]:
    return _lexicon()[1]


@cache
def _without_unit(listed: Relation) -> Relation:
    is_measured = listed.unit not in ("", values.COUNT, values.CODE)
    return replace(listed, unit=values.COUNT) if is_measured else listed


@cache
def _lexicon() -> tuple[dict[str, list[_Entry]], list[Pairing], int]:
    """The entries by label, the pairings, and the rank of a relation that is not listed."""
    entries, pairs = defaultdict(list), []
    lines = Path(__file__).with_name("relations.txt").read_text("utf-8").splitlines()
    for rank, line in enumerate(lines):
        if not line or line.startswith("#"):
            continue
        labels, _, rest = line.partition(" = ")
        wordings, _, notes = rest.partition(" ; ")
        frames = tuple(map(frame, wordings.split(" | ")))
        options = frozenset(notes.split()) & {
            *_SORTS,
            "ended",
            "common",
            "minor",
            "successive",
            "retired",
        }
        unit = "".join(set(notes.split()) - options).replace("_", " ")
        unit = unit or ("" if frames[0].placeholder == "date" else values.COUNT)
        if pair := _PAIRING.fullmatch(labels):
            pairs.append(Pairing(pair[1], pair[2], pair[3], Relation(labels, frames, rank)))
            continue
        keys = [match.groups() for key in labels.split(", ") if (match := _ENTRY.fullmatch(key))]
        listed = Relation(normal_label(keys[0][1]), frames, rank, options, unit)
        for only_dbpedia, label, sorts in keys:
            scope = frozenset(sorts.split("/") if sorts else ())
            entries[normal_label(label)].append(_Entry(bool(only_dbpedia), scope, listed))
    return entries, pairs, len(lines)
