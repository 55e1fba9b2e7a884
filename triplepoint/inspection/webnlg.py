"""Tables 1 and 3 of the WebNLG challenge's report, computed from a corpus's rows."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from operator import attrgetter

from sentencex import segment

from pipeline.format.corpus import SPLITS, CorpusFolder
from pipeline.format.slots import Triple
from triplepoint.display.table import Table, cells
from triplepoint.inspection.paper import WEBNLG_TABLE_1, WEBNLG_TABLE_3

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"\w+(?:[-'.,]\w+)*|[^\w\s]")
_COLUMNS = ["input_id", "triples", "summary", "references", "category", "seen"]


@dataclass(frozen=True)
class Input:
    split: str
    category: str
    seen: bool
    triples: list[Triple]
    texts: list[str]


def challenge_tables(corpus: CorpusFolder) -> list[Table]:
    inputs = _inputs(corpus)
    return [_table_1(inputs), _table_3(inputs)]


def _inputs(corpus: CorpusFolder) -> list[Input]:
    inputs: dict[str, Input] = {}
    for split in SPLITS:
        for row in corpus.read(split, _COLUMNS).to_pylist():
            if row["input_id"] not in inputs:
                triples = [Triple(*(t[name] for name in Triple._fields)) for t in row["triples"]]
                inputs[row["input_id"]] = Input(split, row["category"], row["seen"], triples, [])
            texts = [row["summary"]] if split == "train" else row["references"]
            inputs[row["input_id"]].texts.extend(texts)
    return list(inputs.values())


def _table_1(inputs: list[Input]) -> Table:
    texts = [text for input_ in inputs for text in input_.texts]
    words = [word.lower() for text in texts for word in _WORD.findall(text)]
    types = len(set(words))
    lengths = [len(_TOKEN.findall(text)) for text in texts]
    patterns = len({tuple(triple.predicate for triple in input_.triples) for input_ in inputs})
    sizes = Counter(min((len(i.triples) + 1) // 2, 3) for i in inputs for _ in i.texts)
    sentences = Counter(min(len(segment("en", text)), 3) for text in texts)
    figures = (
        len(texts),
        len(inputs),
        len({triple.predicate for input_ in inputs for triple in input_.triples}),
        len({input_.category for input_ in inputs}),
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
    rows = [cells(name, figure, published) for (name, published), figure in pairs]
    note = (
        "The paper describes the 2017 release and does not give its counting rules. Here types "
        "are lower-cased runs of letters and digits, a text's length counts punctuation, a "
        "pattern is an input's sequence of properties, and a shape is its unordered tree."
    )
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


def _table_3(inputs: list[Input]) -> Table:
    test = [input_ for input_ in inputs if input_.split == "test"]
    trained = [input_ for input_ in inputs if input_.split != "test"]
    parts = [i for i in test if i.seen], [i for i in test if not i.seen], test
    rows = []
    fields = ["predicate"], ["object", "datatype"], ["subject"]
    for kind, field in zip(WEBNLG_TABLE_3, fields, strict=True):
        known, *sets = (
            {attrgetter(*field)(triple) for input_ in part for triple in input_.triples}
            for part in (trained, *parts)
        )
        lines = {
            f"{kind} in test": sets,
            f"{kind}, also in TnDv": [terms & known for terms in sets],
            f"{kind}, not in TnDv": [terms - known for terms in sets],
        }
        for (name, line), published in zip(lines.items(), WEBNLG_TABLE_3[kind], strict=True):
            rows.append(cells(name, *map(len, line), *published))
    columns = ["Distinct", "Seen", "Unseen", "All", "Paper: seen", "Paper: unseen", "Paper: all"]
    note = "TnDv is the training and validation splits together."
    return Table("test", "The test split (Table 3)", columns, rows, note)
