"""`triplepoint demo`: the main job from end to end, offline, on made-up dumps."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from triplepoint.commands.train import Device


def demo(
    out: Annotated[Path, typer.Option(help="A folder for the corpus and the run.")] = Path("demo"),
    epochs: Annotated[int, typer.Option(min=1, help="Fewer is quicker.")] = 3,
    device: Device = "auto",
) -> None:
    """Build a small made-up corpus, train on it, and summarise entities that it has never seen."""
    corpus, run = out / "corpus", out / "run"
    # -P keeps a tasks.py of the user's, in the current folder, from standing in for ours.
    luigi = [sys.executable, "-P", "-m", "luigi", "--module", "tasks", "BuildFullCorpus"]
    options = ["--dumps=demo", "--spotlight=", f"--out={corpus}", f"--cache={out / 'cache'}"]
    if status := subprocess.run([*luigi, *options], stdout=sys.stderr, check=False).returncode:
        raise typer.Exit(status)

    from model.run import train
    from pipeline.names import shorten
    from pipeline.sources.dbpedia.demo import EXAMPLE
    from triplepoint.summarising.summariser import load_run, summarise

    train(corpus, run, preset="small", epochs=epochs, device=device)
    for summary in summarise(load_run(run, device), EXAMPLE):
        print(f"\n{summary.label}")
        for triple in summary.triples:
            subject, object_ = (
                "<item>" if term == summary.item else shorten(term)
                for term in (triple.subject, triple.object)
            )
            print(f"    {subject}  {shorten(triple.predicate)}  {object_}")
        print(f"  > {summary.text}")
    print(f"\nThose triples are in {EXAMPLE}. Next:")
    print(f"  triplepoint summarise {run} YOUR-FILE.ttl")
    print(f"  triplepoint view {corpus} --run {run}")
