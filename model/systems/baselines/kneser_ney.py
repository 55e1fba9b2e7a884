"""The KN baseline (section 5.2): the likeliest summaries of a 5-gram model that sees no input.

They are the same for every input, so training searches for them once and keeps only them.
"""

import json

import numpy as np
import pyarrow as pa

from model.inputs.placeholders import PLACEHOLDER_COLUMNS, draws, fill, templates
from model.inputs.streams import TARGET, Streams, evenly_spread
from model.inputs.vocabulary import END, START, Vocabulary
from model.system import Generation, Outcome, System
from model.systems.baselines.ngram import NgramModel
from pipeline.format.corpus import CorpusFolder
from pipeline.runtime.files import replacing

TEMPLATES = "templates.json"
ORDER = 5
BEAM = 8
MOST_TEXTS = 500_000
"""Counting takes about 100 bytes a token, and only the likeliest few summaries are kept."""


class KneserNey(System):
    def train(self, corpus: CorpusFolder) -> Outcome:
        shards = evenly_spread(corpus, "train", PLACEHOLDER_COLUMNS, MOST_TEXTS)
        streams = Streams({TARGET: templates(rows, self.lexicon.q)} for rows in shards)
        vocabulary = Vocabulary.of(streams.target, size=None, least_count=1)
        texts = streams.numbered(vocabulary, vocabulary)[TARGET]
        borders = np.repeat(texts.offsets, 2)[1:-1]
        tokens = np.insert(texts.values, borders, np.tile([START, END], len(texts.lengths)))
        model = NgramModel.train(tokens, len(vocabulary), START, ORDER)
        found = [
            {"tokens": [vocabulary.tokens[n] for n in numbers], "log_probability": log_probability}
            for numbers, log_probability in _likeliest(model, texts.lengths)
        ]
        with replacing(self.folder / TEMPLATES) as partial:
            partial.write_text(json.dumps(found, indent=1), "utf-8")
        return Outcome()

    def load(self) -> None:
        found = json.loads((self.folder / TEMPLATES).read_bytes())
        self.templates = [template["tokens"] for template in found]
        scores = np.array([template["log_probability"] for template in found])
        self.weights = np.exp(scores - scores.max()).tolist()

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        generations = []
        for row in rows.to_pylist():
            random = draws(row, seed)
            [template] = random.choices(self.templates, self.weights)
            words = fill(template, row, self.lexicon, random)
            generations.append(Generation.of(words, self.lexicon.language))
        return generations


def _likeliest(model: NgramModel, lengths: np.ndarray) -> list[tuple[list[int], float]]:
    """The tokens and the log-probability of each summary that one beam search finds.

    None is shorter or longer than all the `lengths` of the training texts.
    """
    # Imported here, so that `summarise` does without torch.
    import torch

    from model.decoding.beam import Search, State, beam_search

    shortest = lengths.min()

    def step(state: State, tokens: torch.Tensor) -> tuple[torch.Tensor, State]:
        histories = torch.cat([state.hidden[0], tokens[..., None]], 2)
        rows = np.stack([model.distribution(history) for history in histories[0].tolist()])
        rows[:, END] *= histories.shape[2] > shortest
        return torch.from_numpy(rows).log().float()[None], State((), (histories,))

    # The length penalty keeps the search going after the first summary has ended.
    search = Search(BEAM, int(lengths.max()), length_penalty=1.0)
    empty = State((), (torch.zeros(1, 1, 0, dtype=torch.long),))
    [found] = beam_search(step, empty, search)
    return [*sorted(found, key=lambda hypothesis: -hypothesis.log_probability)[:BEAM]]
