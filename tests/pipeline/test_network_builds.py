"""Whole builds through `luigi`, over a mirror and a Spotlight server that misbehave."""

import itertools
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from pipeline.names import DBR
from pipeline.sources.dbpedia.demo import write_demo
from pipeline.sources.dbpedia.demo.world import COUNTRIES
from pipeline.sources.dbpedia.spotlight.dispatch import IN_FLIGHT
from tests.pipeline.dump_files import rows_by_title, towns_and_people
from tests.pipeline.loopback import closed_port_url
from tests.pipeline.mirror_server import MirrorServer, server_layout
from tests.pipeline.spotlight_server import SpotlightServer, phrase_finder

ARTICLES, WORKERS = 300, 2
# Spotlight names a country by a title that the dumps redirect, and one entity is not in them.
TITLES = {
    **{name: f"Republic of {name}" for name, *_ in COUNTRIES},
    **{demonym: name for name, demonym, *_ in COUNTRIES},
    "population": "Population",
}


def arguments(out, cache, *options, task="BuildFullCorpus"):
    places = "--out", out, "--cache", cache
    return "--module", "tasks", task, *places, "--limit", ARTICLES, "--workers", WORKERS, *options


def shards(corpus):
    return {path.name: path.read_bytes() for path in (corpus / "data").iterdir()}


def manifest(corpus):
    return json.loads((corpus / "manifest.json").read_bytes())


@pytest.fixture(scope="module")
def dumps(once):
    return once("demo-dumps", write_demo)


@pytest.fixture(scope="module")
def clean(once, command, dumps):
    """The corpus of a build that meets no fault."""

    def build(out):
        with SpotlightServer(TITLES) as server:
            options = "--dumps", dumps, "--spotlight", server.url
            command("luigi", *arguments(out, f"{out}-cache", *options))

    return once("spotlight-corpus", build)


def test_spotlights_entities_reach_the_corpus(clean):
    rows = pq.read_table(clean / "data").to_pylist()
    found = {
        (r["summary"][m["start"] : m["end"]], m["entity"]) for r in rows for m in r["mentions"]
    }
    expected = {"Veloria": "Veloria", "Lúmerian": "Lúmeria", "population": "Population"}
    assert found >= {(text, DBR + title) for text, title in expected.items()}
    assert "footballer" not in dict(found), "that is the built-in linker's work"
    assert manifest(clean)["linker"] == "spotlight"


def test_a_build_that_is_stopped_and_killed_ends_in_the_clean_corpus(
    command, dumps, clean, tmp_path
):
    download_faults = {
        "long_abstracts_en.ttl.bz2": ["cut", "html", 503, "cut"],
        "anchor_text_en.ttl.bz2": ["cut", 401, "reset"],
        "dbpedia_2016-10.nt": ["empty", "gzip"],
    }
    faults = dict(zip(range(5, 999, 23), itertools.cycle([403, 429, "html", "reset", "reject"])))
    halfway = threading.Event()

    def fault(_, number):
        if number > ARTICLES // 2:
            halfway.set()
        return "hang" if halfway.is_set() else faults.get(number)

    out = tmp_path / "corpus"
    with (
        MirrorServer(server_layout(dumps), download_faults) as mirror,
        SpotlightServer(TITLES, fault) as server,
    ):
        build = arguments(out, tmp_path / "cache", "--dumps", mirror.url, "--spotlight", server.url)
        stopped = command("luigi", *build, check=False)
        assert stopped.returncode != 0
        assert "anchor_text_en.ttl.bz2: the server answered HTTP 401" in stopped.stderr

        argv = [Path(sys.executable).with_name("luigi"), *map(str, build)]
        with subprocess.Popen(argv, cwd=tmp_path, start_new_session=True) as killed:
            halfway.wait(120)
            os.killpg(killed.pid, signal.SIGKILL)
        assert halfway.is_set() and not out.exists()

        sent_before = len(server.texts)
        server.fault = lambda _, number: faults.get(number)
        command("luigi", *build)
    assert shards(out) == shards(clean)
    assert mirror.gets("labels_en.ttl.bz2") == [None]
    assert all(mirror.gets("anchor_text_en.ttl.bz2")[1:])
    repeated = set(server.texts[:sent_before]) & set(server.texts[sent_before:])
    assert len(repeated) <= 2 * IN_FLIGHT * WORKERS + ARTICLES // 23


def test_a_rejected_text_is_counted_and_later_builds_ask_nothing(command, dumps, clean, tmp_path):
    victim = pq.read_table(clean / "data")["summary"][0].as_py()
    cache = tmp_path / "cache"
    with SpotlightServer(TITLES, lambda text, _: "reject" if text == victim else None) as server:
        (tmp_path / "luigi.cfg").write_text(
            f"[triplepoint]\ndumps = {dumps}\nspotlight = {server.url}\nconfidence = 0.35\n"
        )
        command("luigi", *arguments("full", cache), cwd=tmp_path)
        assert {form["confidence"] for form in server.requests} == {"0.35"}
        answered = set(server.texts) - {victim}
        server.requests.clear()
        command("luigi", *arguments("full", cache, "--q", 3), cwd=tmp_path)
        assert not server.requests
        command("luigi", *arguments("people", cache, task="BuildBiographiesCorpus"), cwd=tmp_path)
        assert not answered & set(server.texts)
    full = manifest(tmp_path / "full")
    assert (full["q"], full["dropped"]["rejected_by_spotlight"]) == (3, 1)


@pytest.mark.parametrize("option", ["--dumps", "--spotlight"])
def test_a_dead_host_stops_the_build_and_no_password_shows(command, tmp_path, option):
    url = closed_port_url()
    options = {"--dumps": "demo", option: url.replace("//", "//me:secret@")}
    build = arguments(tmp_path / "corpus", tmp_path / "cache", *itertools.chain(*options.items()))
    done = command("luigi", *build, check=False)
    assert done.returncode != 0 and not (tmp_path / "corpus").exists()
    assert all(words in done.stderr for words in (url, "Connection refused", option))
    assert "secret" not in done.stdout + done.stderr
    assert not any(b"secret" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_a_server_gets_one_workers_requests_and_newer_titles_are_resolved(command, tmp_path):
    dumps = towns_and_people()
    dumps.redirect("Town1", "Newtown")  # as a later release's redirects would have it
    find, active, most = phrase_finder({"Veloria": "Veloria", "Town1": "Newtown"}), [], [0]

    def slowly(text):
        active.append(text)
        most.append(len(active))
        time.sleep(0.15)
        active.remove(text)
        return find(text) or [(0, 3, "Ann")]

    with SpotlightServer(slowly, threads=99) as server:
        options = "--dumps", dumps.write(tmp_path / "dumps"), "--spotlight", server.url
        command("luigi", *arguments("corpus", "cache", *options), cwd=tmp_path)
    assert max(most) <= IN_FLIGHT
    mentions = rows_by_title(tmp_path / "corpus")["Ann_Roe1"]["mentions"]
    assert (mentions[-1]["entity"], bool(mentions[-1]["slot"])) == (DBR + "Town1", True)


def test_a_server_that_rejects_everything_stops_the_build(command, tmp_path):
    with SpotlightServer(TITLES, lambda *_: "reject") as server:
        options = "--dumps", "demo", "--spotlight", server.url
        done = command("luigi", *arguments("corpus", "cache", *options), check=False, cwd=tmp_path)
    assert done.returncode != 0 and not (tmp_path / "corpus").exists()
    assert "HTTP 400 Bad Request (java.lang.StringIndexOutOfBoundsException" in done.stderr
