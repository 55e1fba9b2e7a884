import itertools

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.plain_pointer import PlainPointer
from model.decoding.beam import Search, State, beam_search
from model.inputs.vocabulary import END, RARE, START
from tests.model.pointer_runs import batch_of, random_examples, tiny_network

A, B, C = 4, 5, 6


def search_chain(table, search, forbidden=None):
    """Search a model that has, for each input, a table of log p(token | previous token)."""

    def step(state, tokens):
        return state.memory[0][torch.arange(len(tokens))[:, None], tokens], state

    state = State((table,), (torch.zeros(len(table), 1),))
    return [ranked[0].tokens for ranked in beam_search(step, state, search, forbidden)]


def chain(transitions):
    table = torch.full((1, 7, 7), 1e-6)
    for (previous, token), probability in transitions.items():
        table[0, previous, token] = probability
    return table.log()


@given(seed=st.integers(0, 1000))
@settings(max_examples=20)
def test_a_wide_beam_finds_the_likeliest_sequence(seed):
    torch.manual_seed(seed)
    tables = (3 * torch.randn(3, 7, 7)).log_softmax(2)
    found = search_chain(tables, Search(beam=100, longest=4, banned=(RARE,)))
    sequences = [s for n in range(1, 5) for s in itertools.product((A, B, C), repeat=n)]
    for table, tokens in zip(tables.numpy(), found, strict=True):
        assert tuple(tokens) == max(sequences, key=lambda s: table[[START, *s], [*s, END]].sum())


def test_a_beam_sees_past_the_greedy_choice():
    table = chain({(START, A): 0.6, (START, B): 0.4, (A, END): 0.5, (A, C): 0.4, (B, END): 1})
    assert search_chain(table, Search(1, 5)) == [[A]]
    assert search_chain(table, Search(2, 5)) == [[B]]


def test_the_length_penalty_keeps_a_summary_from_stopping_short():
    table = chain({(START, A): 1, (A, END): 0.55, (A, B): 0.45, (B, C): 1, (C, END): 1})
    assert search_chain(table, Search(2, 5)) == [[A]]
    assert search_chain(table, Search(2, 5, length_penalty=1)) == [[A, B, C]]


def test_an_end_penalty_does_not_keep_a_summary_from_ending():
    table = chain({(START, A): 1, (A, END): 0.9, (A, B): 0.05, (B, A): 0.5, (B, B): 0.5})
    assert search_chain(table, Search(2, 9, end_penalty=lambda state: torch.tensor(20.0))) == [[A]]


def test_a_forbidden_token_is_never_written():
    table = chain({(START, A): 0.99, (START, B): 0.01, (A, END): 1, (B, END): 1})
    assert search_chain(table, Search(2, 5), torch.arange(7)[None] == A) == [[B]]


def test_a_loop_is_cut_at_the_longest_length_or_blocked():
    table = chain({(START, A): 1, (A, B): 1, (B, A): 0.9, (B, C): 0.1, (C, END): 1})
    assert search_chain(table, Search(1, 7)) == [[A, B, A, B, A, B, A]]
    assert search_chain(table, Search(1, 7, repeat=3)) == [[A, B, A, B, C]]
    assert search_chain(table, Search(1, 7, once=range(A, B))) == [[A, B, C]]


def test_a_summary_is_never_empty_and_holds_no_banned_or_forbidden_token():
    firsts = {(START, END): 0.5, (START, RARE): 0.3, (START, A): 0.15, (START, B): 0.05}
    table = chain(firsts | {(token, END): 1 for token in (RARE, A, B)}).repeat(2, 1, 1)
    forbidden = torch.zeros(2, 7, dtype=torch.bool)
    forbidden[1, A] = True
    assert search_chain(table, Search(2, 5)) == [[RARE], [RARE]]
    assert search_chain(table, Search(2, 5, banned=(RARE,)), forbidden) == [[A], [B]]


@pytest.mark.parametrize("search", [Search(4, 9), Search(8, 9, 1.0, 2, (RARE,), range(4, 16))])
@pytest.mark.parametrize("seed", range(3))
def test_a_batch_gives_what_a_plain_search_gives_for_each_input_alone(search, seed):
    network, examples = tiny_network(seed=seed), random_examples(seed)
    plain = PlainPointer(network)
    found = beam_search(network.step, network.start(batch_of(examples)), search)
    alone = [plain.beam_search(batch_of(examples, [row]), search) for row in range(len(examples))]
    assert [ranked[0].tokens for ranked in found] == alone
