"""Building a corpus from a user's pairs of triples and texts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import luigi

from pipeline.errors import TriplepointError
from pipeline.runtime import cache
from pipeline.sources import language
from pipeline.sources.pairs.entry import Entry
from pipeline.sources.pairs.read import is_pairs, read_pairs
from pipeline.sources.pairs.splits import divide, file_splits, split_named
from pipeline.workflow.entries import EntryGoal, EntrySource
from pipeline.workflow.goal import SourceDetails
from pipeline.workflow.own_files import File, OwnFilesGoal

MOST_TRIPLES = 500
LONGEST_TEXT = 20_000


@dataclass(frozen=True, kw_only=True)
class PairsSource(EntrySource):
    files: tuple[File, ...]
    text_column: str | None

    measures_completeness = True

    @property
    def splits(self) -> list[str | None]:
        return file_splits([name for name, _, _ in self.files])

    def entries(self, out: Path) -> Iterator[tuple[str, Entry]]:
        files = (self._read(name, Path(path)) for name, path, _ in self.files)
        return divide(zip(self.splits, files, strict=True), set(self.splits), out)

    def _read(self, name: str, path: Path) -> Iterator[Entry]:
        entries = read_pairs(path, self.traits.language, self.text_column)
        head = list(islice(entries, language.SAMPLE))
        language.check_texts((t for e in head for t in e.texts), self.traits.language, str(path))
        folder, has_pair = name.removesuffix(path.name), False
        for entry in chain(head, entries):
            if len(entry.triples) > MOST_TRIPLES or any(len(t) > LONGEST_TEXT for t in entry.texts):
                raise TriplepointError(
                    f"{folder}{entry.id} passes the limit of {MOST_TRIPLES} triples or "
                    f"{LONGEST_TEXT:,} characters of text. Divide it into smaller pairs."
                )
            has_pair = has_pair or bool(entry.triples and entry.texts)
            yield replace(entry, id=folder + entry.id) if folder else entry
        if not has_pair:
            raise TriplepointError(
                f"{path} holds no triples with a text in --language {self.traits.language}. "
                "Call the texts' column or key `text`, or give its name with --text."
            )


class PairsGoal(OwnFilesGoal, EntryGoal):
    corpus_name = "pairs"

    text = luigi.Parameter(default="", description="The column or key that holds the texts")

    def settings(self) -> dict[str, object]:
        return super().settings() | {"text": self.text or None}

    def article_source(self) -> PairsSource:
        files = self._files[0]
        return PairsSource(
            files=files,
            text_column=self.text.strip().lower() or None,
            sha256=cache.fingerprint(self.text, [(name, sha256) for name, _, sha256 in files]),
            traits=self.traits(chains=True, text=self.text),
            q=self.q,
        )

    def describe(self, source: PairsSource, out: Path) -> SourceDetails:
        names = [name for name, _, _ in source.files]
        notes = [
            f"{name} is named for a split, but there is no other file to train or test on, "
            "so it was divided."
            for name, split in zip(names, source.splits, strict=True)
            if split_named(name) and not split
        ]
        inputs = {name: {"file": name, "sha256": sha256} for name, _, sha256 in source.files}
        about = "Pairs of triples and texts, from the files that `manifest.json` lists."
        return SourceDetails(about, "string-matching", inputs, self._files[1] + notes)

    @cached_property
    def _files(self) -> tuple[tuple[File, ...], list[str]]:
        return self.source_files(is_pairs, "pairs")
