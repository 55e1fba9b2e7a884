"""Training `grounded`, and holding its beam to the input."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from model.decoding.beam import Search
from model.inputs.evidence import Evidence, folded_words
from model.inputs.vocabulary import END, FIRST_SLOT
from model.neural.examples import Examples
from model.neural.system import NeuralSystem
from model.system import Word
from model.systems.grounded import features, targets
from model.systems.grounded.asides import without_guessed_asides
from model.systems.grounded.label import PARTS, label_parts, part_token
from model.systems.grounded.network import GroundedNetwork
from model.systems.grounded.settings import COMPLETE_TEXTS, GROUNDED_PRESETS, GroundedSettings
from pipeline.format.corpus import CorpusFolder, Manifest
from pipeline.format.tokens import ITEM, NUMBER, YEAR, slot_token, token_text

REWARDED = 0.9
"""The share of the training texts' mean length up to which a token earns the beam's reward."""
_COUNTS = "two three four five six seven eight nine ten eleven twelve"
_RANKS = "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
NUMBER_WORDS = {
    word: str(n) for words in (_COUNTS, _RANKS) for n, word in enumerate(words.split(), 2)
}
"""Without "one" and "first", which mostly count nothing."""


class Grounded(NeuralSystem):
    presets = GROUNDED_PRESETS
    columns = ("item", "label", "type", "summary", "triples", "slots", "mentions", "target")
    reads_any_predicate = True

    settings: GroundedSettings
    network: GroundedNetwork
    _opens: np.ndarray | bool = False

    @classmethod
    def choose_settings(
        cls, preset: str, corpus: Manifest, changes: Mapping[str, Any]
    ) -> dict[str, Any]:
        usual = COMPLETE_TEXTS if corpus.traits.complete_texts else {}
        return super().choose_settings(preset, corpus, {**usual, **changes})

    def reserved(self) -> list[str]:
        q = self.lexicon.q
        slots = [
            slot_token(triple * q + rank + 1) if rank < q else targets.predicate_token(triple + 1)
            for triple in range(self.lexicon.e_max)
            for rank in range(q + 1)
        ]
        return [*map(part_token, range(1, PARTS + 1)), *slots, ITEM]

    def sources(self, rows: pa.Table) -> dict[str, pa.Array]:
        settings = self.settings.architecture
        predicates, label = settings.copy_predicates, settings.copy_label
        q, masked = self.lexicon.q, self.lexicon.paper
        return features.features(rows, q, predicates=predicates, label=label, masked=masked)

    def targets(self, rows: pa.Table) -> pa.Array:
        settings = self.settings.architecture
        lists = targets.rewritten(
            rows,
            self.lexicon.q,
            # The paper's targets have lost their numbers, so they cannot be laid beside the text.
            names=not self.lexicon.paper,
            predicates=settings.copy_predicates,
            label=settings.copy_label,
        )
        return without_guessed_asides(lists) if settings.cut_asides else lists

    def prepare(self, corpus: CorpusFolder) -> tuple[Examples, Examples]:
        training, validation = super().prepare(corpus)
        vocabulary, (tokens, offsets) = self.target_vocabulary, training.targets
        first = np.r_[False, tokens[:-1] == vocabulary.index.get(".", 0)]
        first[offsets[:-1][training.targets.lengths > 0]] = True
        opening = np.bincount(tokens[first], minlength=len(vocabulary))
        # "He" and "Founded" open sentences. "Smith" may too, but is no word without its capital.
        is_word = [t.lower() != t and t.lower() in vocabulary.index for t in vocabulary.tokens]
        often = opening / np.maximum(vocabulary.counts, 1)
        self._opens = (often > 0.5) & is_word | (often > 0.9) & (opening >= 20)
        return training, validation

    def build_network(self) -> GroundedNetwork:
        sources, lexicon = len(self.source_vocabulary), self.lexicon
        network = GroundedNetwork(
            sources, self.target_vocabulary, lexicon.q, lexicon.e_max, self.settings
        )
        network.opens |= torch.as_tensor(self._opens)
        return network

    def search(self, beam: int) -> Search:
        """A slot is copied once, unless the texts repeat their phrases, and so their names."""
        search, settings = super().search(beam), self.settings.decoding
        index = self.target_vocabulary.index
        masked = [index[t] for t in (YEAR, NUMBER) if self.lexicon.paper and t in index]
        counts = self.target_vocabulary.counts
        return replace(
            search,
            banned=(*search.banned, *masked),
            once=[index[token] for token in self.reserved()] if settings.repeat else (),
            certainty=settings.certainty,
            reward=settings.reward,
            rewarded=round(REWARDED * sum(counts) / counts[END]),
            end_penalty=self.network.end_penalty,
        )

    def forbidden(self, rows: pa.Table) -> torch.Tensor | None:
        """Each name or number with a word that the row's input lacks."""
        if not self.settings.decoding.certainty:
            return None
        mask = np.zeros((len(rows), len(self.target_vocabulary)), bool)
        mask[:, [number for claims in self._claims.values() for number, _ in claims]] = True
        for banned, row in zip(mask, rows.to_pylist(), strict=True):
            known = Evidence.of(row, self.lexicon).words
            claims = (claim for word in known for claim in self._claims.get(word, ()))
            banned[[number for number, words in claims if known.issuperset(words)]] = False
        return torch.from_numpy(mask)

    @cached_property
    def _claims(self) -> dict[str, list[tuple[int, tuple[str, ...]]]]:
        """The vocabulary's names and numbers, with their words, under the first of these."""
        claims: dict[str, list[tuple[int, tuple[str, ...]]]] = {}
        opens, first = self.network.opens.tolist(), FIRST_SLOT + len(self.reserved())
        for number, token in enumerate(self.target_vocabulary.tokens[first:], first):
            token = NUMBER_WORDS.get(token, token)
            is_claim = token.lower() != token or any(map(str.isdigit, token))
            if is_claim and not opens[number] and (words := folded_words(token)):
                claims.setdefault(words[0], []).append((number, words))
        return claims

    def realise(self, row: dict[str, Any], tokens: list[str], seed: int) -> list[Word]:
        name, q = self.lexicon.item_name(row["label"]), self.lexicon.q
        words = []
        for token in tokens:
            place = self.target_vocabulary.index[token] - FIRST_SLOT
            triple, rank = divmod(place - PARTS, q + 1)
            if 0 <= place < PARTS:
                parts, _ = label_parts(pa.array([row["label"]]))
                words.append(Word(token, parts[place].as_py()))
            elif not 0 <= triple < self.lexicon.e_max:
                words.append(Word(token, token_text(token, name, ())))
            elif rank < q:
                slot = triple * q + rank
                words.append(Word(token, row["slots"][slot], slot + 1, triple + 1))
            else:
                phrase = features.predicate_phrase(row["triples"][triple]["predicate"])
                words.append(Word(token, phrase, None, triple + 1))
        return _tidied(words)


def _tidied(words: list[Word]) -> list[Word]:
    """Silence a bracket that closes none, and an article before a name that has its own."""
    depth = 0
    for n, word in enumerate(words):
        depth += (word.text == "(") - (word.text == ")")
        following = words[n + 1].text if words[n + 1 :] else ""
        if depth < 0 or (word.token in ("The", "the") and following.startswith("The ")):
            words[n], depth = replace(word, text=""), max(depth, 0)
    return words
