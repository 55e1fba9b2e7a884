"""Tables 1 and 3 of the WebNLG challenge's report, for any corpus whose texts are complete."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from sentencex import segment

from pipeline.format.corpus import SPLITS, CorpusFolder
from pipeline.format.slots import Triple
from pipeline.format.traits import WEBNLG_2017
from pipeline.names import XSD
from triplepoint.display.table import Table, cells
from triplepoint.inspection.paper import WEBNLG_TABLE_1, WEBNLG_TABLE_3

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"\w+(?:[-'.,]\w+)*|[^\w\s]")
_COLUMNS = ["input_id", "triples", "summary", "references", "category", "seen"]


@dataclass(frozen=True)
class InputWithTexts:
    split: str
    category: str | None
    seen: bool | None
    triples: list[Triple]
    texts: list[str]


def benchmark_tables(corpus: CorpusFolder) -> list[Table]:
    """Table 3 needs a test split that is marked as seen or unseen."""
    inputs, traits = _inputs(corpus), corpus.manifest.traits
    has_unseen = any(input_.seen is False for input_ in inputs)
    published = has_unseen and traits == WEBNLG_2017
    first = _table_1(inputs, traits.language, published)
    return [first, _table_3(inputs, published)] if has_unseen else [first]


def _inputs(corpus: CorpusFolder) -> list[InputWithTexts]:
    inputs: dict[object, InputWithTexts] = {}
    for split in SPLITS:
        for row in corpus.read(split, _COLUMNS).to_pylist():
            triples = [Triple(*(t[name] for name in Triple._fields)) for t in row["triples"]]
            new = InputWithTexts(split, row["category"], row["seen"], triples, [])
            texts = row["references"] if split != "train" else None
            input_ = inputs.setdefault(row["input_id"] or tuple(triples), new)
            input_.texts.extend(texts or [row["summary"]])
    return list(inputs.values())


def _table_1(inputs: list[InputWithTexts], language: str, published: bool) -> Table:
    texts = [text for input_ in inputs for text in input_.texts]
    words = [word.lower() for text in texts for word in _WORD.findall(text)]
    types = len(set(words))
    lengths = [len(_TOKEN.findall(text)) for text in texts]
    patterns = len({tuple(triple.predicate for triple in input_.triples) for input_ in inputs})
    sizes = Counter(min((len(i.triples) + 1) // 2, 3) for i in inputs for _ in i.texts)
    sentences = Counter(min(len(segment(language, text)), 3) for text in texts)
    figures = (
        len(texts),
        len(inputs),
        len({triple.predicate for input_ in inputs for triple in input_.triples}),
        len({input_.category for input_ in inputs} - {None}) or None,
        types / math.sqrt(2 * len(words)),
        types,
        patterns,
        len(inputs) / patterns,
        len({_shape(input_.triples) for input_ in inputs}),
        *(sizes[n] for n in (1, 2, 3)),
        *(sentences[n] for n in (1, 2, 3)),
        *(sum(lengths) / len(texts), min(lengths), max(lengths)),
    )
    pairs = zip(WEBNLG_TABLE_1.items(), figures, strict=True)
    rows = [cells(name, figure, paper if published else None) for (name, paper), figure in pairs]
    rows = [row for row in rows if row[1].text]
    if any(len(input_.triples) > 7 for input_ in inputs):
        larger = next(row for row in rows if row[0].text == "Pairs with 5 to 7 triples")
        larger[:1] = cells("Pairs with 5 or more triples")
    note = (
        "Types are lower-cased runs of letters and digits, a text's length counts punctuation, a "
        "pattern is an input's sequence of properties, and a shape is its unordered tree."
    )
    if published:
        note = f"The paper does not give its counting rules. These are ours. {note}"
    return Table("corpus", "The corpus (Table 1)", ["Parameter", "Here", "Paper"], rows, note)


def _shape(triples: list[Triple]) -> str:
    """The input's graph as brackets, the same for graphs that differ only in names and order."""

    unvisited = {triple.subject for triple in triples}

    def tree(node: str) -> str:
        if node not in unvisited:
            return "()"
        unvisited.remove(node)
        return f"({''.join(sorted(tree(t.object) for t in triples if t.subject == node))})"

    objects = {triple.object for triple in triples}
    roots = sorted((triple.subject for triple in triples), key=objects.__contains__)
    return "".join(sorted(tree(root) for root in roots if root in unvisited))


def _object(triple: Triple) -> tuple[str, bool, bool]:
    """The release tells entities, quoted strings and bare numbers apart, but not years."""
    return triple.object, triple.datatype is None, triple.datatype == XSD + "string"


def _table_3(inputs: list[InputWithTexts], published: bool) -> Table:
    test = [input_ for input_ in inputs if input_.split == "test"]
    trained = [input_ for input_ in inputs if input_.split != "test"]
    parts = [i for i in test if i.seen], [i for i in test if not i.seen], test
    rows = []
    readers: list[Callable] = [attrgetter("predicate"), _object, attrgetter("subject")]
    for kind, term in zip(WEBNLG_TABLE_3, readers, strict=True):
        known, *sets = (
            {term(triple) for input_ in part for triple in input_.triples}
            for part in (trained, *parts)
        )
        lines = {
            f"{kind} in test": sets,
            f"{kind}, also in TnDv": [terms & known for terms in sets],
            f"{kind}, not in TnDv": [terms - known for terms in sets],
        }
        for (name, line), paper in zip(lines.items(), WEBNLG_TABLE_3[kind], strict=True):
            rows.append(cells(name, *map(len, line), *(paper if published else [None] * 3)))
    columns = ["Distinct", "Seen", "Unseen", "All", "Paper: seen", "Paper: unseen", "Paper: all"]
    note = "TnDv is the training and validation splits together."
    return Table("test", "The test split (Table 3)", columns, rows, note)
