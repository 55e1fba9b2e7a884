"""Annotation by DBpedia Spotlight, as in the paper.

`protocol` makes one request, `dispatch` keeps the servers busy and decides whose fault a failure
is, `empty_answers` notices a server that finds nothing, and `store` keeps the answers, so that no
text is sent twice.
"""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import TriplepointError
from pipeline.runtime.progress import Progress
from pipeline.runtime.web import Fault
from pipeline.sources.dbpedia.spotlight.dispatch import Dispatch
from pipeline.sources.dbpedia.spotlight.empty_answers import EmptyAnswers
from pipeline.sources.dbpedia.spotlight.protocol import Annotation, Spotlight
from pipeline.sources.dbpedia.spotlight.store import Store
from pipeline.text.phrases import without_overlaps

__all__ = ["Annotation", "Spotlight", "annotate"]

EARLY_REJECTIONS = 20
"""By how many the rejected texts may outnumber the answered ones before a shard is done."""


def annotate(
    articles: Sequence[tuple[str, str]], spotlight: Spotlight, store: Path
) -> list[list[Annotation] | None]:
    """The annotations of each (item IRI, summary), sorted and without overlaps.

    None stands for a text that every server always rejects while it answers others. Rejections
    are not stored, so a later call asks again.
    """
    answers = Store(store, spotlight)
    found = answers.read(articles)
    if not any(found.values()):
        found = {}  # as a server with no model leaves them
    # The server rejects a blank text, but what it holds is no mystery.
    found |= {text: [] for _, text in articles if not text.strip()}
    items = {text: item for item, text in articles if text not in found}
    progress = Progress("Spotlight", len(found) + len(items), unit="summaries", done=len(found))
    rejections: list[Fault] = []
    empty = EmptyAnswers()
    with Dispatch(spotlight, has_answered=not answers.is_empty()) as dispatch:
        for text, answer, url in dispatch.answers(list(items)):
            progress.advance(1)
            if isinstance(answer, Fault):
                rejections.append(answer)
                if len(rejections) > len(found) + EARLY_REJECTIONS:
                    break
            elif answer:
                found[text] = answer
                for each in (*empty.release(url), text):
                    answers.add(items[each], each, found[each])
            else:
                found[text] = []
                empty.hold(url, text)
    if len(rejections) > max(len(found), 1):
        raise TriplepointError(
            f"Spotlight at {spotlight.shown} rejected {len(rejections):,} summaries and took only "
            f"{len(found):,}. It {rejections[-1].cause}. Look at its log, or give --spotlight "
            "another server."
        )
    for text in empty.release_rest(any(found.values())):
        answers.add(items[text], text, [])
    return [_longest(found[text], text) if text in found else None for _, text in articles]


def _longest(annotations: list[Annotation], text: str) -> list[Annotation]:
    """Of two annotations that overlap, the longer stays, or else the earlier."""
    preferred = sorted(annotations, key=lambda a: (a.start - a.end, a.start))
    return without_overlaps(preferred)
