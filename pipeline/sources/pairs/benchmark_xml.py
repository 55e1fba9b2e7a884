"""The XML that WebNLG introduced and DART took up."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from pipeline.errors import TriplepointError
from pipeline.sources.pairs.entry import Entry, Terms


def read_xml(
    xml: bytes, file: Path, name: str, language: str
) -> Iterator[tuple[Entry, ElementTree.Element]]:
    """Each entry with its texts in `language`, and its element. `name` begins the entries' ids."""
    ids = set()
    for number, element in enumerate(_entry_elements(xml, file), 1):
        eid = element.get("eid") or f"Id{number}"
        id_ = f"{name}/{eid}"
        id_ += f"-{number}" if id_ in ids else ""
        ids.add(id_)
        where = f"{file}, entry {eid}"
        triples = tuple(split_triple(each.text or "", where) for each in element.iter("mtriple"))
        if not triples:
            raise TriplepointError(f"{where} has no mtriple. Mend it.")
        wanted = (lex for lex in element.iter("lex") if lex.get("lang", "") in ("", language))
        texts = (" ".join((lex.findtext("text") or lex.text or "").split()) for lex in wanted)
        given, category = tuple(filter(None, texts)), element.get("category")
        yield Entry(id_, triples, given, category, has_all_texts=True), element


def split_triple(text: str, where: str) -> Terms:
    parts = text.split(" | ")
    parts = [part.strip() for part in (parts if len(parts) == 3 else text.split("|"))]
    if len(parts) != 3 or not all(parts):
        raise TriplepointError(
            f"{where}: the triple {text!r} does not have three parts. "
            "Write it as `subject | property | object`."
        )
    return parts[0], parts[1], parts[2]


def _entry_elements(xml: bytes, file: Path) -> list[ElementTree.Element]:
    parser: ElementTree.XMLPullParser = ElementTree.XMLPullParser(["start"])
    elements = []
    try:
        parser.feed(xml)
        for _, element in parser.read_events():  # type: ignore[misc]
            if isinstance(element, ElementTree.Element) and element.tag == "entry":
                elements.append(element)
        parser.close()
    except ElementTree.ParseError as error:
        where = f"in or after entry {elements[-1].get('eid')}" if elements else "before any entry"
        raise TriplepointError(
            f"{file} is malformed XML {where}: {error}. Mend it or download it again."
        ) from error
    if not elements:
        raise TriplepointError(f"{file} holds no WebNLG entry. Remove it from the source.")
    return elements
