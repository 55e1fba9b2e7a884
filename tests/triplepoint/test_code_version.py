import shutil

from triplepoint.comparison import code


def test_a_results_version_follows_the_code_behind_it(tmp_path, monkeypatch):
    for package in ("model", "pipeline", "triplepoint"):
        shutil.copytree(code.ROOT / package, tmp_path / package)
    monkeypatch.setattr(code, "ROOT", tmp_path)
    parts = {"training": "model.systems.pointer", "scores": "triplepoint.comparison.steps"}

    def changed_by(file, addition):
        before = {part: code.code_version(module) for part, module in parts.items()}
        with (tmp_path / file).open("a") as source:
            source.write(addition)
        code._read.cache_clear()
        return {part for part, module in parts.items() if code.code_version(module) != before[part]}

    assert "training" in changed_by("model/neural/settings.py", "SMALL['size'] = 9\n")
    assert changed_by("model/metrics/reference/rouge.py", "BETA = 2\n") == {"scores"}
    assert not changed_by("model/neural/settings.py", "# a remark\n")
