"""Whether a corpus's texts say all their triples and little else, as WebNLG's do."""

from collections.abc import Mapping

from pipeline.build.articles import Article
from pipeline.format import literals
from pipeline.format.slots import Entity
from pipeline.text.phrases import occurrences

# docs/method.md gives both measures for known corpora, which lie well to either side.
LEAST_SAID = 0.7
MOST_OTHER_WORDS = 8


def count_said(article: Article, entities: Mapping[str, Entity], language: str) -> dict[str, int]:
    """The `triples` that a text could name, those `said`, and the text's other `words`."""
    text, item = article.summary, article.item
    named = {term for _, _, term in article.mentions}
    ends = {item}
    triples = said = words = 0
    for subject, _, object_, datatype in article.triples:
        ends.update((subject, object_))
        term = subject if object_ == item else object_
        if datatype and term not in named:
            forms = literals.read(term, datatype, language).forms.values()
            written = max((form for form in forms if occurrences(form, text)), key=len, default="")
            triples += bool(forms)
            said += bool(written)
            words -= len(written.split())
        elif term in named or entities.get(term, Entity()).label:
            triples += 1
            said += term in named
    words -= sum(len(text[s:e].split()) for s, e, term in article.mentions if term in ends)
    return {"triples": triples, "said": said, "words": words + len(text.split())}


def is_complete(triples_said: float, other_words: float) -> bool:
    return triples_said >= LEAST_SAID and other_words <= MOST_OTHER_WORDS
