"""What kind of corpus this is. Behaviour follows from these facts, never from a corpus's name."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Traits:
    complete_texts: bool = False
    """Each text says all its triples and nothing else, as in WebNLG."""
    chains: bool = False
    """An input may go on from the item's neighbours, so that not every triple holds the item."""
    recipe: str = "summaries"
    """How texts are normalised and scored: a name in `model.metrics.recipes`."""
    licence: str | None = None
    """The dataset card's identifier for it. None where the source states none."""
    language: str = "en"
    """The texts' language, as an ISO 639 code."""
    incoming: bool = False
    """An input also holds triples that lead to the item, as in the paper. Else, only its own."""
    replicates: str | None = None
    """Which of the paper's corpora it rebuilds, `full` or `biographies`. Their figures apply."""
    text_field: str | None = None
    """The column or predicate that the user named as holding the texts. It is never a fact."""

    @classmethod
    def of_format_1(cls, corpus_name: str) -> "Traits":
        """Format 1 stored no traits, so they follow from the corpus's name."""
        if corpus_name == "webnlg":
            return WEBNLG_2017
        return replace(WIKIPEDIA, incoming=True, replicates=corpus_name)


WIKIPEDIA = Traits(licence="cc-by-sa-3.0")
WEBNLG_2017 = Traits(True, True, "webnlg-2017", "cc-by-nc-sa-4.0")
