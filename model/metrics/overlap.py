"""Count the overlap of many systems' outputs with the same references, in one pass."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from sacrebleu import __version__ as sacrebleu_version

from model.metrics.measures import OVERLAP, Counts
from model.metrics.parallel import parallel_map
from model.metrics.recipes import Recipe
from model.metrics.reference import meteor, ngrams, parent, rouge
from model.metrics.reference.ter import count_ter
from pipeline.runtime.progress import Progress

# sacrebleu holds a job's reference n-grams in memory, and all systems share them.
TEXTS_PER_JOB = 250

Texts = Sequence[Sequence[str]]


class Job(NamedTuple):
    """Some of the inputs, with all systems' texts for them."""

    outputs: Texts
    references: Texts
    tables: Texts


def absent(names: Collection[str]) -> dict[str, str]:
    """Those of the measures that cannot be computed here, each with the reason."""
    reason = "meteor" in names and meteor.why_absent()
    return {"meteor": reason} if reason else {}


def count_overlap(
    outputs: Texts, references: Texts, recipe: Recipe, names: Collection[str], tables: Texts = ()
) -> list[Counts]:
    """The counts behind the measures `names`, for each system's texts in `outputs`.

    Only PARENT needs `tables`: for each input, each triple's subject and object as one text.
    """
    kinds = {OVERLAP[name].kind for name in names}
    cuts = [slice(at, at + TEXTS_PER_JOB) for at in range(0, len(references), TEXTS_PER_JOB)]
    jobs = [Job([texts[cut] for texts in outputs], references[cut], tables[cut]) for cut in cuts]
    progress, parts = Progress("Scoring", len(references), "inputs"), []
    counted = parallel_map(partial(_count, kinds=kinds, recipe=recipe), jobs)
    for job, part in zip(jobs, counted, strict=True):
        parts.append(part)
        progress.advance(len(job.references))
    counts = {kind: np.concatenate([part[kind] for part in parts], 1) for kind in parts[0]}
    if "meteor" in kinds:
        counts["meteor"] = meteor.count_meteor(*_normalised(outputs, references, recipe))
    return [{kind: all_[i : i + 1] for kind, all_ in counts.items()} for i in range(len(outputs))]


def signature(name: str, recipe: Recipe) -> str:
    """All that another scorer must match to give the same figure."""
    kind, padded = OVERLAP[name].kind, "|pad:empty" if recipe.references else ""
    chrf = f"beta:{ngrams.CHRF_BETA}|space:no|sacrebleu:{sacrebleu_version}"
    details = {
        "bleu": f"order:{name[-1]}|smooth:none{padded}|sacrebleu:{sacrebleu_version}",
        "rouge": f"beta:{rouge.BETA}|mean:texts|as:coco",
        "meteor": "version:1.5|-l en -norm",
        "chrf": f"nc:6|nw:0|{chrf}",
        "chrf++": f"nc:6|nw:2|{chrf}",
        "parent": "entailment:overlap|lambda:0.5|mean:texts",
        "ter": "shifts:tercom|distance:exact",
    }[kind]
    references = recipe.references or ("var" if recipe.several_references else 1)
    case, tokens = "mixed" if recipe.cased else "lc", "none" if kind == "chrf++" else recipe.name
    return f"nrefs:{references}|case:{case}|tok:{tokens}|{details}"


def _normalised(
    outputs: Texts, references: Texts, recipe: Recipe
) -> tuple[Texts, list[tuple[str, ...]]]:
    written = [list(map(recipe.normalise, texts)) for texts in outputs]
    return written, list(map(recipe.normalise_references, references))


def _count(job: Job, kinds: set[str], recipe: Recipe) -> dict[str, np.ndarray]:
    outputs, references = _normalised(job.outputs, job.references, recipe)
    counts = {}
    if "bleu" in kinds:
        counts["bleu"] = ngrams.count_bleu(outputs, references, recipe.references)
    if "chrf" in kinds:
        counts["chrf"] = ngrams.count_chrf(outputs, references)
    if "chrf++" in kinds:  # it splits words by a rule of its own
        counts["chrf++"] = ngrams.count_chrf(job.outputs, job.references, word_order=2)
    if "rouge" in kinds:
        counts["rouge"] = np.array([list(map(rouge.count_rouge, o, references)) for o in outputs])
    if "ter" in kinds:
        counts["ter"] = np.array([list(map(count_ter, texts, references)) for texts in outputs])
    if "parent" in kinds:
        tables = (list(map(recipe.normalise, table)) for table in job.tables)
        by_input = map(parent.count_parent, zip(*outputs, strict=True), references, tables)
        counts["parent"] = np.array(list(by_input)).swapaxes(0, 1)
    return counts
