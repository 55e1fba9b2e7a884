"""WebNLG entries as articles, which then go through the same steps as DBpedia's."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.build.align import align_shard
from pipeline.build.articles import Article, Articles
from pipeline.build.learn import count_shard, learn_lexicon
from pipeline.build.publish import Provenance, publish
from pipeline.format import literals
from pipeline.format.corpus import LEXICON
from pipeline.format.slots import Entity, Lexicon, Triple
from pipeline.names import DBO, DBR, XSD, resource, title
from pipeline.runtime.progress import Progress
from pipeline.sources.dbpedia.linking.builtin import neighbour_aliases
from pipeline.sources.webnlg.mentions import find_mentions
from pipeline.sources.webnlg.release import Entry

_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def build_corpus(
    release: Mapping[str, list[Entry]], q: int | None, provenance: Provenance, out: Path
) -> None:
    progress = Progress("Align", sum(map(len, release.values())), "inputs")
    articles: list[Article] = []
    for split, entries in release.items():
        for entry in entries:
            articles += _articles(entry, split)
            progress.advance(1)
    triples = {triple for article in articles for triple in article.triples}
    iris = {t.subject for t in triples} | {t.object for t in triples if not t.datatype}
    shard = Articles(articles, {iri: Entity(title(iri)) for iri in iris})
    largest = max(len(article.triples) for article in articles)
    with TemporaryDirectory(dir=out.parent, prefix=".") as temporary:
        counted, learnt, aligned = (Path(temporary, name) for name in ("count", "learn", "align"))
        for folder in (counted, learnt, aligned):
            folder.mkdir()
        count_shard(shard, False, counted)
        learn_lexicon([counted], learnt, paper=False, q=q, classes={}, whole_inputs_up_to=largest)
        align_shard(shard, Lexicon.load(learnt / LEXICON), 1, aligned)
        publish([aligned], learnt, provenance, out)


def _articles(entry: Entry, split: str) -> Iterator[Article]:
    """An article for each text in training, and one for the whole input elsewhere."""
    subjects = {subject for subject, _, _ in entry.triples}
    triples = [
        Triple(resource(s), DBO + resource(p).removeprefix(DBR), *_object(o, subjects))
        for s, p, o in entry.triples
    ]
    item = _root(triples)
    terms = {
        iri: _names(iri) for t in triples for iri in (t.subject, t.object)[: 1 if t.datatype else 2]
    }
    for triple in triples:
        if triple.datatype:
            terms[triple.object] = list(
                literals.read(triple.object, triple.datatype).forms.values()
            )
    columns = {
        "input_id": entry.id,
        "references": entry.texts,
        "category": entry.category,
        "seen": entry.seen,
    }
    dropped = "empty_summary" if split == "train" and not entry.texts else None
    for text in (entry.texts if split == "train" else entry.texts[:1]) or [""]:
        found = find_mentions(text, terms)
        yield Article(item, title(item), None, False, split, text, triples, found, dropped, columns)


def _object(term: str, subjects: set[str]) -> tuple[str, str | None]:
    """The IRI or literal and its datatype. WebNLG writes a name with underscores, unquoted."""
    if term in subjects:
        return resource(term), None
    if _NUMBER.fullmatch(term):
        return term, XSD + "decimal"
    is_phrase = " " in term and "_" not in term
    if term.startswith('"') or is_phrase or _DATE.fullmatch(term):
        return re.sub(r'^"(.*)"', r"\1", term), XSD + "string"
    return resource(term), None


def _root(triples: list[Triple]) -> str:
    """The subject that no triple leads to, or of several, the one with the most triples."""
    objects = {triple.object for triple in triples}
    counts = Counter(triple.subject for triple in triples)
    return max(counts, key=lambda subject: (subject not in objects, counts[subject]))


def _names(iri: str) -> list[str]:
    label = title(iri)
    names = [form for form, _, _ in neighbour_aliases(iri, Entity(label), 0)]
    return [*names, label]
