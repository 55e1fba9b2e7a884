"""A study's results so far: the paper's Table 8, its tests, the raters' agreement and progress."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from triplepoint.display.table import Cell, Table, cell, cells, share
from triplepoint.study.design import REFERENCES, Study, Task
from triplepoint.study.scores import judge_scales, judge_task
from triplepoint.study.store import Store

SIGNIFICANT = 0.05
_TITLES = {
    Task.FLUENCY: "Fluency ↓",
    Task.COVERAGE: "Coverage",
    Task.CONTRADICTION: "Contradiction ↓",
    Task.UNSUPPORTED: "Unsupported ↓",
}
_TESTS = {
    "anova": ("Pairwise one-way ANOVA", "The paper's test. On ranks, its p is too small."),
    "paired": ("Paired t-test", "It compares two systems input by input. Rely on this one."),
}

Json = dict[str, Any]


def figures(study: Study, store: Store) -> Json:
    """Every result, as `results --json` prints it."""
    answers, raters = store.answers(), store.raters()
    tasks = {}
    for task in study.tasks:
        counts = [len(answers.get(id_, ())) for id_, q in study.questions.items() if q.task == task]
        progress = {
            "questions": len(counts),
            "finished": sum(count >= study.raters for count in counts),
            "answers": sum(counts),
            "answers_missing": sum(max(study.raters - count, 0) for count in counts),
        }
        judged = judge_task(study, task, answers)
        tasks[task.value] = judged.figures() | {"progress": progress}
    return {
        "tasks": tasks,
        "scales": {scale: criterion.figures() for scale, criterion in judge_scales(store)},
        "raters": {
            "per_question": study.raters,
            "counted": sum(bool(rater.answers) and not rater.excluded for rater in raters),
            "excluded": [rater.name for rater in raters if rater.excluded],
        },
    }


def tables(results: Json) -> list[Table]:
    tasks = {_TITLES[name]: judged for name, judged in results["tasks"].items()}
    shown = []
    if tasks:
        is_done = not any(task["progress"]["answers_missing"] for task in tasks.values())
        title = f"Human evaluation (Table 8){'' if is_done else ', so far'}"
        note = (
            "Fluency is the mean rank, 1 being best. Coverage and contradiction are percentages of "
            "the triples, and unsupported of the words, by majority."
        )
        shown += [_means("scores", title, tasks, note), *_tests(tasks)]
        shown.append(_progress(tasks, results["raters"]))
    if scales := results["scales"]:
        note = "The mean over the texts of each text's mean rating."
        shown += [_means("ratings", "Ratings", scales, note), *_tests(scales, "ratings_")]
        rows = [cells(name, scale["alpha"], scale["level"]) for name, scale in scales.items()]
        shown.append(Table("agreement", "Agreement", ["Scale", "Krippendorff's α", "Level"], rows))
    return [table for table in shown if table.rows]


def _means(name: str, title: str, criteria: Json, note: str) -> Table:
    systems = list(dict.fromkeys(s for judged in criteria.values() for s in judged["systems"]))
    systems.sort(key=lambda system: system != REFERENCES)

    def mean(judged: Json, system: str) -> Cell:
        if not (own := judged["systems"].get(system)):
            return Cell(None, "–")
        spread = f" ± {own['interval'][1] - own['mean']:.2f}" if own["interval"] else ""
        return Cell(own["mean"], f"{own['mean']:.2f}{spread}")

    rows = [[cell(s), *(mean(judged, s) for judged in criteria.values())] for s in systems]
    note += "\n± is half the width of the 95% interval over the inputs."
    return Table(name, title, ["System", *criteria], rows, note)


def _tests(criteria: Json, prefix: str = "") -> Iterator[Table]:
    """A table for each test, with its p for each pair of systems."""
    heads = ["Systems", *(name.removesuffix(" ↓") for name in criteria)]
    for test, (title, note) in _TESTS.items():
        pairs: dict[str, dict[str, Cell]] = defaultdict(lambda: dict.fromkeys(criteria, _p(None)))
        for name, judged in criteria.items():
            for result in judged[test]:
                pairs[" and ".join(sorted(result["systems"]))][name] = _p(result["p"])
        rows = [[cell(pair), *row.values()] for pair, row in pairs.items()]
        note += f"\n* marks p < {SIGNIFICANT}, not corrected for the number of pairs."
        yield Table(prefix + test, f"{title}: p", heads, rows, note)


def _p(p: float | None) -> Cell:
    if p is None:
        return Cell(None, "–")
    return Cell(p, ("* " if p < SIGNIFICANT else "") + ("<0.001" if p < 0.001 else f"{p:.3f}"))


def _progress(tasks: Json, raters: Json) -> Table:
    rows = []
    for title, task in tasks.items():
        progress = task["progress"]
        wanted = progress["questions"] * raters["per_question"]
        counts = cells(title.removesuffix(" ↓"), progress["questions"], progress["answers"])
        # Rounded down, so that 100% means finished.
        done = share(100 * (wanted - progress["answers_missing"]) // (wanted or 1), 100, decimals=0)
        rows.append([*counts, done, cell(task["alpha"])])
    needed, counted = raters["per_question"], raters["counted"]
    note = f"Raters needed for each question: {needed}. Raters who have answered: {counted}."
    if excluded := raters["excluded"]:
        note += f" Left out for failing gold questions: {', '.join(excluded)}."
    heads = ["Task", "Questions", "Answers", "Done", "Krippendorff's α"]
    return Table("progress", "Progress and agreement", heads, rows, note, full_bar=1)
