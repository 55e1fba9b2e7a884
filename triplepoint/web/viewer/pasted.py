"""A run's text for triples that the user pastes, with each phrase traced to its triple."""

import io
import re
from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from model.run import Run
from pipeline.errors import TriplepointError
from pipeline.format.input import Input
from triplepoint.inspection.facts import classes_of, fact_of
from triplepoint.inspection.phrases import Phrase
from triplepoint.summarising.summariser import describe, summarise
from triplepoint.web.viewer.trace import pieces, traced

MOST_TRIPLES = 1000
MOST_ENTITIES = 200

_COLUMNS = re.compile(r"(?<!\s)\s*[|\t]\s*")
_JSON = re.compile(r"\{|\[\s*\{")
_TURTLE = re.compile(r"\[|_:|(?:prefix|base)\s|.*\.$", re.I)
_NO_FACT = re.compile(
    r"[\s|:-]*|#+\s.*|#[^|\t]*|\W*subject\W+(predicate|property)\W+object\W*", re.I
)
"""A blank line, a comment, or a table's heading or rule."""


def write_about(
    run: Run | None, text: str, entity: str | None, only: Collection[int] | None
) -> dict[str, Any]:
    """`only` numbers the facts to say. Without it, the run chooses. `entity` is an IRI."""
    run, (source, format_) = run or Run.load("plain"), _source(text)
    try:
        found = describe(run, source, format=format_)
    except TriplepointError as error:  # the page has no such option
        raise TriplepointError(
            re.sub(r", or name its syntax with --format", "", str(error))
        ) from None
    usable = [description for description in found if description.triples]
    chosen = next((each for each in usable if each.item == entity), usable[0])
    if len(chosen.triples) > MOST_TRIPLES:
        raise TriplepointError(
            f"{chosen.label} has over {MOST_TRIPLES:,} triples. Use `triplepoint summarise`."
        )
    if len(found) > 1:
        # Asked for by name, an entity also has the triples that lead to it.
        entity = chosen.item
        chosen = describe(run, _source(text)[0], entity, format=format_)[0]
    else:
        entity = None
    names = {iri: node.label for iri, node in chosen.entities.items() if node.label}
    words = Input(chosen.item, chosen.label, chosen.type, [], [], None, names | chosen.labels)
    facts = [fact_of(words, triple) for triple in chosen.triples]
    answer = {
        "entities": [(each.item, each.label) for each in usable[:MOST_ENTITIES]],
        "entity": chosen.item,
        "facts": facts,
        "classes": classes_of(words),
        "unused": [(words.label_of(each.predicate), each.reason) for each in chosen.unused],
    }
    if only is not None and not only:
        return answer | {"phrases": [], "said": []}

    summary = summarise(run, _source(text)[0], entity, format=format_, only=only, trace=True)[0]
    places = {triple[:3]: n for n, triple in enumerate(chosen.triples, 1)}
    numbers = [places[triple[:3]] for triple in summary.triples]
    phrases = []
    for piece, word in pieces(summary.text, summary.words):
        phrase = Phrase(piece)
        if word and word.triple:
            phrase = Phrase(piece, "copied", triple=numbers[word.triple - 1])
        phrases.append(
            traced(phrase, word, chosen.label, facts, numbers) if word else asdict(phrase)
        )
    return answer | {"phrases": phrases, "said": [numbers[number - 1] for number in summary.said]}


def _source(text: str) -> tuple[Any, str | None]:
    """What `summarise` takes, and its format. It is never a string, which would name a file."""
    text = text.encode(errors="replace").decode("utf-8-sig").strip()
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    lines = {number: line for number, line in numbered if not _NO_FACT.fullmatch(line)}
    first = next(iter(lines.values()), "")
    if not first:
        raise TriplepointError("Paste some triples first.")
    is_markup = first[0] in "@<" or _JSON.match(text)
    if not is_markup and (len(_COLUMNS.split(first)) > 2 or not _TURTLE.match(first)):
        return list(dict.fromkeys(_triple(line, number) for number, line in lines.items())), None
    format_ = "turtle"
    if _JSON.match(text):
        format_ = "json-ld"
    elif re.match(r"<\?xml|<rdf:RDF", text):
        # Pasted text is decoded already, whatever encoding it declares.
        format_, text = "xml", re.sub(r"^<\?xml.*?\?>", "", text)
    file = io.BytesIO(text.encode())
    file.name = "Your text"
    return file, format_


def _triple(line: str, number: int) -> tuple[str, ...]:
    parts = _COLUMNS.split(line.strip("|").strip(), 2)
    if len(parts) < 3 or not all(parts):
        raise TriplepointError(
            f"Line {number} is not a triple. Write it as subject | predicate | object, or paste "
            "Turtle with its @prefix lines."
        )
    return tuple(parts)
