"""Joining the gathered parts into one table for each of DBpedia's dumps, or saying why not."""

import json
from collections.abc import Iterator
from pathlib import Path

from pipeline.build.tallies import tallies
from pipeline.errors import TriplepointError
from pipeline.languages import language_name
from pipeline.names import DBO
from pipeline.runtime import engine
from pipeline.sources.dbpedia.dumps.catalogue import DUMPS
from pipeline.sources.dbpedia.dumps.ontology import CLASSES
from pipeline.sources.dbpedia.dumps.parse import TABLE
from pipeline.sources.graph.entities import Gathered
from pipeline.sources.graph.load import Loaded
from pipeline.sources.graph.texts import GIVEN_TEXT
from pipeline.sources.language import SAMPLE, check_texts

_OF_SHARED_ENTITIES = ("labels", "instance_types", "anchor_text")


def merge(parts: list[Path], loaded: Loaded, language: str, out: Path) -> None:
    found = Gathered.total(parts)
    if not found.sample:
        raise _no_articles(loaded, found, language)
    check_texts(found.sample[:SAMPLE], language, loaded.text_source)
    with engine.connect(out, **tallies(parts, *DUMPS)) as db:
        for name in DUMPS:
            columns = (
                "DISTINCT * REPLACE (0::BIGINT AS line)" if name in _OF_SHARED_ENTITIES else "*"
            )
            (out / name).mkdir()
            db.sql(f"SELECT {columns} FROM {name}").write_parquet(str(out / name / TABLE))
    people = {DBO + "Person", *found.classes_of_people}
    classes = {
        iri: {"depth": 0, "person": iri in people} for iri in sorted({*people, *found.classes})
    }
    (out / "ontology" / CLASSES).write_text(json.dumps(classes))


def notes(found: Gathered) -> Iterator[str]:
    for reason, count in sorted(found.unused.items()):
        yield f"Statements left out: {count:,}, as {reason}."
    if found.unlabelled:
        yield (
            f"Predicates with no label: {len(set(found.unlabelled)):,}, such as "
            f"{min(found.unlabelled)}. `grounded` and `plain` cannot word those: add their labels, "
            "or Wikidata's property entities, to --source."
        )
    if found.reworded:
        yield f"Descriptions that were given their entity as a subject: {found.reworded:,}."


def _no_articles(loaded: Loaded, found: Gathered, language: str) -> TriplepointError:
    source = loaded.text_source
    if found.unused:
        return TriplepointError(
            "No described entity has a usable triple. Most statements were left out as "
            f"{found.unused.most_common(1)[0][0]}. Add labels for the graph's nodes to --source."
        )
    if GIVEN_TEXT in loaded.text_predicates:
        return TriplepointError(
            f"No `id` in {source} is a subject with facts in the graph. Write each as the graph's "
            "full IRI, or as a Wikidata id."
        )
    if loaded.other_languages:
        return TriplepointError(
            f"No entity in {source} has a description in {language_name(language)}, but there are "
            f"some in {', '.join(loaded.other_languages[:10])}. Choose one with --language."
        )
    return TriplepointError(
        f"No entity in {source} has both facts and a description, such as an rdfs:comment or a "
        "schema:description. Name the texts' predicate with --text, or give a file of them with "
        "--texts. To describe a graph that has no texts, use `triplepoint summarise plain FILE`."
    )
