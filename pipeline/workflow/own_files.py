"""What the builds from a user's own files share."""

import re
from collections.abc import Callable
from pathlib import Path

import luigi

from pipeline.errors import TriplepointError
from pipeline.format.traits import Traits
from pipeline.runtime import cache
from pipeline.workflow.goal import SourceGoal

File = tuple[str, str, str]
"""Its name within the source, its path and its SHA-256."""

_LISTED = 5


class OwnFilesGoal(SourceGoal):
    source = luigi.Parameter(description="A file, or a folder of files")
    licence = luigi.Parameter(default="", description="For the dataset card, such as cc-by-4.0")

    def check_options(self) -> None:
        super().check_options()
        if not re.fullmatch(r"[\w.+-]*", self.licence):
            raise TriplepointError("--licence takes an identifier, such as cc-by-4.0 or mit.")
        if Path(self.source).expanduser().resolve().is_relative_to(self.out_folder):
            raise TriplepointError("--source lies inside --out. Give the corpus its own folder.")

    def traits(self, chains: bool, text: str) -> Traits:
        licence, field = self.licence.lower() or None, text.strip() or None
        return Traits(chains=chains, licence=licence, language=self.language, text_field=field)

    def file(self, path: Path, name: str) -> File:
        if not path.is_file():
            raise TriplepointError(f"There is no file {path}.")
        return name, str(path.absolute()), cache.checksum(path, self.cache_folder)

    def source_files(
        self, is_wanted: Callable[[Path], bool], kind: str, *ignored: Path
    ) -> tuple[tuple[File, ...], list[str]]:
        """The file, or the wanted files under the folder; and a note on any others."""
        source = Path(self.source).expanduser()
        if not source.is_dir():
            return (self.file(source, source.name),), []
        ours = [path.resolve() for path in (self.cache_folder, self.out_folder, *ignored)]
        files, others = [], []
        for path in sorted(filter(Path.is_file, source.rglob("*"))):
            name = path.relative_to(source)
            is_ours = any(map(path.resolve().is_relative_to, ours))
            if is_ours or any(part.startswith((".", "~$")) for part in name.parts):
                continue
            if is_wanted(path):
                files.append(self.file(path, name.as_posix()))
            else:
                others.append(name.as_posix())
        if not files:
            raise TriplepointError(f"{source} holds no {kind}. See docs/your-data.md for formats.")
        listed = ", ".join(others[:_LISTED]) + (" and others" if others[_LISTED:] else "")
        return tuple(files), [f"Not read as {kind}: {listed}."] if others else []
