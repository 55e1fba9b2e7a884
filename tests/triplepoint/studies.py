"""A study of three made-up systems, and raters who know the truth about their texts."""

import json

from pipeline.format.input import Input
from triplepoint import open_corpus
from triplepoint.inspection.facts import facts_of
from triplepoint.study.create import create_study
from triplepoint.study.design import Study, Task
from triplepoint.study.gold import load_gold
from triplepoint.study.pages import Pages
from triplepoint.study.store import Store
from triplepoint.web.study.app import create_app

ORGANISER = "the-organisers-token"
QUALITIES = ("Good", "Fair", "Poor")
SYSTEMS = {"alpha": "Good says:1,2,3", "beta": "Fair says:1,2 denies:3", "gamma": "Poor LIE says:1"}
"""Each text spells out how it should be judged."""


def write_outputs(corpus, folder, systems=SYSTEMS):
    size = open_corpus(corpus).manifest.splits["test"]
    for name, text in systems.items():
        (folder / f"{name}.txt").write_text("".join(f"{text} #{n}\n" for n in range(size)))
    return [str(folder / f"{name}.txt") for name in systems]


def new_study(corpus, folder, systems=SYSTEMS, **options):
    sources = write_outputs(corpus, folder, systems)
    options = {"inputs": 3, "raters": 2, "references": False} | options
    create_study(folder / "study", open_corpus(corpus), sources, **options)
    return folder / "study"


def started(folder, links=0):
    """What `study serve` starts: the app, and the raters' addresses."""
    study, store = Study.load(folder), Store(folder)
    store.invite(max(links, study.raters))
    app = create_app(Pages(study, load_gold(folder), store), ORGANISER)
    return app, [f"rate/{rater.token}" for rater in store.raters()]


def gold_answer(folder, task, texts):
    """The right answer, if a question with these texts is gold."""
    for gold in load_gold(folder)[task]:
        if set(gold.question.texts) == set(texts):
            ranks = dict(zip(gold.question.texts, gold.answer, strict=False))
            return [ranks[text] for text in texts] if task == Task.FLUENCY else gold.answer
    return None


def true_answer(folder, task, texts, fact_count):
    if answer := gold_answer(folder, task, texts):
        return answer
    if task == Task.FLUENCY:
        ordered = sorted(texts, key=lambda text: QUALITIES.index(text.split()[0]))
        return [ordered.index(text) + 1 for text in texts]
    if task == Task.UNSUPPORTED:
        return [int(word == "LIE") for word in texts[0].split()]
    verb = "says:" if task == Task.COVERAGE else "denies:"
    numbers = json.loads(f"[{texts[0].partition(verb)[2].partition(' ')[0]}]")
    return [int(number in numbers) for number in range(1, fact_count + 1)]


def true_answers(folder, task, page):
    return [true_answer(folder, task, q["texts"], len(q["facts"])) for q in page["questions"]]


def expected_means(corpus, folder):
    """Table 8 for SYSTEMS, worked out from the corpus."""
    rows = open_corpus(corpus).folder.read("test").take([i.row for i in Study.load(folder).inputs])
    one = sum(100 / len(facts_of(input_)) for input_ in Input.all_of(rows)) / len(rows)
    return {
        "fluency": {"alpha": 1, "beta": 2, "gamma": 3},
        "coverage": {"alpha": 3 * one, "beta": 2 * one, "gamma": one},
        "contradiction": {"alpha": 0, "beta": one, "gamma": 0},
        "unsupported": {"alpha": 0, "beta": 0, "gamma": 25},
    }
