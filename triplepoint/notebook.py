"""Building, training and evaluating from Python. See docs/python.md."""

import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from model import run as runs
from pipeline.errors import TriplepointError

if TYPE_CHECKING:
    from triplepoint.inspection.corpus import Corpus

TASKS = {
    "pairs": "BuildPairsCorpus",
    "graph": "BuildGraphCorpus",
    "full": "BuildFullCorpus",
    "biographies": "BuildBiographiesCorpus",
    "webnlg": "BuildWebNLGCorpus",
}

_ERROR = re.compile(r"ERROR: (?:\[pid.*)?|luigi: error: |__main__.py: error: ")


def build(kind: str, out: str | Path, **options: Any) -> "Corpus":
    """Build a corpus into `out`, and open it. `options` are those of the kind's Luigi task.

    For example, `build("pairs", "data/mine", source="pairs.jsonl")`.
    """
    from triplepoint.inspection.corpus import open_corpus

    if kind not in TASKS:
        raise TriplepointError(f"There is no kind of corpus {kind!r}. Choose {', '.join(TASKS)}.")
    # Luigi forks its workers, which would hang in a process that has used torch. -P keeps a
    # tasks.py of the user's, in the current folder, from standing in for ours.
    command = [sys.executable, "-P", "-m", "luigi", "--module", "tasks", TASKS[kind]]
    for name, value in ({"out": out} | options).items():
        if value is not None and value is not False:
            command.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    failure = ""
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, errors="replace", **pipes) as luigi:
        try:
            # A notebook shows what is written to sys.stderr, and not what a child writes itself.
            for line in luigi.stdout or ():
                sys.stderr.write(line)
                if not failure and (error := _ERROR.match(line)):
                    failure = line[error.end() :].strip()
        except BaseException:
            luigi.terminate()
            raise
    if luigi.returncode:
        raise TriplepointError(failure or "The build failed. The lines above say why.")
    return open_corpus(out)


def train(
    corpus: "str | Path | Corpus | Sequence[str | Path | Corpus]",
    out: str | Path,
    system: str | None = None,
    *,
    preset: str | None = None,
    epochs: int | None = None,
    device: str = "auto",
    **settings: Any,
) -> runs.Run:
    """Train into the folder `out`, or resume there, and load the run. `settings` are `--set`'s."""
    corpora = list(map(_folder, corpus)) if isinstance(corpus, list | tuple) else _folder(corpus)
    out = Path(out).expanduser()
    runs.train(corpora, out, system, preset, epochs, device, **settings)
    return runs.Run.load(out, device)


def evaluate(
    run: "runs.Run | str | Path | Sequence[str]",
    corpus: "str | Path | Corpus",
    split: str = "test",
    *,
    meteor: bool = True,
    check: bool = False,
    beam: int = 8,
    device: str = "auto",
) -> dict[str, Any]:
    """The figures of `triplepoint evaluate --json`, for a run, or a file or list of outputs."""
    from model.evaluation.results import Results
    from model.evaluation.split import Split
    from model.metrics import overlap

    inputs = Split(_folder(corpus), split)
    inputs.require_references()
    checker = inputs.checker(device) if check else None
    if isinstance(run, runs.Run | str | Path):
        path = run.path if isinstance(run, runs.Run) else Path(run).expanduser()
        name, draws = str(path), inputs.outputs(path, beam, device)
    else:
        name, draws = "outputs", [list(map(str, run))]
        if len(draws[0]) != len(inputs):
            raise TriplepointError(
                f"There are {len(draws[0]):,} outputs for the {len(inputs):,} inputs of the "
                f"{split} split. Give one for each, in the split's order."
            )
    wanted = [measure for measure in inputs.recipe.measures if meteor or measure != "meteor"]
    absent = overlap.absent(wanted)
    (counts,) = inputs.count([draws], [m for m in wanted if m not in absent], checker)
    return Results(inputs, {name: counts}, absent).as_dict(name)


def _folder(corpus: Any) -> Path:
    return Path(corpus).expanduser() if isinstance(corpus, str | Path) else corpus.folder.path
