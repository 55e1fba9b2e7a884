"""Downloads that resume, and that reach their final name only when whole and verified."""

import hashlib
import re
import shutil
import time
import zipfile
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from requests import Response

from pipeline.errors import TriplepointError
from pipeline.runtime.progress import Progress, say, size
from pipeline.runtime.web import Fault, Patience, Session, check_url, network_faults

T = TypeVar("T")

CHECKSUMS = "_checksums.md5"
WHOLE_ATTEMPTS = 3
"""How often a file that arrives in full but fails its checks is fetched."""

_ABSENT = (404, 410)
_BEGINNINGS = {".bz2": rb"BZh", ".zip": rb"PK", ".nt": rb"(\xef\xbb\xbf)?\s*(#|_:|<\w+:)"}
_NOT_A_PAGE = rb"(?is)(?!\s*<(!doctype|html))."
_BZIP2_END = f"{0x177245385090:048b}"


def download(url: str, target: Path, option: str = "--source") -> None:
    """Fetch one file, unless it is there. Messages name `option` as the way to another source."""
    if not target.exists():
        with _Host(url, option) as host:
            _Transfer(host, host.url, target).run()


def download_all(base_url: str, files: Mapping[str, bool], folder: Path) -> None:
    """Fetch each path of `files` that `folder` lacks. A path that maps to False may be absent."""
    with _Host(base_url, "--dumps") as host:
        transfers = []
        for path, required in files.items():
            transfer = _Transfer(host, f"{host.url.rstrip('/')}/{path}", folder / Path(path).name)
            if transfer.target.exists():
                continue
            if transfer.look():
                transfers.append(transfer)
            elif required:
                raise host.error(transfer.url, "does not have it (HTTP 404)")
        _check_space(folder, sum(transfer.bytes_left for transfer in transfers))
        listing = cache(host.listing)
        for transfer in transfers:
            parent, _, name = transfer.url.rpartition("/")
            transfer.run(_digests(listing(f"{parent}/{CHECKSUMS}"), name))


class _Host(Session):
    def __init__(self, url: str, option: str) -> None:
        check_url(url, option, "https://example.org/files/")
        super().__init__(url)
        self.headers["Accept-Encoding"] = "identity"
        self.option = option
        self.patience = Patience()

    def insist(self, url: str, attempt: Callable[[], T]) -> T:
        """Repeat `attempt` until it has no fault, or patience ends."""
        while True:
            asked = time.monotonic()
            try:
                result = attempt()
            except Fault as fault:
                pause = self.patience.pause(fault, asked)
                if pause is None:
                    raise self.error(url, fault.cause) from None
                if pause > 2:
                    say(f"{url}: the server {fault.cause}. Trying again in {pause:.0f} s.")
                time.sleep(pause)
            else:
                self.patience.succeeded()
                return result

    def ask(self, method: str, url: str, start: int = 0, stream: bool = False) -> Response:
        """The response, unless its status says to try again."""
        headers = {"Range": f"bytes={start}-"} if start else {}
        response = self.request(method, url, headers=headers, stream=stream)
        status = response.status_code
        if status in (408, 429) or (status >= 500 and status != 501):
            response.close()
            raise Fault.of(response)
        return response

    def listing(self, url: str) -> str:
        response = self.insist(url, lambda: self.ask("GET", url))
        return response.content.decode(errors="replace") if response.ok else ""

    def error(self, url: str, cause: str) -> TriplepointError:
        return TriplepointError(
            f"Cannot download {url}: the server {cause}. Run the same command later to continue, "
            f"or give {self.option} another URL or a local copy."
        )


