"""A corpus in figures: the paper's Tables 2 and 3 and more, beside the published values."""

from collections import Counter
from itertools import zip_longest
from typing import Any

import pyarrow.compute as pc

from pipeline.format.corpus import DROP_REASONS, SPLITS, CorpusFolder, Manifest
from pipeline.names import shorten
from triplepoint.display.table import Table, cell, cells, share, without_empty_columns
from triplepoint.inspection.index import Namer
from triplepoint.inspection.paper import PARAMETERS, POINT_AT_THE_TRIPLE, Published


def tables(corpus: CorpusFolder, classes: Counter[str], names: Namer) -> list[Table]:
    manifest, s = corpus.manifest, corpus.manifest.statistics
    paper = POINT_AT_THE_TRIPLE.get(manifest.traits.replicates or "", Published())
    if manifest.traits.complete_texts:
        from triplepoint.inspection.benchmark import benchmark_tables

        first = benchmark_tables(corpus) + ([_funnel(manifest)] if manifest.dropped else [])
    else:
        first = [_table_2(manifest, paper), _funnel(manifest)]
    tops = classes.most_common(10), s.top_predicates, s.top_triple_entities, s.top_summary_entities
    named = names([iri for top in tops for iri, _ in top])
    rest = [_coverage(manifest, paper), _slot_ranks(manifest, paper), _sizes(corpus)]
    rest += [_classes(manifest, classes, named), *_table_3(manifest, paper, named)]
    return [without_empty_columns(table) for table in [*first, *rest] if table.rows]


def forms_table(forms: list[dict[str, Any]]) -> Table:
    """An entity's G^k set, from its rows of the surface forms."""
    total = sum(form["count"] for form in forms)
    rows = [[*cells(f["form"], f["rank"], f["count"]), share(f["count"], total)] for f in forms]
    note = (
        "A frequent entity: its commonest forms fill its slots."
        if forms[0]["frequent"]
        else "A rare entity: its slots come from its label."
    )
    title = f"Surface forms of {shorten(forms[0]['entity'])}"
    return Table("forms", title, ["Form", "Rank", "Count", "Share"], rows, note)


def _table_2(manifest: Manifest, paper: Published) -> Table:
    s = manifest.statistics
    counts = sum(manifest.splits.values()), s.entities, s.predicates, s.vocabulary
    means = s.triples_mean, s.triples_deviation, s.tokens_mean, s.tokens_deviation
    figures = dict(zip(PARAMETERS, [*counts, *means, manifest.q, manifest.e_max], strict=True))
    figures |= {"E_min": manifest.e_min, "Slots copied per summary": s.copied_mean}
    rows = [cells(name, value, paper.figures.get(name)) for name, value in figures.items()]
    note = "Triples are counted on the training split, before Eq. 13 bounds them."
    return Table("corpus", "The corpus (Table 2)", ["Parameter", "Here", "Paper"], rows, note)


def _funnel(manifest: Manifest) -> Table:
    reasons = {r: r.replace("_", " ") for r in DROP_REASONS if manifest.dropped.get(r)}
    read = "texts" if manifest.traits.complete_texts else "abstracts"
    steps = {f"{read.capitalize()} read": manifest.articles}
    steps |= {f"Dropped: {name}": manifest.dropped[reason] for reason, name in reasons.items()}
    steps |= {"Kept": sum(manifest.splits.values())}
    steps |= {f"Kept: {split}": manifest.splits.get(split, 0) for split in SPLITS}
    rows = [[*cells(step, n), share(n, manifest.articles)] for step, n in steps.items()]
    note = "\n".join(f"{name.capitalize()}: {DROP_REASONS[r]}." for r, name in reasons.items())
    return Table("funnel", f"From {read} to examples", ["Step", "Articles", "Share"], rows, note)


def _coverage(manifest: Manifest, paper: Published) -> Table:
    s = manifest.statistics
    rows = [
        [cell(q), share(covered), share(paper.coverage.get(q), decimals=0)]
        for q, covered in enumerate(s.coverage, 1)
    ]
    note = (
        f"The share of training mentions that an entity's Q commonest forms cover. Q is "
        f"{manifest.q}. The mean q^k is {s.q_mean:.2f}, and {s.q_mean_frequent:.2f} over "
        "frequent entities."
    )
    return Table("coverage", "Coverage by Q", ["Q", "Here", "Paper"], rows, note, "columns")


def _slot_ranks(manifest: Manifest, paper: Published) -> Table:
    counts = dict(enumerate(manifest.statistics.slot_ranks, 1))
    total = sum(counts.values())
    rows = [
        [*cells(n, counts.get(n)), share(counts.get(n), total), share(paper.slot_ranks.get(n))]
        for n in counts | paper.slot_ranks
    ]
    note = "How often an entity is copied from its first slot, its second, and so on."
    columns = ["Rank", "Copies", "Here", "Paper"]
    return Table("slot_ranks", "Use of slot ranks", columns, rows, note, "columns")


def _sizes(corpus: CorpusFolder) -> Table:
    sizes: Counter[int] = Counter()
    for split in SPLITS:
        for shard in corpus.tables(split, ["triples.list.element.points_at"]):
            counts = pc.list_value_length(shard["triples"]).value_counts().to_pylist()
            sizes.update({count["values"]: count["counts"] for count in counts})
    rows = [
        [*cells(size, sizes[size]), share(sizes[size], sizes.total())]
        for size in range(min(sizes, default=1), max(sizes, default=0) + 1)
    ]
    m = corpus.manifest
    note = f"Eq. 13 drops sets of fewer than {m.e_min} triples, and cuts larger sets to {m.e_max}."
    columns = ["Triples", "Examples", "Share"]
    note = "" if m.traits.complete_texts else note
    return Table("sizes", "Triples per example", columns, rows, note, "columns")


def _classes(manifest: Manifest, classes: Counter[str], names: dict[str, str]) -> Table:
    total = sum(manifest.splits.values())
    rows = [[*cells(names[iri], n), share(n, total)] for iri, n in classes.most_common(10)]
    return Table("classes", "Commonest classes", ["Class", "Examples", "Share"], rows)


def _table_3(manifest: Manifest, paper: Published, names: dict[str, str]) -> list[Table]:
    s = manifest.statistics
    parts = {
        "predicates": ("Predicates in triples", "Predicate", s.top_predicates),
        "triple_entities": ("Entities in triples", "Entity", s.top_triple_entities),
        "summary_entities": ("Entities in summaries", "Entity", s.top_summary_entities),
    }
    tables = []
    for name, (title, column, top) in parts.items():
        here = [[cell(_local(names[iri])), share(part, decimals=2)] for iri, part in top]
        there = [[cell(n), share(part, 100, 2)] for n, part in paper.top.get(name, {}).items()]
        rows = [[*a, *b] for a, b in zip_longest(here, there, fillvalue=cells(None, None))]
        title += "" if manifest.traits.complete_texts else " (Table 3)"
        tables.append(Table(name, title, [column, "Share", "Paper", "Paper's share"], rows))
    return tables


def _local(name: str) -> str:
    return name.removeprefix("dbr:").removeprefix("dbo:")
