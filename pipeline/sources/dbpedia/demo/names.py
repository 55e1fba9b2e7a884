"""Invented names, joined from syllables and plain words."""

from random import Random

_STARTS = "Bal Bren Cal Čer Dor Fen Gal Hal Jor Kel Lör Mar Nor Pel Quen Ros Šar Tal Vel Wyn Zor"
_MIDDLES = "a e i o u an en il or ar es ov"
_ADJECTIVES = """Amber Bitter Broken Burning Copper Crimson Distant Drifting Endless Falling
    Frozen Gentle Glass Hidden Hollow Iron Lonely Marble Narrow Paper Quiet Restless Salt Scarlet
    Silent Sleeping Sunken Velvet Wandering Woven"""
_NOUNS = """Anchor Arrow Beacon Bell Bridge Candle Comet Compass Crow Engine Feather Ferry Garden
    Harbour Heron Kite Ladder Lantern Meadow Mirror Moth Orchard Otter Pilgrim Raven Shadow Signal
    Sparrow Tide Tower Violin Window"""

SYLLABLES = {
    "place": (_STARTS, _MIDDLES, "by dal ford gard holm mere mont stad vik wick"),
    "province": (_STARTS, _MIDDLES, "land mark via"),
    "river": (_STARTS, _MIDDLES, "da ka ne"),
    "family": (_STARTS, _MIDDLES, "berg czek dane kov lund nec quist ski ton"),
    "female": (_STARTS, "a e i", "lia na ra ssa"),
    "male": (_STARTS, "a i o", "mir n rik s"),
}


def word(kind: str, random: Random) -> str:
    """A name such as `Kelorvik`."""
    return "".join(random.choice(parts.split()) for parts in SYLLABLES[kind])


def phrase(random: Random) -> str:
    """A title such as `Paper Lantern`."""
    return " ".join(random.choice(words.split()) for words in (_ADJECTIVES, _NOUNS))
