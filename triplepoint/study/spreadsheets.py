"""Questions out to a crowd platform as CSV, and its answers or ratings back in."""

import csv
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from lzma import LZMAError
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import pandas as pd

from pipeline.errors import TriplepointError
from triplepoint.display.export import csv_text
from triplepoint.study.design import Answer, Question, Study, Task
from triplepoint.study.gold import SEPARATOR, Gold
from triplepoint.study.store import Store

LEAST_GOLD_PASSED = 0.7
"""An imported rater gets no second try, and is excluded for passing a smaller share."""

USUAL_NAMES = {
    "question": ("question", "input.question"),
    "answer": ("answer", "answer.answer"),
    "rater": ("rater", "worker", "workerid", "worker_id", "_worker_id", "x_worker_id", "annotator"),
    "system": ("system", "team", "model"),
    "input": ("input", "mr", "item"),
}

AllGold = Mapping[Task, Sequence[Gold]]


class Imported(NamedTuple):
    new: int
    known: int
    """Those that the study already held."""
    excluded: Sequence[str] = ()
    """The raters who failed the file's gold questions."""


def export_csv(study: Study, gold: AllGold, store: Store, out: Path) -> list[Path]:
    """A file of blind questions for each task, and one of the answers so far."""
    files = {out / f"{task}.csv": _question_lines(study, task, gold[task]) for task in study.tasks}
    if len(answers := list(_answer_lines(study, store))) > 1:
        files[out / "answers.csv"] = answers
    contents = {path: csv_text(lines).encode() for path, lines in files.items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise TriplepointError(f"{path} already holds something else. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        path.write_bytes(content)
    return list(contents)


def import_answers(
    study: Study, gold: AllGold, store: Store, path: Path, columns: Mapping[str, str]
) -> Imported:
    """Take in every answer of the file, or none, and exclude the raters who fail its gold."""
    checks = {each.question.id: each for task in Task for each in gold[task]}
    questions = study.questions | {id_: each.question for id_, each in checks.items()}
    sheet, new, known = _Sheet(path), 0, 0
    passes = defaultdict(list)
    with store.transaction() as db:
        for line, (id_, rater, text) in sheet.rows(columns, "question", "rater", "answer"):
            if not rater and not text:
                continue
            if id_ not in questions:
                raise sheet.error(line, f"this study has no question {id_!r}")
            if not rater:
                raise sheet.error(line, "the answer has no rater")
            if (answer := _read_answer(questions[id_], text)) is None:
                raise sheet.error(line, f"{text!r} is not {_answer_form(questions[id_])}")
            db.execute("INSERT OR IGNORE INTO raters (name) VALUES (?)", [rater])
            if id_ in checks:
                passes[rater].append(checks[id_].passes(answer))
                continue
            query = "SELECT answer FROM answers WHERE question = ? AND rater = ?"
            earlier = db.execute(query, [id_, rater]).fetchone()
            if not earlier:
                db.execute("INSERT INTO answers VALUES (?, ?, ?)", [id_, rater, json.dumps(answer)])
                new += 1
            elif json.loads(earlier[0]) == answer:
                known += 1
            else:
                raise sheet.error(line, f"{rater!r} has already answered {id_} differently")
        failed = [rater for rater, own in passes.items() if mean(own) < LEAST_GOLD_PASSED]
        db.executemany("UPDATE raters SET excluded = 1 WHERE name = ?", zip(failed))
    return Imported(new, known, failed)


def read_ratings(
    path: Path, scales: Sequence[str], columns: Mapping[str, str]
) -> list[tuple[str, str, str, str, int, float]]:
    """Rows for the `ratings` table, from a file with a column for each scale."""
    sheet, seen, ratings = _Sheet(path), Counter[tuple[str, ...]](), []
    columns = {**columns, **{f"scale {scale}": scale for scale in scales}}
    wanted = "system", "input", "rater", *(f"scale {scale}" for scale in scales)
    for line, (system, input_, rater, *values) in sheet.rows(columns, *wanted):
        if not (system and input_ and rater):
            raise sheet.error(line, "a rating needs a system, an input and a rater")
        for scale, value in zip(scales, values, strict=True):
            if value.lower() in ("", "na", "n/a", "nan"):
                continue
            if not re.fullmatch(r"[-+]?\d{1,9}(\.\d+)?([eE][-+]?0?\d)?", value):
                raise sheet.error(line, f"{value!r} under {scale} is not a number such as 3 or 2.5")
            seen[key := (scale, system, input_, rater)] += 1
            ratings.append((*key, seen[key], float(value)))
    if not ratings:
        raise TriplepointError(f"{path} holds no rating under {', '.join(scales)}.")
    return ratings


def import_ratings(store: Store, ratings: Sequence[tuple]) -> Imported:
    with store.transaction() as db:
        earlier = {tuple(row)[:-1]: row["rating"] for row in db.execute("SELECT * FROM ratings")}
        for *key, rating in ratings:
            if not math.isclose(earlier.get(tuple(key), rating), rating):
                scale, system, input_, rater, _ = key
                raise TriplepointError(
                    f"{rater!r} has already given {system!r} another {scale} on {input_!r}. "
                    "Nothing was imported. Mend the file, or import it into a new study."
                )
        new = db.executemany("INSERT OR IGNORE INTO ratings VALUES (?, ?, ?, ?, ?, ?)", ratings)
        return Imported(new.rowcount, len(ratings) - new.rowcount)


class _Sheet:
    """A CSV file with any usual separator. It may be compressed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.frame = pd.read_csv(
                path,
                sep=None,
                engine="python",
                encoding="utf-8-sig",
                dtype=str,
                index_col=False,
                keep_default_na=False,
                skip_blank_lines=False,
            ).fillna("")
        except (ValueError, csv.Error, EOFError, LZMAError) as error:
            raise TriplepointError(
                f"Cannot read {path} ({error}). Save it as CSV in UTF-8, with the columns' names "
                "in its first row."
            ) from error

    def rows(self, chosen: Mapping[str, str], *roles: str) -> Iterator[tuple[int, list[str]]]:
        """The number and the wanted cells of each row that is not empty."""
        have = {name.strip().lower(): name for name in self.frame.columns}
        names = []
        for role in roles:
            choices = [own.strip().lower()] if (own := chosen.get(role)) else USUAL_NAMES[role]
            if not (found := [have[name] for name in choices if name in have]):
                raise TriplepointError(
                    f"{self.path} has no column {choices[0]!r}: its first row has "
                    f"{', '.join(map(repr, self.frame.columns[:20]))}. Answers need question, "
                    "rater and answer. Ratings need system, input, rater and --scales. Name "
                    "another column with --column, as in --column rater=judge."
                )
            # A platform may hand back the export's empty columns beside its own.
            names.append(next((name for name in found if any(self.frame[name])), found[0]))
        for line, cells in enumerate(self.frame[names].itertuples(index=False), 2):
            if any(stripped := [cell.strip() for cell in cells]):
                yield line, stripped

    def error(self, line: int, cause: str) -> TriplepointError:
        return TriplepointError(f"{self.path}, row {line}: {cause}. Nothing was imported.")


def _question_lines(study: Study, task: Task, gold: Sequence[Gold]) -> list[list[str]]:
    known = {each.question.id: _write_answer(each.question, each.answer) for each in gold}
    questions = [q for q in study.questions.values() if q.task == task] + [g.question for g in gold]
    rows = []
    for question in sorted(questions, key=lambda question: question.id):
        row = {"question": question.id, "rater": "", "answer": ""}
        row["gold_answer"] = known.get(question.id, "")
        if task == Task.FLUENCY:
            row |= {f"text_{n}": text for n, text in enumerate(question.texts, 1)}
        else:
            row["text"] = question.texts[0]
        if task == Task.UNSUPPORTED:
            row["words"] = " ".join(f"{word}[{n}]" for n, word in enumerate(question.words, 1))
        rows.append(row | {f"fact_{n}": SEPARATOR.join(f) for n, f in enumerate(question.facts, 1)})
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [names, *([row.get(name, "") for name in names] for row in rows)]


def _answer_lines(study: Study, store: Store) -> Iterator[list[str]]:
    yield ["question", "rater", "answer", "task", "item", "systems", "rater_excluded"]
    with store.transaction() as db:
        rows = db.execute(
            "SELECT * FROM answers JOIN raters ON name = rater ORDER BY 1, 2"
        ).fetchall()
    for row in rows:
        question = study.questions[row["question"]]
        input_ = study.inputs[question.input or 0]
        writers = [[s for s, own in input_.texts.items() if own == text] for text in question.texts]
        systems = SEPARATOR.join(map(" = ".join, writers))
        answer = _write_answer(question, json.loads(row["answer"]))
        excluded = "yes" if row["excluded"] else "no"
        yield [question.id, row["rater"], answer, question.task, input_.item, systems, excluded]


def _write_answer(question: Question, answer: Answer) -> str:
    numbers = [number for number, value in enumerate(answer, 1) if value]
    if question.task == Task.FLUENCY:
        numbers.sort(key=lambda number: answer[number - 1])
    return " ".join(map(str, numbers)) or "none"


def _read_answer(question: Question, text: str) -> Answer | None:
    everything = range(1, question.size + 1)
    if not re.fullmatch(r"none|\d{1,5}([\s,;|]+\d{1,5})*", text, re.I):
        return None
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if question.task != Task.FLUENCY:
        return [int(n in numbers) for n in everything] if set(numbers) <= set(everything) else None
    return [numbers.index(n) + 1 for n in everything] if sorted(numbers) == [*everything] else None


def _answer_form(question: Question) -> str:
    if question.task == Task.FLUENCY:
        return f"the numbers 1 to {question.size}, each once, the best text first"
    return f"'none' or a list of numbers from 1 to {question.size}, such as '1 3'"
