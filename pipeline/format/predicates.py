"""What a predicate's name says about how its values are written."""

import re
from functools import lru_cache

from pipeline.names import spelt_out, title

_YEAR = re.compile(
    r"(?<!\bper )(?<!\beach )(?<!\bof the )\b(?:year|date)\b(?! (?:count|length|total))|\bas of$"
    r"|^(?:(?:was|is|first) )?(?:founded|foundation|established|formed|built|opened|closed"
    r"|completed|dissolved|inception|born|died|released|published|created|discovered|launched"
    r"|issued)(?: in| on)?$"
)
# The last word of a predicate whose values are kinds of thing rather than names.
_KIND = re.compile(
    r"(?:\b|sub)(?:type|kind|class|category|genre|style|format|form|occupation|profession|job"
    r"|position|role|title|rank|field|discipline|interest|subject|topic|industry|sector|product"
    r"|service|instrument|ingredient|course|variation|material|surface|structure|fuel|colou?r|side"
    r"|direction|shoot|status|result|cause|ideology|sport|activity|purpose|use|function|species"
    r"|gender|derivative|input|carrie|size)s?$"
    r"|^(?:known for|stylistic origin|frequency\b.*|cause of .*|field of .*)$|\b(?:type|colou?r)\b"
)


@lru_cache(maxsize=1 << 14)
def takes_years(predicate: str) -> bool:
    """True of `foundingYear` and `date_of_birth`; false of `passengersPerYear`."""
    return bool(_YEAR.search(_words(predicate)))


@lru_cache(maxsize=1 << 14)
def takes_common_nouns(predicate: str) -> bool:
    """True of `occupation`, whose value "Cartographer" reads "cartographer"; false of `city`."""
    return bool(_KIND.search(_words(predicate)))


def _words(predicate: str) -> str:
    """The words of a predicate that is given as an IRI or as a label."""
    return spelt_out(title(predicate)).replace("-", " ").lower()
