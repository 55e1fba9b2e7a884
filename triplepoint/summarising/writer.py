"""From descriptions to summaries: choosing the triples that a run can read, and running it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from model.run import Run
from model.system import Facts
from pipeline.format.corpus import EXAMPLE, table_of
from pipeline.format.input import INPUT_COLUMNS
from pipeline.format.slots import Entity, InputTriple, Lexicon, Slotter, Triple, bound, usable
from pipeline.names import XSD
from triplepoint.summarising.records import Description, Summary, Unused
from triplepoint.summarising.report import NO_SUMMARY, NOT_USED, Report

UNKNOWN = "the run was not trained on its predicate"
STRING = "a run on a --paper corpus reads no strings"
NOT_PLANNED = "the planner did not choose it. --facts all says more"
NOT_SAYABLE = "it is about the page and not the entity, or it cannot be put into words"

_ROW = pa.schema(map(EXAMPLE.field, INPUT_COLUMNS))


@dataclass(frozen=True)
class Options:
    """As `Run.generate` takes them."""

    beam: int = 8
    seed: int = 0
    trace: bool = False
    facts: Facts = None


def readable(run: Run, description: Description) -> Description:
    """The description with only the triples that the run can read, in the form that it reads."""
    lexicon, model = run.lexicon, run.model
    if model.plans or model.reads_any_predicate:
        lexicon = replace(lexicon, predicates=None)
    if lexicon.predicates is None and not lexicon.paper:
        return description
    triples, unused = [], list(description.unused)
    for triple in description.triples:
        # A month comes from a --paper corpus, whose dates are split already.
        is_split = triple.datatype == XSD + "gMonth"
        parts = usable([triple], replace(lexicon, paper=False) if is_split else lexicon)
        triples += parts
        if not parts:
            has_parts = usable([triple], replace(lexicon, predicates=None))
            unused.append(Unused(*triple[:3], UNKNOWN if has_parts else STRING))
    return replace(description, triples=list(dict.fromkeys(triples)), unused=unused)


def write(
    run: Run, descriptions: Sequence[Description], options: Options, report: Report
) -> list[Summary]:
    """A summary of each readable description. One with no triples gets an empty text."""
    entities: dict[str, Entity] = {}
    for description in descriptions:
        entities |= {iri: Entity(label) for iri, label in description.labels.items()}
    for description in descriptions:
        entities |= description.entities
    slotter = Slotter(run.lexicon, entities)
    chosen = [_within_e_max(run, description) for description in descriptions]
    rows = [_row(d, triples, slotter) for d, triples in zip(descriptions, chosen, strict=True)]
    table = table_of([row for row in rows if row["triples"]], _ROW)
    generations = iter(run.generate(table, run.lexicon, **vars(options)))
    past_e_max = f"the run reads {run.lexicon.e_max} triples at most"
    summaries = []
    for description, given, row in zip(descriptions, chosen, rows, strict=True):
        text, words, said = "", [], []
        if given:
            generation = next(generations)
            text, words, said = generation.text, generation.words, generation.said
            if not text:
                report.add(
                    NO_SUMMARY, "the system could word none of its triples", description.item
                )
        unused, left_out = description.unused, len(description.triples) - len(given)
        if left_out:
            kept = set(given)
            cut = (triple for triple in description.triples if triple not in kept)
            unused = unused + [Unused(*triple[:3], past_e_max) for triple in cut]
        ignored = sorted({u.predicate for u in unused if u.reason in (UNKNOWN, STRING)})
        triples = [Triple._make(triple[:4]) for triple in row["triples"]]
        summary = Summary(
            description.item, description.label, text, words, triples, left_out, ignored, said,
            description.labels, unused,
        )  # fmt: skip
        summaries.append(summary)
        report.add_triples(unused)
        if run.model.plans and text:
            _report_unsaid(summary, options.facts, report)
    return summaries


def _within_e_max(run: Run, description: Description) -> list[Triple]:
    """A planner chooses for itself. Otherwise the predicates of training are the last to be cut."""
    triples, known = description.triples, run.lexicon.predicates
    if run.model.plans:
        return triples
    if known:
        triples = sorted(triples, key=lambda triple: triple.predicate not in known)
    return bound(description.item, triples, run.lexicon.e_max)


def _row(description: Description, triples: list[Triple], slotter: Slotter) -> dict[str, Any]:
    filled, slots = slotter.fill(description.item, triples)
    if slotter.lexicon.forms:
        _drop_guesses(filled, slots, slotter.lexicon)
    return {
        "item": description.item,
        "label": description.label,
        "type": description.type,
        "triples": filled,
        "slots": slots,
        "labels": list(description.labels.items()),
    }


def _drop_guesses(triples: list[InputTriple], slots: list[str | None], lexicon: Lexicon) -> None:
    """Empty the slots that guess at a lower-case form of a name which training only capitalised."""
    for index, form in enumerate(slots):
        if form and form.islower():
            known = lexicon.forms.get(triples[index // lexicon.q].term(index % lexicon.q))
            if known and not any(map(str.islower, known)):
                slots[index] = None


def _report_unsaid(summary: Summary, facts: Facts, report: Report) -> None:
    reason, said = NOT_SAYABLE if facts == "all" else NOT_PLANNED, set(summary.said)
    for number, triple in enumerate(summary.triples, 1):
        if number not in said:
            report.add(NOT_USED, reason, summary.labels.get(triple.predicate, triple.predicate))
