"""How busy the client keeps a Spotlight server, beside a plain loop over pyspotlight.

The server is the tests' stand-in, in another process: five threads, and 20 ms for each text.
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from multiprocessing.queues import SimpleQueue
from pathlib import Path

import spotlight as pyspotlight

from pipeline.names import resource
from pipeline.sources.dbpedia.spotlight import Spotlight, annotate
from tests.pipeline.spotlight_server import SpotlightServer

THREADS, SECONDS = 5, 0.02
TEXT = (
    "Kelorvik {} is a town in Marovia Province, Veloria, where the Dorane reaches the sea. "
    "It was founded in 1336 and is the home of the football club Kelorvik Rovers."
)
PHRASES = ("town", "Marovia Province", "Veloria", "Dorane", "sea", "football", "Kelorvik Rovers")

Articles = list[tuple[str, str]]


def plain_loop(articles: Articles, url: str) -> None:
    for _, text in articles:
        pyspotlight.annotate(f"{url}/rest/annotate", text, confidence=0.5)


def ours(articles: Articles, url: str) -> None:
    with tempfile.TemporaryDirectory() as store:
        answers = annotate(articles, Spotlight((url,)), Path(store))
    assert all(answer and len(answer) == len(PHRASES) for answer in answers)


def serve(urls: SimpleQueue) -> None:
    server = SpotlightServer({p: p for p in PHRASES}, threads=THREADS, seconds=SECONDS)
    urls.put(server.url)
    server.serve_forever()


def measure(name: str, client: Callable[[Articles, str], None], url: str, count: int) -> float:
    """Print and return the texts answered in a second."""
    articles = [(resource(f"Kelorvik {number}"), TEXT.format(number)) for number in range(count)]
    started, cpu_before = time.perf_counter(), time.process_time()
    client(articles, url)
    rate = count / (time.perf_counter() - started)
    cpu = (time.process_time() - cpu_before) / count
    # Against the most that the server could do, so its own overhead counts against the client.
    busy = rate * SECONDS / THREADS
    print(f"{name:<18}{rate:5.0f} texts/s, server {busy:.1%} busy, {cpu * 1000:.1f} ms CPU a text")
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=3000)
    count = parser.parse_args().texts
    urls = multiprocessing.SimpleQueue()
    multiprocessing.Process(target=serve, args=(urls,), daemon=True).start()
    url = urls.get()
    baseline = measure("pyspotlight loop", plain_loop, url, max(count // 10, 1))
    print(f"ratio {measure('Triplepoint', ours, url, count) / baseline:.1f}x")


if __name__ == "__main__":
    main()
