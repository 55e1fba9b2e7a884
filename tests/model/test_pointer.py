import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.plain_pointer import PlainPointer
from model.inputs.vocabulary import FIRST_SLOT, START
from model.neural.layers.gru import TokenGRU
from model.neural.layers.output import CHUNK
from model.systems.pointer import Pointer, PointerSingle
from pipeline.format.corpus import CorpusFolder
from pipeline.format.tokens import slot_of, slot_token
from tests.model.pointer_runs import (
    FIRST_WORD,
    batch_of,
    random_examples,
    tiny_network,
    tiny_settings,
)

SEEDS = st.integers(0, 1000)
PRESETS = pytest.mark.parametrize("preset", ["default", "paper"])


def distributions(network, batch):
    """Eq. 12 at each step, [B, T, V]."""
    state, steps = network.start(batch), []
    for tokens in batch.previous.T:
        log_probabilities, state = network.step(state, tokens[:, None])
        steps.append(log_probabilities.exp())
    return torch.cat(steps, 1)


@PRESETS
@given(seed=SEEDS)
@settings(max_examples=15)
def test_eq_12_sums_to_one_and_gives_null_slots_nothing(preset, seed):
    batch = batch_of(random_examples(seed))
    found = distributions(tiny_network(preset, seed=seed), batch)
    torch.testing.assert_close(found.sum(2), torch.ones(found.shape[:2]))
    slots = found[:, :, FIRST_SLOT:FIRST_WORD].amax(1)
    width = batch.sources["slots"].shape[1]
    assert torch.equal(slots[:, :width] > 0, batch.sources["slots"] == 1)
    assert not slots[:, width:].any()


@PRESETS
@given(seed=SEEDS)
@settings(max_examples=10)
def test_the_fast_pass_and_its_gradients_equal_the_plain_equations(preset, seed):
    fast, batch = tiny_network(preset, seed=seed).train(), batch_of(random_examples(seed))
    plain = PlainPointer(fast).double()
    losses = fast.double().loss(batch), plain.loss(batch)
    torch.testing.assert_close(*losses, rtol=1e-6, atol=0)
    sum(losses).backward()
    pairs = [
        (fast.encoder.embedding.weight, plain.sources.weight),
        (fast.encoder.linear.weight, plain.w_f.weight),
        (fast.decoder.embedding.weight, plain.words.weight),
        *zip(fast.decoder.gru.parameters(), plain.gru.parameters(), strict=True),
        (fast.w_c.weight, plain.w_c.weight),
        (fast.switch_c.weight, plain.switch_c.weight),
        (fast.output.table.weight, plain.w_y.weight),
    ]
    for ours, theirs in pairs:
        torch.testing.assert_close(ours.grad, theirs.grad, rtol=1e-4, atol=1e-4)


@PRESETS
def test_each_decoding_step_equals_the_plain_equations(preset):
    fast, batch = tiny_network(preset), batch_of(random_examples(1))
    plain, hidden = PlainPointer(fast), None
    found = distributions(fast, batch)
    for t, tokens in enumerate(batch.previous.T):
        expected, hidden = plain.step(plain.encode(batch), tokens, hidden)
        torch.testing.assert_close(found[:, t], expected)


def test_an_examples_loss_does_not_depend_on_its_batch():
    network, examples = tiny_network(), random_examples(2)
    alone = sum(network.loss(batch_of(examples, [row])) for row in range(len(examples)))
    torch.testing.assert_close(network.loss(batch_of(examples)), alone)


def test_the_trace_gives_padding_no_attention():
    batch = batch_of(random_examples(3), [0, 2, 3, 4, 5])
    p_gen, attention = tiny_network().trace(batch)
    assert torch.equal(attention.amax(1) > 0, batch.sources["predicate"] != 0)
    assert (p_gen[0] == 1).all() and (p_gen[1:] < 1).any()


def test_the_gru_equals_pytorchs_from_a_given_first_state():
    torch.manual_seed(0)
    decoder = TokenGRU(9, tiny_settings().architecture).double()
    tokens = torch.randint(START, 9, (3, 5))
    tokens[0, 2:] = tokens[2, 4:] = 0
    first = torch.randn(3, 8, dtype=torch.float64, requires_grad=True)
    ours, theirs = decoder(tokens, first), decoder.gru(decoder.embedding(tokens), first[None])[0]
    ours, theirs = ours[tokens != 0], theirs[tokens != 0]
    torch.testing.assert_close(ours, theirs)
    learnt = [first, *decoder.parameters()]
    gradients = [torch.autograd.grad(states.sin().sum(), learnt) for states in (ours, theirs)]
    torch.testing.assert_close(*gradients)


@torch.no_grad()
def test_the_sampled_softmax_estimates_its_denominator_without_bias():
    layer = tiny_network(samples=8).output
    hidden, target = 0.3 * torch.randn(3, 8), torch.tensor([5, 20, 40])
    exact = layer.log_likelihood(hidden, target)
    draws = torch.stack([layer.train().log_likelihood(hidden, target) for _ in range(1000)])
    ratios = (exact - draws).exp()
    assert (ratios.std(0) > 0.02).all()
    torch.testing.assert_close(ratios.mean(0), torch.ones(3), atol=0.02, rtol=0)


def test_the_chunked_loss_has_the_plain_ones_value_and_gradients():
    layer = tiny_network().output.double()
    hidden = torch.randn(2 * CHUNK + 5, 8, dtype=torch.float64, requires_grad=True)
    target, offsets = torch.randint(40, [len(hidden)]), torch.randn(len(hidden), 12)
    results = []
    for training in (True, False):
        found = layer.train(training).log_likelihood(hidden, target, offsets)
        results.append(
            (found, torch.autograd.grad(found.sin().sum(), [hidden, layer.table.weight]))
        )
    torch.testing.assert_close(*results)


def test_pointer_single_has_one_slot_for_each_triple(demo_corpus, tmp_path):
    corpus = CorpusFolder(demo_corpus)
    rows, q = corpus.read("test"), corpus.lexicon.q
    single, usual = (
        kind(tmp_path, corpus.lexicon, tiny_settings().flat(), "cpu", corpus.manifest.traits)
        for kind in (PointerSingle, Pointer)
    )
    assert q > 1 and len(single.reserved()) * q == len(usual.reserved())
    columns = rows.to_pylist(), single.targets(rows).to_pylist(), single.sources(rows)["slots"]
    for row, target, filled in zip(*columns, strict=True):
        assert filled.as_py() == [form is not None for form in row["slots"][::q]]
        words = single.realise(row, target, 0)
        for token, word in zip(row["target"], words, strict=True):
            triple = slot_of(token) and (slot_of(token) - 1) // q + 1
            assert (word.triple, word.token) == (triple, slot_token(triple) if triple else token)
            assert not triple or word.text == row["slots"][(triple - 1) * q]
