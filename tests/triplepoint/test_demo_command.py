import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_demo_builds_trains_and_summarises_from_any_folder(command, tmp_path):
    (tmp_path / "tasks.py").write_text("raise SystemExit('not ours')")
    done = command("triplepoint", "demo", "--epochs", 1, cwd=tmp_path)
    summaries = [line for line in done.stdout.splitlines() if line.startswith("  > ")]
    assert len(summaries) == 3
    assert all(len(summary.split()) > 5 for summary in summaries)
    assert "DEBUG" not in done.stderr
    assert (tmp_path / "demo" / "corpus" / "manifest.json").exists()


def test_the_wheel_holds_every_source_file(tmp_path):
    build = pytest.importorskip("hatchling.builders.wheel").WheelBuilder(str(ROOT))
    with zipfile.ZipFile(next(iter(build.build(directory=str(tmp_path))))) as wheel:
        packed = set(wheel.namelist())
    packages = [ROOT / name for name in ("pipeline", "model", "triplepoint")]
    files = [f for p in packages for f in p.rglob("*.*") if "__pycache__" not in f.parts]
    # Python reads a .pth file only at the top of site-packages.
    names = [f.name if f.suffix == ".pth" else f.relative_to(ROOT).as_posix() for f in files]
    assert {"tasks.py", *names} <= packed


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import tasks; from pipeline.text.words import tokenizer; tokenizer()", "torch"),
        ("import triplepoint.cli", "torch pyarrow pandas luigi"),
    ],
)
def test_heavy_libraries_stay_out(code, absent):
    check = f"{code}; import sys; print(*sys.modules.keys() & {absent.split()})"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""
