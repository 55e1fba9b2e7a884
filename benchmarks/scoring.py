"""Our scores beside the COCO caption scorers and plain sacrebleu, on the same normalised texts."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import sacrebleu

from model.evaluation.outputs import read_outputs
from model.evaluation.split import Split
from model.evaluation.webnlg import Challenge, group_subsets
from model.metrics.measures import value
from model.metrics.overlap import count_overlap
from model.metrics.recipes import WEBNLG
from model.metrics.reference import meteor
from pipeline.sources.webnlg.release import read_test

TER_STEP = 10
"""sacrebleu's TER takes minutes a system, so both sides score every tenth input of one."""

Scorer = Callable[[], Sequence[float]]


def compare(name: str, ours: Scorer, peer: str, theirs: Scorer) -> None:
    started = time.perf_counter()
    our_scores = ours()
    middle = time.perf_counter()
    their_scores = theirs()
    we, they = middle - started, time.perf_counter() - middle
    gap = max(abs(a - b) for a, b in zip(our_scores, their_scores, strict=True))
    print(
        f"{name}: {we:.2f} s; {peer} {they:.2f} s; ratio {they / we:.1f}; scores within {gap:.4f}"
    )


def against_coco(corpus: Path) -> None:
    """Each test summary stands as the output for the next input."""
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.meteor.meteor import Meteor
    from pycocoevalcap.rouge.rouge import Rouge

    split = Split(corpus)
    references, recipe = split.references, split.recipe
    outputs = [texts[0] for texts in references[-1:] + references[:-1]]
    wanted = {row: list(recipe.normalise_references(texts)) for row, texts in enumerate(references)}
    written = {row: [recipe.normalise(text)] for row, text in enumerate(outputs)}

    def ours(*names: str) -> list[float]:
        (counts,) = count_overlap([outputs], references, recipe, names)
        return [value(counts, name) for name in names]

    def bleu_and_rouge() -> list[float]:
        bleu = Bleu(4).compute_score(wanted, written, verbose=0)[0][3]
        return [100 * bleu, 100 * Rouge().compute_score(wanted, written)[0]]

    def coco_meteor() -> list[float]:
        return [100 * Meteor().compute_score(wanted, written)[0]]

    size = f"{len(outputs):,} texts"
    compare(f"BLEU and ROUGE-L, {size}", lambda: ours("bleu4", "rouge_l"), "COCO", bleu_and_rouge)
    if not meteor.why_absent():
        compare(f"METEOR, {size}", lambda: ours("meteor"), "COCO", coco_meteor)


def against_sacrebleu(release: Path, files: list[Path]) -> None:
    entries = read_test(release)
    references = [WEBNLG.normalise_references(entry.texts) for entry in entries]
    outputs = [list(map(WEBNLG.normalise, read_outputs(file, len(entries)))) for file in files]
    seen = [entry.seen for entry in entries]

    def streams(rows: Sequence[int], pad: str | None) -> list[list]:
        return [[(*references[row], pad, pad)[rank] for row in rows] for rank in range(3)]

    def our_bleu() -> list[float]:
        counts = count_overlap(outputs, references, WEBNLG, ["bleu4"])
        challenge = Challenge(
            dict(zip(map(str, files), counts, strict=True)), group_subsets(seen), WEBNLG
        )
        return [s["bleu"] for file in challenge.systems for s in challenge.scores(file).values()]

    def their_bleu() -> list[float]:
        bleu = sacrebleu.BLEU(tokenize="none", smooth_method="none", force=True)
        return [
            bleu.corpus_score([texts[row] for row in rows], streams(rows, "")).score
            for texts in outputs
            for rows in map(list, Challenge({}, group_subsets(seen), WEBNLG).subsets.values())
        ]

    def our_ter() -> list[float]:
        (counts,) = count_overlap([outputs[0][::TER_STEP]], references[::TER_STEP], WEBNLG, ["ter"])
        return [value(counts, "ter")]

    def their_ter() -> list[float]:
        return [sacrebleu.corpus_ter(outputs[0][::TER_STEP], streams(some, None)).score]

    some = range(0, len(entries), TER_STEP)
    compare(f"WebNLG BLEU, {len(files)} systems, all subsets", our_bleu, "sacrebleu", their_bleu)
    compare(f"WebNLG TER, {len(some)} texts", our_ter, "sacrebleu", their_ter)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="A DBpedia corpus, for the COCO scorers")
    parser.add_argument("--webnlg", type=Path, help="The 2017 release, for sacrebleu")
    parser.add_argument("outputs", type=Path, nargs="*", help="Outputs for WebNLG's test set")
    arguments = parser.parse_args()
    if bool(arguments.webnlg) != bool(arguments.outputs) or not (
        arguments.corpus or arguments.webnlg
    ):
        parser.error("give --corpus DIR, or --webnlg DIR with files of outputs, or both")
    if arguments.corpus:
        against_coco(arguments.corpus)
    if arguments.webnlg:
        against_sacrebleu(arguments.webnlg, arguments.outputs)


if __name__ == "__main__":
    main()
