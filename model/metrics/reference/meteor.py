"""METEOR 1.5, run from its own jar with `-l en -norm`.

The jar spends most of its start, and a gigabyte, on a paraphrase table of five million pairs. It
is given only the pairs that may occur in the texts, which changes no score and makes a process
for each core cheap.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from model.metrics.reference.ngrams import ratio
from model.metrics.reference.paraphrases import write_possible_paraphrases
from pipeline.errors import TriplepointError
from pipeline.runtime.cores import threads
from pipeline.runtime.progress import Progress

# The jar's parameters for English, and its weights for exact, stem, synonym and paraphrase.
ALPHA, BETA, GAMMA, DELTA = 0.85, 0.2, 0.6, 0.75
WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])

TEXTS_PER_PROCESS = 1500
MOST_PROCESSES = 8
# The quick compiler alone halves the work; the rest keeps the locale out of the scores.
_JAVA = (
    *("java", "-Xmx2G", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
    *("-Dfile.encoding=UTF-8", "-Duser.language=en"),
)

Pair = tuple[str, tuple[str, ...]]


@cache
def why_absent() -> str | None:
    """The reason that METEOR cannot run here, if there is one."""
    if not _folder():
        return "it needs `pip install '.[meteor]'`, and Java"
    # macOS has a `java` that only says that there is no Java.
    if (
        not shutil.which("java")
        or subprocess.run(["java", "-version"], capture_output=True).returncode
    ):
        return "it needs Java, and there is no working `java` on PATH"
    return None


def count_meteor(
    outputs: Sequence[Sequence[str]], references: Sequence[tuple[str, ...]]
) -> np.ndarray:
    """[systems, texts, 23]: the jar's own statistics, for normalised texts."""
    systems = [list(zip(texts, references, strict=True)) for texts in outputs]
    pairs = list(dict.fromkeys(pair for system in systems for pair in system))
    processes = min(threads(), len(pairs) // TEXTS_PER_PROCESS + 1, MOST_PROCESSES)
    shares = [pairs[first::processes] for first in range(processes)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(processes) as pool:
        table = Path(folder, "paraphrase.gz")
        texts = {text for output, others in pairs for text in (output, *others)}
        write_possible_paraphrases(Path(f"{_folder()}/data/paraphrase-en.gz"), texts, table)
        found, progress = {}, Progress("METEOR", len(pairs), "texts")
        for answers in pool.map(partial(_ask, table=table, progress=progress), shares):
            found.update(answers)
    counts = np.array([[found[pair] for pair in system] for system in systems])
    # A text that matches whole and in order has no fragmentation, so the jar skips its one chunk.
    whole = (counts[..., 21:23] == counts[..., 0:2]).all(-1) & (counts[..., 20] == 1)
    counts[whole, 20] = 0
    return counts


def meteor(totals: np.ndarray) -> np.ndarray:
    """From 0 to 100. The last axis of each pair below is the output, then the reference."""
    length, function_words = totals[..., 0:2], totals[..., 2:4]
    stages = totals[..., 4:20].reshape(*totals.shape[:-1], 4, 2, 2)
    matched = np.einsum("...skp,s,k->...p", stages, WEIGHTS, [DELTA, 1 - DELTA])
    shares = ratio(matched, DELTA * (length - function_words) + (1 - DELTA) * function_words)
    precision, recall = shares[..., 0], shares[..., 1]
    mean = ratio(precision * recall, ALPHA * precision + (1 - ALPHA) * recall)
    fragmentation = ratio(totals[..., 20], totals[..., 21:23].mean(-1))
    return 100 * mean * (1 - GAMMA * fragmentation**BETA)


def _folder() -> Path | None:
    package = find_spec("pycocoevalcap")
    folders = (
        Path(place, "meteor") for place in (package and package.submodule_search_locations) or ()
    )
    return next((folder for folder in folders if (folder / "meteor-1.5.jar").is_file()), None)


def _ask(pairs: list[Pair], table: Path, progress: Progress) -> dict[Pair, list[float]]:
    command = [*_JAVA, "-jar", f"{_folder()}/meteor-1.5.jar", "-", "-", "-stdio"]
    command += ["-l", "en", "-norm", "-a", str(table)]
    answers, complaints = [], []
    with tempfile.TemporaryFile() as questions:
        # Normalising has put spaces between bars, so no text holds the separator.
        for output, references in pairs:
            questions.write(f"{' ||| '.join(['SCORE', *references, output])}\n".encode())
        questions.seek(0)
        pipes = {"stdin": questions, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, **pipes) as java:  # type: ignore[call-overload]
            for line in java.stdout:
                if line[:1].isdigit():
                    answers.append([float(count) for count in line.split()])
                    progress.advance(1)
                else:
                    complaints.append(line.decode(errors="replace").strip())
    if len(answers) != len(pairs):
        cause = " ".join(complaints[:2]) or f"exit status {java.returncode}"
        raise TriplepointError(
            f"METEOR failed: {cause}. Check that Java works and has 2 GB to use."
        )
    return dict(zip(pairs, answers, strict=True))
