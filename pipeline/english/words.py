"""Word lists and the little morphology that the frames need."""

import re
from functools import lru_cache
from pathlib import Path

from pipeline.names import spelt_out


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = word_set(
    "about above across after against along among around as at before behind below between by "
    "during for from in inside into near of off on over since through to under until upon via with "
    "within"
)


def _entries(file: str) -> list[str]:
    return re.split("; |\n", Path(__file__).with_name(file).read_text("utf-8").strip())


STATES = frozenset(_entries("states.txt"))
"""States and provinces that graphs often name with no class, or with a town's."""
DEMONYMS = dict(entry.split(":") for entry in _entries("countries.txt"))
"""Each country's adjective, which is empty where none is in common use."""

_PROPER = {demonym.split()[0] for demonym in DEMONYMS.values() if demonym} | word_set(
    "African Anglican Arab Arabic Asian Baptist Baroque Bollywood Buddhist Byzantine Canadian "
    "Caribbean Catholic Celtic Chicago Christian Christianity Christmas Confucian Darwinian "
    "Delta Detroit European Formula Gaelic Gothic Hindu Internet Islam Islamic J Jesuit Jewish "
    "K Keynesian Korean "
    "Latin Lutheran Marxism Marxist Methodist Muslim Nashville Nazism Nordic Olympic "
    "Protestant Quaker Renaissance Roman Romanesque Southern Texas Victorian Western Zionism"
)
_IRREGULAR_PLURALS = {"child": "children", "person": "people", "alumnus": "alumni"}
_VOWEL_SOUND = re.compile(
    r"(?!U[A-Z])(?i:(?!uni[^nm]|u[bcfklrst][aeiou]|ukr|uga|eu|one\b|once)[aeiouáéíóöåä]|hour|hono|heir)"
    r"|[FHLMNRSX](?:[A-Z\d]|\b)|8|1[18](?:\d\d)?(?!\d)"
)


def label_words(label: str) -> list[str]:
    """`['NCAA', 'team', 'season']` for the label or local name `NCAATeamSeason`."""
    words = spelt_out(label.replace("_", " ")).split()
    return [word if word[1:].isupper() else word.lower() for word in words]


def common_noun(name: str) -> str:
    """The name without the capital that it has only as a title: `indie rock`, but `Latin pop`."""
    is_title_case = (
        name[1:].islower()
        and not re.search(r"\d|-class", name)
        and re.split("[ -]", name)[0] not in _PROPER
    )
    return name.lower() if is_title_case else name


def with_proper_capitals(words: list[str]) -> str:
    return " ".join(word.title() if word.title() in _PROPER else word for word in words)


@lru_cache(maxsize=1 << 12)
def indefinite_article(phrase: str) -> str:
    return "an" if _VOWEL_SOUND.match(phrase) else "a"


def is_plural(word: str) -> bool:
    regular = word.endswith("s") and not word.endswith(("ss", "us", "is", "ics", "ias", "series"))
    return regular or word in _IRREGULAR_PLURALS.values()


def plural(phrase: str) -> str:
    """`former members`, and `fields of work`."""
    head, rest = re.match(r"(.*?)((?: (?:of|in|for|by) .*)?)$", phrase).groups()  # type: ignore[union-attr]
    start, space, word = head.rpartition(" ")
    if word in _IRREGULAR_PLURALS:
        word = _IRREGULAR_PLURALS[word]
    elif re.search("[^aeiou]y$", word):
        word = word[:-1] + "ies"
    elif not is_plural(word) and word != "series":
        word += "es" if word.endswith(("s", "x", "ch", "sh")) else "s"
    return start + space + word + rest


def singular(phrase: str) -> str:
    irregular = {many: one for one, many in _IRREGULAR_PLURALS.items()}
    return irregular.get(phrase) or re.sub("(?<=..)ies$", "y", phrase).removesuffix("s")


def base_form(verb: str) -> str:
    """`play` for `plays`: what a plural subject takes."""
    if verb in ("is", "was", "has"):
        return {"is": "are", "was": "were", "has": "have"}[verb]
    if verb.endswith(("sses", "ches", "shes", "xes", "goes", "does")):
        return verb[:-2]
    return re.sub("(?<=..)ies$", "y", verb).removesuffix("s")
