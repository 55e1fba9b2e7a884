"""`pretrained`: T5 or BART proposes texts for the planned facts, and the check chooses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from model.backbones import require_extra
from model.inputs.triple_labels import Labels, labels_of
from model.planning.check import Request
from model.planning.roles import has_wrong_role, takes_predicate_for_class
from model.planning.system import Candidate, PlannedSystem
from model.planning.usage import keys_of
from model.planning.word_check import guessed_pronouns
from model.system import Facts, Generation, Outcome
from model.systems.pretrained.consensus import by_consensus
from model.systems.pretrained.linearisation import linearise
from model.systems.pretrained.ordering import Ordering
from model.systems.pretrained.pairs import labels_of_facts, read_pairs
from model.systems.pretrained.settings import PRESETS, UNUSED, PretrainedSettings
from model.systems.pretrained.verb_phrases import lacks_verb, question, with_verb
from model.systems.pretrained.words import WordSplitter
from model.systems.pretrained.writer import BACKBONE, WRITER, Draft, Writer
from pipeline.english.facts import Description
from pipeline.english.subject import role_of
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder, Manifest
from pipeline.format.input import Input
from pipeline.format.slots import InputTriple
from pipeline.runtime.progress import Progress

ORDERING = "ordering.json"
REQUESTS_AT_ONCE = 256
BEAM_FOR_AN_ORDER = 2
"""The search is shared among as many orders of the facts as can have a beam this wide."""
BEAM_FOR_A_VERB = 3
ORDER_WEIGHT = 0.05
"""What an order's log probability adds to the score of a text that follows it."""
_PRONOUNS = ("It", "it", "They", "they", "He", "he", "She", "she")


