"""Telling a text with no entities from a server that finds none in any text."""

from collections import defaultdict

from pipeline.errors import TriplepointError
from pipeline.runtime.web import without_password

MOST_IN_A_ROW = 100
MOST_WITH_NO_HIT = 20
"""The most empty answers to tolerate from a server that found nothing in a whole shard."""


class EmptyAnswers:
    """Holds each server's answers of "no hits" until it shows that it can find something."""

    def __init__(self) -> None:
        self._held: dict[str, list[str]] = defaultdict(list)
        self._working: set[str] = set()

    def hold(self, url: str, text: str) -> None:
        self._held[url].append(text)
        if len(self._held[url]) >= MOST_IN_A_ROW:
            raise self._error(url)

    def release(self, url: str) -> list[str]:
        """The texts that may be stored as empty, now that the server has had a hit."""
        self._working.add(url)
        return self._held.pop(url, [])

    def release_rest(self, any_hit: bool) -> list[str]:
        """The same at the end of a shard. `any_hit` counts other servers and stored answers."""
        for url, texts in self._held.items():
            if url not in self._working and len(texts) > (MOST_WITH_NO_HIT if any_hit else 1):
                raise self._error(url)
        return [text for url in self._working for text in self._held.pop(url, [])]

    def _error(self, url: str) -> TriplepointError:
        return TriplepointError(
            f"Spotlight at {without_password(url)} found no entity in {len(self._held[url])} "
            "summaries in a row. Check that its model has loaded, and that --confidence and "
            "--support are not too high. Then run the same command: no such answer was kept."
        )
