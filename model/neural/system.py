"""The base of the neural systems: vocabularies, training, loading and generating."""

import json
import shutil
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import torch

from model.decoding.beam import Search, beam_search
from model.inputs.ragged import Ragged
from model.inputs.streams import TARGET, Streams, evenly_spread
from model.inputs.vocabulary import END, StandIn, Vocabulary, tuple_classes
from model.neural.examples import Examples
from model.neural.network import Network
from model.neural.settings import PAPER_CORPORA, PRESETS, NeuralSettings
from model.record import SHARED
from model.system import Generation, Outcome, System, Word
from model.training.checkpoint import BEST, load_weights
from model.training.hardware import (
    choose_device,
    keep_freed_memory,
    processes,
    training_on,
    wait_for_all,
)
from model.training.optimiser import Optimiser, TunedOptimiser
from model.training.trainer import Trainer, initialise
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder, Manifest
from pipeline.format.input import INPUT_COLUMNS
from pipeline.format.slots import Lexicon
from pipeline.format.traits import Traits
from pipeline.runtime.cores import threads
from pipeline.runtime.files import replacing
from pipeline.runtime.progress import Progress, say

VOCABULARIES = "vocabularies.json"
HYPOTHESES = {"cpu": 512, "cuda": 4096}
"""How many hypotheses the beam search holds at once, over all the inputs of a batch."""
SHARDS_AT_ONCE = 4

Lists = dict[str, pa.Array]


