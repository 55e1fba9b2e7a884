"""What a source held and the summaries do not: a count and a few examples for each reason."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pipeline.errors import printable
from pipeline.names import shorten
from pipeline.sources.rdf.statement import SCHEMA
from pipeline.sources.rdf.vocabulary import DC, DCT, SKOS, WD, WDT
from triplepoint.summarising.records import Unused

EXAMPLES = 5
_LONGEST_EXAMPLE = 300
PREFIXES = {SCHEMA: "schema:", WD: "wd:", WDT: "wdt:", DC: "dc:", DCT: "dcterms:", SKOS: "skos:"}

SKIPPED_LINE = "Skipped {} bad line"
NO_SUMMARY = "No summary of {} subject"
UNNAMED = "Used the identifier of {} subject"
NOT_USED = "Left out {} triple"


class Report:
    """Its size does not grow with the source's. As a string, it has a line for each reason."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        """By what happened, such as NOT_USED, and why."""
        self._examples: dict[tuple[str, str], dict[str, None]] = {}

    def add(self, what: str, reason: str, example: str) -> None:
        self.counts[what, reason] += 1
        self._remember((what, reason), [example])

    def add_triples(self, unused: Iterable[Unused]) -> None:
        for triple in unused:
            self.add(NOT_USED, triple.reason, triple.predicate)

    def update(self, other: "Report") -> None:
        self.counts.update(other.counts)
        for key, examples in other._examples.items():
            self._remember(key, examples)

    def _remember(self, key: tuple[str, str], examples: Iterable[str]) -> None:
        kept = self._examples.setdefault(key, {})
        for example in examples:
            if len(kept) <= EXAMPLES:
                kept[example] = None

    def lines(self) -> Iterator[str]:
        order = [SKIPPED_LINE, NO_SUMMARY, UNNAMED, NOT_USED]
        for what, reason in sorted(self.counts, key=lambda key: order.index(key[0])):
            count, examples = self.counts[what, reason], list(self._examples[what, reason])
            shown = [_short(example)[:_LONGEST_EXAMPLE] for example in examples[:EXAMPLES]]
            listed = ", ".join(shown + ["..."] * (len(examples) > EXAMPLES))
            head = what.format(f"{count:,}") + "s" * (count > 1)
            yield printable(f"{head} ({listed}): {reason}." if reason else f"{head}: {listed}.")

    def __str__(self) -> str:
        return "\n".join(self.lines())

    __repr__ = __str__


def _short(iri: str) -> str:
    for namespace, prefix in PREFIXES.items():
        if iri.startswith(namespace):
            return prefix + iri.removeprefix(namespace)
    return shorten(iri)
