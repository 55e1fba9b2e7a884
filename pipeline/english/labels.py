"""Frames for a predicate that `relations.txt` lacks, made from the words of its label alone."""

import re

from pipeline.english.words import PREPOSITIONS, base_form, is_plural, word_set

# Verbs that predicates are named for. Any other word that ends in "s" is taken for a plural noun.
_VERBS = word_set(
    "accepts activates affects allows amends belongs binds blocks borders builds calls carries "
    "catalyses catalyzes causes cites competes connects consumes contains contradicts controls "
    "converts covers creates crosses defines depicts describes detects develops diagnoses directs "
    "disrupts eats emits employs enables encodes exports expresses extends feeds follows funds "
    "generates governs hates holds hosts implements implies imports improves includes increases "
    "decreases indicates induces influences inhibits interacts invokes involves knows leads likes "
    "loves maintains makes manages manufactures measures mentions monitors needs offers operates "
    "opposes orbits overlaps owns participates performs plays precedes predicts prevents produces "
    "protects provides publishes reads receives recommends reduces regulates repeals replaces "
    "represents requires resembles runs sells sends serves speaks sponsors stimulates stores "
    "studies succeeds supersedes supervises supplies supports surrounds targets teaches transmits "
    "treats triggers uses visits writes"
)
_MODALS = word_set("can cannot could may might must should will")
_PARTICIPLES = word_set(
    "born bought built chosen drawn driven eaten found given grown held hidden kept known led lost "
    "made paid run seen sent set shown sold spoken sung taken taught won worn written"
)
_PAST_TENSES = word_set("bought built drew led lost made met paid sang sent sold taught won wrote")
_INTRANSITIVE = word_set(
    "appeared arrived belonged collaborated competed contributed died emigrated ended fought "
    "graduated happened lived moved occurred originated participated played resigned responded "
    "retired served starred started studied travelled traveled voted worked"
)
_ADJECTIVE = re.compile(
    r"(?:[ai]ble|ive|ous|ful|less|free|friendly|only|proof|ant|ic|al|open|ready|vegan"
    r"|vegetarian|online|alive|extinct|private|valid|safe|stable|adjacent|similar|close|next)$"
)
_UNITS = word_set(
    "seconds minutes hours days weeks months years millimetres centimetres metres meters "
    "kilometres kilometers miles feet inches grams kilograms tonnes pounds litres liters mm cm km "
    "kg mg ms percent"
)
_TIMES = re.compile(r"(?:ing|office|business) (?:hours|days)$")
_ALLOWING = {"allowed": "allow", "permitted": "permit", "accepted": "accept", "required": "require"}
COUNTING = ("number of ", "num of ", "num ")
"""How the label of a count starts."""


def split_unit(words: list[str]) -> tuple[list[str], str]:
    """`half life` and `hours` for `half life hours`, and for `half life (in hours)`."""
    unit = words[-1].strip("()")
    rest = words[:-2] if words[-2:-1] in (["in"], ["(in"]) else words[:-1]
    is_unit = unit in _UNITS and rest and rest[-1] not in PREPOSITIONS
    return (rest, unit) if is_unit and not _TIMES.search(" ".join(words)) else (words, "")


def frames_from_label(words: list[str]) -> list[str]:
    """Frames for each kind of value. Of those that fit a value, the first is the best."""
    words = [re.sub(r"[{}|*+]", "", word) or "-" for word in words]
    words[0] = words[0].strip("()") or "-"  # a frame that opens with a bracket is an aside
    noun = " ".join(words[1:] if words[0] in ("is", "was", "has") and words[1:] else words)
    return [*_for_flags(words), *_clauses(words), f"its {noun} is {{}}", f"its {noun} is {{flag}}"]


