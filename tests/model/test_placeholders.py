from random import Random

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from model.inputs.placeholders import Placeholder, draws, fill, templates
from model.system import Generation
from pipeline.format.tokens import token_text
from tests.model.baseline_rows import CLASSES, LEXICON, row, table

ADA = row(
    "Ada Quill (poet)",
    ("birthDate", "1919-07-10"),
    ("birthPlace", "Elm, Norland"),
    ("nationality", "Norland"),
    ("Salt Songs", "author", "Ada Quill (poet)"),
    target="<item> ( born [ext_2] in [ext_4] ) , a [ext_6] poet , wrote [ext_7] .",
)
TOWN = "<dbo:birthPlace object dbo:Town 1>"


def template(example):
    return templates(table(example), LEXICON.q)[0].as_py()


def text(tokens, example, seed=0):
    return Generation.of(fill(tokens, example, LEXICON, Random(seed))).text


def test_rare_entities_and_literals_become_placeholders_and_frequent_entities_tuples():
    assert [token for token in template(ADA) if " " in token] == [
        "<dbo:birthDate object <date> 2>",
        "<dbo:birthPlace object dbo:Town 2>",
        "(dbr:Norland, Norlandic)",
        "<dbo:author subject unknown_type 1>",
    ]


def test_a_template_is_filled_from_another_input_in_the_same_forms():
    other = row("Bo Reed", ("birthPlace", "Oakby"), ("birthDate", "1950-05-03"))
    assert text(template(ADA), other) == (
        "Bo Reed (born May 3, 1950 in Oakby), a Norlandic poet, wrote <author>."
    )


def test_a_filled_word_names_its_slot_and_triple():
    words = fill(template(ADA), ADA, LEXICON, Random(0))
    assert [(w.slot, w.triple) for w in words if w.slot] == [(2, 1), (4, 2), (7, 4)]


def test_the_wanted_class_comes_first_and_no_triple_returns_while_another_is_unused():
    example = row("Bo", ("birthPlace", "Fenn"), ("deathPlace", "Oakby"), ("birthPlace", "Oakby"))
    for seed in range(10):
        assert text([TOWN] * 3, example, seed) == "Oakby Fenn Oakby"


def test_the_seed_chooses_between_equal_triples():
    example = row("Bo", ("birthPlace", "Oakby"), ("birthPlace", "Elm, Norland"))
    assert {text([TOWN], example, seed) for seed in range(20)} == {"Oakby", "Elm, Norland"}


def test_draws_depend_on_the_input_and_the_seed():
    assert draws(ADA, 1).random() == draws(dict(ADA), 1).random()
    assert len({draws(r, seed).random() for r in (ADA, row("Bo")) for seed in (0, 1)}) == 4


def test_sliced_and_chunked_tables_give_each_row_its_own_template():
    rows = [row("Bo", ("home", "Oakby"), target="at [ext_1]"), row("Cy", target="<item>"), ADA]
    pieces = pa.concat_tables([table(ADA, *rows[:2]).slice(1), table(rows[2])])
    assert templates(pieces, 2).to_pylist() == [template(example) for example in rows]
    assert templates(table(*rows).slice(2), 2).to_pylist() == [template(ADA)]
    assert len(templates(table(), 2)) == 0


@given(st.lists(st.sampled_from([*CLASSES, "1919-07-10", "1950-05"]), min_size=1), st.data())
def test_a_template_gives_back_its_own_summary(objects, data):
    example = row("Bo", *((f"property{n}", name) for n, name in enumerate(objects)))
    copies = [f"[ext_{n}]" for n, form in enumerate(example["slots"], 1) if form]
    target = data.draw(st.lists(st.sampled_from([*copies, "<item>", "and"])))
    tokens = template(example | {"target_with_tuples": target})
    words = fill(tokens, example, LEXICON, Random(0))
    assert [word.text for word in words] == [token_text(t, "Bo", example["slots"]) for t in target]
    assert all(found.token == token for token in tokens if (found := Placeholder.parse(token)))
