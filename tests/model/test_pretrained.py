import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("ctranslate2")

import torch
from safetensors.torch import load_file

from model.export import export_run
from model.planning.roles import has_wrong_role, takes_predicate_for_class
from model.run import Run, train
from model.systems.pretrained.batches import TokenisedPairs
from model.systems.pretrained.consensus import by_consensus
from model.systems.pretrained.fine_tuning import fine_tune, load_backbone
from model.systems.pretrained.linearisation import linearise
from model.systems.pretrained.mending import mended
from model.systems.pretrained.network import Network
from model.systems.pretrained.ordering import Ordering
from model.systems.pretrained.pairs import Pair, read_pairs
from model.systems.pretrained.settings import PRESETS
from model.systems.pretrained.spelling import Speller, restore
from model.systems.pretrained.verb_phrases import with_verb
from model.systems.pretrained.words import WordSplitter
from model.systems.pretrained.writer import BACKBONE, WRITER, Draft, Writer
from model.training.checkpoint import BEST
from pipeline.english.facts import describe
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple
from pipeline.format.tokens import detokenise
from tests.inputs import source
from tests.model.tiny_models import tokeniser, write_backbone
from triplepoint import summarise

SPELLER = Speller(tokeniser().backend_tokenizer)
TOWNS = {"Oz": "Ur", "Al": "Yo", "Be": "Ka"}
PAIRS = [Pair([(town, "in", land)], f"{town} in {land}.") for town, land in TOWNS.items()]


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return write_backbone(tmp_path_factory.mktemp("t5"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("pairs")
    for split in ("train", "validation", "test"):
        records = [{"triples": pair.facts, "text": pair.text} for pair in PAIRS]
        (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, records)))
    options = "--source", folder, "--out", f"{folder}-corpus", "--cache", f"{folder}-cache"
    command("luigi", "--module", "tasks", "BuildPairsCorpus", *options)
    return CorpusFolder(f"{folder}-corpus")


def test_a_subject_is_named_only_when_it_changes():
    facts = [("Ada", "field", "logic"), ("Ada", "home", "Bree"), ("Bree", "country", "Norvia")]
    assert linearise(facts) == "Ada | field: logic; home: Bree. Bree | country: Norvia."


@given(st.lists(st.text("aLłó東京Ж{</s>😀 -.", min_size=1, max_size=6), max_size=6))
def test_any_name_survives_the_tokeniser(names):
    source = " ".join(" ".join(["Lo Łó Łò", *names]).split())
    stand_ins = SPELLER.stand_ins(source)
    tokens = SPELLER.tokeniser.encode(SPELLER.respell(source, stand_ins)).ids
    assert restore(SPELLER.tokeniser.decode(tokens), stand_ins) == source


def test_the_order_is_learnt_by_predicate_and_by_link():
    birth, death, land = ("A", "birth", "B"), ("A", "death", "C"), ("B", "country", "D")
    ordering = Ordering.learn([[birth, land, death], [birth, death]] * 30)
    assert ordering.best([death, land, birth], 1)[0][1] == [birth, land, death]
    chain = [("X", "new", "Y"), ("Y", "newer", "Z")]
    (likely, first), (unlikely, _) = ordering.best(chain[::-1], 5)
    assert first == chain and np.exp([likely, unlikely]).sum() == pytest.approx(1)


def test_consensus_passes_over_a_likely_outlier():
    drafts = [
        Draft("Z is in Z.", -0.3),
        Draft("Oz is in Ur.", -0.32),
        Draft("Oz is in Ur now.", -0.33),
    ]
    assert by_consensus(drafts, 0)[0] == "Z is in Z."
    assert by_consensus(drafts, 1)[0] == "Oz is in Ur."


