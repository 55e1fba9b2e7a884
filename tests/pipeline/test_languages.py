import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import TriplepointError
from pipeline.format import literals
from pipeline.format.slots import Entity, Lexicon, Slotter, Triple
from pipeline.format.tokens import detokenise
from pipeline.languages import check_language, month_names
from pipeline.names import DBO, XSD, resource, title
from pipeline.sources.dbpedia.dumps.catalogue import locate, server_paths
from pipeline.text.sentences import first_two
from pipeline.text.words import tokenise


@pytest.mark.parametrize(
    ("language", "summary", "third"),
    [
        (
            "de",
            "Roe wurde am 5. März 1884 geboren. Im 20. Jahrhundert war sie 3. Vorsitzende.",
            "Ihr",
        ),
        ("de", "Roe spielt in der 2. Bundesliga. Seine Rückennummer ist 12.", "Er"),
        ("ru", "А. С. Роев родился в 1799 г. в г. Москве. Он умер в 1837 г.", "Его"),
        ("fr", "M. Roe est né en 50 av. J.-C. à Rome. Il est poète.", "Elle"),
        ("oc", "Roe es un poèta. Nasquèt a Tolosa.", "Son"),
    ],
)
def test_an_abstract_is_cut_by_its_languages_rules(language, summary, third):
    assert first_two(f"{summary} {third} x y z. {third} z.", language) == summary


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [
        ("de", "Roe (5. März 1884 – 2. Mai 1950) schrieb z.B. „Das Haus“, 1910–1912.", "5."),
        ("ru", "Москва — столица, а «Роев» — из Нью-Йорка.", "«"),
        ("fr", "L'eau d'Évian est « plate » : elle coule.", "d'"),
    ],
)
def test_words_are_split_and_joined_by_their_languages_rules(language, text, word):
    words = tokenise(pa.array([text]), language)[0].as_py()
    assert word in words
    assert detokenise(words, language) == text


@pytest.mark.parametrize(
    ("language", "literal", "datatype", "slots"),
    [
        ("de", "1884-03-05", "date", ["5. März 1884", "5.3.1884"]),
        ("ru", "1884-03-05", "date", ["5 марта 1884", "05.03.1884"]),
        ("es", "1884-03", "gYearMonth", ["marzo de 1884", "1884"]),
        ("de", "-0044-03-15", "date", ["44 v. Chr.", "-044-03-15"]),
        ("de", "1530.5", "double", ["1.530,5", "1530,5"]),
        ("ru", "15300", "integer", ["15 300", "15300"]),
    ],
)
def test_the_lexicons_language_writes_dates_and_numbers(language, literal, datatype, slots):
    slotter = Slotter(Lexicon(q=2, e_max=9, language=language), {})
    assert slotter.fill("item", [Triple("item", "p", literal, XSD + datatype)])[1] == slots


@given(st.from_regex(r"(-?[0-9]{1,4}|-)-[01][0-9](-[0-3][0-9])?", fullmatch=True))
def test_any_date_can_be_read_in_another_language(text):
    forms = literals.read(text, XSD + "date", "de").forms.values()
    assert all(form and " BC" not in form for form in forms)


def test_a_chapters_iri_spells_its_title_and_a_german_noun_keeps_its_capital():
    iri = resource("AC/DC", "de")
    assert (iri, title(iri)) == ("http://de.dbpedia.org/resource/AC/DC", "AC/DC")
    triple = Triple("item", DBO + "occupation", resource("Maler", "de"))
    slotter = Slotter(Lexicon(q=2, e_max=9, language="de"), {triple.object: Entity()})
    assert slotter.fill("item", [triple])[1] == ["Maler", None]


def test_month_names_come_in_each_inflection():
    assert {"март", "марта"} <= set(month_names("ru"))


@pytest.mark.parametrize(("language", "cause"), [("german", "ISO 639"), ("ja", "without spaces")])
def test_a_language_that_cannot_be_built_is_refused(language, cause):
    with pytest.raises(TriplepointError, match=cause):
        check_language(language)


def test_a_chapters_dumps_are_found_and_another_language_is_pointed_out(tmp_path):
    for path in server_paths("de"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).touch()
    assert locate(tmp_path, "de")["labels"] == tmp_path / "core-i18n/de/labels_de.ttl.bz2"
    with pytest.raises(TriplepointError, match="give --language de"):
        locate(tmp_path)
