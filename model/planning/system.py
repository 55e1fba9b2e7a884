"""The way from an input to a checked text, for any model that can propose candidates."""

import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from operator import add
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from model.planning.check import Framed, Request, framed_sentences
from model.planning.passage import Passage, generation_of, plain_passages
from model.planning.planner import Planner, count_mentions
from model.planning.usage import Usage, keys_of
from model.planning.word_check import WordCheck
from model.planning.wordings import learn_frames
from model.system import Facts, Generation, System
from pipeline.english.extract import Found, find_facts
from pipeline.english.facts import Description, Fact, describe
from pipeline.english.values import Value
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.format.slots import InputTriple
from pipeline.format.traits import Traits
from pipeline.runtime.files import replacing
from pipeline.runtime.progress import Progress
from pipeline.text.phrases import occurrences

PLANNER, USAGE = "planner.json", "usage.json"
MOST_ROWS, FRAME_ROWS = 80_000, 5000
"""The planner and the check learn from at most so many rows, and new frames from fewer."""
FACTS_AT_ONCE = 5
FACTS_ON_RETRY = 3

Candidate = Generation | Framed
"""A text whose words count in `Request.input`, or sentences that are already in frames."""


class PlannedSystem(System):
    """A subclass calls `learn_to_plan` as it trains and `load_plan` as it loads."""

    plans = True
    reads_any_predicate = True

    words_new_predicates: ClassVar[bool] = False
    """Whether it knows enough of the language to word a predicate that training never had."""
    words_other_subjects: ClassVar[bool] = False
    """Whether it can say triples that are not linked to the item."""
    needs_names: ClassVar[bool] = False
    """Whether it has so many wordings to offer that the check can ask for each entity's name."""

    planner = Planner()
    usage: Usage | None = None

    @abstractmethod
    def candidates(
        self, requests: Sequence[Request], beam: int, seed: int, trace: bool
    ) -> list[Iterable[Candidate]]:
        """For each request, ways to say it, the likeliest first."""

    def can_word(self, fact: Fact) -> bool:
        """Whether the model has met the fact's relation. If not, `plain` says it."""
        return True

    def reworded(
        self, sources: list[Input], plans: list[list[Description]]
    ) -> list[list[Description]]:
        """The plans, with any frames that the model has to offer for their facts."""
        return plans

    def knows(self, source: Input, triple: InputTriple) -> bool:
        """Whether training had the triple's predicate. If not, no text may guess its wording."""
        return not self.usage or keys_of(source, triple)[0] in self.usage.words

    @property
    def checks_frames(self) -> bool:
        return has_supported_text(self.traits)

    def learn_to_plan(self, corpus: CorpusFolder) -> list[tuple[Description, list[Found]]]:
        """Write the planner's and the check's files. Gives the facts found in each text read."""
        self.planner, rows = Planner(), spread_rows(corpus, "train", MOST_ROWS)
        if self.checks_frames:
            some = _records(_every(rows, -(-len(rows) // FRAME_ROWS)))
            texts = ((row["summary"], describe(Input.of(row))) for row in some)
            self.planner = Planner(frames=learn_frames(texts))
        found = [] if self.traits.complete_texts else list(self.facts_in(rows))
        self.planner = replace(self.planner, tallies=count_mentions(found))
        self._save(PLANNER, asdict(self.planner))
        if not self.checks_frames:
            self.usage = Usage.learn(_records(rows), self.traits.complete_texts)
            self._save(USAGE, asdict(self.usage))
        return found

    def facts_in(self, rows: pa.Table) -> Iterator[tuple[Description, list[Found]]]:
        progress = Progress("Finding facts", len(rows), "examples")
        for row in _records(rows.drop_columns("mentions")):
            description = describe(Input.of(row), learnt=self.planner.learnt)
            yield description, find_facts(row["summary"], description)
            progress.advance(1)

    def load_plan(self) -> None:
        self.planner = Planner.load(self.folder / PLANNER)
        self.usage = None if self.checks_frames else Usage.load(self.folder / USAGE)

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        return self.describe(rows, beam, seed, trace, None)

    def describe(
        self, rows: pa.Table, beam: int, seed: int, trace: bool, facts: Facts
    ) -> list[Generation]:
        sources = Input.all_of(rows)
        plans = self.reworded(sources, [self._plan(source, facts) for source in sources])
        requests = [self._requests(s, plan, facts) for s, plan in zip(sources, plans, strict=True)]
        written = self._written(requests, beam, seed, trace)
        if not self.checks_frames:
            retries = list(map(self._retries, requests, written))
            written = list(map(add, written, self._written(retries, beam, seed, trace)))
            requests = list(map(add, requests, retries))
        passages = map(self._completed, sources, plans, requests, written)
        return [generation_of(some, self.traits.language) for some in passages]

    def _written(
        self, requests: list[list[Request]], beam: int, seed: int, trace: bool
    ) -> list[list[list[Passage]]]:
        """For each input and each of its requests, the sentences that pass the check."""
        flat = [request for some in requests for request in some]
        checked = map(self._best, flat, self.candidates(flat, beam, seed, trace) if flat else [])
        return [list(islice(checked, len(some))) for some in requests]

    def _retries(self, requests: list[Request], written: list[list[Passage]]) -> list[Request]:
        """What failed in a long text is asked for again, a few facts of one subject at a time."""
        retries: list[Request] = []
        opens = not _passages(requests, written, opening=True)
        for request, passages in zip(requests, written, strict=True):
            source, by_subject = request.source, defaultdict[str, list[int]](list)
            by_subject[source.item] = []  # it comes first
            for number in sorted(set(request.numbers) - _said(passages)):
                by_subject[source.triples[number - 1].subject].append(number)
            for subject, numbers in by_subject.items():
                if subject == source.item or self.words_other_subjects:
                    groups = _in_groups(numbers, FACTS_ON_RETRY)
                    retries += [replace(request, numbers=tuple(g), opens=opens) for g in groups]
        return [retry for retry in retries if all(retry.numbers != r.numbers for r in requests)]

    def _plan(self, source: Input, facts: Facts) -> list[Description]:
        return self.planner.plan(source, "all" if self._says_all(source, facts) else facts)

    def _says_all(self, source: Input, facts: Facts) -> bool:
        """A model of complete texts says an input whole, unless it is larger than any it met."""
        is_small = len(source.triples) <= self.lexicon.e_max
        return facts is None and self.traits.complete_texts and is_small

    def _requests(self, source: Input, plan: list[Description], facts: Facts) -> list[Request]:
        if self.checks_frames:
            own = list(filter(self.can_word, plan[0].facts))
            parts = _in_groups(own, min(FACTS_AT_ONCE, self.lexicon.e_max))
            triples = [tuple(number for fact in some for number in fact.triples) for some in parts]
            return [
                Request(source, triples[n], not n, Description(plan[0].subject, some))
                for n, some in enumerate(parts)
            ]
        numbers = {number for each in plan for number in each.triples}
        for number, triple in enumerate(source.triples, 1):
            if not self.knows(source, triple):
                numbers -= set() if self.words_new_predicates else {number}
            elif self._says_all(source, facts):  # it may know how to say what no frame can
                numbers.add(number)
        groups = _in_groups(_connected(source, numbers), self.lexicon.e_max)
        return [Request(source, tuple(some), not n, plan[0]) for n, some in enumerate(groups)]

    def _best(self, request: Request, candidates: Iterable[Candidate]) -> list[Passage]:
        """The first candidate that passes whole, or else the passing sentences that say most."""
        passing: Callable[[Any], list[Passage]] = partial(framed_sentences, request)
        if not self.checks_frames:
            source = request.source
            unfamiliar = {t.predicate for t in source.triples if not self.knows(source, t)}
            check = WordCheck(request, self.lexicon, self.usage, unfamiliar, self.needs_names)
            passing = check.passing
        best: list[Passage] = []
        for candidate in candidates:
            best = max(best, passing(candidate), key=lambda some: len(_said(some)))
            if _said(best).issuperset(request.numbers):
                break
        return best

    def _completed(
        self,
        source: Input,
        plan: list[Description],
        requests: list[Request],
        written: list[list[Passage]],
    ) -> list[Passage]:
        """The checked sentences, and `plain`'s for every planned fact that they leave out."""
        plain = partial(plain_passages, source, language=self.traits.language)
        opening = _passages(requests, written, opening=True)
        passages = opening + _passages(requests, written, opening=False)
        own, *others = (_unsaid(description, _said(passages)) for description in plan)
        if not opening:
            passages[:0] = plain(own, opens=True)
        elif self.checks_frames:
            passages += plain(own, opens=False)
        else:
            if nouns := _unsaid_nouns(passages, own.subject.nouns, self.traits.language):
                passages[:0] = plain(Description(own.subject._replace(nouns=nouns), []), opens=True)
            # In a chain, a pronoun could stand for whichever subject the last sentence had.
            is_chain = any(triple.subject != source.item for triple in source.triples)
            passages += plain(Description(own.subject._replace(nouns=()), own.facts), is_chain)
        return passages + [each for other in others if other.facts for each in plain(other, True)]

    def _save(self, name: str, content: object) -> None:
        with replacing(self.folder / name) as partial_file:
            partial_file.write_text(json.dumps(content, default=sorted, sort_keys=True), "utf-8")


def has_supported_text(traits: Traits) -> bool:
    """Whether a corpus's texts must be cut to what their triples support, and can be."""
    return traits.language == "en" and not traits.complete_texts


def spread_rows(corpus: CorpusFolder, split: str, most: int) -> pa.Table:
    """Up to about `most` rows, evenly spread over the split, with their texts and mentions."""
    total, parts = corpus.manifest.splits[split], []
    progress = Progress(f"Reading {split}", total, "examples")
    for table in corpus.tables(split, [*INPUT_COLUMNS, "summary", "mentions"]):
        parts.append(_every(table, -(-total // most)))
        progress.advance(len(table))
    return pa.concat_tables(parts)


def _every(rows: pa.Table, stride: int) -> pa.Table:
    return rows.take(np.arange(0, len(rows), stride))


def _records(rows: pa.Table) -> Iterator[dict[str, Any]]:
    return (row for batch in rows.to_batches(2000) for row in batch.to_pylist())


def _connected(source: Input, numbers: set[int]) -> list[int]:
    """Those of the triples that are linked to the item by way of each other."""
    reached, linked = {source.item}, set[int]()
    ends = {number: {*source.triples[number - 1][0:3:2]} for number in numbers}
    while more := [n for n in numbers - linked if ends[n] & reached]:
        linked.update(more)
        reached.update(*map(ends.__getitem__, more))
    return sorted(linked)


def _passages(
    requests: list[Request], written: list[list[Passage]], opening: bool
) -> list[Passage]:
    """Those that can open a text, since they name their subject, or else all the others."""
    answers = zip(requests, written, strict=True)
    return [passage for request, some in answers if request.opens == opening for passage in some]


def _said(passages: list[Passage]) -> frozenset[int]:
    return frozenset().union(*(passage.said for passage in passages))


def _unsaid(description: Description, said: frozenset[int]) -> Description:
    left = ((f, [v for v in f.values if v.triples[0] not in said]) for f in description.facts)
    return Description(description.subject, [fact.only(some) for fact, some in left if some])


def _unsaid_nouns(
    passages: list[Passage], nouns: Sequence[Value], language: str
) -> tuple[Value, ...]:
    """What kinds of thing the subject is, that the sentences leave out. Any will do for a class."""
    text = " ".join(word.text for passage in passages for word in passage.words).lower()
    absent = [noun for noun in nouns if not occurrences(noun.text.lower(), text)]
    lacks_class = language == "en" and len(absent) == len(nouns)
    said = _said(passages)
    return tuple(n for n in absent if (said.isdisjoint(n.triples) if n.triples else lacks_class))


def _in_groups(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