class _Transfer:
    """The download of one file. A note beside its `.part` says which version is being fetched."""

    def __init__(self, host: _Host, url: str, target: Path) -> None:
        self.host, self.url, self.target = host, url, target
        self.part = target.with_name(target.name + ".part")
        self.note = target.with_name(target.name + ".version.part")
        self.total: int | None = None
        self._furthest = self._held()

    @property
    def bytes_left(self) -> int:
        return max((self.total or 0) - self._held(), 0)

    def look(self) -> bool:
        """Learn the size, if the server tells it. False if the file is absent."""
        for method in ("HEAD", "GET"):
            ask = partial(self.host.ask, method, self.url, stream=method == "GET")
            with self.host.insist(self.url, ask) as response:
                if response.ok or response.status_code in _ABSENT:
                    break
        self.total = _total(response) if response.ok else None
        return response.status_code not in _ABSENT

    def run(self, digests: frozenset[str] = frozenset()) -> None:
        try:
            self.target.parent.mkdir(parents=True, exist_ok=True)
            for _ in range(WHOLE_ATTEMPTS):
                self.host.insist(self.url, self._fetch_rest)
                if not (flaw := _flaw(self.part, self.target.suffix, digests)):
                    self.part.replace(self.target)
                    self.note.unlink(missing_ok=True)
                    return
                self._discard()
                self._furthest = 0
        except OSError as error:
            raise TriplepointError(
                f"Cannot write {self.part}: {error.strerror}. "
                "Make room or choose another --cache, and run the same command to continue."
            ) from None
        raise self.host.error(self.url, f"keeps sending a file that {flaw}")

    def _fetch_rest(self) -> None:
        start = self._held()
        with self.host.ask("GET", self.url, start, stream=True) as response, network_faults():
            if response.status_code == 416 and _total(response) == start:
                return
            if response.status_code == 200:
                self._begin(response)
            elif response.status_code not in (206, 416):
                raise self.host.error(self.url, Fault.of(response).cause)
            elif not (start and self._continues(response, start)):
                self._discard()
                raise Fault("sent a part that does not fit what came before")
            self.total = _total(response)
            _check_space(self.target.parent, self.bytes_left)
            self._receive(response)
        if self.total not in (None, received := self.part.stat().st_size):
            raise Fault(f"sent {received:,} of {self.total:,} bytes")

    def _begin(self, response: Response) -> None:
        """Start afresh, but never give up what is held for an error page."""
        head = response.raw.read(64, decode_content=True)
        if not re.match(_BEGINNINGS.get(self.target.suffix, _NOT_A_PAGE), head):
            raise Fault("sent an error page in its place" if head else "sent an empty file")
        self._discard()
        self.part.write_bytes(head)
        if "Content-Encoding" not in response.headers:
            self.note.write_bytes(_version(response))

    def _continues(self, response: Response, start: int) -> bool:
        fits = response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        return fits and self.note.read_bytes() == _version(response)

    def _receive(self, response: Response) -> None:
        done = self.part.stat().st_size
        progress = Progress(f"Download {self.target.name}", self.total, unit="B", done=done)
        with self.part.open("ab") as file:
            while chunk := response.raw.read1(1 << 20, decode_content=True):
                file.write(chunk)
                progress.advance(len(chunk))
                # A server that ignores Range and always breaks off at one point gets nowhere.
                if progress.done > self._furthest:
                    self._furthest = progress.done
                    self.host.patience.succeeded()

    def _held(self) -> int:
        """The bytes from which a download can resume."""
        return self.part.stat().st_size if self.part.exists() and self.note.exists() else 0

    def _discard(self) -> None:
        self.note.unlink(missing_ok=True)
        self.part.unlink(missing_ok=True)


def _total(response: Response) -> int | None:
    """The whole file's length, if the headers tell it."""
    headers = response.headers
    if response.status_code in (206, 416):
        length = headers.get("Content-Range", "").rpartition("/")[2]
    else:
        length = "" if "Content-Encoding" in headers else headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else None


def _version(response: Response) -> bytes:
    return repr([_total(response), *map(response.headers.get, ("ETag", "Last-Modified"))]).encode()


def _digests(listing: str, name: str) -> frozenset[str]:
    """The MD5 sums on the lines that name the file, in whatever layout."""
    named = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])")
    lines = " ".join(filter(named.search, listing.splitlines()))
    return frozenset(re.findall(r"\b[0-9a-f]{32}\b", lines.lower()))


def _flaw(path: Path, suffix: str, digests: frozenset[str]) -> str | None:
    """What is wrong with a file that has arrived in full."""
    with path.open("rb") as file:
        if digests:
            digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
            return None if digest.hexdigest() in digests else "fails its published MD5 checksum"
        file.seek(max(path.stat().st_size - 11, 0))
        tail = file.read()
    # A bzip2 stream ends with a 48-bit mark, a 32-bit sum and up to 7 bits of padding.
    cut = (
        (suffix == ".bz2" and _BZIP2_END not in f"{int.from_bytes(tail):088b}")
        or (suffix == ".zip" and not zipfile.is_zipfile(path))
        or (suffix == ".nt" and not tail.endswith((b"\n", b".")))
    )
    return "is cut short" if cut else None


def _check_space(folder: Path, needed: int) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    free = shutil.disk_usage(nearest).free
    if needed > free:
        raise TriplepointError(
            f"The download needs {size(needed)} of disk space in {folder}, which has {size(free)} "
            "free. Make room or choose another --cache."
        )
