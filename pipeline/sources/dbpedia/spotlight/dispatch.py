"""Keeps several requests in flight on each server, and decides whose fault a failure is.

After a failure the server is sent a plain sentence, the probe. If that fails too, the server is
at fault: its threads back off, and in the end give it up. If the probe is answered, the text gets
a strike and goes to the back of the queue. Only enough strikes in a row reject it.
"""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Condition, Event, Thread
from typing import NamedTuple

from pipeline.errors import TriplepointError
from pipeline.runtime.progress import say
from pipeline.runtime.web import Fault, Patience, without_password
from pipeline.sources.dbpedia.spotlight.protocol import Annotation, Connection, Spotlight

IN_FLIGHT = 8
"""Requests per server. It has five threads by default, and the rest wait in its queue."""
STRIKES = 3
STRIKES_IF_FLAKY = 7
"""The failures in a row that reject a text, on a server that has been seen to fail by chance."""
PROBE = "Berlin is the capital of Germany."


class Answer(NamedTuple):
    text: str
    found: list[Annotation] | Fault
    """The annotations, or the fault with which the text is always rejected."""
    url: str


@dataclass(eq=False)
class _Server:
    url: str
    patience: Patience
    in_use: bool = False
    flaky: bool = False
    given_up: Fault | None = None


@dataclass(eq=False)
class _Job:
    text: str
    strikes: int = 0
    rejected_by: dict[_Server, Fault] = field(default_factory=dict)
    """Servers of different versions reject different texts, so each has its say."""


class Dispatch:
    """Sends texts from threads that stop with the `with` block. Nobody waits for a hung one."""

    def __init__(self, spotlight: Spotlight, has_answered: bool) -> None:
        self._spotlight = spotlight
        self._servers = [_Server(url, Patience(has_answered)) for url in spotlight.urls]
        self._jobs: deque[_Job] = deque()
        self._jobs_changed = Condition()
        self._over = Event()
        self._news: SimpleQueue[Answer | _Server | Exception] = SimpleQueue()

    def __enter__(self) -> "Dispatch":
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        with self._jobs_changed:
            self._jobs_changed.notify_all()

    def answers(self, texts: list[str]) -> Iterator[Answer]:
        """An answer for each text, as they come. Raises when the last server is given up."""
        self._jobs.extend(map(_Job, texts))
        for server in self._servers if texts else ():
            self._start(server)
        lost: dict[_Server, str] = {}
        waiting = len(texts)
        while waiting:
            news = self._news.get()
            if isinstance(news, Answer):
                waiting -= 1
                yield news
            elif isinstance(news, Exception):
                raise news
            elif news.given_up and news not in lost:
                lost[news] = f"Spotlight at {without_password(news.url)} {news.given_up.cause}."
                if len(lost) == len(self._servers):
                    raise TriplepointError(
                        f"{' '.join(lost.values())} Check the server and the URL given to "
                        "--spotlight, then run the same command again: the answers so far are kept."
                    )
                say(f"{lost[news]} Going on without it.")

    def _start(self, server: _Server) -> None:
        Thread(target=self._work, args=(server,), daemon=True).start()

    def _work(self, server: _Server) -> None:
        try:
            with Connection(server.url, self._spotlight) as connection:
                self._admit(server, connection)
                while job := self._take(server):
                    self._attempt(job, server, connection)
        except Exception as error:
            self._news.put(error)

    def _admit(self, server: _Server, connection: Connection) -> None:
        """A server gets texts, and its other threads, once it has answered the probe."""
        while not (server.in_use or server.given_up or self._over.is_set()):
            asked = time.monotonic()
            if fault := _probe(server, connection):
                self._back_off(server, fault, asked)
            else:
                server.in_use = True
                for _ in range(IN_FLIGHT - 1):
                    self._start(server)

    def _take(self, server: _Server) -> _Job | None:
        """The next job that this server has not rejected, or None when there will be no more."""
        with self._jobs_changed:
            while not (server.given_up or self._over.is_set()):
                for job in self._jobs:
                    if server not in job.rejected_by or self._rejected_by_all(job):
                        self._jobs.remove(job)
                        return job
                self._jobs_changed.wait()
        return None

    def _put_back(self, job: _Job) -> None:
        with self._jobs_changed:
            self._jobs.append(job)
            self._jobs_changed.notify_all()

    def _rejected_by_all(self, job: _Job) -> bool:
        return all(server in job.rejected_by or server.given_up for server in self._servers)

    def _attempt(self, job: _Job, server: _Server, connection: Connection) -> None:
        if server in job.rejected_by:
            self._news.put(Answer(job.text, job.rejected_by[server], server.url))
            return
        asked = time.monotonic()
        answer = _ask(job, connection)
        if not isinstance(answer, Fault):
            server.patience.succeeded()
            server.flaky |= job.strikes > 0
            self._news.put(Answer(job.text, answer, server.url))
            return
        pause = server.patience.pause(answer, asked)
        # A probe would use up what a throttling server still allows, so it is the last resort.
        if answer.throttled and pause is not None:
            self._put_back(job)
            self._over.wait(pause)
        elif fault := _probe(server, connection):
            job.strikes, server.flaky = 0, True
            self._put_back(job)
            self._back_off(server, fault, asked)
        else:
            job.strikes += 1
            if job.strikes >= (STRIKES_IF_FLAKY if server.flaky else STRIKES):
                job.strikes, job.rejected_by[server] = 0, answer
            self._put_back(job)

    def _back_off(self, server: _Server, fault: Fault, asked: float) -> None:
        pause = server.patience.pause(fault, asked)
        if pause is not None:
            self._over.wait(pause)
            return
        with self._jobs_changed:
            server.given_up = fault
            self._jobs_changed.notify_all()
        self._news.put(server)


def _ask(job: _Job, connection: Connection) -> list[Annotation] | Fault:
    """Send the text, trying once more in a row for each strike that it has.

    Otherwise a server that fails every other request would seem to reject the text.
    """
    tries = job.strikes + 1
    while True:
        try:
            return connection.annotate(job.text)
        except Fault as fault:
            tries -= 1
            if not tries or fault.hung or fault.throttled:
                return fault


def _probe(server: _Server, connection: Connection) -> Fault | None:
    try:
        connection.annotate(PROBE)
    except Fault as fault:
        return fault
    server.patience.succeeded()
    return None
