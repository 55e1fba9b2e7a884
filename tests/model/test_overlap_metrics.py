"""Our scores against the scorers that define them."""

import random

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics.lib_ter import translation_edit_rate

from model.metrics import overlap, recipes
from model.metrics.bootstrap import Interval, rank_ranges, resample
from model.metrics.measures import value
from model.metrics.reference import meteor
from model.metrics.reference.ter import count_ter
from pipeline.errors import TriplepointError
from pipeline.format.traits import Traits


def sentences(least=1, most=14):
    return st.lists(
        st.sampled_from(["a", "b", "c", "dd", "ee"]), min_size=least, max_size=most
    ).map(" ".join)


corpora = st.lists(
    st.tuples(sentences(), st.lists(sentences(), min_size=1, max_size=3)), min_size=1, max_size=6
)
needs_meteor = pytest.mark.skipif(bool(meteor.why_absent()), reason="METEOR is not installed")


def score(pairs, names, recipe=recipes.SUMMARIES):
    outputs, references = zip(*pairs, strict=True)
    (counts,) = overlap.count_overlap([outputs], references, recipe, names)
    return [value(counts, name) for name in names]


def as_coco(pairs):
    return {i: list(p[1]) for i, p in enumerate(pairs)}, {i: [p[0]] for i, p in enumerate(pairs)}


def as_sacrebleu(pairs, pad=None):
    streams = [[refs[k] if k < len(refs) else pad for _, refs in pairs] for k in range(3)]
    return [output for output, _ in pairs], streams


@given(corpora)
def test_bleu_and_rouge_equal_the_coco_scorers(pairs):
    pytest.importorskip("pycocoevalcap")
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.rouge.rouge import Rouge

    pairs = [*pairs, ("a b c dd", ["a b c dd"])]  # COCO's BLEU is not quite zero with no match
    bleus, _ = Bleu(4).compute_score(*as_coco(pairs), verbose=0)
    rouge, _ = Rouge().compute_score(*as_coco(pairs))
    ours = score(pairs, ["bleu2", "bleu3", "bleu4", "rouge_l"])
    assert ours == pytest.approx([100 * figure for figure in [*bleus[1:], rouge]])


@given(corpora)
def test_chrf_and_padded_bleu_equal_sacrebleu(pairs):
    chrf = sacrebleu.corpus_chrf(*as_sacrebleu(pairs))
    bleu = sacrebleu.corpus_bleu(*as_sacrebleu(pairs, ""), smooth_method="none", tokenize="none")
    assert score(pairs, ["chrf", "bleu4"], recipes.WEBNLG) == pytest.approx(
        [chrf.score, bleu.score]
    )


@given(sentences(least=0), st.lists(sentences(), min_size=1, max_size=3))
def test_ter_equals_sacrebleu(output, references):
    edits = min(translation_edit_rate(output.split(), text.split())[0] for text in references)
    length = np.mean([len(text.split()) for text in references])
    assert count_ter(output, references) == (edits, pytest.approx(length))


def test_ter_equals_sacrebleu_when_phrases_move():
    draw = random.Random(0)
    for _ in range(40):
        phrases = [draw.choices("abcdefghijkl", k=draw.randint(1, 5)) for _ in range(5)]
        first, second = ([w for p in draw.sample(phrases, k) for w in p] for k in (4, 5))
        edits, _ = translation_edit_rate(first, second)
        assert count_ter(" ".join(first), [" ".join(second)])[0] == edits


@needs_meteor
def test_meteor_equals_the_coco_scorer_with_its_whole_paraphrase_table():
    from pycocoevalcap.meteor.meteor import Meteor

    pairs = [
        ("the town is located in norvia.", ["the town lies in norvia.", "a norvian town."]),
        ("an exact copy of it", ["an exact copy of it"]),
        ("she passed away in 1,990 in the usa", ["she died in 1,990 in the united states"]),
        ("he runs many big firms", ["he ran a lot of large companies"]),
        ("čorn's café ||| (a snake_case name)", ["the café of čorn – a well-known “name”"]),
        ("", ["nothing was written"]),
    ]
    tidy = recipes.SUMMARIES.normalise
    pairs = [(tidy(output), [tidy(text) for text in texts]) for output, texts in pairs]
    whole, each = Meteor().compute_score(*as_coco(pairs))
    outputs, references = zip(*pairs, strict=True)
    (counts,) = meteor.count_meteor([outputs], list(map(tuple, references)))
    assert counts[:, 16:20].sum() > 0, "some paraphrases match"
    assert meteor.meteor(counts.sum(0)) == pytest.approx(100 * whole)
    assert meteor.meteor(counts) == pytest.approx(100 * np.array(each))


@needs_meteor
def test_a_failing_java_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
    with pytest.raises(TriplepointError, match=r"METEOR failed: .*NoSuchOption"):
        meteor._ask([("a", ("a",))], tmp_path / "table.gz", progress=None)


