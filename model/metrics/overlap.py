"""Count the overlap of many systems' outputs with the same references, in one pass."""

from collections.abc import Collection, Sequence
from functools import partial
from importlib.util import find_spec

import numpy as np
from sacrebleu import __version__ as sacrebleu_version

from model.metrics.measures import OVERLAP, Counts
from model.metrics.recipes import Recipe
from model.metrics.reference import meteor, ngrams, rouge
from model.metrics.spread import spread
from pipeline.runtime.progress import Progress

# sacrebleu holds a job's reference n-grams in memory, and all systems share them.
TEXTS_PER_JOB = 250

Job = tuple[list[Sequence[str]], Sequence[tuple[str, ...]]]


def absent(names: Collection[str]) -> dict[str, str]:
    """Those of the measures that cannot be computed here, each with the reason."""
    reasons = {}
    if "meteor" in names and (reason := meteor.why_absent()):
        reasons["meteor"] = reason
    if "ter" in names and not find_spec("rapidfuzz"):
        reasons["ter"] = "it needs `pip install rapidfuzz`"
    return reasons


def count_overlap(
    outputs: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    recipe: Recipe,
    names: Collection[str],
) -> list[Counts]:
    """The counts behind the measures `names`, for each system's texts in `outputs`."""
    kinds = {OVERLAP[name].kind for name in names}
    written = [list(map(recipe.normalise, texts)) for texts in outputs]
    wanted = list(map(recipe.normalise_references, references))
    cuts = [slice(at, at + TEXTS_PER_JOB) for at in range(0, len(wanted), TEXTS_PER_JOB)]
    jobs: list[Job] = [([texts[cut] for texts in written], wanted[cut]) for cut in cuts]
    progress, parts = Progress("Scoring", len(wanted), "inputs"), []
    work = partial(_count, kinds=kinds, pad_to=recipe.references)
    for job, part in zip(jobs, spread(work, jobs), strict=True):
        parts.append(part)
        progress.advance(len(job[1]))
    counts = {kind: np.concatenate([part[kind] for part in parts], 1) for kind in parts[0]}
    if "meteor" in kinds:
        counts["meteor"] = meteor.count_meteor(written, wanted)
    return [{kind: all_[i : i + 1] for kind, all_ in counts.items()} for i in range(len(outputs))]


def signature(name: str, recipe: Recipe) -> str:
    """All that another scorer must match to give the same figure."""
    padded = "|pad:empty" if recipe.references else ""
    details = {
        "bleu": f"order:{name[-1]}|smooth:none{padded}|sacrebleu:{sacrebleu_version}",
        "rouge": f"beta:{rouge.BETA}|mean:texts|as:coco",
        "meteor": "version:1.5|-l en -norm",
        "chrf": f"nc:6|nw:0|beta:{ngrams.CHRF_BETA}|space:no|sacrebleu:{sacrebleu_version}",
        "ter": "shifts:tercom|distance:exact",
    }[OVERLAP[name].kind]
    return f"nrefs:{recipe.references or 1}|case:lc|tok:{recipe.name}|{details}"


def _count(job: Job, kinds: set[str], pad_to: int | None) -> dict[str, np.ndarray]:
    outputs, references = job
    counts = {}
    if "bleu" in kinds:
        counts["bleu"] = ngrams.count_bleu(outputs, references, pad_to)
    if "chrf" in kinds:
        counts["chrf"] = ngrams.count_chrf(outputs, references)
    if "rouge" in kinds:
        counts["rouge"] = np.array([list(map(rouge.count_rouge, o, references)) for o in outputs])
    if "ter" in kinds:
        from model.metrics.reference.ter import count_ter  # rapidfuzz, which only WebNLG needs

        counts["ter"] = np.array([list(map(count_ter, texts, references)) for texts in outputs])
    return counts
