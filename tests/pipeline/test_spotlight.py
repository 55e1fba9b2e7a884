import gzip
import itertools
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import TriplepointError
from pipeline.names import DBR
from pipeline.sources.dbpedia.spotlight import Annotation, Spotlight, annotate
from pipeline.sources.dbpedia.spotlight.dispatch import IN_FLIGHT, PROBE
from pipeline.sources.dbpedia.spotlight.protocol import Connection
from pipeline.sources.dbpedia.spotlight.store import Store
from tests.pipeline.loopback import closed_port_url, short_waits  # noqa: F401
from tests.pipeline.spotlight_server import SpotlightServer

TITLES = {"Veloria": "Veloria"}
TEXTS = [f"Veloria has {number} towns." for number in range(40)]
CLEAN = [[Annotation(0, 7, DBR + "Veloria")]] * len(TEXTS)
FAULTS = {
    "reject": "HTTP 400.*StringIndexOutOfBounds",
    "html": "not Spotlight's JSON",
    "empty": "not Spotlight's JSON",
    "reset": "broke off",
    "hang": "did not answer",
    b'{"error": "busy"}': "not Spotlight's JSON",
    b"null": "not Spotlight's JSON",
    b'{"@text": "Something else."}': "another text",
    **{status: f"HTTP {status}" for status in (403, 429, 500, 503)},
}


def run(store, *servers, texts=TEXTS, **settings):
    urls = tuple(getattr(server, "url", server) for server in servers)
    articles = [(f"{DBR}Item_{number}", text) for number, text in enumerate(texts)]
    return annotate(articles, Spotlight(urls, **settings), store)


def mentions(store, text, find):
    with SpotlightServer(find) as server:
        [found] = run(store, server, texts=[text])
    return [(text[start:end], entity.removeprefix(DBR)) for start, end, entity in found]


# The protocol


@pytest.mark.parametrize("path", ["", "/", "/rest", "/rest/", "/rest/annotate"])
def test_the_usual_urls_work_and_connections_are_reused(tmp_path, path):
    with SpotlightServer(TITLES) as server:
        assert run(tmp_path, server.url + path) == CLEAN
    assert sorted(server.texts) == sorted(TEXTS)
    assert {(form["confidence"], form["support"]) for form in server.requests} == {("0.5", "0")}
    assert server.connections <= IN_FLIGHT


@pytest.mark.parametrize(
    ("settings", "option"),
    [
        *(({"urls": urls}, "--spotlight") for urls in [(), ("localhost:2222",), ("http://a:b",)]),
        *(({"confidence": value}, "--confidence") for value in (-0.1, 50, float("nan"))),
        ({"support": -1}, "--support"),
    ],
)
def test_bad_settings_are_refused(settings, option):
    with pytest.raises(TriplepointError, match=option):
        Spotlight(**{"urls": ("http://127.0.0.1:2222",)} | settings)


def test_spans_are_cut_from_our_own_text(tmp_path):
    text = "𝔸 😀  O’Hara  Bay lies in\nVeloria."
    found = mentions(tmp_path, text, TITLES | {"O’Hara  Bay": "O'Hara Bay"})
    assert found == [("O’Hara  Bay", "O'Hara_Bay"), ("Veloria", "Veloria")]


def test_entities_are_spelt_as_in_the_dumps(tmp_path):
    titles = {"a": 'Who? "Me"', "b": "100% Šar", "c": "S%C3%A3o_Vel"}
    found = mentions(tmp_path, "a b c", titles)
    assert [entity for _, entity in found] == ["Who%3F_%22Me%22", "100%25_Šar", "São_Vel"]


def test_the_longer_of_overlapping_spans_stays(tmp_path):
    spans = [(14, 21, "Veloria"), (0, 7, "A"), (0, 3, "B"), (4, 21, "C"), (22, 26, "D")]
    found = mentions(tmp_path, "Old Republic, Veloria 1999", lambda text: spans)
    assert found == [("Old", "B"), ("Republic, Veloria", "C"), ("1999", "D")]


def test_a_footnote_mark_that_came_back_as_a_list_is_skipped(tmp_path):
    resources = [{"@URI": DBR + "One", "@surfaceForm": [1], "@offset": "7"}]
    assert mentions(tmp_path, "Veloria[1]", lambda t: {"@text": t, "Resources": resources}) == []


def test_offsets_hold_in_any_text():
    words = st.lists(st.sampled_from(["Veloria", "😀", "𐍈é", "&", "+%20", "<b>", "’", "\n", ""]))
    with SpotlightServer(TITLES) as server:
        connection = Connection(server.url, Spotlight((server.url,)))

        @given(words.map(lambda words: " ".join([*words, "."])))
        def check(text):
            assert [a[:2] for a in connection.annotate(text)] == [s[:2] for s in server.find(text)]

        check()


