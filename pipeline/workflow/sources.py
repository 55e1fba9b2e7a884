"""Tasks that bring a build's inputs into the cache."""

from pathlib import Path

import luigi

from pipeline import cache, demo
from pipeline.download import download, download_all
from pipeline.dumps.catalogue import server_paths
from pipeline.workflow.base import Stage, Task


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


class Download(Task):
    """Unlike a stage's, its unfinished folder is kept: the next run resumes from it."""

    cache = luigi.PathParameter()
    url = luigi.Parameter()

    @property
    def folder(self) -> Path:
        return cache.folder(self.cache, "download", self.url.rstrip("/"))

    def fetch(self, out: Path) -> None:
        raise NotImplementedError

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.folder)

    def run(self) -> None:
        with cache.lock(self.folder):
            if not self.complete():
                partial = self.folder.with_suffix(".partial")
                partial.mkdir(exist_ok=True)
                self.fetch(partial)
                partial.rename(self.folder)


class DownloadDumps(Download):
    def fetch(self, out: Path) -> None:
        download_all(self.url, server_paths(), out)


class DownloadArchive(Download):
    NAME = "release.zip"

    def fetch(self, out: Path) -> None:
        if not (out / self.NAME).exists():
            download(self.url, out / self.NAME)


class Demo(Stage):
    def write(self, out: Path) -> None:
        demo.write_demo(out)
