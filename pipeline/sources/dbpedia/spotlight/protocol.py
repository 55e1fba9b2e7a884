"""One request to one Spotlight server, and its answer in our terms."""

import importlib.util
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from requests import Response

from pipeline.errors import TriplepointError
from pipeline.languages import ENGLISH, language_name
from pipeline.names import resource
from pipeline.runtime.web import Fault, Session, check_url, excerpt, without_password

_RESOURCE = re.compile(r"https?://(?:(?P<language>\w+)\.)?dbpedia\.org/resource/(?P<title>.+)")


class Annotation(NamedTuple):
    """A mention. Offsets count code points of our text."""

    start: int
    end: int
    entity: str


@dataclass(frozen=True)
class Spotlight:
    """The servers, which must hold the same model, and the settings that their answers follow."""

    urls: tuple[str, ...] = field(repr=False)
    confidence: float = 0.5
    support: int = 0
    language: str = ENGLISH

    def __post_init__(self) -> None:
        for url in self.urls or ("",):
            check_url(url, "--spotlight", "http://localhost:2222")
        if not 0 <= self.confidence <= 1:
            raise TriplepointError(f"--confidence must be from 0 to 1, not {self.confidence}.")
        if self.support < 0:
            raise TriplepointError(f"--support must be 0 or more, not {self.support}.")

    @property
    def shown(self) -> str:
        """The URLs without passwords."""
        return ", ".join(map(without_password, self.urls))


class Connection(Session):
    """A kept-alive connection to one server, for one thread."""

    def __init__(self, url: str, spotlight: Spotlight) -> None:
        super().__init__(_endpoint(url))
        self._settings = {"confidence": spotlight.confidence, "support": spotlight.support}
        self._language = spotlight.language
        # pyspotlight calls `requests.post` and takes no session. A private copy of the module
        # can be pointed at this one without touching anyone else's.
        spec = importlib.util.find_spec("spotlight")
        assert spec and spec.loader
        self._pyspotlight: Any = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self._pyspotlight)
        vars(self._pyspotlight)["requests"] = self

    def annotate(self, text: str) -> list[Annotation]:
        """All that the server finds, overlaps included. Any failure is a `Fault`."""
        try:
            resources = self._pyspotlight.annotate(self.url, text, **self._settings)
            return list(_annotations(text, resources, self._language))
        except self._pyspotlight.SpotlightException:
            # `post` has seen that this is an answer to our text, so it only says "no hits".
            return []
        except (LookupError, TypeError, ValueError, AttributeError):
            raise Fault("answered with JSON that does not follow Spotlight's protocol") from None

    def post(self, url: Any, data: Any = None, json: Any = None, **options: Any) -> Response:
        # Following a redirect would turn the POST into a GET with no text.
        response = super().post(url, data, allow_redirects=False, **options)
        if response.is_redirect:
            location = excerpt(without_password(response.headers["Location"]))
            raise Fault(f"redirects to {location}")
        if response.status_code != 200:
            fault = Fault.of(response)
            if response.status_code == 400 and (trace := response.text.strip()):
                fault.cause += f" ({excerpt(trace.splitlines()[0])})"
            raise fault
        try:
            echo = response.json()["@text"]
        except (ValueError, KeyError, TypeError):
            raise Fault(f"answered {excerpt(response.text)!r}, not Spotlight's JSON") from None
        if echo != data["text"] and _letters(str(echo)) != _letters(data["text"]):
            raise Fault("answered about another text than the one sent")
        return response


def _endpoint(url: str) -> str:
    parts = urlsplit(url)
    path = parts.path.rstrip("/") or "/rest"
    return parts._replace(path=path.removesuffix("/annotate") + "/annotate").geturl()


def _annotations(text: str, resources: list[dict[str, Any]], language: str) -> Iterator[Annotation]:
    units = text.encode("utf-16-le")
    for found in resources:
        iri = _RESOURCE.fullmatch(found["URI"])
        if not iri or (iri["language"] or ENGLISH) != language:
            name = language_name(language)
            raise Fault(f"links to {excerpt(found['URI'])}, so its model is not the {name} one")
        start = len(units[: 2 * found["offset"]].decode("utf-16-le", "ignore"))
        if end := _end(text, start, found.get("surfaceForm")):
            # No title holds "%" before two hexadecimal digits, so unquoting never harms one.
            yield Annotation(start, end, resource(unquote(iri["title"]), language))


def _end(text: str, start: int, form: object) -> int | None:
    """Where `form` ends. The server may have changed its white space and punctuation.

    None if it is not there, as when the server has mistaken a footnote mark for a JSON list.
    """
    if not isinstance(form, str) or not form:
        return None
    if text.startswith(form, start):
        return start + len(form)
    pattern = r"\s+".join(re.sub(r"\W", r"\\W", word) for word in form.split())
    match = re.compile(pattern, re.IGNORECASE).match(text, start)
    return match.end() if match and match.end() > start else None


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)
