"""A corpus described for people: its dataset card, and the table that ends a build."""

import shlex
from pathlib import Path

from pipeline.format.corpus import DROP_REASONS, MALFORMED, Manifest
from pipeline.sources.dbpedia.dumps.catalogue import DUMPS

_WIKIPEDIA = (
    "cc-by-sa-3.0",
    "The first two sentences of Wikipedia articles, aligned with DBpedia triples. Text and facts "
    "are by Wikipedia's and DBpedia's contributors, under CC BY-SA 3.0.\n\n"
    "Triples that end at the main entity come from entities that the summary mentions, so they "
    "depend on the reference text, in every split.",
)
_WEBNLG = (
    "cc-by-nc-sa-4.0",
    "The WebNLG corpus of Gardent, Shimorina, Narayan and Perez-Beltrachini, with texts by their "
    "crowd workers. Its licence, CC BY-NC-SA 4.0, allows non-commercial use only.",
)
_DEMO = ("other", "Triplepoint's demo corpus. Every name and fact in it is made up.")


def dataset_card(manifest: Manifest) -> str:
    """A README.md from which `datasets.load_dataset` finds the splits."""
    is_demo = manifest.settings.get("demo")
    licence, about = _WEBNLG if manifest.name == "webnlg" else _DEMO if is_demo else _WIKIPEDIA
    files = "".join(
        f"  - split: {split}\n    path: data/{split}-*.parquet\n"
        for split, rows in manifest.splits.items()
        if rows
    )
    table = "".join(f"| {name} | {value} | {note} |\n" for name, value, note in _rows(manifest))
    return (
        f"---\nlicense: {licence}\nlanguage: [en]\ntask_categories: [text-generation]\n"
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
    if manifest.name != "webnlg":
        absent = [name for name in DUMPS if name not in manifest.inputs]
        notes += [f"There was no {name} dump: {DUMPS[name].without}." for name in absent]
    folder, run = shlex.quote(str(out)), shlex.quote(f"runs/{out.name}")
    next_steps = [
        f"Look at it:  triplepoint inspect {folder}",
        f"Train on it: triplepoint train {folder} --out {run}",
    ]
    return "\n".join([*lines, "", *notes, *([""] if notes else []), *next_steps])


def _rows(manifest: Manifest) -> list[tuple[str, str, str]]:
    statistics = manifest.statistics
    coverage = statistics.coverage[min(manifest.q, len(statistics.coverage)) - 1]
    return [
        ("read", f"{manifest.articles:,}", ""),
        *((f"kept: {split}", f"{rows:,}", "") for split, rows in manifest.splits.items()),
        *((why, f"{n:,}", f"dropped: {DROP_REASONS[why]}") for why, n in manifest.dropped.items()),
        ("Q", str(manifest.q), f"slots a triple, covering {coverage:.1%} of mentions"),
        ("E_min, E_max", f"{manifest.e_min}, {manifest.e_max}", "triples an example"),
        ("copied", f"{statistics.copied_mean:.2f}", "slots a summary, on average"),
    ]