def test_names_link_to_their_triples_and_no_gender_is_guessed():
    triples = [
        InputTriple(s, p, o, None, "object", None, s, o)
        for s, p, o in [("Tull_F.C.", "coach", "Ida_J._Holm"), ("Ida_J._Holm", "home", "Bree")]
    ]
    splitter = WordSplitter(Input("Tull_F.C.", "Tull F.C.", None, triples, ["Ida J. Holm", "Bree"]))
    text = "Ida J. Holm coaches Tull F.C. (1.5 m, U.S. style). His home is Bree."
    words = splitter.words(text, {"his"})
    assert detokenise(word.text for word in words) == text.replace("His", "Ida J. Holm's")
    assert {w.text: w.triple for w in words if w.triple} == {"Ida J. Holm": 1, "Bree": 2}
    assert sum(word.text == "." for word in words) == 2
    words = splitter.words(
        "Ida J. Holm, Sc.D., is in Bree – Up. She coaches Tull F.C. It is.", {"she"}
    )
    sentences = " ".join(word.text for word in words).split(" .")
    assert sentences[:2] == [
        "Ida J. Holm , Sc.D. , is in Bree – Up",
        " Ida J. Holm coaches Tull F.C.",
    ]


@pytest.mark.parametrize(
    ("text", "name", "right"),
    [
        ("It is the Tür Anıtı .", "Türk Anıtı", "It is the Türk Anıtı ."),
        ("It has sponge cakes .", "Sponge cake", "It has sponge cake ."),
        ("It is Route 1234 .", "Route 1235", "It is Route 1234 ."),
        (
            "It is the Old Royal Bnk of Austria .",
            "Old Royal Bank of Austria",
            "It is the Old Royal Bank of Austria .",
        ),
        (
            "Its head is the Prime Minister .",
            "Prime Minister of Peru",
            "Its head is the Prime Minister of Peru .",
        ),
        ("The city is old .", "City of Lima", "The city is old ."),
        ("It is the Deputy Mayor .", "Mayor of Lima", "It is the Deputy Mayor ."),
        ("A wizard of Mar is long .", "A Wizard of Mars", "A Wizard of Mars is long ."),
        ("It is in Austria .", "Australia", "It is in Austria ."),
    ],
)
def test_a_miscopied_name_is_mended_but_no_number_and_no_other_name(text, name, right):
    assert " ".join(mended(text.split(), [name], {"Austria"})) == right


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("Oz is in Ur and is led by Al .", False),
        ("Al is the leader of Oz . Ur is its country .", False),
        ("Oz is in Ur and Al is the leader of Ur .", True),
        ("Oz has the leader Oz .", True),
        ("Oz in Ur is led by Al .", False),
    ],
)
def test_a_clause_may_relate_only_what_a_triple_relates(text, is_wrong):
    triples = [InputTriple("Oz", "p", o, None, "object", None, "", "") for o in ("Ur", "Al")]
    terms = [token if token in ("Oz", "Ur", "Al") else None for token in text.split()]
    assert has_wrong_role(text.split(), terms, Input("Oz", "Oz", None, triples, [])) == is_wrong


@pytest.mark.parametrize(
    ("facts", "text", "frame"),
    [
        (":narrator Ur", "Oz is narrated by Ur.", "be narrated by {}"),
        (":torque '11'", "Oz has a torque of 11.", "has a torque of {}"),
        (":interactingDrug Ur", "Oz interacts with the drug Ur.", "interacts with the drug {}"),
        (":artDirector Ur", "Oz is directed by Ur.", None),
        (":character Ur", "Oz is a character of Ur.", None),
        (":acquiredCompany Ur", "Oz was acquired by the company Ur.", None),
        (":recordHolder Ur", "Oz was recorded by Ur.", None),
        (":narrator Ur", "Ur is narrated by Oz.", None),
        (":narrator Ur", "Oz is not narrated by Ur.", None),
        (":seriesSpinOff Ur", "Oz has the series Ur.", None),
    ],
)
def test_only_a_wording_that_keeps_a_new_predicates_direction_is_taken(facts, text, frame):
    subject, (fact,) = describe(source("Oz", "Thing", facts))
    assert with_verb(subject, fact, [text]).clause.text == (frame or fact.clause.text)


