"""The dumps that a build reads, and how to find them in a folder."""

import re
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import TriplepointError
from pipeline.names import DBO, RDF, RDFS

DEFAULT_URL = "https://downloads.dbpedia.org/2016-10"


class Dump(NamedTuple):
    predicate: str | None = None
    """The one predicate that we read from it, or None for all."""
    without: str | None = None
    """What a build loses without it, or None if it is required."""


DUMPS = {
    "long_abstracts": Dump(DBO + "abstract"),
    "mappingbased_objects": Dump(),
    "mappingbased_literals": Dump(),
    "instance_types": Dump(RDF + "type"),
    "labels": Dump(RDFS + "label"),
    "redirects": Dump(
        DBO + "wikiPageRedirects", "an entity's other titles are neither merged nor recognised"
    ),
    "anchor_text": Dump(
        DBO + "wikiPageWikiLinkText", "the linker knows fewer names, so fewer slots are aligned"
    ),
    "ontology": Dump(),
}

_ENDING = r"\.(?:ttl|nt)(?:\.bz2|\.bzip2|\.gz)?"
# The Databus marks variants with tags: instance-types_lang=en_specific.ttl.bz2.
_ENGLISH = r"[_-](?:lang[=_])?en(?:_specific)?"
_ONTOLOGY = r"dbpedia[_-][\d.-]+|ontology(?:[_-].*)?"
# Closures of the same facts, which serve when the plain dump is absent.
_TRANSITIVE = {
    "redirects": f"transitive[_-]redirects{_ENGLISH}|redirects{_ENGLISH}_transitive",
    "instance_types": f"instance[_-]types(?:[_-]transitive{_ENGLISH}|{_ENGLISH}_transitive)",
}


def server_paths() -> dict[str, bool]:
    """Each dump's path under the release's URL, and whether it is required."""
    return {_server_path(name): not dump.without for name, dump in DUMPS.items()}


def locate(folder: Path) -> dict[str, Path]:
    """The file of each dump in a folder, which is flat or laid out as the server is."""
    if not folder.is_dir():
        raise TriplepointError(f"--dumps {folder} is not a folder, an http(s) URL or `demo`.")
    places = [place for place in (folder, folder / "core-i18n" / "en") if place.is_dir()]
    files = sorted(file for place in places for file in place.iterdir() if file.is_file())
    found = {}
    for name in DUMPS:
        stem = _ONTOLOGY if name == "ontology" else name.replace("_", "[_-]") + _ENGLISH
        if file := _find(name, stem, files) or _find(name, _TRANSITIVE.get(name, stem), files):
            found[name] = file
    missing = [name for name, dump in DUMPS.items() if name not in found and not dump.without]
    if missing:
        names = ", ".join(Path(_server_path(name)).name for name in missing)
        raise TriplepointError(
            f"{folder} lacks {names}. Add it there, as bzip2, gzip or unpacked, "
            "or point --dumps at the folder that holds the dumps."
        )
    return found


def _server_path(name: str) -> str:
    return "dbpedia_2016-10.nt" if name == "ontology" else f"core-i18n/en/{name}_en.ttl.bz2"


def _find(name: str, stem: str, files: list[Path]) -> Path | None:
    matches = [file for file in files if re.fullmatch(f"(?:{stem}){_ENDING}", file.name)]
    if len({re.sub(_ENDING, "", file.name) for file in matches}) > 1:
        names = " and ".join(file.name for file in matches)
        raise TriplepointError(f"{names} could each be the {name} dump. Move all but one away.")
    # Of a file and its archive, the unpacked one sorts first. It is the one that a user edits.
    return matches[0] if matches else None
