"""Tilburg's pipeline: order the triples, choose templates, refer to the entities, and rerank."""

import math
from collections import Counter, defaultdict
from typing import Any

from model.system import Word
from model.systems.webnlg.counted import CountedSystem
from model.systems.webnlg.facts import Fact, Facts, pattern, terms_of, tokenise
from model.systems.webnlg.language import LanguageModel
from model.systems.webnlg.tilburg.referring import Reference, Referrer, Slot, delexicalise
from pipeline.format.corpus import CorpusFolder

CANDIDATES = 100
TEMPLATES = 10
"""How many are kept for one sequence of properties in one category."""
LONGEST_TEMPLATE = 7
"""In triples."""

Template = list[str | Slot]


class TilburgPipeline(CountedSystem):
    def learn(self, examples: list[Facts], corpus: CorpusFolder) -> dict[str, Any]:
        texts = [delexicalise(facts) for facts in examples]
        templates: dict[str, Counter] = defaultdict(Counter)
        choices = []
        for facts, text in zip(examples, texts, strict=True):
            named = [piece.term for piece in text if isinstance(piece, Reference)]
            if not facts.triples or set(named) != facts.names.keys():
                continue
            order = sorted(facts.triples, key=lambda fact: _said_at(fact, named))
            terms = terms_of(order)
            template = tuple(p if isinstance(p, str) else terms.index(p.term) for p in text)
            for category in {facts.category, ""}:
                templates[f"{category}|{pattern(order)}"][template] += 1
            for at, before in enumerate([None, *order[:-2]]):
                choices += [(_features(before, f, facts), f == order[at]) for f in order[at:]]
        return {
            "order": _maximum_entropy(choices),
            "templates": {
                key: [(t, math.log(n / counts.total())) for t, n in counts.most_common(TEMPLATES)]
                for key, counts in templates.items()
            },
            "referrer": vars(Referrer.learn(texts)),
            "texts": [facts.row["summary"] for facts in examples],
        }

    def load(self) -> None:
        super().load()
        self.referrer = Referrer(**self.learnt["referrer"])
        self.language = LanguageModel(map(tokenise, self.learnt["texts"]))

    def write(self, facts: Facts, beam: int) -> list[Word]:
        """Orders whose templates leave out the fewest triples compete; an input may get no text."""
        found = [
            (self._templates(order, facts), score) for score, order in self._orders(facts, beam)
        ]
        most = max(said for (said, _), _ in found)
        candidates = [
            (score + likelihood, template)
            for (said, templates), score in found
            for likelihood, template in templates
            if said == most
        ]
        texts = [self.referrer.realise(t, facts) for _, t in _best(candidates, CANDIDATES)]
        return max(texts, key=lambda t: self.language.mean(tokenise(" ".join(w.text for w in t))))

    def _orders(self, facts: Facts, beam: int) -> list[tuple[float, list[Fact]]]:
        weights, triples = self.learnt["order"], list(dict.fromkeys(facts.triples))

        def likelihood(order: list[Fact], fact: Fact) -> float:
            features = _features(order[-1] if order else None, fact, facts)
            return -math.log1p(math.exp(-sum(weights.get(name, 0) for name in features)))

        orders: list[tuple[float, list[Fact]]] = [(0, [])]
        for _ in triples:
            longer = [
                (score + likelihood(order, fact), [*order, fact])
                for score, order in orders
                for fact in triples
                if fact not in order
            ]
            orders = _best(longer, beam)
        return orders

    def _templates(
        self, order: list[Fact], facts: Facts
    ) -> tuple[int, list[tuple[float, Template]]]:
        """How many triples have a template, and the likeliest ways to join those templates."""
        joined: list[tuple[float, Template]] = [(0, [])]
        said = 0
        while order:
            prefix, found = self._longest_prefix(order, facts.category)
            order, terms = order[len(prefix) :], terms_of(prefix)
            if found:
                said += len(prefix)
                filled = [
                    (score, [p if isinstance(p, str) else Slot(terms[p], f"<{p}>") for p in pieces])
                    for pieces, score in found
                ]
                longer = [(a + b, first + second) for a, first in joined for b, second in filled]
                joined = _best(longer, CANDIDATES)
        return said, joined

    def _longest_prefix(self, order: list[Fact], category: str) -> tuple[list[Fact], list]:
        for length in range(min(len(order), LONGEST_TEMPLATE), 0, -1):
            for within in (category, ""):
                if found := self.learnt["templates"].get(f"{within}|{pattern(order[:length])}"):
                    return order[:length], found
        return order[:1], []


def _said_at(fact: Fact, named: list[str]) -> tuple[int, int]:
    """A triple is said when the later of its two terms is first named."""
    first, second = sorted([named.index(fact.subject), named.index(fact.object)])
    return second, first


def _features(before: Fact | None, fact: Fact, facts: Facts) -> list[str]:
    """For whether `fact` comes first, or follows `before`. The two kinds share no feature."""
    if before is None:
        pair, link = f"first|{fact.property}", f"first|{fact.subject == facts.input.item}"
    else:
        pair = f"{before.property}|{fact.property}"
        link = f"next|{before.subject == fact.subject}|{before.object == fact.subject}"
    return [pair, f"{pair}|{facts.category}", link, f"{link}|{fact.property}"]


def _maximum_entropy(choices: list[tuple[list[str], bool]]) -> dict[str, float]:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    if len({chosen for _, chosen in choices}) < 2:
        return {}
    vectoriser = DictVectorizer()
    features = vectoriser.fit_transform(dict.fromkeys(names, 1) for names, _ in choices)
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit(features, [chosen for _, chosen in choices])
    return dict(zip(vectoriser.feature_names_, model.coef_[0].round(4).tolist(), strict=True))


def _best(scored: list[tuple[float, Any]], count: int) -> list[tuple[float, Any]]:
    return sorted(scored, key=lambda each: -each[0])[:count]