@pytest.mark.parametrize("family", ["t5", "bart"])
def test_the_loss_is_the_backbones_own_and_the_writer_says_what_was_learnt(family, tmp_path):
    folder = write_backbone(tmp_path / family, family)
    model, _ = load_backbone(str(folder))
    pairs = TokenisedPairs([*PAIRS, Pair([("Q", "in", "R")], "Q.")], SPELLER, model.config)
    pairs.common = np.arange(model.config.vocab_size)
    batch = pairs.batch(np.arange(4), torch.device("cpu"))
    labels = torch.full_like(batch.previous, -100)
    labels.view(-1)[batch.real] = batch.target
    whole = model(input_ids=batch.source, attention_mask=batch.source_mask, labels=labels).loss
    assert Network(model, False)(batch).item() == pytest.approx(whole.item() * len(batch.target))

    settings = PRESETS["small"].changed(backbone=str(folder), batch_size=3, learning_rate=0.1)
    fine_tune(PAIRS * 120, PAIRS, settings.changed(epochs=1), tmp_path, "cpu")
    writer = Writer(tmp_path / WRITER, tmp_path / BACKBONE, "cpu")
    drafts = writer.write(["Oz | in: Ur.", "Ål | in: Yö."], 2, 1.0)
    assert [some[0].text for some in drafts] == ["Oz in Ur.", "Ål in Yö."]


def test_batches_hold_each_example_once_with_little_padding(backbone):
    sizes = np.random.default_rng(0).integers(5, 60, 1000)
    pairs = [Pair([("a" * size, "b", "c")], "d" * (size + n % 9)) for n, size in enumerate(sizes)]
    examples = TokenisedPairs(pairs, SPELLER, load_backbone(str(backbone))[0].config)
    batches = examples.shuffled(10, 1, np.random.default_rng(1))
    assert len(batches) == 100 and sorted(np.concatenate(batches)) == list(range(1000))
    padded = sum(len(rows) * examples.lengths[rows].max() for rows in batches)
    assert padded < 1.05 * examples.lengths.sum()


@pytest.fixture(scope="module")
def run(corpus, backbone, tmp_path_factory):
    """Hardly trained, and left without its backbone."""
    folder = tmp_path_factory.mktemp("run")
    own = shutil.copytree(backbone, folder / "backbone")
    train(corpus.path, folder / "run", "pretrained", epochs=1, backbone=str(own))
    shutil.rmtree(own)
    return folder / "run"


def test_what_fails_the_check_is_said_by_plain(run, corpus):
    rows = corpus.read("test")
    generations = Run.load(run).generate(rows, corpus.lexicon, beam=2)
    assert generations == Run.load("plain").generate(rows, corpus.lexicon)
    assert [each.said for each in generations] == [[1]] * 3


def test_of_a_foreign_entity_the_model_words_only_what_plain_has_no_english_for(run, tmp_path):
    (tmp_path / "oz.ttl").write_text(
        '@prefix : <https://schema.org/> . <https://example.org/1> a :Book ; :name "Oz" ;'
        ':author "Al Yo" ; :illuminator "Be Ka" .'
    )
    loaded, asked = Run.load(run), []

    def write(sources, *_):
        asked.extend(sources)
        return [
            [Draft("Oz is the illuminator of Be Ka.", 0), Draft("Oz was illuminated by Be Ka.", -1)]
        ]

    loaded.model.writer.write = write
    (summary,) = summarise(loaded, tmp_path / "oz.ttl")
    assert asked == ["Oz | illuminator: Be Ka."]
    assert summary.text == "Oz is a book. It was written by Al Yo and illuminated by Be Ka."


