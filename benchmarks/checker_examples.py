"""Questions with known answers, for fitting the checker: sound texts, and texts given a fault.

A fault is put into the text wherever it can be, so that the triples stay real and no answer can
be guessed from them alone.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import pandas as pd

from model.inputs.triple_labels import Labels, labels_of_terms
from model.metrics.checker.alignment import Alignment
from model.metrics.checker.judge import Case
from model.metrics.checker.questions import Question
from pipeline.names import without_bracket
from pipeline.sources.webnlg.release import read_release

_PLACE = re.compile(r"locat|countr|city|state|region|part of|county|district|ground|headquart")
"""Any of these predicates may be said as "is in"."""


class Example(NamedTuple):
    kind: str
    """`triple` or `sentence`."""
    source: str
    question: Question
    answer: bool


class Text(NamedTuple):
    says: list[Labels]
    text: str

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(term for s, _, o in self.says for term in (s, o)))

    @property
    def shape(self) -> tuple[int, ...]:
        """Which terms the triples share."""
        return tuple(self.terms.index(term) for s, _, o in self.says for term in (s, o))

    def renamed(self, names: Mapping[str, str]) -> "Text | None":
        """With other terms in the place of some. None unless the text names them all exactly."""
        alignment, text, found = Alignment(self.says, self.text), self.text, set()
        runs = groupby(range(len(alignment.words)), alignment.owners.__getitem__)
        for owners, places in reversed([(owners, list(run)) for owners, run in runs]):
            if len(owners) == 1 and (term := min(owners)) in names:
                start, end = alignment.span(range(places[0], places[-1] + 1))
                text = text[:start] + without_bracket(names[term]) + text[end:]
                found.add(term)
        says = [(names.get(s, s), p, names.get(o, o)) for s, p, o in self.says]
        return Text(says, text) if found == set(names) else None


Fault = tuple[list[Labels], Text | None]
"""An input, and a text that does not quite say it."""


class Faults:
    def __init__(self, texts: Sequence[Text], draw: random.Random) -> None:
        self.texts, self.draw = texts, draw
        self.by_shape, self.by_subject, self.by_predicate = (defaultdict(list) for _ in range(3))
        linking = defaultdict(set)
        for text in texts:
            self.by_shape[text.shape].append(text)
        for triple in sorted({triple for text in texts for triple in text.says}):
            self.by_subject[triple[0]].append(triple)
            self.by_predicate[triple[1]].append(triple)
            linking[triple[0], triple[2]].add(triple[1])
        self.alike = {pair for some in linking.values() for pair in product(some, some)}

    def examples(self, count: int, source: str) -> Iterator[Example]:
        """Questions about `count` texts with a fault, and about half of those without it."""
        kinds: dict[Callable[[Text], Fault], int] = {
            **{self.other_wording: 5, self.changed_roles: 5, self.other_name: 2},
            **{self.missing_fact: 3, self.added_fact: 2},
        }
        for sound in self.draw.choices(self.texts, k=count):
            (fault,) = self.draw.choices(list(kinds), list(kinds.values()))
            style = self.draw.choice([str, str, str, str.lower, _tokenised])
            cases = [(fault.__name__, *fault(sound)), ("sound", sound.says, sound)]
            for name, given, text in cases[: self.draw.choice([1, 2])]:
                if text and given:
                    asked = list(self._asked(given, Text(text.says, style(text.text))))
                    yield from self._few(asked, f"{source}, {name.replace('_', ' ')}")

    def other_wording(self, sound: Text) -> Fault:
        """The right names in another input's sentences, as a template would write."""
        donor = self.draw.choice(self.by_shape[sound.shape])
        return sound.says, donor.renamed(dict(zip(donor.terms, sound.terms, strict=True)))

    def changed_roles(self, sound: Text) -> Fault:
        one, other = self.draw.sample(sound.terms, 2)
        return sound.says, sound.renamed({one: other, other: one})

    def other_name(self, sound: Text) -> Fault:
        triple, end = self.draw.choice(sound.says), self.draw.choice([0, 2, 2])
        other = self.draw.choice(self.by_predicate[triple[1]])
        return sound.says, sound.renamed({triple[end]: other[end]})

    def missing_fact(self, sound: Text) -> Fault:
        extra = self.draw.choice(self.by_subject[self.draw.choice(sound.says)[0]])
        return list(dict.fromkeys([*sound.says, extra])), sound

    def added_fact(self, sound: Text) -> Fault:
        gone = self.draw.choice(sound.says)
        return [triple for triple in sound.says if triple != gone], sound

    def _asked(self, triples: list[Labels], text: Text) -> Iterator[tuple[str, Question, bool]]:
        """Every question whose answer is known."""
        case = Case(triples, text.text)
        for triple, question in zip(triples, case.questions, strict=False):
            if (answer := self._is_among(triple, text.says)) is not None:
                yield "triple", question, answer
        share = Alignment(text.says, text.text).share_named
        for places, question in zip(case.sentences, case.questions[len(triples) :], strict=True):
            stated = [triple for triple in text.says if share(triple[2], places) == 1]
            answers = {self._is_among(triple, triples) for triple in stated}
            if set(text.says) <= set(triples):
                yield "sentence", question, True
            elif any(t not in triples and share(t[0], places) == 1 for t in stated) and (
                False in answers
            ):
                yield "sentence", question, False

    def _is_among(self, triple: Labels, triples: list[Labels]) -> bool | None:
        """None if one of them has its ends, and a predicate that may be said in the same words."""
        subject, predicate, object_ = triple
        others = [p for s, p, o in triples if (s, o) == (subject, object_)]
        is_unclear = any(
            (predicate, other) in self.alike
            or set(predicate.split()) & set(other.split())
            or (_PLACE.search(predicate) and _PLACE.search(other))
            for other in others
        )
        return True if predicate in others else None if is_unclear else False

    def _few(self, asked: list[tuple[str, Question, bool]], source: str) -> Iterator[Example]:
        """One question of each kind and answer. Those on sentences are long, so fewer stay."""
        self.draw.shuffle(asked)
        for (kind, answer), question in {(k, a): q for k, q, a in asked}.items():
            if kind == "triple" or self.draw.random() < 0.4:
                yield Example(kind, source, question, answer)


