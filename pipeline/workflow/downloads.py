"""Tasks that bring a build's inputs into the cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import luigi

from pipeline.errors import TriplepointError
from pipeline.languages import ENGLISH
from pipeline.runtime import cache
from pipeline.runtime.download import download, download_all
from pipeline.runtime.inventory import damaged_files, is_whole, write_inventory
from pipeline.sources.dbpedia import demo
from pipeline.sources.dbpedia.dumps.catalogue import server_paths
from pipeline.workflow.base import Stage, Task


@contextmanager
def discarding_if_bad(file: Path | None, cache_folder: Path) -> Iterator[None]:
    """Delete a download that turns out to be unreadable. A user's own file is left alone."""
    try:
        yield
    except TriplepointError as error:
        if not (file and file.parent.parent == cache_folder and file.match("download-*/*")):
            raise
        file.unlink(missing_ok=True)
        raise TriplepointError(f"{error} The same command will download it anew.") from error


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


class Download(Task):
    """Fetches files into the cache. An unfinished folder is kept, so that the next run resumes."""

    cache = luigi.PathParameter()
    url = luigi.Parameter()

    @property
    def folder(self) -> Path:
        return cache.folder(self.cache, "download", self.url.rstrip("/"))

    def fetch(self, out: Path) -> None:
        raise NotImplementedError

    def complete(self) -> bool:
        return is_whole(self.folder)

    def run(self) -> None:
        with cache.lock(self.folder):
            if not self.complete():
                partial = self.folder.with_suffix(".partial")
                if self.folder.exists():
                    self.folder.rename(partial)
                partial.mkdir(exist_ok=True)
                for file in damaged_files(partial):
                    file.unlink(missing_ok=True)
                self.fetch(partial)
                write_inventory(partial)
                partial.rename(self.folder)


class DownloadDumps(Download):
    language = luigi.Parameter(default=ENGLISH)

    @property
    def folder(self) -> Path:
        chapter = [] if self.language == ENGLISH else [self.language]
        return cache.folder(self.cache, "download", self.url.rstrip("/"), *chapter)

    def fetch(self, out: Path) -> None:
        download_all(self.url, server_paths(self.language), out)


class DownloadArchive(Download):
    NAME = "release.zip"

    def fetch(self, out: Path) -> None:
        if not (out / self.NAME).exists():
            download(self.url, out / self.NAME)


class Demo(Stage):
    def write(self, out: Path) -> None:
        demo.write_demo(out)
