"""From a corpus's rows to what the model learns: facts in the order of a text, and that text."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from model.inputs.triple_labels import Labels, labels_of, labels_with_class
from model.planning.system import has_supported_text
from pipeline.english.facts import Description, Fact, describe
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.format.slots import InputTriple


class Pair(NamedTuple):
    facts: list[Labels]
    text: str


def read_pairs(corpora: Sequence[CorpusFolder], split: str, most: int) -> list[Pair]:
    """From up to about `most` rows of each corpus.

    The later corpora's rows about a subject of the first one's test split are left out.
    """
    tested = set()
    for table in corpora[0].tables("test", ["triples"]) if corpora[1:] else ():
        tested.update(table["triples"].combine_chunks().flatten().field("subject").to_pylist())
    return [
        pair
        for corpus in corpora
        for row in _rows(corpus, split, most)
        if corpus is corpora[0] or row["item"] not in tested
        for pair in _pairs_in(row, corpus)
        if pair.facts and pair.text
    ]


def labels_of_facts(description: Description) -> list[Labels]:
    """The class, then each fact by its relation's name, which all vocabularies share."""
    subject, facts = description
    lists = [("type", subject.nouns), *((fact.relation.name, fact.values) for fact in facts)]
    return [(subject.name, name, " & ".join(v.text for v in some)) for name, some in lists if some]


def _class_of(source: Input) -> list[Labels]:
    """The item's class as a fact, if it has one."""
    return labels_with_class(source)[len(source.triples) :]


def _rows(corpus: CorpusFolder, split: str, most: int) -> Iterator[dict[str, Any]]:
    stride = -(-corpus.manifest.splits.get(split, 1) // most) if most else 1
    for table in corpus.tables(split, [*INPUT_COLUMNS, "summary", "mentions", "supported"]):
        yield from table[::stride].to_pylist()


def _pairs_in(row: dict[str, Any], corpus: CorpusFolder) -> Iterator[Pair]:
    source, traits = Input.of(row), corpus.manifest.traits
    if not has_supported_text(traits):
        triples = _by_mention(source, row["mentions"], traits.complete_texts)
        yield Pair(_class_of(source) + [labels_of(t, source) for t in triples], row["summary"])
        return
    if row["supported"] is None:
        raise TriplepointError(
            f"{corpus.path} has no supported text to learn from, since an earlier release built "
            "it. Build it again."
        )
    # An unlisted predicate is said there as "its X is Y", which the model must not learn.
    subject, facts = describe(source)
    said, texts = [], []
    for sentence in row["supported"]:
        own = [_within(fact, sentence["triples"]) for fact in facts]
        own = [fact for fact in own if fact.values]
        if not all(fact.relation.is_listed for fact in own):
            break
        said += sorted(own, key=lambda fact: _place(fact, sentence["text"]))
        texts.append(sentence["text"])
    yield Pair(labels_of_facts(Description(subject, said)), " ".join(texts))


def _within(fact: Fact, numbers: list[int]) -> Fact:
    return fact.only([value for value in fact.values if value.triples[0] in numbers])


def _place(fact: Fact, text: str) -> int:
    places = (text.find(form) for value in fact.values for form in value.forms)
    return min((place for place in places if place >= 0), default=len(text))


def _by_mention(source: Input, mentions: list[dict[str, Any]], all_: bool) -> list[InputTriple]:
    """A triple is said where the later of its ends is first named. The unnamed go last, or out."""
    first = {mention["entity"]: mention["start"] for mention in reversed(mentions)}
    places = {
        triple: max(first.get(triple.subject, 0), first.get(triple.object, 0))
        for triple in source.triples
        if triple.object in first or triple.object == source.item
    }
    unnamed = [triple for triple in source.triples if all_ and triple not in places]
    return sorted(places, key=places.__getitem__) + unnamed
