"""A copy of a run to share: what generation needs, and a model card."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from model.record import FORMAT_VERSION, Record
from model.run import Run
from pipeline.errors import TriplepointError

CARD = "README.md"


def export_run(run: str | Path, out: str | Path) -> Path:
    """Copy a finished run into the new or empty folder `out`, without its optimiser."""
    run, out = Path(run), Path(out)
    if not Record.load(run).finished:
        raise TriplepointError(
            f"The training of {run} has not finished. Repeat its `triplepoint train` command first."
        )
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise TriplepointError(f"{out} is not empty. Export into a new or empty folder.")
    record = Run.load(run, "cpu").record
    if not record.files:
        record = replace(record.with_files(run), format_version=FORMAT_VERSION)
    for name in record.files:
        if (run / name).exists() and (run / name).resolve().is_relative_to(run.resolve()):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(run / name, out / name)
    (out / CARD).write_text(_card(record), "utf-8")
    record.save(out)  # last, since it is what makes the folder a run
    return out


def _card(record: Record) -> str:
    """With the front matter that the Hugging Face Hub reads."""
    traits = record.traits
    front = {
        "language": traits.language,
        "library_name": "triplepoint",
        "pipeline_tag": "text-generation",
        "tags": ["data-to-text", "knowledge-graph", record.system],
    }
    facts = {
        "system": f"`{record.system}`, with the preset `{record.preset}`",
        "corpus": f"`{record.corpus_name}`, fingerprint `{record.corpus_fingerprint}`",
        "the corpus's licence": traits.licence or "not stated",
        "training": f"{record.seconds:,.0f} s",
    }
    if backbone := record.settings.get("backbone"):
        facts["fine-tuned from"] = f"`{backbone}`, whose licence also applies"
    if record.validation_loss is not None:
        facts["epochs"] = str(record.epochs)
        facts["validation loss"] = f"{record.validation_loss:.3f}"
    lines = [
        *("---", *(f"{name}: {json.dumps(value)}" for name, value in front.items()), "---", ""),
        f"# A Triplepoint `{record.system}` run\n",
        "It writes text from the triples of a knowledge graph. With this folder as `RUN`:\n",
        "```\ntriplepoint summarise RUN FILE\n```\n",
        *("| | |", "|---|---|", *(f"| {name} | {value} |" for name, value in facts.items()), ""),
        "Its files hold names, words or whole texts of that corpus, so the corpus's licence may "
        "bind it. A generated text can be wrong: read it beside its triples. It has no optimiser "
        "state, so it cannot be trained further.\n",
        f"## Settings\n\n```json\n{json.dumps(record.settings, indent=2)}\n```\n",
    ]
    return "\n".join(lines)