def test_empty_outputs_score_zero():
    names = ["bleu4", "rouge_l", "chrf", "ter"]
    assert score([("", ["a b c d"])], names) == [0, 0, 0, 100]


def test_case_spacing_and_composition_do_not_count():
    written, tokenised = "Zoë (1919–2000) won 1,530 m.", "zoe\u0308 ( 1919 – 2000 ) won 1,530 m ."
    assert score([(tokenised, [written])], ["bleu4", "chrf"]) == [100, 100]


def test_the_papers_recipe_masks_numbers_on_both_sides():
    pair = "Born 0 May <year>, she won 0 in 1971.", ["Born 12 May 1950, she won 2.5 in 1980."]
    assert score([pair], ["bleu4"], recipes.MASKED_SUMMARIES) == [100]
    assert score([pair], ["bleu4"]) == [0]


def parent(output, references, table):
    names = recipes.PARENT
    (counts,) = overlap.count_overlap([[output]], [references], recipes.SUMMARIES, names, [table])
    return [value(counts, name) / 100 for name in names]


def test_parent_on_an_example_worked_by_hand():
    # Output bigrams: "ann was" and "was born" match, "born near" is not entailed, "near oslo" half.
    f, p, r = parent("Ann was born near Oslo", ["Ann was born in Oslo"], ["Ann Oslo", "Ann 1950"])
    assert p == pytest.approx((4 / 5 * 2.5 / 4 * (4 / 3) / 3 * 1 / 4) ** (1 / 4))
    assert r == pytest.approx((1 * 1 / 2 * 1 / 2 * 1e-5) ** (1 / 8) * (3 / 4) ** (1 / 2))
    assert f == pytest.approx(2 * p * r / (p + r))


def test_parent_rewards_a_fact_that_the_reference_lacks_and_not_an_invention():
    reference, table = ["Ann was born in Oslo"], ["Ann Oslo", "Ann 1950"]
    bare, true, false = (
        parent(f"Ann was born in Oslo {end}", reference, table)[0] for end in ("", "1950", "1951")
    )
    assert true > bare > false
    assert parent("", reference, table)[0] == 0


def test_parent_takes_the_best_reference():
    texts = ["Oslo is the birthplace of Ann", "Ann was born in Oslo"]
    assert parent(texts[1], texts, ["Ann Oslo"]) == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("ru", "Йошкар-Ола — город, 1,5 км.", "йошкар - ола — город , 1,5 км ."),
        ("hi", "दिल्ली भारत में है।", "दिल्ली भारत में है ।"),
        ("ja", "東京はTokyo。", "東 京 は tokyo 。"),
    ],
)
def test_other_languages_keep_their_script_and_get_no_english_meteor(language, text, tokens):
    for name in ("summaries", "webnlg-2017"):
        recipe = recipes.recipe_for(Traits(recipe=name, language=language))
        assert recipe.normalise(text) == tokens
        assert "meteor" not in recipe.measures + recipe.challenge


@given(corpora)
def test_the_2020_recipe_equals_sacrebleus_defaults(pairs):
    pairs = [*pairs, ("It's A b (c), 1.5-d.", ["It's a b (c), 1.5-d!", "Other."])]
    bleu = sacrebleu.corpus_bleu(*as_sacrebleu(pairs))
    chrf = sacrebleu.corpus_chrf(*as_sacrebleu(pairs), word_order=2)
    ours = score(pairs, ["bleu4", "chrf++"], recipes.WEBNLG_2020)
    assert ours == pytest.approx([bleu.score, chrf.score])


def test_counts_are_the_same_on_several_cores(monkeypatch):
    outputs = [f"text {n % 7} of {n}" for n in range(600)]
    references = [[f"the text {n % 5} of {n}"] for n in range(600)]
    counted = []
    for cores in "12":
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        counted += overlap.count_overlap([outputs], references, recipes.WEBNLG, ["bleu4", "ter"])
    np.testing.assert_equal(*counted)


def shares(values):
    return {"rouge": np.stack([values, np.ones_like(values)], -1)[None]}


def test_the_bootstrap_interval_is_that_of_a_mean():
    values = np.random.default_rng(1).random(400)
    low, high = Interval.of(resample([shares(values)], ["rouge_l"])["rouge_l"][0])
    assert (high - low) / 2 == pytest.approx(100 * 1.96 * values.std() / 20, rel=0.1)
    assert (high + low) / 2 == pytest.approx(100 * values.mean(), abs=0.3)


def test_pairing_finds_a_small_steady_gain_and_no_gain_in_noise():
    values = np.random.default_rng(1).random(400)
    systems = [shares(values + 0.001), shares(values), shares(values / 2)]
    assert rank_ranges(resample(systems, ["rouge_l"])["rouge_l"], False) == [(1, 1), (2, 2), (3, 3)]
    systems[0] = shares(values[::-1])
    assert rank_ranges(resample(systems, ["rouge_l"])["rouge_l"], True) == [(2, 3), (2, 3), (1, 1)]