def _for_flags(words: list[str]) -> list[str]:
    """For true and for false, if the label is something that can be affirmed and denied."""
    first, label, rest = words[0], " ".join(words), " ".join(words[1:])
    if first in ("is", "was") and rest:
        copula = "be" if first == "is" else "was"
        pair = f"{copula} {rest}", f"{copula} not {rest}"
    elif first == "has" and rest:
        pair = label, f"has {'not' if _is_participle(words[1]) and not words[2:] else 'no'} {rest}"
    elif first in _VERBS and rest:
        pair = label, f"does not {base_form(first)} {rest}"
    elif first in _MODALS and rest:
        pair = label, f"{first} not {rest}".replace("can not", "cannot")
    elif (verb := _ALLOWING.get(words[-1])) and rest and "not" not in words:
        what = " ".join(words[:-1])
        pair = f"{verb}s {what}", f"does not {verb} {what}"
    elif _is_participle(words[-1]) and rest:
        pair = f"has {label}", f"does not have {label}"
    elif _is_participle(first) or _ADJECTIVE.search(words[-1]):
        pair = f"be {label}", f"be not {label}"
    else:
        return []
    return [f"{pair[0]} {{yes}}", f"{pair[1]} {{no}}"]


def _clauses(words: list[str]) -> list[str]:
    first, label, rest = words[0], " ".join(words), " ".join(words[1:])
    if first in _MODALS and rest:
        return [f"{label} {{}}"]
    if first == "has" and words[1:] and words[1] in PREPOSITIONS:
        return [f"has {{}} {rest}"]
    if words[-1] in PREPOSITIONS and not label.endswith(" as of"):
        return _with_preposition(words)
    if first in _VERBS and not words[2:]:
        return [f"{first} the {rest} {{title}}" if rest else f"{first} {{}}"]
    counting = next(filter(label.startswith, COUNTING), "")
    if is_plural(words[-1]) and (not rest or counting):
        return [f"has {{number}} {label.removeprefix(counting)}"]
    if (
        first in ("suitable", "available", "eligible")
        and len(words) == 3
        and words[1] in ("for", "on", "in")
    ):
        return [f"be {first} {words[1]} {{}}"]  # "suitable for diet"
    if not (_is_participle(first) or first in _PAST_TENSES):
        return []
    dated = f"{'' if first in _INTRANSITIVE else 'was '}{label} on {{date}}"
    if not rest:
        is_active = first in _PAST_TENSES or (first.endswith("ed") and first not in _INTRANSITIVE)
        return [dated, *[f"{first} {{name}}"] * is_active]
    # "located on terrain feature"
    split = re.fullmatch(r"(.* (?:in|on|at|to|by)) (?:the )?([a-z ]+)", label)
    placed = [f"be {split[1]} the {split[2]} {{title}}"] if split else []
    return [dated, *placed] if words[1] in PREPOSITIONS else []


def _with_preposition(words: list[str]) -> list[str]:
    copula = "was" if words[0] in ("was", "born") else "be"
    words = words[1:] if words[0] in ("is", "was") and words[1:] else words
    label, last = " ".join(words), words[-1]
    verb = words[1] if words[0].endswith("ly") and words[2:] else words[0]
    if verb in _INTRANSITIVE or (is_plural(verb) and (last != "of" or verb == "consists")):
        return [f"{label} {{}}"]
    if f"{words[0]}s" in _VERBS and last != "of":
        return [f"{words[0]}s {' '.join(words[1:])} {{}}"]
    if _is_participle(verb):
        # Something is done on a date or by somebody, but is located in or known for a thing.
        dated = [f"was {label[:-2]}on {{date}}"] if last in ("on", "in", "at") else []
        return [*dated, f"{copula} {label} {{}}"]
    is_noun = last == "of" and verb not in ("a", "an", "the", "part", *PREPOSITIONS)
    if is_noun and not _is_participle(words[-2]):
        return [f"{copula} {'an' if verb[0] in 'aeio' else 'a'} {label} {{}}"]
    return [f"{copula} {label} {{}}"]


def _is_participle(word: str) -> bool:
    return word in _PARTICIPLES or (len(word) > 4 and word[-2:] == "ed" and word[-3] != "e")
