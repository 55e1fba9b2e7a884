"""Builds in the places where people run them, and after the accidents that happen there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pipeline.workflow
from pipeline.build import destination
from pipeline.build.publish import publish
from pipeline.errors import TriplepointError
from pipeline.format.corpus import Manifest
from tests.pipeline.dump_files import arguments, digests
from tests.pipeline.mirror_server import MirrorServer, server_layout
from tests.pipeline.webnlg_files import write_release

ONE_WORKER = "--workers", 1


def zero_middle(file):
    data = file.read_bytes()
    file.write_bytes(data[:50] + bytes(50) + data[100:])


def test_a_purged_or_damaged_cache_is_made_again(built, clean, command):
    cache = built / "cache"
    shutil.rmtree(built / "corpus")
    shutil.rmtree(next(cache.glob("join-*")))
    next(cache.glob("align-*/test.parquet")).unlink()
    zero_middle(next(cache.glob("learn-*/lexicon.json")))
    untouched = {file: file.stat().st_mtime_ns for file in cache.glob("link-*/*")}
    command(*arguments(built / "dumps", built, *ONE_WORKER))
    assert digests(built / "corpus") == digests(clean / "corpus")
    assert untouched == {file: file.stat().st_mtime_ns for file in untouched}


def test_a_damaged_shard_of_the_same_size_is_repaired(built, clean, command):
    zero_middle(next(built.glob("corpus/data/train-*")))
    done = command(*arguments(built / "dumps", built, *ONE_WORKER))
    assert "Nothing to do" not in done.stdout
    assert digests(built / "corpus") == digests(clean / "corpus")


@pytest.mark.parametrize("damage", [zero_middle, Path.unlink])
def test_a_damaged_manifest_is_repaired(built, clean, command, damage):
    out = built / "corpus"
    names = {*out.rglob("*"), out / "data/mine.parquet"}
    (out / "data/mine.parquet").write_text("mine")
    (out / "data/test-00008-of-00009.parquet").write_text("of an earlier build")
    damage(out / "manifest.json")
    command(*arguments(built / "dumps", built, *ONE_WORKER))
    assert set(out.rglob("*")) == names
    assert Manifest.load(out).checksums == Manifest.load(clean / "corpus").checksums


def test_a_card_is_kept_when_an_edit_leaves_its_size(built):
    out = built / "corpus"
    edited = (out / "README.md").read_bytes().swapcase()
    with destination.new_corpus(out) as new:
        shutil.copytree(out, new, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        (out / "README.md").write_bytes(edited)
    assert (out / "README.md.kept").read_bytes() == edited


def test_a_download_that_was_cut_in_the_cache_is_fetched_again(clean, command, tmp_path):
    with MirrorServer(server_layout(clean / "dumps")) as server:
        command(*arguments(server.url, tmp_path, *ONE_WORKER))
        ontology = next(tmp_path.glob("cache/download-*/*.nt"))
        whole = ontology.read_bytes()
        ontology.write_bytes(whole.splitlines()[0])
        command(*arguments(server.url, tmp_path, *ONE_WORKER))
        assert (ontology.read_bytes(), len(server.gets("labels_en.ttl.bz2"))) == (whole, 1)


def test_fewer_rows_than_were_kept_are_never_published(built, tmp_path):
    next(built.glob("cache/align-*/test.parquet")).unlink()
    shards, learnt = list(built.glob("cache/align-*")), next(built.glob("cache/learn-*"))
    with pytest.raises(TriplepointError, match=r"holds \d+ of the \d+ test examples"):
        publish(shards, learnt, None, tmp_path)


def test_test_inputs_with_no_references_are_refused(command, tmp_path):
    source = write_release(tmp_path / "release", test=[("Town", ["Dal | mayor | Ida"], [])])
    options = "--source", source, "--out", tmp_path / "out", "--cache", tmp_path / "cache"
    done = command("luigi", "--module", "tasks", "BuildWebNLGCorpus", *options, check=False)
    assert (done.returncode, "release with references" in done.stderr) == (1, True)
    assert not (tmp_path / "out").exists()


def test_the_corpus_folder_itself_is_never_replaced(built, command):
    """A mount point cannot be renamed, and a fresh one holds lost+found."""
    out = built / "corpus"
    shutil.rmtree(out)
    (out / "lost+found").mkdir(parents=True)
    inode = out.stat().st_ino
    for q in (2, 3):
        command(*arguments(built / "dumps", built, "--q", q, *ONE_WORKER))
        assert (out.stat().st_ino, Manifest.load(out).q) == (inode, q)
    assert not list(out.glob(".*"))


@pytest.mark.skipif(os.name == "nt", reason="a backslash cannot be part of a name")
def test_a_cache_path_may_hold_any_character(clean, command, tmp_path):
    folder = tmp_path / "a[1]\\b*"
    command(*arguments(clean / "dumps", folder, *ONE_WORKER))
    assert digests(folder / "corpus") == digests(clean / "corpus")


def test_luigi_cfg_may_capitalise_its_section_and_hold_a_percent_sign(built, command):
    (built / "dumps").rename(built / "100% dumps")
    (built / "luigi.cfg").write_text("[Triplepoint]\ndumps = ${HERE}/100% dumps\ncache = cache\n")
    script = "import tasks; print(tasks.BuildFullCorpus().dumps)"
    done = command("python", "-c", script, cwd=built, env=os.environ | {"HERE": str(built)})
    assert done.stdout.strip() == str(built / "100% dumps")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[tripplepoint]\nspotlight = URL", "no section [tripplepoint]"),
        ("[triplepoint]\nspotlight = URL/${NOT_SET}", "variable NOT_SET"),
        ("[BuildFullCorpus]\nspotlight = URL/${NOT_SET}", "`spotlight` refers to a variable"),
        ("\ufeff# spotlight = URL\n[triplepoint]", "byte order mark"),
        ("[triplepoint]\nconfidence = high", "`confidence` cannot be read"),
        ("spotlight = URL", "line 1 is in no section"),
        ("[triplepoint]\nspotlight = URL\nspotlight = URL", "line 3 repeats"),
    ],
)
def test_a_fault_in_luigi_cfg_is_named_and_no_password_shows(command, tmp_path, config, cause):
    url = "http://me:secret@127.0.0.1:9"
    (tmp_path / "luigi.cfg").write_text(config.replace("URL", url), "utf-8")
    # As an installation's site-packages would, whatever the age of this one.
    (tmp_path / "sitecustomize.py").write_text(
        f"import site; site.addsitedir({str(Path(pipeline.workflow.__file__).parent)!r})"
    )
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": path}
    done = command(*arguments("demo", tmp_path), check=False, cwd=tmp_path, env=environment)
    assert done.returncode and cause in done.stderr and "secret" not in done.stderr


@pytest.mark.parametrize("name", ["model.py", "pipeline.py"])
def test_a_users_module_that_hides_ours_is_named_and_not_run(command, tmp_path, name):
    (tmp_path / name).write_text("raise SystemExit('mine')")
    (tmp_path / "script.py").write_text("import triplepoint; triplepoint.summarise")
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert f"{tmp_path / name} hides Triplepoint's own" in done.stderr
    argv = [sys.executable, "-m", "luigi", "--module", "tasks", "BuildFullCorpus", "--help"]
    done = subprocess.run(argv, capture_output=True, text=True, cwd=tmp_path)
    if name == "pipeline.py":  # the installed .pth file imports ours before Luigi can find theirs
        assert done.returncode == 0 and "--dumps" in done.stdout
    else:
        assert f"{tmp_path / name} hides Triplepoint's own" in done.stderr
    assert "summarise" in command("python", "-m", "triplepoint", "--help", cwd=tmp_path).stdout
