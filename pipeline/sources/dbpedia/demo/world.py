"""The facts of the demo world: six countries, with their places, people and works."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from typing import Any

from pipeline.sources.dbpedia.demo import names, prose
from pipeline.sources.dbpedia.demo.dump import Thing, Year

# Name, demonym, currency, and whether its dates start with the day.
COUNTRIES = (
    ("Veloria", "Velorian", "florin", True),
    ("Ostrany", "Ostranian", "crown", True),
    ("Kaldmark", "Kaldish", "mark", True),
    ("Tessaro", "Tessarine", "ducat", True),
    ("Brevonia", "Brevonian", "dollar", False),
    ("Lúmeria", "Lúmerian", "peso", False),
)
JOBS = {
    "Actor": "Actor",
    "Person": "Film director",
    "MusicalArtist": "Singer",
    "Writer": "Novelist",
}
SCIENCES = ("Astronomer", "Botanist", "Chemist", "Geologist")
POSITIONS = ("Goalkeeper", "Defender", "Midfielder", "Forward")
FILM_GENRES = ("Comedy", "Drama", "Thriller", "Adventure", "Horror")
MUSIC_GENRES = ("Folk", "Jazz", "Pop", "Punk", "Rock")
SETTLEMENTS = (("Village", 80, 2_000), ("Town", 2_000, 40_000), ("City", 40_000, 900_000))
PRONOUNS = {"female": ("She", "she", "her"), "male": ("He", "he", "his")}


@dataclass
class Land:
    """A country, and what has been invented in it so far."""

    country: Thing
    day_first: bool
    provinces: list[Thing]
    towns: list[Thing] = field(default_factory=list)
    clubs: list[Thing] = field(default_factory=list)
    bands: list[Thing] = field(default_factory=list)


class World:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self._things: dict[str, Thing] = {}
        # Entities that the abstracts mention although no triple holds them.
        nouns = ("film", "novel", "album", "river", "sea")
        self._common = {noun: self.noun(noun.title()) for noun in nouns}
        forms = {"": "football", "player": "footballer"}
        self._common["football"] = self.thing("Association football", forms=forms)
        for country in COUNTRIES:
            self._populate(*country)

    @property
    def things(self) -> list[Thing]:
        return list(self._things.values())

    def _populate(self, name: str, demonym: str, currency: str, day_first: bool) -> None:
        country = self.thing(name, "Country", forms={"adjective": demonym})
        land = Land(country, day_first, [self.province() for _ in range(4)])
        land.towns = [self.settlement(land) for _ in range(85)]
        land.clubs = [self.club(land, town) for town in land.towns[:28]]
        land.bands = [self.band(land) for _ in range(35)]
        makers: dict[Callable[[Land], object], int] = {
            **{self.river: 20, self.album: 35, self.film: 45, self.footballer: 55},
            **{self.singer: 40, self.writer: 35, self.scientist: 35},
        }
        for make, count in makers.items():
            for _ in range(count):
                make(land)
        facts = {"demonym": demonym, "longName": f"Republic of {name}", "capital": land.towns[0]}
        self.describe(country, land, facts | {"currency": self.noun(currency.title())})
        self._oddities(land)

    def _oddities(self, land: Land) -> None:
        """What real dumps hold too: a redirect chain, and articles that a build must drop."""
        name = land.country.title
        republic = self.thing(f"Republic of {name}", redirect=land.country)
        land.towns[-1].facts["country"] = self.thing(f"{name} (country)", redirect=republic)
        no_triples = f"The history of {name} is short. It was made up for this demo."
        self.thing(f"History of {name}", abstract=no_triples)
        land.towns[-2].abstract = "This place is seldom named. Few maps show it."

    # Places

    def province(self) -> Thing:
        name = names.word("province", self.random)
        return self.thing(f"{name} Province", "AdministrativeRegion", forms={"short": name})

    def settlement(self, land: Land) -> Thing:
        kind, fewest, most = self.random.choice(SETTLEMENTS)
        province, name = self.random.choice(land.provinces), names.word("place", self.random)
        town = self.new(name, f"{name}, {province.forms['short']}", kind)
        facts = {
            "country": land.country,
            "isPartOf": province,
            "type": self.noun(kind),
            "populationTotal": self.random.randrange(fewest, most),
            "foundingYear": self.maybe(self.year(1200, 1900)),
            "elevation": self.maybe(self.random.randrange(5, 900)),
            "postalCode": self.maybe(str(self.random.randrange(10_000, 99_999))),
        }
        return self.describe(town, land, facts)

    def river(self, land: Land) -> Thing:
        name = names.word("river", self.random)
        facts = {
            "country": land.country,
            "length": self.random.randrange(12, 700),
            "sourceRegion": self.random.choice(land.provinces),
            "mouthPlace": self.random.choice(land.towns),
            "mouthElevation": 0,
        }
        return self.describe(self.thing(f"{name} (river)", "River"), land, facts)

    # Clubs, bands and works

    def club(self, land: Land, town: Thing) -> Thing:
        short = f"{town.name} {self.random.choice(('Athletic', 'Rovers', 'United', 'Wanderers'))}"
        club = self.thing(f"{short} FC", "SoccerClub", forms={"short": short})
        division = self.random.choice(("Premier League", "Second Division"))
        ground = self.thing(f"{names.word('family', self.random)} Park", "Stadium")
        facts = {
            "country": land.country,
            "city": town,
            "foundingYear": self.year(1880, 1990),
            "league": self.thing(f"{land.country.forms['adjective']} {division}", "SoccerLeague"),
            "ground": self.maybe(ground),
            "capacity": self.random.randrange(10, 400) * 100,
        }
        return self.describe(club, land, facts)

    def band(self, land: Land) -> Thing:
        name, start = f"The {names.phrase(self.random)}s", self.year(1960, 2005)
        facts = {
            "country": land.country,
            "hometown": self.random.choice(land.towns),
            "genre": self.genre(MUSIC_GENRES, "music"),
            "activeYearsStartYear": start,
            "activeYearsEndYear": self.maybe(self.year(start.year + 2, start.year + 11)),
            "recordLabel": self.maybe(self.record_label(land)),
        }
        return self.describe(self.work(name, land, "Band"), land, facts)

    def album(self, land: Land) -> Thing:
        band = self.random.choice(land.bands)
        facts = {
            "artist": band,
            "genre": band.facts["genre"],
            "country": land.country,
            "releaseDate": self.day(1965, 2016),
            "recordLabel": self.record_label(land),
        }
        return self.describe(self.work(names.phrase(self.random), land, "Album"), land, facts)

    def film(self, land: Land) -> Thing:
        """A film, with the director and the star at whom its triples point."""
        film = self.work(f"The {names.phrase(self.random)}", land, "Film")
        facts = {
            "country": land.country,
            "genre": self.genre(FILM_GENRES, "(genre)"),
            "director": self.person(land, "Person", {}, work=self.maybe(film, 0.8)),
            "starring": self.person(land, "Actor", {}, work=self.maybe(film, 0.8)),
            "releaseDate": self.day(1975, 2016),
            "location": self.maybe(self.random.choice(land.towns)),
        }
        return self.describe(film, land, facts)

    def work(self, name: str, land: Land, kind: str) -> Thing:
        return self.new(name, f"{name} ({land.country.forms['adjective']} {kind.lower()})", kind)

    def record_label(self, land: Land) -> Thing:
        return self.thing(f"{self.random.choice(land.towns[:8]).name} Records", "RecordLabel")

    # People

    def singer(self, land: Land) -> Thing:
        band = self.random.choice(land.bands)
        facts = {"genre": band.facts["genre"], "associatedBand": self.maybe(band, 0.7)}
        return self.person(land, "MusicalArtist", facts)

    def writer(self, land: Land) -> Thing:
        book = self.work(f"Song of the {names.phrase(self.random)}", land, "Book")
        prize = self.thing(f"{land.towns[0].name} Book Prize")
        return self.person(land, "Writer", {"notableWork": book, "award": self.maybe(prize)})

    def scientist(self, land: Land) -> Thing:
        town = self.random.choice(land.towns[:6])
        facts = {
            "occupation": self.noun(self.random.choice(SCIENCES)),
            "almaMater": self.thing(f"University of {town.name}", "University"),
            "award": self.maybe(self.thing(f"{land.towns[1].name} Medal")),
        }
        return self.person(land, "Scientist", facts)

    def footballer(self, land: Land) -> Thing:
        facts = {
            "birthDate": self.day(1980, 1999),
            "deathDate": None,
            "team": self.random.choice(land.clubs),
            "position": self.genre(POSITIONS, "(association football)"),
            "number": self.maybe(self.random.randrange(1, 40)),
        }
        return self.person(land, "SoccerPlayer", facts)

    def person(self, land: Land, kind: str, facts: dict[str, Any], **words: object) -> Thing:
        gender = self.random.choice(("female", "male"))
        first, middle, last = (names.word(k, self.random) for k in (gender, gender, "family"))
        born, dead = self.day(1900, 1960), self.random.random() < 0.35
        life: dict[str, Any] = {
            "gender": self.thing(gender.title()),
            "birthDate": born if dead else self.day(1940, 1990),
            "deathDate": self.day(born.year + 45, 2016) if dead else None,
            "birthPlace": self.random.choice(land.towns),
            "nationality": land.country,
            "occupation": self.noun(JOBS[kind]) if kind in JOBS else None,
            **facts,
        }
        words |= dict(zip(("They", "they", "their"), PRONOUNS[gender], strict=True))
        words["job"] = life["occupation"] and format(life["occupation"], gender)
        words["item"] = self.maybe(f"{first} {middle} {last}", 0.25)
        person = self.new(f"{first} {last}", f"{first} {last} (born {born.year})", kind)
        return self.describe(person, land, life, **words)

    # Parts

    def thing(self, title: str, kind: str | None = None, **details: Any) -> Thing:
        """The thing with this title, made on first use."""
        return self._things.setdefault(title, Thing(title, kind, **details))

    def new(self, title: str, longer_title: str, kind: str) -> Thing:
        """A new thing. As on Wikipedia, it takes the longer title if the short one is taken."""
        return self.thing(longer_title if title in self._things else title, kind)

    def noun(self, title: str) -> Thing:
        female = {"female": "actress"} if title == "Actor" else {}
        return self.thing(title, forms={"": title.lower(), **female})

    def genre(self, genres: tuple[str, ...], suffix: str) -> Thing:
        name = self.random.choice(genres)
        return self.thing(f"{name} {suffix}", forms={"": name.lower()})

    def describe(self, thing: Thing, land: Land, facts: dict[str, Any], **words: object) -> Thing:
        thing.facts = _present(facts)
        words = {**self._common, "item": thing.name, **_present(words)}
        thing.abstract = prose.abstract(thing, words, land.day_first, self.random)
        return thing

    def maybe(self, value: object, chance: float = 0.5) -> object:
        return value if self.random.random() < chance else None

    def year(self, first: int, end: int) -> Year:
        return Year(self.random.randrange(first, end))

    def day(self, first: int, end: int) -> date:
        return date(first, 1, 1) + timedelta(self.random.randrange((end - first) * 365))


def _present(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