def examples(data: Path, split: str, count: int) -> list[Example]:
    """From about `count` texts of `train` or `validation`, which share no rated predicate."""
    draw = random.Random(0)
    entries = read_release(data / "webnlg", [split])[split]
    webnlg = [
        Text(list(map(labels_of_terms, entry.triples)), text)
        for entry in entries
        for text in entry.texts
        if all(triple[0] != triple[2] for triple in entry.triples)
    ]
    rated = [
        (text, is_adequate)
        for text, is_adequate in _rated(data)
        if (crc32(text.says[0][1].encode()) % 6 == 0) == (split == "validation")
        if len(text.terms) == 2
    ]
    adequate = [text for text, is_adequate in rated if is_adequate]
    inadequate = [text for text, is_adequate in rated if not is_adequate]
    return [
        *Faults(webnlg, draw).examples(count * 6 // 10, "WebNLG"),
        *Faults(adequate, draw).examples(count * 3 // 10, "rel2text and WDV"),
        *(
            Example(kind, "rel2text and WDV, rated inadequate", question, False)
            for text in draw.sample(inadequate, min(count // 20, len(inadequate)))
            for kind, question in zip(("triple", "sentence"), Case(*text).questions, strict=False)
        ),
    ]


def _rated(data: Path) -> Iterator[tuple[Text, bool]]:
    """Single triples with people's verdicts, whose predicates WebNLG mostly lacks."""
    rel2text = pd.read_csv(data / "ratings/rel2text.tsv.xz", sep="\t", quoting=3, dtype=str)
    for row in rel2text.dropna(subset=["head", "tail", "response"]).itertuples():
        if row.state != "extra":
            triple = labels_of_terms((row.head, row.relation, row.tail))
            yield Text([triple], row.response), row.state != "corrupted"
    for row in pd.read_csv(data / "ratings/wdv.csv.xz", dtype=str).itertuples():
        triple = labels_of_terms((row.entity_label, row.property_label, row.object_label))
        yield Text([triple], row.processed_verbalisation), float(row.adequacy_maj) == 0


def _tokenised(text: str) -> str:
    """As many systems write."""
    return " ".join(re.findall(r"\d[\d.,]*\d|\w+|\S", text.lower()))
