"""What the downloads and the Spotlight client share: a session, faults, and when to give up."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3

from pipeline.errors import TriplepointError

TIMEOUT = 15.0
"""Seconds of silence after which a request has hung."""
PATIENCE = 25.0
"""Seconds of nothing but faults after which a server is given up."""
FIRST_PATIENCE = 4.0
"""The same for a server that has shown no sign of life, where the likely cause is a typo."""
LONGEST_RETRY_AFTER = 300.0

_THROTTLING = (403, 429, 503)


@dataclass(eq=False)
class Fault(Exception):
    """A request that failed and may succeed later. `cause` follows the server's name."""

    cause: str
    status: int | None = None
    hung: bool = False
    retry_after: float = 0.0

    @property
    def throttled(self) -> bool:
        return self.status in _THROTTLING

    @classmethod
    def of(cls, response: requests.Response) -> "Fault":
        cause = f"answered HTTP {response.status_code} {excerpt(response.reason or '')}".strip()
        try:
            wait = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
        except urllib3.exceptions.InvalidHeader:
            wait = 0
        cause += f" and asked for a wait of {wait:.0f} s" if wait else ""
        return cls(cause, response.status_code, retry_after=wait)


class Patience:
    """Back-off for one server: pauses grow with the time for which it has only failed."""

    def __init__(self, has_answered: bool = False) -> None:
        self._has_answered = has_answered
        self._succeeded = 0.0
        self._failing_since: float | None = None

    def succeeded(self) -> None:
        self._has_answered, self._succeeded, self._failing_since = True, time.monotonic(), None

    def pause(self, fault: Fault, asked: float) -> float | None:
        """Seconds to wait after the fault of a request sent at `asked`, or None to give up."""
        now = time.monotonic()
        # A first fault counts for one timeout at most: this process may have been suspended.
        since = self._failing_since or max(asked, self._succeeded, now - TIMEOUT)
        self._failing_since, failing = since, now - since
        limit = PATIENCE if self._has_answered or fault.throttled or fault.hung else FIRST_PATIENCE
        if failing > limit + fault.retry_after or fault.retry_after > LONGEST_RETRY_AFTER:
            return None
        return max(fault.retry_after, min(failing / 2, limit / 8), 0.02)


class Session(requests.Session):
    """Requests to the server of `url`, with a timeout and the environment's proxy.

    A password in `url` moves into the session, so `self.url` is safe to show. ~/.netrc is not read.
    """

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = without_password(url)
        environment = self.merge_environment_settings(self.url, {}, None, None, None)
        self.proxies, self.verify = dict(environment["proxies"]), environment["verify"]
        self.trust_env = False
        self.headers["User-Agent"] = "triplepoint"
        if self.url != url:
            self.auth = requests.utils.get_auth_from_url(url)

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        options["timeout"] = TIMEOUT
        with network_faults():
            return super().request(*arguments, **options)


@contextmanager
def network_faults() -> Iterator[None]:
    """Turn the libraries' nested errors into a `Fault` that names the innermost cause."""
    try:
        yield
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        root: BaseException = error
        while inner := root.__cause__ or root.__context__:
            root = inner
        if isinstance(root, TimeoutError):
            raise Fault(f"did not answer within {TIMEOUT:g} s", hung=True) from None
        reason = excerpt(getattr(root, "strerror", None) or without_password(str(root)))
        raise Fault(f"could not be reached, or broke off ({reason})") from None


def without_password(url: str) -> str:
    """The URL as messages and manifests may show it."""
    return re.sub(r"(^|://)[^/]*@", r"\1", url)


def check_url(url: str, option: str, example: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", url):
        # A password with a bare "/" is one way to get here, so cut at the last "@".
        shown = re.sub(r"^(\w+://)?.*@", r"\1", url)
        raise TriplepointError(f"{option} needs a URL such as {example}, not {shown!r}.")


def excerpt(text: str) -> str:
    """A server's words, short and without terminal control codes."""
    return "".join(filter(str.isprintable, " ".join(text[:1000].split())))[:160]
