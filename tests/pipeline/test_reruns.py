"""Real Luigi runs: reruns, changed inputs, odd files, crashes and several workers."""

import bz2
import gzip
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from pipeline.build import destination
from pipeline.format.corpus import CorpusFolder, Manifest
from pipeline.runtime import cache
from tests.pipeline.dump_files import arguments, digests, rows_by_title
from tests.pipeline.loopback import closed_port_url
from tests.pipeline.mirror_server import MirrorServer, server_layout

BIN = Path(sys.executable).parent


def stages(folder):
    return {e.path.name for e in cache.entries(folder / "cache") if e.kind != "checksum"}


def rebuilt(command, folder, *options, **more):
    """The kinds of stage that a build runs."""
    before = stages(folder)
    command(*arguments(folder / "dumps", folder, *options, **more))
    return {name.partition("-")[0] for name in stages(folder) - before}


def start(argv, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return psutil.Popen([BIN / argv[0], *argv[1:]], start_new_session=True, **quiet | options)


def wait_for(condition, *processes):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        assert all(process.poll() is None for process in processes)
        time.sleep(0.002)
    return found


def test_a_second_run_does_nothing(built, command):
    written = (built / "corpus" / "manifest.json").stat().st_mtime_ns
    done = command(*arguments(built / "dumps", built))
    assert (done.stdout.startswith("Nothing to do"), done.stderr) == (True, "")
    assert (built / "corpus" / "manifest.json").stat().st_mtime_ns == written


def test_a_change_rebuilds_exactly_what_depends_on_it(built, command):
    (built / "corpus" / "notes.txt").write_text("mine")
    (built / "corpus" / "README.md").write_text("my card")
    assert rebuilt(command, built, "--q", 4) == {"learn", "align"}
    assert (built / "corpus" / "README.md.kept").read_text() == "my card"
    assert Manifest.load(built / "corpus").q == 4
    assert rebuilt(command, built, "--paper") == {"count", "learn", "align"}
    assert rebuilt(command, built, task="BuildBiographiesCorpus") == {"link", "learn", "align"}
    assert Manifest.load(built / "corpus").dropped == {"not_a_biography": 40}
    assert set(rows_by_title(built / "corpus")) == {f"Ann_Roe{n}" for n in range(40)}
    (built / "dumps" / "anchor_text_en.ttl").unlink()
    assert rebuilt(command, built) == {"parse", "names", "link", "count", "learn", "align"}
    assert (built / "corpus" / "notes.txt").read_text() == "mine"


def test_dumps_as_users_have_them_give_the_same_shards(clean, command, tmp_path):
    dumps = shutil.copytree(clean / "dumps", tmp_path / "my [dumps]")
    for old, new, change in [
        ("long_abstracts_en.ttl", "long-abstracts_lang=en.ttl.bz2", bz2.compress),
        ("instance_types_en.ttl", "instance_types_en.ttl.gz", gzip.compress),
        ("labels_en.ttl", "labels_en.nt", lambda d: b"\xef\xbb\xbf" + d.replace(b"\n", b"\r\n")),
        ("mappingbased_objects_en.ttl", "mappingbased_objects_en.nt", lambda d: b"oops\n" + d),
    ]:
        (dumps / new).write_bytes(change((dumps / old).read_bytes()))
        (dumps / old).unlink()
    (dumps / "redirects_en.ttl").unlink()
    folder = tmp_path / "it's [here]"
    done = command(*arguments(dumps, folder, "--workers", 1))
    assert digests(folder / "corpus") == digests(clean / "corpus")
    assert "no redirects dump" in done.stdout
    assert "Skipped 1 malformed" in done.stdout
    skipped = (folder / "corpus" / "malformed.txt").read_text()
    assert skipped == "mappingbased_objects_en.nt:1: oops\n"


def test_spawned_workers_give_the_same_shards(clean, command, tmp_path):
    script = tmp_path / "luigi" / "__main__.py"
    script.parent.mkdir()
    script.write_text(
        "import multiprocessing, luigi.cmdline\n"
        "if __name__ == '__main__':\n"
        "    multiprocessing.set_start_method('spawn')\n"
        "    luigi.cmdline.luigi_run()\n"
    )
    command("python", script, *arguments(clean / "dumps", tmp_path, "--workers", 3)[1:])
    assert digests(tmp_path / "corpus") == digests(clean / "corpus")


def test_a_failure_names_its_cause_and_leaves_the_old_corpus_whole(built, clean, command):
    labels = built / "dumps" / "labels_en.ttl"
    labels.write_text("")
    done = command(*arguments(built / "dumps", built), check=False)
    assert (done.returncode, "labels_en.ttl is empty" in done.stderr) == (1, True)
    labels.unlink()
    done = command(*arguments(built / "dumps", built), check=False)
    assert (done.returncode, "lacks labels_en.ttl.bz2" in done.stderr) == (1, True)
    assert digests(built / "corpus") == digests(clean / "corpus")


@pytest.mark.parametrize(
    ("options", "config", "cause"),
    [(["--limit", "1,000"], "", "'1,000'"), ([], "[triplepoint]\nspotlite = x", "`spotlite`")],
)
def test_a_typo_is_named(command, tmp_path, options, config, cause):
    (tmp_path / "luigi.cfg").write_text(config)
    done = command(*arguments("demo", tmp_path, *options), check=False, cwd=tmp_path)
    assert done.returncode
    assert cause in done.stderr


def test_a_download_that_is_damaged_within_is_fetched_again(clean, command, tmp_path):
    files = server_layout(clean / "dumps")
    labels = next(name for name in files if "labels" in name)
    sound = files[labels]
    files[labels] = sound[:200] + bytes([sound[200] ^ 255]) + sound[201:]
    with MirrorServer(files) as server:
        done = command(*arguments(server.url, tmp_path), check=False)
        assert (done.returncode, "labels_en.ttl.bz2 is damaged" in done.stderr) == (1, True)
        server.files[labels] = sound
        command(*arguments(server.url, tmp_path))
    assert digests(tmp_path / "corpus") == digests(clean / "corpus")


def test_a_foreign_folder_is_never_overwritten(clean, command, tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / "manifest.json").write_text('{"files": []}')
    done = command(*arguments(clean / "dumps", tmp_path), check=False)
    assert (done.returncode, "will not be overwritten" in done.stderr) == (1, True)
    assert (tmp_path / "corpus" / "manifest.json").read_text() == '{"files": []}'


def test_the_same_command_finishes_after_kill_9(clean, command, tmp_path):
    argv = arguments(clean / "dumps", tmp_path, "--workers", 2)
    for stage in ("join", "learn", "align"):
        build = start(argv)
        wait_for(lambda stage=stage: list(tmp_path.glob(f"cache/{stage}-*.partial")), build)
        os.killpg(build.pid, signal.SIGKILL)
        build.communicate()
        assert not (tmp_path / "corpus").exists()
    command(*argv)
    assert digests(tmp_path / "corpus") == digests(clean / "corpus")


def test_a_dead_worker_is_reported(clean, command, tmp_path):
    argv = arguments(clean / "dumps", tmp_path, "--workers", 2)
    build = start(argv)
    wait_for(lambda: list(tmp_path.glob("cache/align-*.partial")), build)
    for worker in build.children():
        worker.kill()
    assert "worker process that ran Align died" in build.communicate()[1]
    assert build.returncode == 1
    command(*argv)
    assert digests(tmp_path / "corpus") == digests(clean / "corpus")


@pytest.mark.parametrize("largest_file", [1000, 6000])
def test_the_same_command_finishes_after_a_full_disk(clean, command, tmp_path, largest_file):
    resource = pytest.importorskip("resource")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    argv = arguments(clean / "dumps", tmp_path)
    done = command(*argv, check=False, preexec_fn=limit_files)
    assert (done.returncode, "File too large" in done.stderr) == (1, True)
    command(*argv)
    assert digests(tmp_path / "corpus") == digests(clean / "corpus")


@pytest.mark.parametrize("renames", [1, 2, 3, 6, 9])
def test_a_replacement_cut_off_at_any_rename_is_finished(built, monkeypatch, renames):
    out, rename, done = built / "corpus", Path.rename, []
    (out / "notes.txt").write_text("mine")

    def rename_then_die(path, target):
        done.append(rename(path, target))
        if len(done) == renames:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", rename_then_die)
        with destination.new_corpus(out) as new:
            shutil.copytree(out, new, dirs_exist_ok=True, ignore=shutil.ignore_patterns("notes*"))
            (new / "README.md").write_text("new")
    destination.recover(out)
    assert destination.is_settled(out)
    assert CorpusFolder(out).manifest.articles == 80
    assert [(out / name).read_text() for name in ("README.md", "notes.txt")] == ["new", "mine"]


def test_the_cache_can_be_seen_and_cleared(built, command):
    (built / "cache" / "mine-0123456789abcdef").mkdir()
    cache.folder(built / "cache", "download").mkdir()
    assert "join" in command("triplepoint", "cache", "--cache", built / "cache").stdout
    command("triplepoint", "cache", "--cache", built / "cache", "--clear")
    assert [entry.kind for entry in cache.entries(built / "cache")] == ["download"]
    command("triplepoint", "cache", "--cache", built / "cache", "--clear-all")
    assert [path.name for path in (built / "cache").glob("[!.]*")] == ["mine-0123456789abcdef"]


def test_two_hosts_share_a_build_and_one_is_killed(clean, tmp_path):
    url = closed_port_url()
    (tmp_path / "luigi.cfg").write_text("[scheduler]\nworker_disconnect_delay=3\nretry_delay=1\n")
    address = ["--address", "127.0.0.1", "--port", url.rpartition(":")[2]]
    state = ["--state-path", str(tmp_path / "state")]
    luigid = start(["luigid", *address, *state], cwd=tmp_path, stderr=subprocess.DEVNULL)
    hosts = [luigid]
    try:
        wait_for(luigid.net_connections, luigid)
        argv = arguments(clean / "dumps", tmp_path, "--scheduler-url", url, "--workers", 1)
        hosts += [start(argv, cwd=tmp_path), start(argv, cwd=tmp_path)]

        def aligning():
            return [h for h in hosts[1:] if any("/.align-" in f.path for f in h.open_files())]

        victim = wait_for(aligning, *hosts)[0]
        os.killpg(victim.pid, signal.SIGKILL)
        survivor = next(host for host in hosts[1:] if host is not victim)
        errors = survivor.communicate(timeout=120)[1]
        assert survivor.returncode == 0, errors
    finally:
        for host in hosts:
            if host.poll() is None:
                os.killpg(host.pid, signal.SIGKILL)
    assert digests(tmp_path / "corpus") == digests(clean / "corpus")