def text_sent(response):
    """A recorded echo, with the spaces put back that the offsets show to have been collapsed."""
    text = response["@text"]
    for found in response.get("Resources", ()):
        offset, form = int(found["@offset"]), found["@surfaceForm"]
        at = text.rindex(form, 0, offset + len(form))
        text = text[:at] + " " * (offset - at) + text[at:]
    return text


def test_all_recorded_responses_replay(real_data, tmp_path):
    folder = real_data / "spotlight"
    responses = json.loads(gzip.decompress((folder / "questions.json.gz").read_bytes()))
    responses = responses["SpotlightDump"] + [
        json.loads(path.read_bytes()) for path in folder.glob("*.json")
    ]
    texts = list(map(text_sent, responses))
    assert len(texts) == 6856 + 3
    recorded = dict(zip(texts, responses, strict=True))
    with SpotlightServer(lambda text: recorded.get(text, [])) as server:
        answers = run(tmp_path, server, texts=texts)
    for text, response, answer in zip(texts, responses, answers, strict=True):
        expected = [
            Annotation(int(r["@offset"]), int(r["@offset"]) + len(r["@surfaceForm"]), r["@URI"])
            for r in response.get("Resources", ())
        ]
        assert set(answer) <= set(expected), text
        assert all(a.end <= b.start for a, b in itertools.pairwise(answer)), text
        assert all(any(e.start < a.end and a.start < e.end for a in answer) for e in expected), text


# Faults


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_passing_fault_changes_nothing(tmp_path, fault):
    with SpotlightServer(TITLES, lambda _, n: fault if n == 0 or 20 <= n < 23 else None) as server:
        assert run(tmp_path, server) == CLEAN


@pytest.mark.parametrize(("fault", "cause"), FAULTS.items(), ids=str)
def test_a_lasting_fault_is_named_and_no_answer_is_lost(tmp_path, fault, cause):
    with SpotlightServer(TITLES, lambda _, n: fault if n > 25 else None) as server:  # noqa: SIM117
        with pytest.raises(TriplepointError, match=f"{server.url} .*{cause}.*--spotlight"):
            run(tmp_path, server)
    with SpotlightServer(TITLES) as server:
        assert run(tmp_path, server) == CLEAN
    assert len(server.texts) == len(TEXTS) - 25


@pytest.mark.parametrize("fault", ["reject", "html", "reset", "hang", 403, 500])
def test_one_text_that_always_fails_is_dropped(tmp_path, fault):
    with SpotlightServer(TITLES, lambda text, _: fault if text == TEXTS[0] else None) as server:
        assert run(tmp_path, server) == [None, *CLEAN[1:]]
        server.fault = lambda text, _: None
        assert run(tmp_path, server) == CLEAN


@pytest.mark.parametrize("period", [2, 3])
def test_a_server_that_fails_in_turns_drops_nothing(tmp_path, period):
    with SpotlightServer(TITLES, lambda _, n: "reject" if n % period else None) as server:
        assert run(tmp_path, server, texts=TEXTS[:1]) == CLEAN[:1]


def test_a_server_that_fails_by_chance_drops_nothing(tmp_path):
    chance = random.Random(0)
    texts = [f"Veloria {number}" for number in range(300)]
    with SpotlightServer(TITLES, lambda *_: "reject" if chance.random() < 0.4 else None) as server:
        assert run(tmp_path, server, texts=texts) == CLEAN[:1] * 300


def test_a_server_that_answers_only_the_probe_stops_the_build(tmp_path):
    server = SpotlightServer(TITLES, lambda text, _: None if text == PROBE else "reject")
    with server, pytest.raises(TriplepointError, match=r"rejected \d+ summaries.*HTTP 400"):
        run(tmp_path, server)


@pytest.mark.parametrize("count", [3, 150])
def test_a_server_that_finds_nothing_stops_the_build_and_nothing_is_kept(tmp_path, count):
    texts = [f"Veloria {number}" for number in range(count)]
    with SpotlightServer(lambda text: []) as server:  # noqa: SIM117
        with pytest.raises(TriplepointError, match=f"{server.url} found no entity"):
            run(tmp_path, server, texts=texts)
    assert not any(tmp_path.iterdir())


def test_a_server_that_finds_nothing_is_noticed_beside_a_sound_one(tmp_path):
    texts = [f"Veloria {number}" for number in range(300)]
    with SpotlightServer(lambda text: []) as blank, SpotlightServer(TITLES, seconds=0.01) as sound:
        with pytest.raises(TriplepointError, match=f"{blank.url} found no entity"):
            run(tmp_path, blank, sound, texts=texts)
        assert run(tmp_path, sound, texts=texts) == CLEAN[:1] * 300


