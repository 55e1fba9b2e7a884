"""Sharing the questions out in pages of five, and taking the raters' answers in.

Each call is one transaction, and repeating a call changes nothing more. So a reload, a double
click or a second tab can neither lose an answer nor count it twice.
"""

import json
import random
import secrets
import time
from collections import Counter
from dataclasses import asdict
from sqlite3 import Connection, Row
from typing import Any

from pipeline.errors import TriplepointError
from triplepoint.study.design import Question, Study, Task
from triplepoint.study.gold import Gold
from triplepoint.study.store import Store

QUESTIONS_PER_PAGE = 5
TRIES = 3
HELD_SECONDS = 30 * 60
"""After so long without a sign of life, a page's questions may go to other raters as well."""

Json = dict[str, Any]


class Pages:
    def __init__(self, study: Study, gold: dict[Task, list[Gold]], store: Store) -> None:
        self.study, self.gold, self.store = study, gold, store
        self._chance = random.SystemRandom()

    def rater_of(self, token: str) -> str | None:
        with self.store.transaction() as db:
            return db.execute("SELECT max(name) FROM raters WHERE token = ?", [token]).fetchone()[0]

    def overview(self, rater: str) -> Json:
        """How far this rater is with each task."""
        with self.store.transaction() as db:
            return self._overview(db, rater)

    def page(self, rater: str, task: Task) -> Json:
        """The overview, and the rater's open page: a new one if need be, or None at the end."""
        with self.store.transaction() as db:
            overview = self._overview(db, rater)
            if overview["excluded"]:
                return overview | {"page": None}
            query = "SELECT * FROM pages WHERE rater = ? AND task = ? AND is_open"
            if not db.execute(query, [rater, task]).fetchone():
                self._deal(db, rater, task)
            page = db.execute(query, [rater, task]).fetchone()
            return overview | {"page": page and self._shown(db, page)}

    def save_draft(self, rater: str, id_: str, position: int, answer: Any, revision: int) -> None:
        """Keep a partial answer, unless a later revision has overtaken it on the way here."""
        with self.store.transaction() as db:
            page = self._own_page(db, rater, id_)
            questions = [question for _, question in self._questions(db, page)]
            if position >= len(questions) or not questions[position].accepts(answer, partial=True):
                raise TriplepointError("That answer does not fit its question. Reload the page.")
            if page["is_open"]:
                db.execute(
                    "UPDATE page_questions SET draft = ?1, revision = ?2 "
                    "WHERE page = ?3 AND position = ?4 AND revision <= ?2",
                    [json.dumps(answer), revision, id_, position],
                )
                _touch(db, id_)

    def submit(self, rater: str, id_: str, answers: Any) -> str:
        """Mark the gold question. Gives `accepted`, `failed`, or `closed` if sent before."""
        with self.store.transaction() as db:
            page = self._own_page(db, rater, id_)
            if not page["is_open"]:
                return "closed"
            rows = self._questions(db, page)
            fits = isinstance(answers, list) and len(answers) == len(rows)
            if not fits or not all(q.accepts(a) for (_, q), a in zip(rows, answers, strict=True)):
                raise TriplepointError("Some questions have no answer yet. Answer them all.")
            given = {}
            for (row, question), answer in zip(rows, answers, strict=True):
                db.execute(
                    "UPDATE page_questions SET draft = ? WHERE page = ? AND position = ?",
                    [json.dumps(answer), id_, row["position"]],
                )
                shown = json.loads(row["shown"])
                unshuffled = [answer[shown.index(text)] for text in range(len(shown))]
                given[question.id] = unshuffled if question.task == Task.FLUENCY else answer
            if (gold := _gold_of(page)) and not gold.passes(wrong := given.pop(gold.question.id)):
                _fail(db, page, wrong)
                return "failed"
            kept = [(question, rater, json.dumps(answer)) for question, answer in given.items()]
            db.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?)", kept)
            db.execute("UPDATE pages SET is_open = 0 WHERE id = ?", [id_])
            return "accepted"

    def _overview(self, db: Connection, rater: str) -> Json:
        done, wanted = _answered(db, rater), self._wanted(db, rater)
        answered = Counter(q.task for id_, q in self.study.questions.items() if id_ in done)
        left = Counter(question.task for question, _ in wanted)
        tasks = [{"name": t, "done": answered[t], "left": left[t]} for t in self.study.tasks]
        (excluded,) = db.execute("SELECT excluded FROM raters WHERE name = ?", [rater]).fetchone()
        return {"rater": rater, "excluded": bool(excluded), "tasks": tasks}

    def _wanted(self, db: Connection, rater: str) -> list[tuple[Question, int]]:
        """The questions that this rater could still answer, with how many others each has."""
        taken = db.execute(
            "SELECT question, count(*) FROM (SELECT question FROM counted_answers UNION ALL "
            "SELECT question FROM pages JOIN page_questions ON page = id "
            "WHERE is_open AND rater != ? AND touched > ?) GROUP BY question",
            [rater, time.time() - HELD_SECONDS],
        )
        others, done = Counter(dict(taken.fetchall())), _answered(db, rater)
        return [
            (question, others[id_])
            for id_, question in self.study.questions.items()
            if id_ not in done and others[id_] < self.study.raters
        ]

    def _deal(self, db: Connection, rater: str, task: Task) -> None:
        """Open a page with the questions that have the fewest raters, on different inputs."""
        wanted = [(q, taken) for q, taken in self._wanted(db, rater) if q.task == task]
        self._chance.shuffle(wanted)
        met: Counter[int | None] = Counter()
        ranked = []
        for question, _ in sorted(wanted, key=lambda pair: pair[1]):
            ranked.append((met[question.input], question))
            met[question.input] += 1
        gold = self._next_gold(db, rater, task)
        size = QUESTIONS_PER_PAGE - bool(gold)
        questions = [question for _, question in sorted(ranked, key=lambda pair: pair[0])[:size]]
        if not questions:
            return
        questions += [gold.question] if gold else []
        self._chance.shuffle(questions)
        id_ = secrets.token_hex(8)
        db.execute(
            "INSERT INTO pages (id, rater, task, touched, gold) VALUES (?, ?, ?, ?, ?)",
            [id_, rater, task, time.time(), gold and json.dumps(asdict(gold))],
        )
        for position, question in enumerate(questions):
            shown = self._chance.sample(range(len(question.texts)), len(question.texts))
            db.execute(
                "INSERT INTO page_questions (page, position, question, shown) VALUES (?, ?, ?, ?)",
                [id_, position, question.id, json.dumps(shown)],
            )

    def _next_gold(self, db: Connection, rater: str, task: Task) -> Gold | None:
        """Each rater meets all of the task's gold questions before any comes again."""
        query = "SELECT gold FROM pages WHERE rater = ? AND task = ? AND gold IS NOT NULL"
        met = Counter(gold for (gold,) in db.execute(query, [rater, task]))
        shuffled = self._chance.sample(self.gold[task], len(self.gold[task]))
        return min(shuffled, key=lambda gold: met[json.dumps(asdict(gold))], default=None)

    def _shown(self, db: Connection, page: Row) -> Json:
        """A page as its rater may see it. The gold question stands out only after a failure."""
        _touch(db, page["id"])
        rows, gold = self._questions(db, page), _gold_of(page)
        questions = [
            {
                "texts": [question.texts[text] for text in json.loads(row["shown"])],
                "words": question.words if question.task == Task.UNSUPPORTED else None,
                "facts": question.facts,
                "answer": json.loads(row["draft"] or "null") or [None] * question.size,
                "revision": row["revision"],
            }
            for row, question in rows
        ]
        feedback = None
        if gold and (failures := json.loads(page["failures"])):
            position = [question.id for _, question in rows].index(gold.question.id)
            feedback = {"position": position, "hint": gold.hint, "tries": TRIES - len(failures)}
        return {"id": page["id"], "questions": questions, "feedback": feedback}

    def _questions(self, db: Connection, page: Row) -> list[tuple[Row, Question]]:
        gold = _gold_of(page)
        known = self.study.questions | ({gold.question.id: gold.question} if gold else {})
        query = "SELECT * FROM page_questions WHERE page = ? ORDER BY position"
        return [(row, known[row["question"]]) for row in db.execute(query, [page["id"]])]

    def _own_page(self, db: Connection, rater: str, id_: str) -> Row:
        page = db.execute("SELECT * FROM pages WHERE id = ? AND rater = ?", [id_, rater]).fetchone()
        if page is None:
            raise TriplepointError("You have no such page. Open your link again.")
        return page


def _answered(db: Connection, rater: str) -> set[str]:
    return {id_ for (id_,) in db.execute("SELECT question FROM answers WHERE rater = ?", [rater])}


def _gold_of(page: Row) -> Gold | None:
    if page["gold"] is None:
        return None
    fields = json.loads(page["gold"])
    return Gold(**fields | {"question": Question(**fields["question"])})


def _touch(db: Connection, page: str) -> None:
    db.execute("UPDATE pages SET touched = ? WHERE id = ?", [time.time(), page])


def _fail(db: Connection, page: Row, answer: list[int]) -> None:
    """Use up a try, unless this very answer has done so already. The last excludes the rater."""
    failures = json.loads(page["failures"])
    failures += [] if answer in failures else [answer]
    db.execute("UPDATE pages SET failures = ? WHERE id = ?", [json.dumps(failures), page["id"]])
    if len(failures) >= TRIES:
        db.execute("UPDATE raters SET excluded = 1 WHERE name = ?", [page["rater"]])
        db.execute("UPDATE pages SET is_open = 0 WHERE rater = ?", [page["rater"]])
