"""Large dumps, made by copying a sample under new names.

Each uncommon capitalised word gets a suffix that differs from copy to copy, in IRIs, labels and
text alike. So the vocabulary and the linker's dictionary grow with the copies. Entities named by
common words alone, such as United_States, are shared by all copies and grow as hubs.
"""

import random
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE
from typing import IO

from pipeline.sources.dbpedia.dumps.catalogue import locate
from pipeline.sources.dbpedia.dumps.ntriples import unpacked

FULL_SIZE = {
    "long_abstracts": 5_000_000,
    "mappingbased_objects": 19_000_000,
    "mappingbased_literals": 14_000_000,
    "instance_types": 5_200_000,
    "labels": 12_000_000,
    "redirects": 7_000_000,
    "anchor_text": 30_000_000,
}
"""About the lines of DBpedia 2016-10's English dumps."""

_RESOURCE = b"<http://dbpedia.org/resource/"
_NAME = re.compile(rb"(?<![A-Za-z\\])[A-Z][a-z]{2,}(?![A-Za-z\x80-\xff])")
_MARK = b"\x01"
_COMMON = 600


def replicate(sample: Path, out: Path, copies: int | None) -> None:
    """Write `copies` of every line, or with None, dumps of FULL_SIZE."""
    out.mkdir(parents=True)
    files = locate(sample)
    shutil.copy(files.pop("ontology"), out)
    lines = {name: _lines(path) for name, path in files.items()}
    counts = Counter(_NAME.findall(b"".join(lines["long_abstracts"])))
    common = {word for word, count in counts.items() if count >= _COMMON}
    marked = {name: [_mark(line, common) for line in each] for name, each in lines.items()}
    articles = {subject for subject in map(_subject, marked["long_abstracts"]) if _MARK in subject}
    if copies is None:
        marked["redirects"] += _redirects(marked["labels"])
    for name, each in marked.items():
        repeated = [line for line in each if _MARK in _subject(line)]
        if copies is None:
            repeated = _resize(repeated, articles, FULL_SIZE[name] - len(each))
        template = b"".join(repeated)
        with _compressing(out / f"{name}_en.ttl.bz2") as file:
            file.writelines(lines[name])
            for copy in range(1, copies or _full_copies(articles) + 1):
                file.write(template.replace(_MARK, bytes([97 + copy % 26, 97 + copy // 26])))


@contextmanager
def _compressing(path: Path) -> Iterator[IO[bytes]]:
    """By lbzip2 if it is there, which is several times quicker than bzip2."""
    program = shutil.which("lbzip2") or "bzip2"
    with path.open("wb") as out, subprocess.Popen([program], stdin=PIPE, stdout=out) as process:
        assert process.stdin
        yield process.stdin


def _lines(path: Path) -> list[bytes]:
    with unpacked(path) as (file, _):
        return [line for line in file if line.startswith(b"<")]


def _subject(line: bytes) -> bytes:
    return line.partition(b" ")[0]


def _mark(line: bytes, common: set[bytes]) -> bytes:
    """Put a mark after each uncommon name in the subject, and in an entity or text as object."""
    subject, predicate, rest = line.split(b" ", 2)

    def mark(text: bytes) -> bytes:
        return _NAME.sub(lambda word: word[0] if word[0] in common else word[0] + _MARK, text)

    is_named = rest.startswith(_RESOURCE) or b'"@en' in rest[-12:]
    return b" ".join([mark(subject), predicate, mark(rest) if is_named else rest])


def _redirects(labels: list[bytes]) -> list[bytes]:
    arrow = b"_page> <http://dbpedia.org/ontology/wikiPageRedirects> "
    return [subject[:-1] + arrow + subject + b" .\n" for subject in map(_subject, labels)]


def _full_copies(articles: set[bytes]) -> int:
    return FULL_SIZE["long_abstracts"] // len(articles)


def _resize(lines: list[bytes], articles: set[bytes], total: int) -> list[bytes]:
    """One copy's share of `total` lines. The articles' own lines are the last to be left out."""
    wanted = total // _full_copies(articles)
    draw = random.Random(0).random
    ranked = sorted(range(len(lines)), key=lambda n: (_subject(lines[n]) not in articles) + draw())
    return [lines[n] for n in sorted((ranked * (wanted // len(lines) + 1))[:wanted])]