def test_a_store_of_nothing_but_empty_answers_is_not_believed(tmp_path):
    with SpotlightServer(TITLES) as server:
        for number, text in enumerate(TEXTS):
            Store(tmp_path, Spotlight((server.url,))).add(f"{DBR}Item_{number}", text, [])
        assert run(tmp_path, server) == CLEAN
    assert run(tmp_path, closed_port_url()) == CLEAN


def test_another_languages_model_links_to_its_own_chapter(tmp_path):
    iri = "http://de.dbpedia.org/resource/Velorien"
    with SpotlightServer({"Veloria": iri}) as server:
        for url in (server.url, closed_port_url()):
            assert run(tmp_path, url, texts=TEXTS[:1], language="de") == [[Annotation(0, 7, iri)]]


def test_retry_after_is_obeyed(tmp_path):
    times = []

    def fault(_, number):
        times.append(time.monotonic())
        return None if number else (429, {"Retry-After": 1})

    with SpotlightServer(TITLES, fault) as server:
        assert run(tmp_path, server) == CLEAN
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("find", "fault", "cause"),
    [
        (TITLES, (301, {"Location": "/moved"}), "redirects to /moved"),
        ({"Berlin": "http://de.dbpedia.org/resource/Berlin"}, None, "not the English"),
        (lambda text: {"@text": text, "Resources": [{}]}, None, "protocol"),
    ],
)
def test_a_wrong_server_is_named_and_nothing_is_stored(tmp_path, find, fault, cause):
    server = SpotlightServer(find, lambda *_: fault)
    with server, pytest.raises(TriplepointError, match=cause):
        run(tmp_path, server)
    assert not any(tmp_path.iterdir())


def test_an_unreachable_server_is_named_without_its_password(tmp_path):
    url = closed_port_url()
    with pytest.raises(TriplepointError, match=f"{url} .*refused") as caught:
        run(tmp_path, url.replace("//", "//me:secret@"))
    assert "secret" not in str(caught.value)


# Several servers


def test_servers_share_the_work(tmp_path):
    with SpotlightServer(TITLES, threads=1, seconds=0.02) as one:  # noqa: SIM117
        with SpotlightServer(TITLES, threads=1, seconds=0.02) as two:
            assert run(tmp_path, one, two) == CLEAN
    assert one.texts and two.texts
    assert sorted(one.texts + two.texts) == sorted(TEXTS)


def test_the_other_servers_take_over_after_a_hang(tmp_path):
    dying = SpotlightServer(TITLES, lambda _, number: "hang" if number > 3 else None)
    with dying, SpotlightServer(TITLES, seconds=0.01) as server:
        assert run(tmp_path, closed_port_url(), dying, server) == CLEAN


def test_a_text_is_dropped_only_if_every_living_server_rejects_it(tmp_path):
    old = SpotlightServer(TITLES, lambda text, _: "reject" if text in TEXTS[:30] else None)
    new = SpotlightServer(TITLES, lambda text, _: "reject" if text == TEXTS[0] else None, 1, 0.01)
    with old, new:
        assert run(tmp_path, old, new, closed_port_url()) == [None, *CLEAN[1:]]


# The store


def test_answers_are_kept_by_text_and_settings_but_not_by_server(tmp_path):
    texts = [TEXTS[0], "Nothing here.", " ", TEXTS[0]]
    with SpotlightServer(TITLES) as server:
        assert run(tmp_path, server, texts=texts) == [CLEAN[0], [], [], CLEAN[0]]
        assert len(server.texts) == 2
        assert run(tmp_path, closed_port_url(), texts=texts) == [CLEAN[0], [], [], CLEAN[0]]
        for change in ({"confidence": 0.35}, {"support": 20}, {"texts": ["New text."]}):
            server.requests.clear()
            run(tmp_path, server, **{"texts": texts[:1]} | change)
            assert len(server.texts) == 1


def test_a_file_cut_at_any_byte_costs_only_its_last_answer(tmp_path):
    with SpotlightServer(TITLES) as server:
        run(tmp_path, server, texts=TEXTS[:1])
        [path] = tmp_path.rglob("*.tsv")
        line = path.read_bytes()
        for length in range(30, len(line) - 1):
            path.write_bytes(line[:length])
            assert run(tmp_path, server, texts=TEXTS[:1]) == CLEAN[:1]
            [again] = set(tmp_path.rglob("*.tsv")) - {path}
            again.unlink()


def test_writers_share_a_store(tmp_path):
    with SpotlightServer(TITLES) as server, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: run(tmp_path, server), range(3))) == [CLEAN] * 3
    assert run(tmp_path, closed_port_url()) == CLEAN


def test_a_store_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with SpotlightServer(TITLES) as server, pytest.raises(TriplepointError, match="Cannot store"):
        run(tmp_path / "file", server)
