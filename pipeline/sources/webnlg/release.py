"""Read a WebNLG release from its folder or archive: the 2017 challenge, release 2 or 3.0."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from pipeline.errors import TriplepointError

CHALLENGE = "webnlg_challenge_2017"
_FOLDERS = {"train": "train", "validation": "dev", "test": "test"}
# Beside these lie parts of the same inputs, copies without texts, and another task's inputs.
_WHOLE_TEST_SETS = ("testdata_with_lex.xml", "rdf-to-text-generation-test-data-with-refs-en.xml")
_OTHER_TEST_FILES = ("testdata_", "rdf-to-text-", "semantic-parsing-")


@dataclass(frozen=True)
class Entry:
    """One input with its texts."""

    id: str
    """Its file within the release and its `eid`, such as `test/testdata_with_lex/Id1`."""
    category: str
    seen: bool
    """Whether its category occurs in the training split."""
    triples: tuple[tuple[str, str, str], ...]
    """Subject, property and object, as in `mtriple`."""
    texts: tuple[str, ...]


def read_release(source: Path, splits: Sequence[str] = tuple(_FOLDERS)) -> dict[str, list[Entry]]:
    """The entries of each split: files in the order of their names, entries in file order.

    `source` is a release's folder, or a folder or zip archive that holds one. Of several
    releases, it is the 2017 challenge's.
    """
    with _open(source) as (paths, read):
        root = _find_release(source, paths)
        entries = {
            split: [
                entry
                for path in _split_files(source, root / _FOLDERS[split], paths)
                for entry in _parse(read(path), source / path, path.relative_to(root))
            ]
            for split in dict.fromkeys(["train", *splits])
        }
    trained = {entry.category for entry in entries["train"]}
    return {
        split: [e if e.category in trained else replace(e, seen=False) for e in entries[split]]
        for split in splits
    }


def read_test(source: Path) -> list[Entry]:
    """The test split, in the order that system outputs follow."""
    return read_release(source, ["test"])["test"]


@contextmanager
def _open(source: Path) -> Iterator[tuple[list[PurePosixPath], Callable[[PurePosixPath], bytes]]]:
    """The XML files under `source`, and the way to read one."""
    if source.is_dir():
        names = [path.relative_to(source).as_posix() for path in source.rglob("*.xml")]
        yield _xml_files(names), lambda path: (source / path).read_bytes()
        return
    if not source.exists():
        raise TriplepointError(f"{source} does not exist. Give a WebNLG release's folder or zip.")
    try:
        with zipfile.ZipFile(source) as archive:
            yield _xml_files(archive.namelist()), lambda path: archive.read(str(path))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise TriplepointError(
            f"{source} is neither a folder nor a whole zip archive ({error}). "
            "Give a WebNLG release's folder, or download the archive again."
        ) from error


def _xml_files(names: list[str]) -> list[PurePosixPath]:
    """Hidden files, such as those that macOS and notebooks leave, are no part of a release."""
    paths = (PurePosixPath(name) for name in sorted(names) if name.endswith(".xml"))
    return [path for path in paths if not any(part.startswith(".") for part in path.parts)]


def _find_release(source: Path, paths: list[PurePosixPath]) -> PurePosixPath:
    roots = {folder.parent for path in paths for folder in path.parents if folder.name == "train"}
    english = sorted(root for root in roots if root.name != "ru")
    found = [root for root in english if root.name == CHALLENGE] or english
    if not found:
        raise TriplepointError(
            f"{source} holds no WebNLG release. Give the folder that has train/, dev/ and test/, "
            f"such as {CHALLENGE}/."
        )
    if len(found) > 1:
        raise TriplepointError(
            f"{source} holds several WebNLG releases: {', '.join(map(str, found))}. "
            "Give the folder of one."
        )
    return found[0]


def _split_files(
    source: Path, folder: PurePosixPath, paths: list[PurePosixPath]
) -> list[PurePosixPath]:
    files = [path for path in paths if path.is_relative_to(folder)]
    whole = [path for path in files if path.name in _WHOLE_TEST_SETS]
    files = whole[:1] or [path for path in files if not path.name.startswith(_OTHER_TEST_FILES)]
    if not files:
        wanted = " or ".join(_WHOLE_TEST_SETS) if folder.name == "test" else "XML files"
        raise TriplepointError(f"{source / folder} lacks {wanted}. Download the release again.")
    return files


def _parse(xml: bytes, file: Path, name: PurePosixPath) -> list[Entry]:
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
            f"{file} is malformed XML {where}: {error}. Mend it or download the release again."
        ) from error
    if not elements:
        raise TriplepointError(f"{file} holds no WebNLG entry. Remove it from the release.")
    entries: dict[str, Entry] = {}
    for number, element in enumerate(elements, 1):
        eid = element.get("eid") or f"Id{number}"
        key = f"{name.with_suffix('')}/{eid}"
        key += f"-{number}" if key in entries else ""
        entries[key] = _entry(element, key, f"{file}, entry {eid}")
    return list(entries.values())


def _entry(element: ElementTree.Element, key: str, where: str) -> Entry:
    triples = tuple(_triple(triple.text or "", where) for triple in element.iter("mtriple"))
    category = element.get("category")
    if not triples or not category:
        raise TriplepointError(f"{where} has no {'category' if triples else 'mtriple'}. Mend it.")
    english = (lex for lex in element.iter("lex") if lex.get("lang", "") in ("", "en"))
    texts = (" ".join((lex.findtext("text") or lex.text or "").split()) for lex in english)
    return Entry(key, category, True, triples, tuple(filter(None, texts)))


def _triple(text: str, where: str) -> tuple[str, str, str]:
    parts = text.split(" | ")
    parts = [part.strip() for part in (parts if len(parts) == 3 else text.split("|"))]
    if len(parts) != 3 or not all(parts):
        raise TriplepointError(
            f"{where}: the triple {text!r} does not have three parts. "
            "Write it as `subject | property | object`."
        )
    return parts[0], parts[1], parts[2]
