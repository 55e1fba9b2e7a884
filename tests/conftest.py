import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

# What the tests inherit must not matter: a terminal's width, or the Ctrl-C that a shell turns off
# for a job in the background.
os.environ.pop("COLUMNS", None)
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def real_data():
    """The folder with dbpedia-sample/, dbpedia-excerpts/, spotlight/ and webnlg/."""
    if not os.environ.get("TRIPLEPOINT_DATA"):
        pytest.skip("TRIPLEPOINT_DATA is not set")
    return Path(os.environ["TRIPLEPOINT_DATA"]).resolve()


@pytest.fixture(scope="session")
def command(tmp_path_factory):
    """Run an installed command, such as `luigi` or `triplepoint`, outside the checkout."""
    folder = tmp_path_factory.mktemp("elsewhere")

    def run(program, *arguments, check=True, **options):
        argv = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
        done = subprocess.run(argv, capture_output=True, text=True, **{"cwd": folder} | options)
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, make)` calls `make(path)` one time for all test processes, and returns path."""
    base = tmp_path_factory.getbasetemp()
    root = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def get(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                make(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return get


@pytest.fixture(scope="session")
def demo_corpus(once, command):
    """The demo corpus, built by the real Luigi graph. Tests must not change it."""

    def build(out):
        options = ["--dumps", "demo", "--out", out, "--cache", f"{out}-cache"]
        command("luigi", "--module", "tasks", "BuildFullCorpus", *options)

    return once("demo-corpus", build)
