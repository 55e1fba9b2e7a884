"""Making a study: drawing its inputs by class, and freezing each system's texts."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow.compute as pc

from model.evaluation.outputs import read_outputs
from model.run import Run
from pipeline.errors import TriplepointError
from pipeline.format.corpus import CorpusFolder
from pipeline.format.input import INPUT_COLUMNS, Input
from pipeline.runtime.progress import say
from triplepoint.inspection.corpus import Corpus
from triplepoint.inspection.facts import classes_of, facts_of
from triplepoint.study.design import REFERENCES, Study, StudyInput, Task, check_unused
from triplepoint.study.drafts import draft_gold
from triplepoint.study.gold import GOLD

_COLUMNS = [*INPUT_COLUMNS, "summary"]
_GOLD_POOL = 1000


def create_study(
    folder: Path,
    corpus: Corpus,
    sources: Sequence[str],
    *,
    inputs: int = 32,
    raters: int = 10,
    min_triples: int = 6,
    tasks: Sequence[Task] = tuple(Task),
    references: bool = True,
    seed: int = 0,
    device: str = "auto",
) -> Study:
    """`sources` are runs, or files with a line for each input of the test split."""
    check_unused(folder)
    named, test = _named(sources), corpus.folder.read("test", _COLUMNS)
    sizes = pc.list_value_length(test["triples"]).to_pylist()
    classes = pc.coalesce(test["type"], test["category"]).to_pylist()
    eligible = {row: classes[row] for row, size in enumerate(sizes) if size >= min_triples}
    if len(eligible) < inputs:
        raise TriplepointError(
            f"The test split has {len(eligible):,} inputs of {min_triples} or more triples, not "
            f"{inputs:,}. Lower --inputs or --min-triples, or build a larger corpus."
        )
    # The classes' shares of the whole corpus, or of the test split if the index names others.
    shares = corpus.index.classes + Counter({None: len(corpus) - corpus.index.classes.total()})
    shares = shares if set(classes) <= set(shares) else Counter(classes)
    picks = draw_by_class(eligible, shares, inputs, random.Random(seed))
    rows = test.take(picks)

    # Files come first, so that a mistake in one does not show only after a run has decoded.
    texts = {}
    for name, source in sorted(named.items(), key=lambda pair: not pair[1].is_file()):
        if source.is_file():
            lines = read_outputs(source, len(test))
            texts[name] = [lines[row] for row in picks]
        else:
            say(f"Writing {inputs} texts with {name}.")
            generations = Run.load(source, device).generate(rows, corpus.folder.lexicon, seed=seed)
            texts[name] = [generation.text for generation in generations]
    texts = {name: texts[name] for name in named}
    texts |= {REFERENCES: rows["summary"].to_pylist()} if references else {}

    drawn = []
    for number, (row, input_) in enumerate(zip(picks, Input.all_of(rows), strict=True)):
        own = {name: " ".join(lines[number].split()) for name, lines in texts.items()}
        facts = facts_of(input_), classes_of(input_)
        drawn.append(StudyInput(input_.item, row, classes[row], *facts, own))
    origin = str(corpus.folder.path.resolve()), corpus.manifest.fingerprint
    tasks = [task for task in tasks if task != Task.FLUENCY or len(named) > 1]
    study = Study(*origin, list(named), tasks, raters, drawn)
    if not study.questions:
        raise TriplepointError("Fluency needs systems whose texts differ. Add a system or a task.")
    pool = _gold_pool(corpus.folder, {input_.item for input_ in drawn})
    gold = draft_gold(study, pool, random.Random(seed))
    study.save(folder)
    (folder / GOLD).write_text(json.dumps(gold, indent=2, ensure_ascii=False) + "\n", "utf-8")
    return study


def draw_by_class(
    classes: Mapping[int, str | None], shares: Counter, size: int, chance: random.Random
) -> list[int]:
    """`size` of the rows in `classes`, each class in proportion to its share while it has rows.

    A class's rows are spaced along a line, the closer the larger its share, from a random start.
    The sample is the first `size` rows on that line.
    """
    members = defaultdict(list)
    for row, class_ in classes.items():
        members[class_].append(row)
    places: dict[int, float] = {}
    for class_, rows in members.items():
        start = chance.random()
        chance.shuffle(rows)
        places |= {row: (start + nth) / shares[class_] for nth, row in enumerate(rows)}
    return sorted(sorted(places, key=places.__getitem__)[:size])


def _named(sources: Sequence[str]) -> dict[str, Path]:
    """Each system goes by its folder's or file's name, or by its path where two would clash."""
    paths = [Path(source.strip()).expanduser() for source in sources if source.strip()]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise TriplepointError("--systems needs runs or files of outputs, each once, as in a,b.")
    names = [path.stem if path.is_file() else path.resolve().name for path in paths]
    clash = len({*names, REFERENCES}) <= len(names)
    return dict(zip(map(str, paths) if clash else names, paths, strict=True))


def _gold_pool(corpus: CorpusFolder, taken: set[str]) -> list[tuple[Input, str]]:
    """Training inputs with their texts, about other entities than the study's."""
    if not (shard := next(corpus.tables("train", _COLUMNS), None)):
        return []
    rows = shard.take(list(range(0, len(shard), max(1, len(shard) // _GOLD_POOL)))).to_pylist()
    return [(Input.of(row), row["summary"]) for row in rows if row["item"] not in taken]
