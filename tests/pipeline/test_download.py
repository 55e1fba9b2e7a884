import base64
import bz2
import hashlib
import io
import itertools
import random
import resource
import shutil
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import TriplepointError
from pipeline.runtime.download import download, download_all
from tests.pipeline.loopback import closed_port_url, short_waits  # noqa: F401
from tests.pipeline.mirror_server import MirrorServer

NAME = "labels_en.ttl.bz2"
PATH = f"core-i18n/en/{NAME}"
LISTING = "core-i18n/en/_checksums.md5"
DUMP = bz2.compress(random.Random(0).randbytes(20_000))
MD5 = hashlib.md5(DUMP).hexdigest()
ONTOLOGY = b"<http://example.org/a> <http://example.org/b> <http://example.org/c> .\n" * 41
ALWAYS = itertools.repeat


def fetch(server, folder):
    download_all(server.url, {PATH: True}, folder)
    assert contents(folder) == {NAME: DUMP}


def refused(url, folder, cause):
    with pytest.raises(TriplepointError, match=cause) as caught:
        download_all(url, {PATH: True}, folder)
    assert not (folder / NAME).exists()
    return str(caught.value)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def leave_half(folder, body=DUMP):
    with MirrorServer({PATH: body}, {NAME: ["cut", 401]}) as server:
        refused(server.url, folder, "HTTP 401")


def test_files_land_flat_and_are_fetched_once(tmp_path):
    wanted = {PATH: True, "ontology.nt": True}
    with MirrorServer({PATH: DUMP, "ontology.nt": ONTOLOGY}) as server:
        download_all(server.url + "/", wanted | {"optional.ttl.bz2": False}, tmp_path / "new")
        server.requests.clear()
        download_all(server.url, wanted, tmp_path / "new")
    assert contents(tmp_path / "new") == {NAME: DUMP, "ontology.nt": ONTOLOGY}
    assert not server.requests


@pytest.mark.parametrize("head", [True, False])
def test_only_an_optional_file_may_be_absent(tmp_path, head):
    with MirrorServer({PATH: DUMP}, head=head) as server:
        download_all(server.url, {"redirects.ttl.bz2": False, PATH: True}, tmp_path)
        assert contents(tmp_path) == {NAME: DUMP}
        with pytest.raises(TriplepointError, match=r"ontology\.nt.*404.*--dumps"):
            download_all(server.url, {"ontology.nt": True}, tmp_path)


def test_a_missing_file_is_named_before_any_is_fetched(tmp_path):
    with MirrorServer({PATH: DUMP}) as server, pytest.raises(TriplepointError, match="ontology"):
        download_all(server.url, {PATH: True, "ontology.nt": True}, tmp_path)
    assert not server.gets(NAME)


@pytest.mark.parametrize(
    "fault",
    ["cut", "reset", "hang", "html", "empty", "gzip", "no-length", "no-length-cut", 429, 500, 503],
)
@pytest.mark.parametrize("ranges", [True, False])
def test_a_passing_fault_ends_in_the_whole_file(tmp_path, fault, ranges):
    with MirrorServer({PATH: DUMP}, {NAME: [fault]}, ranges=ranges) as server:
        fetch(server, tmp_path)


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["cut", "reset", "html", "empty", 502]), max_size=2), st.booleans())
def test_any_mix_of_faults_ends_in_the_whole_file(tmp_path_factory, faults, ranges):
    with MirrorServer({PATH: DUMP}, {NAME: ["cut", *faults]}, ranges=ranges) as server:
        fetch(server, tmp_path_factory.mktemp("mix"))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("html", "an error page"),
        ("empty", "an empty file"),
        ("cut", "broke off"),
        ("no-length-cut", "cut short"),
        ("hang", "did not answer"),
        (403, "HTTP 403"),
        (500, "HTTP 500"),
        ((429, {"Retry-After": 3600}), "a wait of 3600 s"),
    ],
)
def test_a_lasting_fault_is_named(tmp_path, fault, cause):
    with MirrorServer({PATH: DUMP}, {NAME: ALWAYS(fault)}, ranges=False) as server:
        refused(server.url, tmp_path, f"{NAME}.*{cause}.*--dumps")


def test_an_unreachable_host_names_the_option(tmp_path):
    refused(closed_port_url(), tmp_path, "Connection refused.*--dumps")


def test_the_next_call_resumes_even_past_an_error_page(tmp_path):
    leave_half(tmp_path)
    with MirrorServer({PATH: DUMP}, {NAME: ["html"]}) as server:
        fetch(server, tmp_path)
    assert server.gets(NAME) == [f"bytes={len(DUMP) // 2}-"] * 2