class NeuralSystem(System):
    presets: ClassVar[Mapping[str, NeuralSettings]] = PRESETS
    columns: ClassVar[Sequence[str]]
    """What `sources` and `targets` read. `triples.list.element.predicate` names one field."""
    shares_examples: ClassVar[bool] = True
    """False if training needs more of `prepare` than the vocabularies and the examples."""

    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    longest: int
    network: Network

    def __init__(
        self,
        folder: Path,
        lexicon: Lexicon,
        settings: Mapping[str, Any],
        device: str,
        traits: Traits,
    ) -> None:
        super().__init__(folder, lexicon, settings, device, traits)
        self.settings = self.presets["default"].as_recorded(settings)
        self.hardware = choose_device(device)

    @abstractmethod
    def sources(self, rows: pa.Table) -> Lists:
        """Named lists for each row. Strings go through the source vocabulary; numbers stay."""

    @abstractmethod
    def targets(self, rows: pa.Table) -> pa.Array:
        """The list of target tokens for each row."""

    @abstractmethod
    def build_network(self) -> Network:
        """An untrained network. The vocabularies are known by now."""

    @abstractmethod
    def realise(self, row: dict[str, Any], tokens: list[str], seed: int) -> list[Word]:
        """What the generated tokens read as."""

    def reserved(self) -> list[str]:
        """Target tokens that follow the special ones in this order, however rare they are."""
        return []

    def stand_in(self, corpus: CorpusFolder) -> StandIn:
        """What takes the place of a target token that is outside the vocabulary."""
        return tuple_classes(corpus)

    def forbidden(self, rows: pa.Table) -> torch.Tensor | None:
        """A mask [B, V] of the target tokens that each row's summary must not hold."""
        return None

    @classmethod
    def choose_settings(
        cls, preset: str, corpus: Manifest, changes: Mapping[str, Any]
    ) -> dict[str, Any]:
        settings = cls.presets[preset]
        if preset == "paper" and corpus.traits.replicates in PAPER_CORPORA:
            settings = settings.changed(**PAPER_CORPORA[corpus.traits.replicates])
        settings = settings.changed(**changes)
        if "epochs" not in changes:
            training = settings.training.within_budget(corpus.splits["train"])
            settings = replace(settings, training=training)
        return settings.flat()

    def prepare(self, corpus: CorpusFolder) -> tuple[Examples, Examples]:
        """Build the vocabularies, and number the training examples and some for validation."""
        settings, stand_in = self.settings.architecture, self.stand_in(corpus)
        streams = self._streams(self.tables(corpus, "train"))
        source, target = streams.source, streams.target
        self.source_vocabulary = Vocabulary.of(
            source, settings.source_tokens or None, settings.least_count
        )
        self.target_vocabulary = Vocabulary.of(
            target, settings.target_tokens, settings.least_count, self.reserved(), stand_in
        )
        vocabularies = self.source_vocabulary, self.target_vocabulary
        training = Examples.of(streams.numbered(*vocabularies, stand_in))
        self.target_vocabulary.counts[END] = len(training)
        self.longest = max(1, int(np.quantile(training.targets.lengths, 0.999)))

        sample = self.tables(corpus, held_out(corpus))
        return training, Examples.of(self._streams(sample).numbered(*vocabularies, stand_in))

    def train(self, corpus: CorpusFolder) -> Outcome:
        shown = next(corpus.tables(held_out(corpus), INPUT_COLUMNS))
        shown = shown.take(sorted({0, len(shown) // 2}))

        def show() -> None:
            for generation in self.generate(shown, beam=4, seed=0, trace=False):
                say("  " + "".join(filter(str.isprintable, generation.text)))

        with training_on(self.hardware) as (rank, world), self._prepared(corpus) as examples:
            self.network = initialise(self.build_network, self.settings.training).to(self.hardware)
            if rank == 0:
                weights = sum(parameter.numel() for parameter in self.network.parameters())
                where = f"{world} x {self.hardware.type}" if world > 1 else self.hardware
                say(f"Training {weights:,} weights on {len(examples[0]):,} examples, on {where}.")
            trainer = Trainer(self.network, self.optimiser(), self.settings.training, self.hardware)
            return self.fit(trainer, *examples, show)

    @contextmanager
    def _prepared(self, corpus: CorpusFolder) -> Iterator[tuple[Examples, Examples]]:
        """Of several processes, the first reads the corpus, and all map its arrays from disk."""
        rank, world = processes()
        is_shared = world > 1 and self.shares_examples
        if rank == 0 or not is_shared:
            examples = self.prepare(corpus)
        if rank == 0:
            self._save_vocabularies()
            shutil.rmtree(self.folder / SHARED, ignore_errors=True)  # of a stopped training
        if not is_shared:
            yield examples
            return
        training, validation = (self.folder / SHARED / name for name in ("train", "validation"))
        if rank == 0:
            examples[0].save(training)
            examples[1].save(validation)
            del examples
        wait_for_all()
        self._load_vocabularies()
        yield Examples.mapped(training), Examples.mapped(validation)
        wait_for_all()
        if rank == 0:
            shutil.rmtree(self.folder / SHARED, ignore_errors=True)

    def optimiser(self) -> Optimiser:
        """The optimiser of `self.network`, which is on its device by now."""
        return TunedOptimiser(self.network, self.settings.training)

    def fit(
        self, trainer: Trainer, training: Examples, validation: Examples, show: Callable[[], None]
    ) -> Outcome:
        """Train, and keep the weights with the best validation loss."""
        return trainer.fit(training, lambda: trainer.loss(validation), self.folder, show)

    def load(self) -> None:
        self._load_vocabularies()
        self.network = self.build_network()
        load_weights(self.folder / BEST, self.network)
        self.network.to(self.hardware).eval()

    def search(self, beam: int) -> Search:
        settings = self.settings.decoding
        banned = tuple(self.target_vocabulary.placeholders()) if settings.constrained else ()
        return Search(beam, self.longest, settings.length_penalty, settings.repeat, banned)

    def inputs(self, rows: pa.Table) -> Examples:
        streams = Streams([self.sources(rows)])
        return Examples.of(streams.numbered(self.source_vocabulary, self.target_vocabulary))

    def generate(self, rows: pa.Table, beam: int, seed: int, trace: bool) -> list[Generation]:
        return list(map(next, self.ranked(rows, beam, seed, trace)))

    @torch.inference_mode()
    def ranked(
        self, rows: pa.Table, beam: int, seed: int, trace: bool
    ) -> list[Iterator[Generation]]:
        """Each row's texts from the best down, realised on demand. Only the best is traced."""
        keep_freed_memory()
        self.network.eval()
        search, tokens = self.search(beam), self.target_vocabulary.tokens
        progress = Progress("Summarising", len(rows), "inputs")
        size = max(1, HYPOTHESES[self.hardware.type] // beam)
        generations: list[Iterator[Generation]] = []

        def words(record: dict[str, Any], numbers: list[int]) -> list[Word]:
            return self.realise(record, [tokens[number] for number in numbers], seed)

        for start in range(0, len(rows), size):
            part = rows.slice(start, size)
            examples, records = self.inputs(part), part.to_pylist()
            batch = examples.batch(np.arange(len(part)), self.hardware)
            forbidden = self.forbidden(part)
            if forbidden is not None:
                forbidden = forbidden.to(self.hardware)
            ranked = beam_search(self.network.step, self.network.start(batch), search, forbidden)
            found = [hypotheses[0].tokens if hypotheses else [] for hypotheses in ranked]
            summaries = list(map(words, records, found))
            if trace:
                summaries = self._traced(examples, found, records, summaries)
            for best, record, hypotheses in zip(summaries, records, ranked, strict=True):
                others = map(partial(words, record), [each.tokens for each in hypotheses[1:]])
                written = partial(Generation.of, language=self.lexicon.language)
                generations.append(map(written, chain([best], others)))
            progress.advance(len(part))
        return generations

    def _traced(
        self,
        inputs: Examples,
        found: list[list[int]],
        records: list[dict[str, Any]],
        summaries: list[list[Word]],
    ) -> list[list[Word]]:
        """Read the summaries through once more, to see what the network did at each word."""
        targets = Ragged.of(np.concatenate(found), [len(numbers) for numbers in found])
        batch = replace(inputs, targets=targets).batch(np.arange(len(found)), self.hardware)
        trace = self.network.trace(batch)
        if trace is None:
            return summaries
        p_gen, attention = (tensor.tolist() for tensor in trace)
        return [
            [
                replace(word, p_gen=p_gen[i][t], attention=attention[i][t][: len(row["triples"])])
                for t, word in enumerate(words)
            ]
            for i, (row, words) in enumerate(zip(records, summaries, strict=True))
        ]

    def tables(self, corpus: CorpusFolder, split: str) -> Iterator[pa.Table]:
        """The shards of a split, with as many of its rows as the settings allow."""
        settings, rows = self.settings.training, corpus.manifest.splits[split]
        most = settings.training_rows if split == "train" else settings.validation_rows
        if split == "train" and 0 < most < rows:
            say(f"Using {most:,} of {rows:,} examples. --set training_rows=0 uses all.")
        return evenly_spread(corpus, split, self.columns, most)

    def _streams(self, tables: Iterable[pa.Table]) -> Streams:
        def lists(rows: pa.Table) -> Lists:
            return self.sources(rows) | {TARGET: self.targets(rows)}

        return Streams(_overlapped(lists, tables))

    def _load_vocabularies(self) -> None:
        saved = json.loads((self.folder / VOCABULARIES).read_bytes())
        self.source_vocabulary = Vocabulary(**saved["source"])
        self.target_vocabulary = Vocabulary(**saved["target"])
        self.longest = saved["longest"]

    def _save_vocabularies(self) -> None:
        source, target = asdict(self.source_vocabulary), asdict(self.target_vocabulary)
        text = json.dumps({"source": source, "target": target, "longest": self.longest})
        if (self.folder / BEST).exists():
            with suppress(FileNotFoundError, ValueError):  # then it is written again
                if json.loads((self.folder / VOCABULARIES).read_bytes())["target"] != target:
                    raise TriplepointError(
                        f"{self.folder} was trained by a release that read the corpus otherwise, "
                        "so it cannot be trained further. Train into a new folder."
                    )
        with replacing(self.folder / VOCABULARIES) as file:
            file.write_text(text, "utf-8")


def _overlapped(work: Callable[[pa.Table], Lists], tables: Iterable[pa.Table]) -> Iterator[Lists]:
    """`map`, on a few shards at a time. Arrow and NumPy let threads run side by side."""
    workers = min(threads(), SHARDS_AT_ONCE)
    with ThreadPoolExecutor(workers) as pool:
        running: deque[Future[Lists]] = deque()
        for table in tables:
            running.append(pool.submit(work, table))
            if len(running) > workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def held_out(corpus: CorpusFolder) -> str:
    """The split to validate on: a corpus of a few rows has only its training split."""
    return "validation" if corpus.manifest.splits.get("validation") else "train"
