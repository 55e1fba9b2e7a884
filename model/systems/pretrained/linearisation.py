"""Facts as the line of text that the encoder reads."""

from collections import defaultdict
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


def spelt_plainly(facts: Iterable[Labels]) -> list[Labels]:
    """For predicates that the model has never met: one fact for a list, and a clear direction.

    It would take `Lima | capital of: Peru` to mean that the capital of Lima is Peru.
    """
    values = defaultdict(list)
    for subject, predicate, object_ in facts:
        needs_verb = predicate.endswith(" of") and not predicate.startswith(("is ", "was "))
        values[subject, f"is {predicate}" if needs_verb else predicate].append(object_)
    return [
        (*key, " and ".join(filter(None, [", ".join(some[:-1]), some[-1]])))
        for key, some in values.items()
    ]
