"""Which proper names take "the"."""

import re
from functools import lru_cache

from pipeline.english.kinds import PERSON, SPECIES, WORK
from pipeline.english.words import DEMONYMS, word_set

_NAMES = re.compile(
    r"(?:United (?:States|Kingdom|Arab Emirates|Nations)(?: of .*)?|Netherlands|Philippines"
    r"|Bahamas|Maldives|Gambia|BBC|FBI|CIA|Bronx|Caribbean|Arctic|Middle East|Himalayas|Andes"
    r"|Pyrenees|Danube|Rhine|Thames|Seine|Nile|Elbe|Yangtze|Volga|Sahara|Balkans|Americas|Vatican"
    r"|(?:North|South|East|West|Mid|Central)\w* United States|River \w+"
    r"|\d+(?:st|nd|rd|th) (?!Century).*"
    r"|\d{4}(?:–\d+)? .+ .+)$"
)
# A name that ends in one of these, or whose "of" follows one.
_HEADS = word_set(
    "administration agency alliance alps archipelago army assembly association authority "
    "award basin brigade campaign championship coast commission committee confederation "
    "conference congress corporation corps council cup delta department desert division dynasty "
    "empire federation fleet force forces foundation front highlands institute islands kingdom "
    "league medal ministry mountains movement museum navy ocean orchestra organization "
    "organisation party peninsula plateau prize railroad railway range regiment republic "
    "revolution river sea service society system territory territories trust union valley war "
    "fellowship raj resistance "
    "wars coalition company canal strait gulf region zone line area"
)
_BEFORE_OF = _HEADS | word_set(
    "academy action archbishopric archdiocese "
    "bank battle bay board borough bureau canton cathedral church city college "
    "commonwealth county crown diocese district duchy faculty government house invasion isle "
    "legion library municipality office order parliament principality province school siege state "
    "treaty university"
)
# The same, even in lower case: "the Davy lamp", but not "urban area".
_COUNTED = re.compile(
    r"(?!.*['’]s? )[A-Z].* (?:line|railway|dynasty|metropolitan area|mountains|islands|range|method"
    r"|theorem|thesis|law|effect|equation|constant|conjecture|principle|process|reaction|lamp|campaign"
    r"|conflict|war|rebellion|uprising|offensive)"
)
# Names with a unique bearer, where most take "the": leagues, parties, wars and awards.
_BARE = re.compile(
    r"World War|Operation |Lake |.* (?:Creek|Brook|Run|Lake|Bay|Reservoir)$"
    r"|Major League|Minor League|Liga |Ligue |La |Serie |Segunda |Primera "
    r"|Route |Line |.* Time$|.* & |.* (?:\d\d?|[A-Z]|One|Two)$|UTC"
)
_CLUB = re.compile(r"\b(?:F\.?C|C\.?F|S\.?C|A\.?F\.?C|HC|HK|IF|IK|United|Club|[a-z]+|[A-Z]{2})\b")
_TEAM = re.compile(r".+ \w*(?:[^su]s|ous|Sox|Lightning|Avalanche|Wild|Heat|Jazz|Magic|Thunder)$")


@lru_cache(maxsize=1 << 16)
def takes_the(name: str, sort: str) -> bool:
    """For "the United States" and "the University of Iowa", but not "Harvard University"."""
    if sort in (PERSON, WORK, SPECIES) or name.startswith("The ") or not name[1:]:
        return False
    if _NAMES.match(name) or _COUNTED.fullmatch(name):
        return True
    head, of, _ = name.partition(", ")[0].replace(" for ", " of ").partition(" of ")
    words = head.lower().split() or [""]
    if of:
        return words[-1] in _BEFORE_OF
    is_proper = not head.rpartition(" ")[2].islower()
    return (
        len(words) > 1
        and words[-1] in _HEADS
        and is_proper
        and head == name
        and not _BARE.match(name)
    )


def usually_takes_the(name: str) -> bool:
    return bool(_NAMES.match(name)) or not (
        name.startswith(("The ", "the ")) or _BARE.match(name) or name in DEMONYMS
    )


def is_plural_team(name: str) -> bool:
    """Whether a team is named for its players: "the Boston Bruins", but "Arsenal"."""
    is_plural = _TEAM.match(name) and not _CLUB.search(name)
    return bool(is_plural) or name.endswith(" team")