def test_a_text_that_copies_the_sources_notation_is_dropped(run, tmp_path):
    (tmp_path / "oz.jsonl").write_text('{"triples": [["Oz", "treats", "Gout"]]}')
    loaded, drafts = Run.load(run), [Draft("Oz treats: Gout.", 0), Draft("Oz treats Gout.", -9)]
    loaded.model.writer.write = lambda sources, *_: [drafts] * len(sources)
    (summary,) = summarise(loaded, tmp_path / "oz.jsonl")
    assert summary.text == "Oz treats Gout."


def test_an_earlier_run_serves_as_a_backbone(run):
    model, _ = load_backbone(str(run))
    trained = load_file(run / BEST)
    name, weight = list(Network(model, dropout=False).named_parameters())[-1]
    assert torch.equal(weight, trained[name])


def test_a_mistyped_backbone_is_put_right_in_the_same_folder(corpus, backbone, tmp_path):
    with pytest.raises(TriplepointError, match="There is no folder"):
        train(corpus.path, tmp_path / "run", "pretrained", epochs=1, backbone=f"{backbone}x")
    train(corpus.path, tmp_path / "run", "pretrained", epochs=1, backbone=str(backbone))
    card = (export_run(tmp_path / "run", tmp_path / "shared") / "README.md").read_text()
    assert f"| fine-tuned from | `{backbone}`" in card


def test_wikipedia_gives_its_supported_text_less_the_first_corpus_test_subjects(demo_corpus):
    first, second = CorpusFolder(demo_corpus), CorpusFolder(demo_corpus)
    rows = [row for row in first.read("test").to_pylist() if row["supported"]]
    texts = [" ".join(sentence["text"] for sentence in row["supported"]) for row in rows]
    pairs = read_pairs([first, second], "test", 0)
    assert all(text.startswith(pair.text) for text, pair in zip(texts, pairs, strict=True))
    assert any("Its mouth place" in text or "its mouth place" in text for text in texts)
    assert not any("mouth place" in pair.text for pair in pairs)  # it has no listed frame


def test_a_run_on_wikipedia_and_pairs_has_its_text_read_back_into_frames(
    demo_corpus, corpus, backbone, tmp_path
):
    settings = {"backbone": str(backbone), "training_rows": 8, "validation_rows": 2}
    train([demo_corpus, corpus.path], tmp_path, "pretrained", epochs=1, **settings)
    wikipedia, loaded = CorpusFolder(demo_corpus), Run.load(tmp_path)
    row = wikipedia.read("test").to_pylist()[0]
    text = " ".join(sentence["text"] for sentence in row["supported"])
    loaded.model.writer.write = lambda sources, *_: (
        [[Draft(f"{text} That is vast.", 0)]] * len(sources)
    )
    (generation,) = loaded.generate(wikipedia.read("test")[:1], wikipedia.lexicon, trace=True)
    assert generation.fallbacks < generation.sentences and "vast" not in generation.text


def test_mistakes_are_named(corpus, backbone, tmp_path):
    with pytest.raises(TriplepointError, match="no use for muon"):
        train(corpus.path, tmp_path / "run", "pretrained", muon=True)
    with pytest.raises(TriplepointError, match="cannot be loaded"):
        load_backbone(str(tmp_path))
    russian = [Pair([("Оз", "в", "Ур")], "Оз в стране Ур.")]
    settings = PRESETS["small"].changed(backbone=str(backbone))
    with pytest.raises(TriplepointError, match="cannot write this corpus's script"):
        fine_tune(russian, russian, settings, tmp_path, "cpu")


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("Oz is a genre of jazz .", True),
        ("Oz , who is a jazz genre , sings .", True),
        ("Oz sings and is a genre of jazz .", True),
        ("Oz is in the genre of jazz .", False),
        ("Jazz is the genre of Oz .", False),
        ("Oz is a singer whose genre is jazz .", False),
    ],
)
def test_a_new_predicate_is_not_taken_for_the_subject_s_class(text, is_wrong):
    tokens = text.split()
    assert takes_predicate_for_class(tokens, [t == "Oz" for t in tokens], "genre") == is_wrong
