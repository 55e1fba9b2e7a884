"""`grounded`: a pointer-generator behind the planner and the check."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import tee
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from model.decoding.beam import Search
from model.inputs.evidence import Evidence, folded_words
from model.inputs.vocabulary import FIRST_SLOT
from model.neural.examples import Examples
from model.neural.system import NeuralSystem
from model.planning.check import Request
from model.planning.system import (
    FACTS_AT_ONCE,
    MOST_ROWS,
    Candidate,
    PlannedSystem,
    has_supported_text,
    spread_rows,
)
from model.planning.word_check import guessed_pronouns
from model.system import Word
from model.systems.grounded import features, framing, targets
from model.systems.grounded.label import PARTS, label_parts, part_token
from model.systems.grounded.network import GroundedNetwork
from model.systems.grounded.settings import FRAMES, GROUNDED_PRESETS, WORDS, GroundedSettings
from pipeline.english.extract import Found
from pipeline.english.facts import Description, Fact
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder, Manifest, table_of_inputs
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.format.slots import InputTriple, Lexicon
from pipeline.format.tokens import ITEM, NUMBER, YEAR, slot_token, token_text
from pipeline.runtime.memory import collector_paused

_YEAR = re.compile(r"\d{4}")
_COUNTS = "two three four five six seven eight nine ten eleven twelve"
_RANKS = "second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
NUMBER_WORDS = {
    word: str(n) for words in (_COUNTS, _RANKS) for n, word in enumerate(words.split(), 2)
}
"""Without "one" and "first", which mostly count nothing."""


class Grounded(PlannedSystem, NeuralSystem):
    presets = GROUNDED_PRESETS
    columns = (*INPUT_COLUMNS, "summary", "mentions", "target")

    settings: GroundedSettings
    network: GroundedNetwork
    _opens: np.ndarray | bool = False
    _training_facts: Sequence[tuple[Description, list[Found]]] = ()

    @classmethod
    def choose_settings(
        cls, preset: str, corpus: Manifest, changes: Mapping[str, Any]
    ) -> dict[str, Any]:
        usual = FRAMES if has_supported_text(corpus.traits) else WORDS
        if usual is FRAMES and "epochs" not in changes:
            rows = min(corpus.splits["train"], MOST_ROWS)
            corpus = replace(corpus, splits=corpus.splits | {"train": rows})
        return super().choose_settings(preset, corpus, {**usual, **changes})

    @property
    def writes_frames(self) -> bool:
        return self.checks_frames and self.settings.architecture.frames

    def load(self) -> None:
        super().load()
        if "frames" in self.raw_settings:  # a run of format 1 has no plan of its own
            self.load_plan()

    def tables(self, corpus: CorpusFolder, split: str) -> Iterator[pa.Table]:
        if not self.writes_frames:
            yield from super().tables(corpus, split)
            return
        texts: Iterable[tuple[Description, list[Found]]] = self._training_facts
        if split != "train":
            texts = self.facts_in(spread_rows(corpus, split, MOST_ROWS // 20))
        q, most = self.lexicon.q, min(FACTS_AT_ONCE, self.lexicon.e_max)
        pairs = [pair for text in texts for pair in framing.examples(*text, q, most)]
        if not pairs and split != "train":
            yield from self.tables(corpus, "train")
        elif not pairs:
            raise TriplepointError(
                f"No training text of {corpus.path} mentions a value of its triples, so there is "
                "nothing to learn from. `triplepoint summarise plain FILE` needs no training."
            )
        else:
            outlines, sequences = zip(*pairs, strict=True)
            yield framing.rows_of(outlines, q, sequences)

    def can_word(self, fact: Fact) -> bool:
        known = self.target_vocabulary.index
        return not self.writes_frames or any(frame.text in known for frame in fact.frames)

    def knows(self, source: Input, triple: InputTriple) -> bool:
        known = self.source_vocabulary.index
        return super().knows(source, triple) if self.usage else triple.predicate in known

    def candidates(
        self, requests: Sequence[Request], beam: int, seed: int, trace: bool
    ) -> list[Iterable[Candidate]]:
        if not self.writes_frames:
            rows = table_of_inputs([_cut(request.input, self.lexicon) for request in requests])
            return list(self.ranked(rows, beam, seed, trace))
        # Many entities have one outline, and so one search.
        outlines = [framing.outline(each.description, each.opens) for each in requests]
        distinct = list(dict.fromkeys(outlines))
        ranked = self.ranked(framing.rows_of(distinct, self.lexicon.q), beam, seed, trace)
        found = dict(zip(distinct, ranked, strict=True))
        proposed: list[Iterable[Candidate]] = []
        for request, outline in zip(requests, outlines, strict=True):
            found[outline], own = tee(found[outline])
            proposed.append(map(partial(framing.read_target, request.description.facts), own))
        return proposed

    def reserved(self) -> list[str]:
        q = self.lexicon.q
        slots = [
            slot_token(triple * q + rank + 1) if rank < q else targets.predicate_token(triple + 1)
            for triple in range(self.lexicon.e_max)
            for rank in range(q + 1)
        ]
        return [*map(part_token, range(1, PARTS + 1)), *slots, ITEM]

    def sources(self, rows: pa.Table) -> dict[str, pa.Array]:
        predicates = self.settings.architecture.copy_predicates
        label = self.raw_settings.get("copy_label", False)  # only runs of format 1 learnt to
        q, masked = self.lexicon.q, self.lexicon.paper
        return features.features(rows, q, predicates=predicates, label=label, masked=masked)

    def targets(self, rows: pa.Table) -> pa.Array:
        if self.writes_frames:
            return rows["target"].combine_chunks()
        # The paper's targets have lost their numbers, so they cannot be laid beside the text.
        names, predicates = not self.lexicon.paper, self.settings.architecture.copy_predicates
        return targets.rewritten(rows, self.lexicon.q, names=names, predicates=predicates)

    @collector_paused()
    def prepare(self, corpus: CorpusFolder) -> tuple[Examples, Examples]:
        self._training_facts = self.learn_to_plan(corpus)
        training, validation = super().prepare(corpus)
        self._training_facts = ()
        if self.writes_frames:
            self.longest = 3 * FACTS_AT_ONCE + 1
            return training, validation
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
        """A fact is said once. In a corpus's own words, a name may come again."""
        search, settings = super().search(beam), self.settings.decoding
        index = self.target_vocabulary.index
        masked = [index[t] for t in (YEAR, NUMBER) if self.lexicon.paper and t in index]
        once = self.reserved() if settings.repeat or self.writes_frames else ()
        return replace(
            search,
            banned=(*search.banned, *masked),
            once=[index[token] for token in once],
            end_penalty=self.network.end_penalty,
        )

    def forbidden(self, rows: pa.Table) -> torch.Tensor | None:
        """The frames that fit none of a row's facts; or else the names, numbers and gendered
        pronouns that its input does not give."""
        index = self.target_vocabulary.index
        mask = np.zeros((len(rows), len(index)), bool)
        if self.writes_frames:
            mask[:, index[ITEM] :] = True
            for banned, allowed in zip(mask, framing.tokens_of(rows), strict=True):
                banned[[index[token] for token in allowed if token in index]] = False
            return torch.from_numpy(mask)
        mask[:, [number for claims in self._claims.values() for number, _ in claims]] = True
        for banned, source in zip(mask, Input.all_of(rows), strict=True):
            known = Evidence.of(source, self.lexicon).words
            claims = (claim for word in known for claim in self._claims.get(word, ()))
            banned[[number for number, words in claims if known.issuperset(words)]] = False
            guesses = guessed_pronouns(source, self.traits.language)
            banned[[index[t] for word in guesses for t in (word, word.title()) if t in index]] = (
                True
            )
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
                source = Input.of(row)
                phrase = features.predicate_phrase(
                    source.label_of(source.triples[triple].predicate)
                )
                words.append(Word(token, phrase, None, triple + 1))
        return _tidied(words)


def _cut(source: Input, lexicon: Lexicon) -> Input:
    """With no more triples than the network has slots for."""
    slots = source.slots[: lexicon.e_max * lexicon.q]
    return replace(source, triples=source.triples[: lexicon.e_max], slots=slots)


def _tidied(words: list[Word]) -> list[Word]:
    """Silence a bracket that closes none, and an article before a name that has its own.

    A date's slot may hold only its year, which takes "in".
    """
    depth = 0
    for n, word in enumerate(words):
        depth += (word.text == "(") - (word.text == ")")
        following = words[n + 1].text if words[n + 1 :] else ""
        if depth < 0 or (word.token in ("The", "the") and following.startswith("The ")):
            words[n], depth = replace(word, text=""), max(depth, 0)
        elif word.text == "on" and _YEAR.fullmatch(following) and words[n + 1].slot:
            words[n] = replace(word, text="in")
    return words
