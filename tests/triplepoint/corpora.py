"""Small corpora whose every cell is known, for the tests of inspect and view."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pyarrow as pa

from pipeline.format import corpus
from pipeline.format.slots import InputTriple
from pipeline.names import DBO, DBR, XSD, resource

SCRIPT = '<script>alert(1)</script><img src=x onerror="alert(2)">'
MARKUP = "[bold red]loud[/] :smile: \x1b[2J **b** __c__ | [a](http://b.test) $x$"
FORMULA = "=SUM(A1:A9)"


def triple(item, predicate, object_, datatype=None, type_=None):
    fields = item, DBO + predicate, object_, datatype, "object", type_, "<item>", object_
    return InputTriple(*fields)._asdict()


def row(label, summary, triples, slots, mentions, target="<item>", with_tuples=None):
    spans = [
        dict(zip(corpus.MENTION.names, (at, at + len(text), *rest), strict=True))
        for text, *rest in mentions
        for at in [summary.index(text)]
    ]
    item = resource(label)
    return {
        **{"item": item, "label": label, "type": DBO + "Village", "summary": summary},
        **{"triples": [triple(item, *t) for t in triples], "slots": slots, "mentions": spans},
        **{"target": target.split("/"), "target_with_tuples": (with_tuples or target).split("/")},
    }


def named(label):
    return row(label, f"{label}.", [("type", DBR + "Dish")], ["dish", None], [])


VILLAGE = row(
    "Žarn Dol",
    "Žarn Dol 🏔 is a Norvian hamlet on the Aal, founded in 1204.",
    [
        ("country", DBR + "Norvia", None, DBO + "Country"),
        ("type", DBR + "Village"),
        ("foundingYear", "1204", XSD + "gYear"),
        ("timeZone", DBR + "Norvian_Time"),
    ],
    ["Norvia", "Norvian", "village", "Village", "1204", None, "NT", None],
    [
        ("Žarn Dol", DBR + "Žarn_Dol", None, None),
        ("Norvian", DBR + "Norvia", 2, 1),
        ("hamlet", DBR + "Village", None, 2),
        ("Aal", DBR + "Aal", None, None),
        ("1204", "1204", 5, 3),
    ],
    "<item>/🏔/is/a/[ext_2]/hamlet/on/the/Aal/,/founded/in/[ext_5]/.",
    "<item>/🏔/is/a/[ext_2]/(dbr:Village, hamlet)/on/the/(dbr:Aal, Aal)/,/founded/in/[ext_5]/.",
)
VILLAGE["supported"] = [
    {
        "text": "Žarn Dol is a Norvian hamlet, founded in 1204.",
        "triples": [1, 2, 3],
        "kept": [{"start": start, "end": end} for start, end in ((0, 8), (10, 30), (41, 59))],
    }
]
HOSTILE = row(
    f"Odd {SCRIPT}",
    f"{FORMULA} {SCRIPT} {MARKUP}",
    [("motto", FORMULA, XSD + "string"), ("depth", "-4.5", XSD + "double")],
    [FORMULA, SCRIPT, "-4.5", MARKUP],
    [(FORMULA, FORMULA, 1, 1)],
    "[ext_1]",
)
NAMES = ["Red Meat", "Red meat", 'Who? "100%" (film)', "AC/DC & C++"]


def numbered(number, label):
    """A row of a graph whose IRIs are opaque, as Wikidata's are."""
    item, class_, predicate, place = (
        f"http://kg.test/{id_}" for id_ in (number, "Q5", "P19", "Q7")
    )
    labels = {class_: "human", predicate: "place of birth", place: "Brev"}
    made = row(label, f"{label} is from Brev.", [("", place)], ["Brev", None], [])
    made["triples"][0] |= {"subject": item, "predicate": predicate}
    labelled = [{"iri": iri, "label": text} for iri, text in labels.items()]
    return made | {"item": item, "type": class_, "labels": labelled}


def write_small_corpus(demo, out, rows=None, schema=corpus.EXAMPLE):
    """Rows of our own under the demo's statistics, over two shards of several row groups."""
    rows = rows or [*map(named, NAMES), HOSTILE, VILLAGE]
    (out / "data").mkdir(parents=True)
    for number, part in enumerate((rows[:3], rows[3:])):
        path = out / f"data/train-{number:05}-of-00002.parquet"
        corpus.write_parquet(pa.Table.from_pylist(part, schema), path, rows_per_group=2)
    index = [fields | {"split": "train", "row": number} for number, fields in enumerate(rows)]
    index.insert(1, {"item": DBR + "Bare", "label": "Bare", "dropped": "no_triples"})
    forms = [
        {"entity": DBR + "Norvia", "form": form, "count": count, "rank": rank, "frequent": True}
        for rank, (form, count) in enumerate([("Norvia", 30), ("Norvian", 9), (SCRIPT, 1)], 1)
    ]
    corpus.write_parquet(pa.Table.from_pylist(index, corpus.INDEX_ROW), out / corpus.INDEX, 4)
    corpus.write_parquet(
        pa.Table.from_pylist(forms, corpus.SURFACE_FORM), out / corpus.SURFACE_FORMS
    )
    shutil.copy(demo / corpus.LEXICON, out)
    files = {path.relative_to(out).as_posix(): path.stat().st_size for path in out.rglob("*.*")}
    splits = {"train": len(rows), "validation": 0, "test": 0}
    counts = {"articles": len(index), "splits": splits, "dropped": {"no_triples": 1}}
    replace(corpus.Manifest.load(demo), q=2, files=files, **counts).save(out)
    return out


def small_corpus(once, demo):
    return once("small-corpus", lambda out: write_small_corpus(demo, out))


def write_webnlg_corpus(release, out):
    paths = ["--source", release, "--out", out, "--cache", f"{out}-cache"]
    luigi = [sys.executable, "-m", "luigi", "--module", "tasks", "BuildWebNLGCorpus"]
    subprocess.run([*luigi, *paths], check=True, capture_output=True)
    return out
