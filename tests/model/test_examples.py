from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from model.inputs.streams import TARGET, Streams
from model.inputs.vocabulary import END, RARE, SPECIALS, START, Vocabulary, tuple_classes
from model.neural.examples import Examples
from pipeline.format.corpus import SURFACE_FORMS, CorpusFolder, open_parquet
from pipeline.format.tokens import tuple_token
from pipeline.names import shorten
from tests.model.pointer_runs import batch_of, random_examples

TEXTS = st.lists(st.lists(st.sampled_from("abcdefgé"), max_size=6), min_size=1, max_size=5)


def streams_of(shards):
    columns = (pa.array([["cut off"], *rows], pa.list_(pa.string()))[1:] for rows in shards)
    return Streams({"words": column, TARGET: column} for column in columns)


@given(shards=st.lists(TEXTS, min_size=1, max_size=3), size=st.integers(1, 8))
def test_shards_are_counted_numbered_and_padded_as_plain_python_would(shards, size):
    rows = [row for shard in shards for row in shard]
    counts = Counter(token for row in rows for token in row)
    kept = sorted((t for t in counts if counts[t] >= 2), key=lambda t: (-counts[t], t))[:size]
    streams = streams_of(shards)
    source = Vocabulary.of(streams.source, None, 1)
    target = Vocabulary.of(streams.target, size, 2, reserved=["[ext_1]"])
    assert target.tokens == [*SPECIALS, "[ext_1]", *kept]
    assert sum(target.counts) == counts.total()

    batch = batch_of(Examples.of(streams.numbered(source, target)))
    numbers = [[target.index.get(token, RARE) for token in row] for row in rows]
    assert batch.target.tolist() == [n for row in numbers for n in (*row, END)]
    previous = batch.previous.flatten()[batch.real]
    assert previous.tolist() == [n for row in numbers for n in (START, *row)]
    words = batch.sources["words"]
    assert [[source.tokens[n] for n in row if n] for row in words.tolist()] == rows
    assert batch.filled["words"].tolist() == words.flatten().nonzero()[:, 0].tolist()


def test_a_rare_tuple_becomes_its_class_which_the_beam_may_not_write(demo_corpus):
    forms = open_parquet(demo_corpus / SURFACE_FORMS).read().drop_null().to_pylist()
    common, *rare = (tuple_token(forms[0]["entity"], form) for form in ("a", "b", "c"))
    streams = streams_of([[[common, common, *rare, "word", "(dbr:Unknown, x)"]]])
    stand_in = tuple_classes(CorpusFolder(demo_corpus))
    target = Vocabulary.of(streams.target, 10, 2, stand_in=stand_in)
    tokens = [target.tokens[n] for n in streams.numbered(target, target, stand_in)[TARGET].values]
    class_ = f"<a {shorten(forms[0]['type'])}>"
    assert tokens == [common, common, class_, class_, "<rare>", "<rare>"]
    assert [target.tokens[n] for n in target.placeholders()] == ["<rare>", class_]


def test_an_epoch_holds_each_example_once_in_batches_of_like_length():
    examples = random_examples(0, count=203)
    batches = examples.shuffled(10, 32, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(203))
    assert {len(rows) for rows in batches} == {9, 10}
    assert np.mean([np.ptp(examples.targets.lengths[rows]) for rows in batches]) < 2