def test_a_whole_part_needs_no_more_bytes(tmp_path):
    leave_half(tmp_path)
    (tmp_path / f"{NAME}.part").write_bytes(DUMP)
    with MirrorServer({PATH: DUMP}) as server:
        fetch(server, tmp_path)
    assert server.gets(NAME) == [f"bytes={len(DUMP)}-"]


@pytest.mark.parametrize("length", [len(DUMP), 2 * len(DUMP), 3 * len(DUMP)])
def test_a_part_of_another_version_is_not_continued(tmp_path, length):
    leave_half(tmp_path, b"BZh".ljust(length))
    with MirrorServer({PATH: DUMP}) as server:
        fetch(server, tmp_path)


@pytest.mark.parametrize(
    "line",
    [f"{MD5}  {NAME}", f"{MD5} *./en/{NAME}", f"MD5 ({NAME}) = {MD5.upper()}", f"{NAME},{MD5}"],
)
def test_a_damaged_file_is_fetched_again(tmp_path, line):
    listing = f"{'0' * 32}  category_{NAME}\r\n{line}\r\n".encode()
    with MirrorServer({PATH: DUMP, LISTING: listing}, {NAME: ["damaged"]}) as server:
        fetch(server, tmp_path)


def test_checksums_of_other_files_refuse_nothing(tmp_path):
    listing = f"{'0' * 32}  category_{NAME}\n{'1' * 32}  {NAME}.sig\n".encode()
    with MirrorServer({PATH: DUMP, LISTING: listing}) as server:
        fetch(server, tmp_path)


def test_a_file_that_never_matches_its_checksum_is_refused(tmp_path):
    with MirrorServer({PATH: DUMP, LISTING: f"{'0' * 32}  {NAME}".encode()}) as server:
        refused(server.url, tmp_path, "MD5")
    assert not contents(tmp_path)


@pytest.mark.parametrize(("name", "body"), [(NAME, DUMP), ("ontology.nt", ONTOLOGY)], ids=[0, 1])
def test_a_file_that_is_cut_on_the_server_is_refused(tmp_path, name, body):
    with MirrorServer({name: body[:-5]}) as server, pytest.raises(TriplepointError, match="cut"):
        download_all(server.url, {name: True}, tmp_path)


def test_space_for_all_files_is_checked_first(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=len(DUMP) + 10)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    files = {PATH: DUMP, "ontology.nt": ONTOLOGY}
    with MirrorServer(files) as server, pytest.raises(TriplepointError, match="disk space"):
        download_all(server.url, dict.fromkeys(files, True), tmp_path)
    assert not server.gets("")


def test_a_failed_write_is_named_and_then_resumed(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with MirrorServer({PATH: DUMP}) as server:
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, limits[1]))
        try:
            refused(server.url, tmp_path, "Cannot write.*--cache")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        fetch(server, tmp_path)
    assert server.gets(NAME) == [None, "bytes=9000-"]


def test_an_archive_without_a_length_is_checked_by_its_end(tmp_path):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as writer:
        writer.writestr("a.xml", DUMP)
    files, faults = {"a.zip": archive.getvalue()}, {"a.zip": ["no-length-cut", "no-length"]}
    with MirrorServer(files, faults) as server:
        download(f"{server.url}/a.zip", tmp_path / "a.zip")
    assert contents(tmp_path) == files


def test_a_password_goes_to_its_own_server_and_nowhere_else(tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password from-netrc")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with MirrorServer({PATH: DUMP}, {NAME: ["cut", 401]}) as other:
        moved = ALWAYS((302, {"Location": f"{other.url}/{PATH}"}))
        with MirrorServer({PATH: DUMP}, {NAME: moved}) as server:
            url = server.url.replace("//", "//me:secret@")
            assert "secret" not in refused(url, tmp_path / "in", "HTTP 401")
    assert b"secret" not in b"".join(map(Path.read_bytes, (tmp_path / "in").iterdir()))
    basic = "Basic " + base64.b64encode(b"me:secret").decode()
    assert {request.headers.get("Authorization") for request in server.requests} == {basic}
    assert {request.headers.get("Authorization") for request in other.requests} == {None}


@pytest.mark.parametrize("url", ["ftp://127.0.0.1/", "http://", "http://me:sec/ret@127.0.0.1"])
def test_a_bad_url_is_refused(tmp_path, url):
    assert "sec" not in refused(url, tmp_path, "--dumps needs a URL")
