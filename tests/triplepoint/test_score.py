import json
import tarfile

import pytest
from typer.testing import CliRunner

from model.evaluation.outputs import read_outputs
from model.metrics.recipes import WEBNLG
from model.metrics.reference import meteor
from pipeline.errors import TriplepointError
from pipeline.sources.webnlg.release import read_test
from tests.pipeline.webnlg_files import TEST, write_release
from triplepoint.cli import app
from triplepoint.comparison.challenge import score_files

# Gardent et al. 2017, Tables 5 to 7.
PUBLISHED_BLEU = {
    "melbourne": [45.13, 54.52, 33.27],
    "tilburg-smt": [44.28, 54.29, 29.88],
    "pkuwriter": [39.88, 51.23, 25.36],
    "upf-forge": [38.65, 40.88, 35.70],
    "tilburg-pipeline": [35.29, 44.34, 20.65],
    "tilburg-nmt": [34.60, 43.28, 25.12],
    "baseline": [33.24, 52.39, 6.13],
    "adapt": [31.06, 60.59, 10.53],
    "uit-vnu": [7.07, 19.87, 0.11],
}
PERFECT = [texts[0] for *_, texts in TEST]


def score(release, *arguments):
    argv = ["score", "--webnlg", str(release), *map(str, arguments)]
    return CliRunner().invoke(app, argv, catch_exceptions=False)


@pytest.fixture
def release(tmp_path):
    return write_release(tmp_path / "release")


def test_scores_are_given_by_file_and_subset(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("\n".join(PERFECT).replace("Č", "c"))
    # The fourth reference does not count.
    (tmp_path / "b.txt").write_text("\n\ntull has a mass of 6 . 5 ;\n")
    scores = json.loads(
        score(release, "./a.txt", "b.txt", "--metrics", "BLEU,ter", "--json").stdout
    )
    perfect = {"bleu": 100, "ter": 0}
    assert scores["./a.txt"] == {"all": perfect, "seen": perfect, "unseen": perfect}
    assert scores["b.txt"]["unseen"]["ter"] == pytest.approx(1 / 9)
    table = score(release, "b.txt", "a.txt", "--metrics", "bleu").stdout
    assert table.index("a.txt") < table.index("b.txt")
    assert "BLEU rank" in table and "tok:webnlg-2017" in table


def test_without_java_meteor_is_absent_with_a_reason(release, tmp_path, command):
    (tmp_path / "a.txt").write_text("\n".join(PERFECT), "utf-8")
    arguments = "score", "--webnlg", release, tmp_path / "a.txt", "--json"
    done = command("triplepoint", *arguments, env={"PATH": ""})
    assert list(json.loads(done.stdout)[str(tmp_path / "a.txt")]["all"]) == ["bleu", "ter"]
    assert done.stderr.startswith("No METEOR: it needs") and done.stderr.count("\n") == 1


def test_an_unknown_metric_is_refused(release):
    with pytest.raises(TriplepointError, match="some of bleu, meteor, ter"):
        score(release, "a.txt", "--metrics", "rouge")


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("final", [0, 1, 3])
def test_line_ends_and_a_bom_change_nothing(tmp_path, start, end, final):
    lines = ["one", "", "thr\u2028ee"]
    (tmp_path / "a").write_bytes((start + end.join(lines) + end * final).encode())
    assert read_outputs(tmp_path / "a", 3) == ["one", "", "thr ee"]


def test_json_lines_are_not_scored_as_text(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "One."}\n')
    with pytest.raises(TriplepointError, match=r"Give a \.txt file"):
        read_outputs(tmp_path / "a.jsonl", 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\nb\n", "has 2 lines, but there are 3 inputs"),
        (b"a\n\nb\nc\n\n", r"has 4 lines \(1 blank\)"),
        (b"", "has 0 lines"),
        ("a\nb\nc".encode("utf-16"), "not UTF-8"),
        (b"a\n" + b"b " * 20_000 + b"\nc", "line 2, is over 20,000 characters"),
    ],
    ids=["short", "long", "empty", "utf-16", "huge"],
)
def test_a_bad_file_is_refused(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(TriplepointError, match=message):
        read_outputs(tmp_path / "a", 3)


def test_normalised_references_equal_the_organisers(real_data):
    ours = [WEBNLG.normalise_references(entry.texts) for entry in read_test(real_data / "webnlg")]
    for rank in range(3):
        file = real_data / f"webnlg/normalised/gold-all-cat-reference{rank}.lex"
        assert [(*texts, "", "")[rank] for texts in ours] == read_outputs(file, 1862)


def test_all_27_published_bleu_cells_and_the_significance_groups(real_data):
    files = [str(real_data / f"webnlg/outputs/{name}.txt") for name in PUBLISHED_BLEU]
    challenge = score_files(real_data / "webnlg", files, ["bleu"])
    cells = [[round(s["bleu"], 2) for s in challenge.scores(file).values()] for file in files]
    assert cells == list(PUBLISHED_BLEU.values())
    groups = [(1, 1), (2, 2), (3, 3), (4, 5), (4, 5), (6, 6), (7, 7), (8, 8), (9, 9)]
    assert sorted(challenge.ranks("unseen")["bleu"]) == groups


def test_release_3_is_scored_as_in_2020_with_its_three_subsets(tmp_path):
    name = "rdf-to-text-generation-test-{}"
    release = write_release(tmp_path / "en", test_file=name.format("data-with-refs-en.xml"))
    types = {"Id1": "type1", "Id2": "type2", "Id3": "type3"}
    (release / "test" / name.format("instance-types.json")).write_text(json.dumps(types))
    # Capitals count, and so does a fourth reference.
    file = tmp_path / "a.txt"
    file.write_text("\n".join([PERFECT[0], PERFECT[1].lower(), TEST[2][2][3]]), "utf-8")
    scores = json.loads(score(release, file, "--metrics", "bleu,chrf++", "--json").stdout)
    _, seen, unseen_entities, unseen = scores[str(file)].values()
    assert seen == unseen == {"bleu": 100, "chrf++": 1}
    assert unseen_entities["bleu"] < 50 and 0.3 < unseen_entities["chrf++"] < 0.9


def test_the_five_best_of_2020(real_data, tmp_path):
    for name in ("outputs", "release_v3.0"):
        with tarfile.open(real_data / f"webnlg2020/{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    best = "Amazon_AI_(Shanghai)", "OSU_Neural_NLG", "FBConvAI", "bt5", "NUIG-DSI"
    files = [str(tmp_path / f"outputs/{name}.txt") for name in best]
    challenge = score_files(tmp_path / "release_v3.0", files, ["bleu"])
    cells = [round(challenge.scores(file)["all"]["bleu"], 2) for file in files]
    assert cells == [53.98, 53.52, 52.67, 51.72, 51.67]
    assert list(map(len, challenge.subsets.values())) == [1779, 490, 393, 896]


def test_meteor_and_ter_of_a_submission_with_empty_lines(real_data):
    file = real_data / "webnlg/outputs/tilburg-pipeline.txt"
    scores = json.loads(score(real_data / "webnlg", file, "--json").stdout)[str(file)]["all"]
    assert scores["ter"] == pytest.approx(0.5660, abs=0.001)
    assert meteor.why_absent() or scores["meteor"] == pytest.approx(0.3083, abs=0.0001)
