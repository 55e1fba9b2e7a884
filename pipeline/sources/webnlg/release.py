"""Read a WebNLG release from its folder or archive: the 2017 challenge, release 2 or 3.0."""

import hashlib
import json
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element

from pipeline.errors import TriplepointError
from pipeline.format.traits import WEBNLG_2017, Traits
from pipeline.names import without_bracket
from pipeline.sources.pairs.benchmark_xml import read_xml
from pipeline.sources.pairs.entry import Entry

CHALLENGE = "webnlg_challenge_2017"
_FOLDERS = {"train": "train", "validation": "dev", "test": "test"}
_LANGUAGES = ("en", "ru")
_TEST_2020 = "rdf-to-text-generation-test-data-with-refs-{}.xml"
# Beside these lie parts of the same inputs, copies without texts, and another task's inputs.
_WHOLE_TEST_SETS = ("testdata_with_lex.xml", *map(_TEST_2020.format, _LANGUAGES))
_OTHER_TEST_FILES = ("testdata_", "rdf-to-text-", "semantic-parsing-")
_SUBSET_FILE = PurePosixPath("test/rdf-to-text-generation-test-instance-types.json")
_SUBSETS = {"type1": "seen_categories", "type2": "unseen_entities", "type3": "unseen_categories"}


class Release:
    """`source` is a release's folder, or a folder or zip archive that holds one.

    Of several releases, it is the one in a folder called `wanted`.
    """

    def __init__(self, source: Path, language: str = "en", wanted: str = CHALLENGE) -> None:
        if language not in _LANGUAGES:
            raise TriplepointError(f"WebNLG has texts in en and ru, not in {language}.")
        self.language = language
        with _open(source) as (paths, read):
            root = _find_release(source, paths, language, wanted)
            self._folder = source / root
            self._files = {
                split: {
                    path.relative_to(root): read(path)
                    for path in _split_files(source, root / folder, paths)
                }
                for split, folder in _FOLDERS.items()
            }
            self._subsets = read(root / _SUBSET_FILE) if root / _SUBSET_FILE in paths else b"{}"

    @property
    def traits(self) -> Traits:
        is_2020 = any(path.name == _TEST_2020.format(self.language) for path in self._files["test"])
        recipe = "webnlg-2020" if is_2020 else WEBNLG_2017.recipe
        return replace(WEBNLG_2017, recipe=recipe, language=self.language)

    @property
    def sha256(self) -> str:
        """Of the files that count, so that a folder and its archive agree."""
        digest = hashlib.sha256(self._subsets)
        for files in self._files.values():
            for path, content in files.items():
                digest.update(str(path).encode() + content)
        return digest.hexdigest()

    def entries(self, splits: Sequence[str] = tuple(_FOLDERS)) -> dict[str, list[Entry]]:
        """The entries of each split: files in the order of their names, entries in file order."""
        parsed = {split: self._parse(split) for split in dict.fromkeys(["train", *splits])}
        trained = {entry.category for entry, _ in parsed["train"]}
        names = _translations(parsed) if self.language != "en" else {}
        subsets = self._test_subsets()
        return {
            split: [
                replace(
                    entry,
                    seen=entry.category in trained,
                    subset=subsets.get(element.get("eid", "")) if split == "test" else None,
                    labels=_labels(entry, names),
                )
                for entry, element in parsed[split]
            ]
            for split in splits
        }

    def _parse(self, split: str) -> list[tuple[Entry, Element]]:
        parsed = [
            each
            for path, xml in self._files[split].items()
            for each in read_xml(xml, self._folder / path, str(path.with_suffix("")), self.language)
        ]
        if not any(entry.texts for entry, _ in parsed):
            raise TriplepointError(
                f"{self._folder / _FOLDERS[split]} has no texts in {self.language}, so nothing "
                "could be learnt or scored. Give the release with references, or its --language."
            )
        return parsed

    def _test_subsets(self) -> dict[str, str]:
        try:
            return {eid: _SUBSETS[type_] for eid, type_ in json.loads(self._subsets).items()}
        except (ValueError, KeyError, AttributeError, TypeError) as error:
            raise TriplepointError(
                f"{self._folder / _SUBSET_FILE} is damaged. Download the release again."
            ) from error


