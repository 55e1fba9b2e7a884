"""A corpus described for people: its dataset card, and the table that ends a build."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from pipeline.format.corpus import DROP_REASONS, MALFORMED, Manifest

_FEW_EXAMPLES = 200
_LEAST_SAID = 0.05
_INCOMING = (
    "Triples that end at the main entity come from entities that the summary mentions, so they "
    "depend on the reference text, in every split."
)


def dataset_card(manifest: Manifest) -> str:
    """A README.md from which `datasets.load_dataset` finds the splits."""
    traits = manifest.traits
    licence = f"license: {traits.licence}\n" if traits.licence else ""
    about = "\n\n".join([manifest.about, *[_INCOMING] * traits.incoming, *manifest.notes])
    files = "".join(
        f"  - split: {split}\n    path: data/{split}-*.parquet\n"
        for split, rows in manifest.splits.items()
        if rows
    )
    table = "".join(f"| {name} | {value} | {note} |\n" for name, value, note in _rows(manifest))
    return (
        f"---\n{licence}language: [{traits.language!r}]\ntask_categories: [text-generation]\n"
        f"configs:\n- config_name: default\n  data_files:\n{files}---\n\n"
        f"# The {manifest.name} corpus\n\n{about}\n\n"
        f"Built by Triplepoint with the {manifest.linker} linker, after the method of "
        '"Point at the Triple". The alignments are automatic. `manifest.json` holds the settings '
        "and the inputs' checksums, and Triplepoint's docs/format.md describes the columns.\n\n"
        f"| | | |\n|---|--:|---|\n{table}"
    )


def closing_table(manifest: Manifest, out: Path) -> str:
    lines = [f"The {manifest.name} corpus is in {out}", ""]
    lines += [f"  {name:<24}{value:>11}  {note}".rstrip() for name, value, note in _rows(manifest)]
    notes = [
        f"Skipped {facts['malformed']:,} malformed lines of {facts['file']}: see {out / MALFORMED}"
        for facts in manifest.inputs.values()
        if facts.get("malformed")
    ]
    notes += [*manifest.notes, *_advice(manifest)]
    folder, run = shlex.quote(str(out)), shlex.quote(f"runs/{out.name}")
    next_steps = [
        f"Look at it:  triplepoint inspect {folder}",
        f"Train on it: triplepoint train {folder} --out {run}",
    ]
    return "\n".join([*lines, "", *notes, *([""] if notes else []), *next_steps])


def _advice(manifest: Manifest) -> Iterator[str]:
    """What to do about a corpus that is too small, or whose texts and triples hardly meet."""
    if manifest.splits["train"] < _FEW_EXAMPLES:
        yield (
            f"A model will learn little from under {_FEW_EXAMPLES} training examples. Add more, or "
            "use `triplepoint summarise plain FILE`, which needs no training."
        )
    if not manifest.splits["validation"]:
        yield "There is no validation split, so training cannot tell when it overfits."
    if not manifest.splits["test"]:
        yield "There is no test split, so there is nothing to evaluate on."
    if (manifest.statistics.triples_said or 0) < _LEAST_SAID:
        yield (
            "The texts name hardly any of their triples' values. Check that each text is about its "
            "own triples, and that both are in one language."
        )
    if 2 * manifest.dropped.get("item_not_found", 0) > manifest.articles:
        yield "Most texts do not name their entity. Give each entity the label that its text uses."


def _rows(manifest: Manifest) -> list[tuple[str, str, str]]:
    statistics = manifest.statistics
    coverage = statistics.coverage[min(manifest.q, len(statistics.coverage)) - 1]
    completeness = (
        "and the texts count as complete"
        if manifest.traits.complete_texts
        else "and the texts count as summaries"
    )
    return [
        ("read", f"{manifest.articles:,}", ""),
        *((f"kept: {split}", f"{rows:,}", "") for split, rows in manifest.splits.items()),
        *((why, f"{n:,}", f"dropped: {DROP_REASONS[why]}") for why, n in manifest.dropped.items()),
        ("Q", str(manifest.q), f"slots a triple, covering {coverage:.1%} of mentions"),
        ("E_min, E_max", f"{manifest.e_min}, {manifest.e_max}", "triples an example"),
        ("copied", f"{statistics.copied_mean:.2f}", "slots a summary, on average"),
        ("said", f"{statistics.triples_said or 0:.0%}", f"of training triples, {completeness}"),
    ]
