"""What a user types to name an entity."""

import re
import unicodedata
from urllib.parse import unquote

from pipeline.errors import TriplepointError
from pipeline.names import DBR, expand, resource, title

LONGEST_NAME = 1000

_DBPEDIA = re.compile(r"^(?:dbr:|(?:https?://)?(?:www\.)?dbpedia\.org/(?:resource|page)/)", re.I)
_WIKIPEDIA = re.compile(r"^(?:https?://)?(?:\w+\.)*wikipedia\.org/wiki/|(?:#|\?\w+=).*", re.I)


def iri_and_label(name: str) -> tuple[str, str]:
    """What a typed name, `dbr:` form, IRI or Wikipedia address would be as an IRI and a label."""
    if len(name) > LONGEST_NAME:
        raise TriplepointError(f"A name has at most {LONGEST_NAME:,} characters. Shorten it.")
    name = unicodedata.normalize("NFC", " ".join(name.encode(errors="replace").decode().split()))
    if name.startswith("<") and name.endswith(">") and "://" in name:
        name = name[1:-1]
    local = (_WIKIPEDIA if "wikipedia.org/wiki/" in name.lower() else _DBPEDIA).sub("", name)
    if local == name and "://" in expand(name):
        return expand(name), title(expand(name))
    iri = resource(unquote(local))
    return iri, unquote(iri.removeprefix(DBR)).replace("_", " ")


def is_exact_iri(name: str) -> bool:
    """Whether `name` is an IRI as a graph would spell it, which names one entity and no other.

    `dbr:united_states` is not, since a DBpedia resource begins with a capital.
    """
    iri = expand(name.strip().removeprefix("<").removesuffix(">"))
    if iri.startswith(DBR):
        return " " not in iri and not iri.removeprefix(DBR)[:1].islower()
    return "://" in iri and not iri_and_label(name)[0].startswith(DBR)
