"""Facts as the line of text that the encoder reads."""

from collections.abc import Iterable
from itertools import groupby

from model.inputs.triple_labels import Labels


def linearise(facts: Iterable[Labels]) -> str:
    """`Ada | birth place: London; field: logic. London | country: England.`

    The facts stand in the order in which to say them. A subject is named only when it changes,
    which saves a third of the tokens.
    """
    return " ".join(
        f"{subject} | "
        + "; ".join(f"{predicate}: {object_}" for _, predicate, object_ in run)
        + "."
        for subject, run in groupby(facts, key=lambda fact: fact[0])
    )
