"""Frames for a predicate that `relations.txt` lacks, made from the words of its label alone."""

import re

from pipeline.english.words import PREPOSITIONS, is_plural, word_set

# Verbs that predicates are named for. Any other word that ends in "s" is taken for a plural noun.
_VERBS = word_set(
    "belongs competes participates "
    "accepts activates affects allows binds blocks borders builds calls carries catalyses "
    "catalyzes causes cites connects consumes contains contradicts controls converts covers "
    "creates crosses defines depicts describes detects develops diagnoses directs disrupts eats "
    "emits employs enables encodes exports expresses extends feeds follows funds generates governs "
    "hates holds hosts implements implies imports improves includes increases decreases indicates "
    "induces influences inhibits invokes involves knows leads likes loves maintains makes manages "
    "manufactures measures mentions monitors needs offers operates opposes orbits "
    "overlaps owns performs "
    "plays precedes predicts prevents produces protects provides publishes reads receives "
    "recommends reduces regulates replaces represents requires resembles runs sells sends serves "
    "speaks sponsors stimulates stores studies succeeds supersedes supervises supplies supports "
    "surrounds targets teaches transmits treats triggers uses visits writes"
)
_PARTICIPLES = word_set(
    "born bought built chosen drawn driven eaten found given grown held hidden kept known led lost "
    "made paid run seen sent set shown sold spoken sung taken taught won worn written"
)
_INTRANSITIVE = word_set(
    "appeared arrived belonged collaborated competed contributed died emigrated ended fought "
    "graduated happened lived moved occurred originated participated played resigned responded "
    "retired served starred started studied travelled traveled voted worked"
)
_ADJECTIVE = re.compile(
    r"(?:ed|[ai]ble|ive|ous|ful|less|free|friendly|only|proof|ant|ent|ic|al|open|ready|vegan"
    r"|vegetarian|online|alive|extinct|private|valid|safe|stable|adjacent|similar|close|next)$"
)
_UNITS = word_set(
    "seconds minutes hours days weeks months years millimetres centimetres metres meters "
    "kilometres kilometers miles feet inches grams kilograms tonnes pounds litres liters mm cm km "
    "kg mg ms percent"
)


def split_unit(words: list[str]) -> tuple[list[str], str]:
    """`half life` and `hours` for `half life hours`, and for `half life (in hours)`."""
    unit = words[-1].strip("()")
    rest = words[:-2] if words[-2:-1] in (["in"], ["(in"]) else words[:-1]
    is_unit = unit in _UNITS and rest and rest[-1] not in PREPOSITIONS
    return (rest, unit) if is_unit else (words, "")


def frames_from_label(words: list[str]) -> list[str]:
    """Frames for each kind of value. Of those that fit a value, the first is the best."""
    words = [word.strip("{}|") or "-" for word in words]
    first, label, rest = words[0], " ".join(words), " ".join(words[1:])
    if first in ("is", "was") and rest:
        copula = "be" if first == "is" else "was"
        noun = words[-1] == "of" and words[1] not in ("a", "an", "the", "part")
        article = "a " if noun and not _is_participle(words[1]) else ""
        return [
            *_yes_or_no(copula, rest),
            f"{copula} {article}{rest} {{}}" if words[-1] in PREPOSITIONS else _possessive(rest),
        ]
    if first == "has" and words[1:2] and words[1] in PREPOSITIONS:
        return [*_yes_or_no("be", f"marked as {label}"), f"has {{}} {rest}"]
    if first == "has" and rest:
        return [f"has {rest} {{yes}}", f"has no {rest} {{no}}", _possessive(rest)]
    is_adjective = _ADJECTIVE.search(words[-1]) or _is_participle(words[-1])
    flags = _yes_or_no("be", label) if is_adjective else _yes_or_no("be", f"marked as {label}")
    return [*flags, *_clauses(words), _possessive(label)]


def _clauses(words: list[str]) -> list[str]:
    first, last, label = words[0], words[-1], " ".join(words)
    if words[:2] == ["number", "of"] and words[2:]:
        return [f"has {{number}} {' '.join(words[2:])}"]
    if last in PREPOSITIONS and not label.endswith(" as of"):
        if first in _INTRANSITIVE or (is_plural(first) and (last != "of" or first == "consists")):
            return [f"{label} {{}}"]
        if f"{first}s" in _VERBS and last != "of":
            return [f"{first}s {' '.join(words[1:])} {{}}"]
        if _is_participle(first):
            # Something is done on a date or by somebody, but is located in or known for a thing.
            dated = [f"was {label[:-2]}on {{date}}"] if last in ("on", "in", "at") else []
            return [*dated, f"be {label} {{}}"]
        if first in PREPOSITIONS or last != "of" or _is_participle(words[-2]):
            return [f"be {label} {{}}"]
        return [f"be {'an' if first[0] in 'aeio' else 'a'} {label} {{}}"]
    if _is_participle(first) and (
        split := re.fullmatch(r"(.* (?:in|on|at|to|by)) ([a-z ]+)", label)
    ):
        # "located on terrain feature"
        return [
            f"was {label} on {{date}}",
            f"be {split[1]} the {split[2].removeprefix('the ')} {{title}}",
        ]
    if first in _VERBS:
        return [
            f"{label} {{}}" if len(words) == 1 else f"{first} the {' '.join(words[1:])} {{title}}"
        ]
    if _is_participle(first) and PREPOSITIONS.issuperset(words[1:2]):
        return [f"{'' if first in _INTRANSITIVE else 'was '}{label} on {{date}}"]
    if is_plural(last) and len(words) == 1:
        return [f"has {{number}} {label}"]
    return []


def _is_participle(word: str) -> bool:
    return word in _PARTICIPLES or (len(word) > 4 and word[-2:] == "ed" and word[-3] != "e")


def _possessive(noun: str) -> str:
    return f"its {noun} is {{}}"


def _yes_or_no(copula: str, phrase: str) -> list[str]:
    return [f"{copula} {phrase} {{yes}}", f"{copula} not {phrase} {{no}}"]
