"""Spotlight's answers on disk, shared by processes and hosts without a lock.

Each writer appends to files of its own, a line per answer, so all that a crash or a full disk can
leave is a cut last line, which readers skip. Files are grouped by the first byte of the MD5 of
the item's IRI, by which builds shard too, so a shard reads little of the store.
"""

import hashlib
import json
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pipeline.errors import TriplepointError
from pipeline.languages import ENGLISH
from pipeline.names import resource_namespace
from pipeline.sources.dbpedia.spotlight.protocol import Annotation, Spotlight


class Store:
    def __init__(self, folder: Path, spotlight: Spotlight) -> None:
        settings = f"confidence-{float(spotlight.confidence)}-support-{spotlight.support}"
        if spotlight.language != ENGLISH:
            settings += f"-{spotlight.language}"
        self._folder = folder / settings
        self._namespace = resource_namespace(spotlight.language)
        self._file_name = f"{uuid.uuid4().hex}.tsv"

    def is_empty(self) -> bool:
        return not any(self._folder.glob("*"))

    def read(self, articles: Sequence[tuple[str, str]]) -> dict[str, list[Annotation]]:
        """The stored answers to these (item IRI, text) pairs, by text."""
        wanted = {_key(text).encode(): text for _, text in articles}
        found = {}
        for bucket in sorted({_bucket(item) for item, _ in articles}):
            for path in sorted(self._folder.glob(f"{bucket}/*.tsv")):
                for line in path.read_bytes().splitlines():
                    key, _, answer = line.partition(b"\t")
                    if key in wanted:
                        with suppress(ValueError):
                            spans = [(s, e, self._namespace + t) for s, e, t in json.loads(answer)]
                            # An answer with hits outweighs an empty one to the same text.
                            if spans or wanted[key] not in found:
                                found[wanted[key]] = list(map(Annotation._make, spans))
        return found

    def add(self, item: str, text: str, annotations: list[Annotation]) -> None:
        spans = [(s, e, entity.removeprefix(self._namespace)) for s, e, entity in annotations]
        path = self._folder / _bucket(item) / self._file_name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(f"{_key(text)}\t{json.dumps(spans, separators=(',', ':'))}\n".encode())
        except OSError as error:
            raise TriplepointError(
                f"Cannot store Spotlight's answers in {self._folder}: {error.strerror}. "
                "Make room and run the same command to continue."
            ) from None


def _bucket(item: str) -> str:
    return hashlib.md5(item.encode(), usedforsecurity=False).hexdigest()[:2]


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
