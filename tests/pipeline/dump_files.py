"""Writing small dumps, and reading corpora back, for tests."""

import hashlib

from pipeline.format.corpus import CorpusFolder
from pipeline.names import DBO, DBR, RDF, RDFS, XSD


def quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"@en'


class Dumps:
    """Collects dump lines. An object is a title, or a literal as a dump spells it."""

    def __init__(self):
        names = "long_abstracts mappingbased_objects mappingbased_literals instance_types labels"
        self.lines = {name: [] for name in [*names.split(), "redirects", "anchor_text"]}

    def add(self, dump, subject, predicate, term):
        self.lines[dump].append(f"<{DBR}{subject}> <{predicate}> {term} .")

    def entity(self, name, type_=None, **facts):
        self.add("labels", name, RDFS + "label", quoted(name.replace("_", " ")))
        if type_:
            self.add("instance_types", name, RDF + "type", f"<{DBO}{type_}>")
        for predicate, term in facts.items():
            if term.startswith('"'):
                literal = term.replace("xsd:", f"<{XSD}") + (">" if "xsd:" in term else "")
                self.add("mappingbased_literals", name, DBO + predicate, literal)
            else:
                self.add("mappingbased_objects", name, DBO + predicate, f"<{DBR}{term}>")

    def article(self, name, abstract, type_=None, **facts):
        self.entity(name, type_, **facts)
        self.add("long_abstracts", name, DBO + "abstract", quoted(abstract))

    def redirect(self, name, target):
        self.add("redirects", name, DBO + "wikiPageRedirects", f"<{DBR}{target}>")

    def links(self, name, text, times):
        for _ in range(times):
            self.add("anchor_text", name, DBO + "wikiPageWikiLinkText", quoted(text))

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, lines in self.lines.items():
            text = "\n".join(["# started", *lines, "# completed", ""])
            (folder / f"{name}_en.ttl").write_text(text, "utf-8")
        tree = {"Athlete": "Person", "Person": "Agent", "Settlement": "Place"}
        (folder / "dbpedia_2016-10.nt").write_text(
            "".join(f"<{DBO}{a}> <{RDFS}subClassOf> <{DBO}{b}> .\n" for a, b in tree.items())
        )
        return folder


def towns_and_people(count=40):
    dumps = Dumps()
    dumps.entity("Veloria", "Country", demonym='"Velorian"@en')
    for n in range(count):
        text = f"Town{n} is a town in Veloria. It has {1000 + n:,} people. It is old."
        size = f'"{1000 + n}"^^xsd:integer'
        dumps.article(f"Town{n}", text, "Settlement", country="Veloria", populationTotal=size)
        text = f"Ann Roe{n} is a Velorian runner from Town{n}."
        dumps.article(f"Ann_Roe{n}", text, "Athlete", nationality="Veloria", birthPlace=f"Town{n}")
    return dumps


def arguments(dumps, folder, *options, task="BuildFullCorpus"):
    paths = ["--dumps", dumps, "--out", folder / "corpus", "--cache", folder / "cache"]
    return ["luigi", "--module", "tasks", task, *map(str, [*paths, *options])]


def rows_by_title(folder):
    corpus = CorpusFolder(folder)
    rows = [row for split in corpus.manifest.splits for row in corpus.read(split).to_pylist()]
    return {row["item"].removeprefix(DBR): row for row in rows}


def digests(folder):
    """Of the files that hold the corpus's content."""
    files = [*folder.rglob("*.parquet"), folder / "lexicon.json"]
    return {f.name: hashlib.sha256(f.read_bytes()).hexdigest() for f in files}
