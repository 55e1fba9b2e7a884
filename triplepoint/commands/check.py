"""`triplepoint check`: judge texts against their triples."""

import json
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.errors import TriplepointError, printable
from triplepoint.commands.train import Device

if TYPE_CHECKING:
    from model.metrics.checker.judge import Judgement


def check(
    pairs: Annotated[Path, typer.Argument(help="A pairs file: triples, each set with its text.")],
    model: Annotated[
        str | None, typer.Option(help="Another NLI model: its name on Hugging Face, or its folder.")
    ] = None,
    device: Device = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print every verdict as JSON.")] = False,
) -> None:
    """Find the triples that each text leaves out, and the words that its triples do not support."""
    from model.inputs.triple_labels import labels_of_terms
    from model.metrics.checker.judge import Checker
    from pipeline.sources.pairs.read import read_pairs

    # An entry without a text is a system's empty output, and keeps its place in the list.
    entries = list(read_pairs(pairs))
    cases = [(entry, text) for entry in entries for text in entry.texts or [""]]
    if not any(text for _, text in cases):
        raise TriplepointError(f'{pairs} has no texts. Give each entry its "text".')
    if bare := next((entry for entry in entries if not entry.triples), None):
        raise TriplepointError(f"{bare.id} has no triples. Give it some, or leave it out.")
    judgements = Checker.load(model, device).judge(
        [(list(map(labels_of_terms, entry.triples)), text) for entry, text in cases]
    )
    if not as_json:
        _print_faults([(entry.id, text) for entry, text in cases], judgements)
        return
    listed = []
    for (entry, text), judgement in zip(cases, judgements, strict=True):
        listed.append({"id": entry.id, "text": text, **asdict(judgement)})
        for verdict, as_given in zip(listed[-1]["triples"], entry.triples, strict=True):
            verdict["triple"] = as_given
    print(json.dumps(listed, indent=2))


def _print_faults(texts: list[tuple[str, str]], judgements: "list[Judgement]") -> None:
    from triplepoint.display.terminal import print_in_utf8

    print_in_utf8()
    faulty = 0
    for (place, text), judgement in zip(texts, judgements, strict=True):
        faults = [f"not said: {' | '.join(v.triple)}" for v in judgement.triples if not v.said]
        faults += [f"unsupported: {span.text}" for span in judgement.unsupported]
        if faults:
            faulty += 1
            lines = [f"{place}  score {judgement.score:.2f}", text or "(no text)", *faults]
            print("\n  ".join(map(printable, lines)), end="\n\n")
    means = ", ".join(
        f"{name} {fmean(getattr(judgement, name) for judgement in judgements):.3f}"
        for name in ("coverage", "support", "score")
    )
    print(f"{faulty:,} of {len(texts):,} texts have a fault. Mean {means}.")
