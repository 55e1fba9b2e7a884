"""The dumps that a build reads, and how to find them in a folder."""

import re
from pathlib import Path
from typing import NamedTuple

from pipeline.errors import TriplepointError
from pipeline.languages import ENGLISH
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
_ONTOLOGY = r"dbpedia[_-][\d.-]+|ontology(?:[_-].*)?"
# Words in a file's name that mark no other content. The Databus writes them as tags, in any order:
# instance-types_inference=specific_lang=en.ttl.bzip2.
_PLAIN_TAGS = {"lang", "inference", "specific", "sorted"}


def server_paths(language: str = ENGLISH) -> dict[str, bool]:
    """Each dump's path under the release's URL, and whether it is required."""
    return {_server_path(name, language): not dump.without for name, dump in DUMPS.items()}


def locate(folder: Path, language: str = ENGLISH) -> dict[str, Path]:
    """The file of each dump in a folder, which is flat or laid out as the server is."""
    if not folder.is_dir():
        raise TriplepointError(f"--dumps {folder} is not a folder, an http(s) URL or `demo`.")
    places = [place for place in (folder, folder / "core-i18n" / language) if place.is_dir()]
    files = [f for place in places for f in place.iterdir() if re.search(f"{_ENDING}$", f.name)]
    files = sorted(filter(Path.is_file, files))
    found = {name: file for name in DUMPS if (file := _find(name, language, files))}
    missing = [name for name, dump in DUMPS.items() if name not in found and not dump.without]
    if missing:
        names = ", ".join(Path(_server_path(name, language)).name for name in missing)
        raise TriplepointError(
            f"{folder} lacks {names}. Add it there, as bzip2, gzip or unpacked, "
            "or point --dumps at the folder that holds the dumps."
            + _other_language(folder, language)
        )
    return found


def _server_path(name: str, language: str) -> str:
    if name == "ontology":
        return "dbpedia_2016-10.nt"
    return f"core-i18n/{language}/{name}_{language}.ttl.bz2"


def _find(name: str, language: str, files: list[Path]) -> Path | None:
    wanted = {*name.split("_"), language}
    if name == "ontology":
        matches = [file for file in files if re.fullmatch(_ONTOLOGY, _stem(file))]
    else:
        matches = [file for file in files if _words(file) == wanted]
    # A transitive closure of the same facts serves when the plain dump is absent.
    matches = matches or [file for file in files if _words(file) == {*wanted, "transitive"}]
    if len(set(map(_stem, matches))) > 1:
        names = " and ".join(file.name for file in matches)
        raise TriplepointError(f"{names} could each be the {name} dump. Move all but one away.")
    # Of a file and its archive, the unpacked one sorts first. It is the one that a user edits.
    return matches[0] if matches else None


def _other_language(folder: Path, language: str) -> str:
    """A hint, if the folder has abstracts, but only in other languages."""
    files = [*folder.glob("long?abstracts*"), *folder.glob("core-i18n/*/long?abstracts*")]
    codes = sorted({word for file in files for word in _words(file) - {"long", "abstracts"}})
    if not codes or language in codes:
        return ""
    return f" For the abstracts that it has, give --language {' or '.join(codes)}."


def _stem(file: Path) -> str:
    return re.sub(f"{_ENDING}$", "", file.name)


def _words(file: Path) -> set[str]:
    return set(re.split("[-_=]", _stem(file))) - _PLAIN_TAGS
