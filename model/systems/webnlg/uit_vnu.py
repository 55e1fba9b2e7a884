"""UIT-VNU-HCM: a rule for each property, from the dependency paths that join subject and object."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from importlib import import_module
from itertools import permutations
from typing import Any

from model.system import Word
from model.systems.webnlg.counted import CountedSystem
from model.systems.webnlg.facts import Fact, Facts, capitalised, pattern, terms_of
from model.systems.webnlg.installed import PARSER, WORDNET, install_command
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.runtime.progress import Progress
from pipeline.text.phrases import FUNCTION_WORDS

NEEDED = {
    *("det", "aux", "auxpass", "neg", "prt", "case", "mark", "compound", "amod"),
    *("nsubj", "nsubjpass", "attr", "acomp"),
}
"""The dependents that a word brings with it, besides relative pronouns and conjunctions."""

Rule = tuple[str | int, ...]
"""Words, and the numbers of the terms."""


class UitVnu(CountedSystem):
    reads_any_predicate = True

    def learn(self, examples: list[Facts], corpus: CorpusFolder) -> dict[str, Any]:
        properties = sorted({fact.property for facts in examples for fact in facts.triples})
        synonyms = _synonyms({word for name in properties for word in name.split()})
        rules: dict[str, Counter[Rule]] = defaultdict(Counter)
        parsed = _parser().pipe(facts.row["summary"] for facts in examples)
        progress = Progress("Parsing", len(examples), "texts")
        for facts, text in zip(examples, parsed, strict=True):
            spans = {
                mention["entity"]: text.char_span(
                    mention["start"], mention["end"], alignment_mode="expand"
                )
                for mention in reversed(facts.row["mentions"])
            }
            for triples in [*permutations(facts.triples, 1), *_linked(facts.triples)]:
                if rule := _rule(terms_of(triples), spans):
                    rules[pattern(triples)][rule] += 1
            progress.advance(1)
        known = [name for name in properties if pattern([Fact("s", name, "o")]) in rules]
        best = {key: counts.most_common(1)[0] for key, counts in rules.items()}
        return {"rules": best, "properties": known, "synonyms": synonyms}

    def write(self, facts: Facts, beam: int) -> list[Word]:
        """The commonest rules first, and pairs before single triples. The rest is left out."""
        rules = self.learnt["rules"]
        left = [fact._replace(property=self._nearest(fact.property)) for fact in facts.triples]
        words: list[Word] = []
        while left:
            pairs = [pair for pair in _linked(left) if left[0] in pair and pattern(pair) in rules]
            triples = max(pairs, key=lambda pair: rules[pattern(pair)][1], default=(left[0],))
            left, terms = [fact for fact in left if fact not in triples], terms_of(triples)
            if pattern(triples) in rules:
                words += [
                    Word(p, p) if isinstance(p, str) else facts.word(f"<{p}>", terms[p])
                    for p in (*rules[pattern(triples)][0], ".")
                ]
        return capitalised(words)

    def _nearest(self, name: str) -> str:
        """The training property with the greatest share of words in common, or of synonyms."""
        words, synonyms = set(name.split()) - FUNCTION_WORDS, self.learnt["synonyms"]

        def likeness(other: str) -> float:
            theirs = set(other.split()) - FUNCTION_WORDS
            shared = sum(1 if w in words else 0.8 * any(words & {*synonyms[w]}) for w in theirs)
            return shared / max(len(words), len(theirs), 1)

        if name in self.learnt["properties"]:
            return name
        nearest = max(self.learnt["properties"], key=likeness, default=name)
        return nearest if likeness(nearest) else name


def _linked(triples: Sequence[Fact]) -> list[tuple[Fact, Fact]]:
    """The pairs that share one entity."""
    return [pair for pair in permutations(triples, 2) if len(terms_of(pair)) == 3]


def _rule(terms: list[str], spans: dict[str, Any]) -> Rule | None:
    """The words on the paths between the terms, if those meet at the root of one sentence."""
    if not all(spans.get(term) for term in terms):
        return None
    paths = [{spans[term].root, *spans[term].root.ancestors} for term in terms]
    if len(set.intersection(*paths)) != 1:
        return None
    kept = set.union(*paths)
    while more := {c for word in kept for c in word.children if _is_needed(c, kept)} - kept:
        kept |= more
    if any(word.tag_ == "PRP" for word in kept):
        return None  # it says something of an entity that is not among the terms
    named = {word: term for term, span in spans.items() for word in span or ()}
    rule: list[str | int] = []
    for word in sorted(kept, key=lambda word: word.i):
        if word not in named:
            rule.append(word.lower_ if word.is_sent_start else word.text)
        elif named[word] not in terms:
            return None
        elif word == spans[named[word]].root:
            rule.append(terms.index(named[word]))
    return tuple(rule) if set(range(len(terms))) <= set(rule) else None


def _is_needed(word: Any, kept: set[Any]) -> bool:
    if word.dep_ == "cc":
        return any(other.dep_ == "conj" and other in kept for other in word.head.children)
    return word.dep_ in NEEDED or word.tag_.startswith("W")


def _parser() -> Any:
    try:
        return import_module(PARSER).load(exclude=["ner", "lemmatizer"])
    except ImportError as error:
        raise TriplepointError(
            f"uit-vnu needs spaCy's English parser. Run `{install_command(PARSER)}`."
        ) from error


def _synonyms(words: Iterable[str]) -> dict[str, list[str]]:
    """For each word, the nouns and verbs that share a WordNet sense with it."""
    found: dict[str, set[str]] = {word: set() for word in sorted(words)}
    for file in (WORDNET / "data.noun", WORDNET / "data.verb"):
        if not file.is_file():
            raise TriplepointError(
                f"uit-vnu needs WordNet, and {file} is missing. Run `{install_command(WORDNET)}`, "
                "or set WNSEARCHDIR to the folder that holds that file."
            )
        for line in file.read_text("latin-1").lower().splitlines():
            if not line.startswith(" "):  # the licence
                _, _, _, count, *fields = line.split()
                sense = fields[: 2 * int(count, 16) : 2]
                for word in found.keys() & sense:
                    found[word].update(sense)
    return {word: sorted(senses) for word, senses in found.items()}