class Pretrained(PlannedSystem):
    words_new_predicates = words_other_subjects = needs_names = True

    ordering: Ordering
    writer: Writer

    @cached_property
    def settings(self) -> PretrainedSettings:
        return PRESETS["default"].as_recorded(self.raw_settings)

    @classmethod
    def choose_settings(
        cls, preset: str, corpus: Manifest, changes: Mapping[str, Any]
    ) -> dict[str, Any]:
        require_extra("The system pretrained")
        if unused := sorted(changes.keys() & UNUSED):
            raise TriplepointError(f"`pretrained` has no use for {unused[0]}. Leave it out.")
        settings = PRESETS[preset].changed(**changes)
        if "epochs" not in changes:
            training = settings.training.within_budget(corpus.splits["train"])
            settings = replace(settings, training=training)
        return settings.flat()

    def train(self, corpus: CorpusFolder, *others: CorpusFolder) -> Outcome:
        # Only training needs transformers' models, which take seconds to import.
        from model.systems.pretrained.fine_tuning import fine_tune

        corpora, settings = [corpus, *others], self.settings.training
        training = read_pairs(corpora, "train", settings.training_rows)
        if not training:
            raise TriplepointError(f"No text of {corpus.path} says a triple. Give another corpus.")
        validation = read_pairs(corpora, "validation", settings.validation_rows)
        self.learn_to_plan(corpus)
        self._save(ORDERING, Ordering.learn(pair.facts for pair in training).weights)
        held_out = validation or training[: settings.validation_rows]
        return fine_tune(training, held_out, self.settings, self.folder, self.device)

    def load(self) -> None:
        self.load_plan()
        self.ordering = Ordering.load(self.folder / ORDERING)
        if (self.folder / WRITER).exists():
            self.writer = Writer(self.folder / WRITER, self.folder / BACKBONE, self.device)
            return
        from model.systems.pretrained.fine_tuning import convert  # the training is unfinished

        with TemporaryDirectory() as temporary:
            convert(self.folder, Path(temporary, WRITER))
            self.writer = Writer(Path(temporary, WRITER), self.folder / BACKBONE, self.device)

    def candidates(
        self, requests: Sequence[Request], beam: int, seed: int, trace: bool
    ) -> list[Iterable[Candidate]]:
        progress = Progress("Summarising", len(requests), "inputs")
        drafts: list[list[Draft]] = []
        for start in range(0, len(requests), REQUESTS_AT_ONCE):
            some = requests[start : start + REQUESTS_AT_ONCE]
            drafts += self.drafts(some, beam)
            progress.advance(len(some))
        return list(map(self._ranked, requests, drafts))

    def drafts(self, requests: Sequence[Request], beam: int) -> list[list[Draft]]:
        """Up to `beam` texts for each request, over its likeliest orders."""
        by_width: dict[int, list[tuple[int, float, list[Labels]]]] = defaultdict(list)
        for index, request in enumerate(requests):
            orders = self._orders(request, max(1, beam // BEAM_FOR_AN_ORDER))
            by_width[beam // len(orders)] += [(index, *order) for order in orders]
        drafts: list[list[Draft]] = [[] for _ in requests]
        for width, searches in by_width.items():
            sources = [linearise(facts) for _, _, facts in searches]
            found = self.writer.write(sources, width, self.settings.length_penalty)
            for (index, likelihood, _), some in zip(searches, found, strict=True):
                drafts[index] += [Draft(d.text, d.score + ORDER_WEIGHT * likelihood) for d in some]
        return drafts

    def _orders(self, request: Request, count: int) -> list[tuple[float, list[Labels]]]:
        if self.checks_frames:  # the planner has chosen the order
            return [(0, labels_of_facts(request.description))]
        source = request.input
        return self.ordering.best([labels_of(triple, source) for triple in source.triples], count)

    def reworded(
        self, sources: list[Input], plans: list[list[Description]]
    ) -> list[list[Description]]:
        """Where `plain` would write "its sponsor is", the model may offer "was sponsored by"."""
        asked = {
            fact: plan[0].subject
            for source, plan in zip(sources, plans, strict=True)
            if self.checks_frames or self._is_foreign(source)
            for fact in plan[0].facts
            if lacks_verb(fact)
        }
        lines = [linearise([question(subject, fact)]) for fact, subject in asked.items()]
        answers = self.writer.write(lines, BEAM_FOR_A_VERB, 1) if asked else []
        new = {
            fact: with_verb(subject, fact, [draft.text for draft in drafts])
            for (fact, subject), drafts in zip(asked.items(), answers, strict=True)
        }
        return [
            [Description(own.subject, [new.get(fact, fact) for fact in own.facts]), *others]
            for own, *others in plans
        ]

    def _is_foreign(self, source: Input) -> bool:
        """Whether it is an entity of some graph, with predicates that the corpus lacks.

        Given such an entity whole, a model of hand-picked triples mixes up its values' roles.
        """
        is_picked = not source.type and len(source.triples) <= self.lexicon.e_max
        is_new = not all(self.knows(source, triple) for triple in source.triples)
        return is_new and not is_picked and self.traits.language == "en"

    def _requests(self, source: Input, plan: list[Description], facts: Facts) -> list[Request]:
        return [] if self._is_foreign(source) else super()._requests(source, plan, facts)

    def _has_learnt(self, source: Input, triple: InputTriple) -> bool:
        """Whether enough texts had the predicate to teach its wording."""
        marks = self.usage and self.usage.marks.get(keys_of(source, triple)[0])
        return self.knows(source, triple) and marks != frozenset()

    def _ranked(self, request: Request, drafts: list[Draft]) -> Iterator[Generation]:
        if self.checks_frames:  # the check reads these back, and writes them anew
            texts = by_consensus(drafts, self.settings.consensus)
            yield from (Generation(text, [], []) for text in texts)
            return
        source = request.input
        splitter = WordSplitter(source)
        guesses = guessed_pronouns(request.source, self.traits.language)
        new = [triple for triple in source.triples if not self._has_learnt(source, triple)]
        for text in by_consensus(drafts, self.settings.consensus):
            words = splitter.words(text, guesses)
            tokens = [word.text for word in words]
            terms = list(map(splitter.term_of, tokens))
            if not (
                has_wrong_role(tokens, terms, source)
                or any(_garbles(triple, source, tokens, terms) for triple in new)
            ):
                yield Generation.of(words)


def _garbles(
    triple: InputTriple, source: Input, tokens: list[str], terms: list[str | None]
) -> bool:
    """Whether a text shows one of the ways in which a model fails at a new predicate."""
    subject, predicate, value = labels_of(triple, source)
    text = " ".join(tokens)
    is_copied = f"{predicate} :" in text  # "Oz treats: gout"
    cuts_unit = " per " in value and " per " not in text and "/" not in text
    names = {subject.rpartition(" ")[2], *(_PRONOUNS if triple.subject == source.item else ())}
    is_subject = [t == triple.subject or w in names for w, t in zip(tokens, terms, strict=True)]
    is_noun = not predicate.endswith("ed") and role_of(predicate) not in ("type", "occupation")
    return (
        is_copied
        or cuts_unit
        or (is_noun and takes_predicate_for_class(tokens, is_subject, predicate))
    )