def read_release(source: Path, splits: Sequence[str] = tuple(_FOLDERS)) -> dict[str, list[Entry]]:
    return Release(source).entries(splits)


def read_test(source: Path) -> list[Entry]:
    """The English test split, in the order that system outputs follow."""
    return read_release(source, ["test"])["test"]


def _translations(parsed: dict[str, list[tuple[Entry, Element]]]) -> dict[str, str]:
    """Each term's name in the release's other language.

    A `link` gives it as running text has it, but was read off its entry's texts, so only the
    training split's count. Failing those, a `dbpedialink` gives Wikipedia's title.
    """
    titles = _commonest_links([each for split in parsed.values() for each in split], "dbpedialink")
    for term, title in titles.items():
        surname, comma, given = without_bracket(title).partition(", ")
        if comma and "," not in term:  # Russian Wikipedia puts a person's surname first.
            titles[term] = f"{given} {surname}"
    return titles | _commonest_links(parsed["train"], "link")


def _commonest_links(entries: list[tuple[Entry, Element]], tag: str) -> dict[str, str]:
    names: dict[str, Counter] = defaultdict(Counter)
    for link in (link for _, element in entries for link in element.iter(tag)):
        term, _, name = (link.text or "").partition(" | sameAs | ")
        name = name.partition(" / ")[0]  # the first of several
        if any(map(str.isalpha, term)) and _unadorned(name):
            names[_unadorned(term)][_unadorned(name)] += 1
    return {term: counts.most_common(1)[0][0] for term, counts in names.items()}


def _labels(entry: Entry, names: dict[str, str]) -> tuple[tuple[str, str], ...]:
    terms = dict.fromkeys(term for s, _, o in entry.triples for term in (s, o)) if names else ()
    return tuple((term, names[_unadorned(term)]) for term in terms if _unadorned(term) in names)


def _unadorned(term: str) -> str:
    return term.replace("_", " ").strip(' "')


@contextmanager
def _open(source: Path) -> Iterator[tuple[list[PurePosixPath], Callable[[PurePosixPath], bytes]]]:
    """The XML and JSON files under `source`, and the way to read one."""
    if source.is_dir():
        names = [path.relative_to(source).as_posix() for path in source.rglob("*.*")]
        yield _release_files(names), lambda path: (source / path).read_bytes()
        return
    if not source.exists():
        raise TriplepointError(f"{source} does not exist. Give a WebNLG release's folder or zip.")
    try:
        with zipfile.ZipFile(source) as archive:
            yield _release_files(archive.namelist()), lambda path: archive.read(str(path))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise TriplepointError(
            f"{source} is neither a folder nor a whole zip archive ({error}). "
            "Give a WebNLG release's folder, or download the archive again."
        ) from error


def _release_files(names: list[str]) -> list[PurePosixPath]:
    """Hidden files, such as those that macOS and notebooks leave, are no part of a release."""
    paths = (PurePosixPath(name) for name in sorted(names) if name.endswith((".xml", ".json")))
    return [path for path in paths if not any(part.startswith(".") for part in path.parts)]


def _find_release(
    source: Path, paths: list[PurePosixPath], language: str, wanted: str
) -> PurePosixPath:
    roots = {folder.parent for path in paths for folder in path.parents if folder.name == "train"}
    # Release 3.0 has a folder for each language.
    found = sorted(root for root in roots if (root.name == "ru") == (language == "ru"))
    found = [root for root in found if wanted in root.parts] or found or sorted(roots)
    if not found:
        raise TriplepointError(
            f"{source} holds no WebNLG release. Give the folder that has train/, dev/ and test/, "
            f"such as {wanted}/."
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
    files = [path for path in paths if path.is_relative_to(folder) and path.suffix == ".xml"]
    whole = [path for path in files if path.name in _WHOLE_TEST_SETS]
    files = whole[:1] or [path for path in files if not path.name.startswith(_OTHER_TEST_FILES)]
    if not files:
        wanted = " or ".join(_WHOLE_TEST_SETS[:2]) if folder.name == "test" else "XML files"
        raise TriplepointError(f"{source / folder} lacks {wanted}. Download the release again.")
    return files
