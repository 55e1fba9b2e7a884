"""The noun for a class, and the broad sort of thing that a noun names."""

import re
from functools import lru_cache

from pipeline.english.words import label_words, with_proper_capitals, word_set

PERSON, PLACE, GROUP, WORK, EVENT, SPECIES, THING = (
    *("person", "place", "group", "work", "event", "species", "thing"),
)
OTHER, NONE = "other", "none"
"""The sorts of an entity whose class we do not know, and of one that has no class."""

SETTLEMENTS = word_set(
    "city town village settlement hamlet municipality commune borough township suburb "
    "neighborhood neighbourhood capital parish locality"
)
REGIONS = word_set(
    "region state province territory division prefecture canton department oblast island"
)
COUNTIES = word_set("county district arrondissement raion")
VENUES = word_set(
    "stadium arena venue park ground field centre center airport base camp fort barracks rnas raf"
)

_NOUNS = {
    PERSON: word_set(
        "person human man woman player actor actress artist musician singer rapper writer author "
        "poet novelist journalist politician president minister governor senator congressman mayor "
        "chancellor ambassador monarch royalty noble king queen emperor saint bishop cleric pope "
        "priest judge lawyer scientist engineer architect philosopher athlete wrestler boxer "
        "skater skier swimmer cyclist golfer cricketer footballer racer driver rider jockey coach "
        "manager trainer referee chef comedian presenter host model playmate astronaut holder "
        "criminal character employee student teacher professor researcher director producer "
        "composer songwriter screenwriter painter sculptor photographer designer entrepreneur "
        "businessperson businessman businesswoman officer soldier diplomat physician surgeon nurse "
        "astronomer explorer inventor editor critic dancer conductor playwright farmer banker "
        "executive translator commentator filmmaker performer entertainer lecturer philanthropist "
        "agent historian leader deity god goddess customer patient founder aristocrat military"
    ),
    PLACE: SETTLEMENTS
    | REGIONS
    | COUNTIES
    | word_set(
        "place country continent area site building structure house church cathedral temple mosque "
        "castle palace tower skyscraper lighthouse monument bridge tunnel dam road highway route "
        "line junction station airport port harbour stadium arena venue park garden cemetery mall "
        "school college university institution institute academy seminary library museum "
        "theatre hospital "
        "hotel restaurant pub cafe shop prison mountain volcano range hill pass valley glacier "
        "cave crater lake sea river stream canal water diocese archdiocese mine farm lagoon "
        "reservoir reserve interest"
    ),
    GROUP: word_set(
        "organisation organization company corporation business enterprise bank airline publisher "
        "label network agency party union legislature parliament club team league band group duo "
        "orchestra unit brewery winery firm charity foundation association society"
    ),
    WORK: word_set(
        "work film movie cartoon anime manga book novel novella story poem play musical opera "
        "comic album song single soundtrack show series episode program programme sitcom game "
        "software website newspaper magazine journal article painting artwork sculpture biography "
        "autobiography memoir anthology documentary shooter"
    ),
    EVENT: word_set(
        "event conflict battle war tournament match competition championship cup race prix "
        "election festival convention conference earthquake mission olympics"
    ),
    SPECIES: word_set(
        "species taxon plant animal mammal bird fish insect reptile amphibian mollusca crustacean "
        "arachnid fungus fern moss conifer alga eukaryote bacteria grape"
    ),
    THING: word_set(
        "ship boat submarine destroyer cruiser battleship frigate corvette aircraft airliner "
        "helicopter glider fighter bomber automobile car vehicle motorcycle locomotive train "
        "rocket spacecraft weapon gun rifle pistol missile tank howitzer device engine product "
        "drug food dish beverage language"
    ),
}
_SORTS = {noun: sort for sort, nouns in _NOUNS.items() for noun in nouns}
_DEVICE = re.compile(
    r"(?<!fashion )(?<=\w )model$|(?:media|music|audio|video|cd|dvd|record) player$|device driver$"
    r"|(?:text|code|image) editor$|(?:package|file|window) manager$"
)
_AGENT = re.compile(r"\w{3,}(?:[^l]ist|alist|ician|arian|ologer|sman|swoman|maker|grapher)$")

# Classes whose names are the ontology's jargon. None: the class says nothing.
_WORDINGS = {
    **dict.fromkeys(("thing", "agent", "entity", "resource", "named individual", "concept")),
    **dict.fromkeys(("item", "unknown", "individual", "intangible")),
    "human": "person",
    "natural person": "person",
    "soccer club": "football club",
    "soccer player": "footballer",
    "soccer manager": "football manager",
    "soccer league": "football league",
    "soccer tournament": "football tournament",
    "soccer club season": "football club season",
    "golf player": "golfer",
    "musical artist": "musician",
    "music group": "band",
    "military person": "member of the military",
    "route of transportation": "transport route",
    "mean of transportation": "means of transport",
    "societal event": "event",
    "royalty": "member of a royal family",
    "religious": "religious figure",
    "software": "piece of software",
    "legislation": "piece of legislation",
    "mollusca": "mollusc",
    "bacteria": "bacterium",
    "grand prix": "Grand Prix",
    "formula one racer": "Formula One driver",
    "race horse": "racehorse",
    "olympics": "Olympic Games",
}
_WHERE = re.compile(r" (?:in|of) (?:the )?[A-Z].*")
_OPAQUE = re.compile(r"^[A-Za-z]{0,3}[ _-]?\d+$|\d{6}|/")


@lru_cache(maxsize=1 << 12)
def class_noun(label: str) -> str | None:
    """`baseball player` for the class `BaseballPlayer`. None if it names no kind, as `Q5`."""
    if not label.strip("_ ") or _OPAQUE.search(label):
        return None
    # A label with spaces was written for people, and its capitals may be meant.
    is_phrase = " " in label and not label.istitle()
    is_name = label[1:2].isupper() or label.partition(" ")[2][:1].isupper()  # "Star Trek film"
    noun = label[0].lower() + label[1:] if is_phrase and not is_name else label
    # Wikidata's "state capital in Germany" and "colonial colleges"
    words = _WHERE.sub("", noun).split() if is_phrase else label_words(label)
    words[-1] = words[-1][:-1] if words[-1][-1] == "s" and words[-1][:-1] in _SORTS else words[-1]
    return _WORDINGS.get(" ".join(words).lower(), with_proper_capitals(words))


@lru_cache(maxsize=1 << 14)
def head_word(noun: str) -> str:
    """`city` for `city of Japan`."""
    head = re.split(r" (?:of|in|with|for|to|by) ", noun)[0].lower()
    return re.split("[ -]", head)[-1]


@lru_cache(maxsize=1 << 14)
def sort_of(noun: str | None) -> str:
    if not noun:
        return NONE
    word = head_word(noun)
    if _DEVICE.search(noun.lower()):
        return THING
    if word == "piece":  # of software
        return _SORTS.get(noun.rpartition(" ")[2], OTHER)
    if word in ("member", "figure"):  # of the military
        return PERSON
    return _SORTS.get(word) or (PERSON if _AGENT.match(word) else OTHER)
