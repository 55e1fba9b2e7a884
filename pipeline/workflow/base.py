"""The two kinds of task: a stage, whose result is cached, and a goal, which users name."""

import atexit
import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Generator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import luigi

from pipeline.errors import TriplepointError
from pipeline.runtime import cache
from pipeline.runtime.inventory import is_whole
from pipeline.runtime.memory import collector_paused
from pipeline.runtime.progress import say
from pipeline.workflow import defaults

REVISION = 21
"""Raise this when a change to the code changes what any stage writes."""


class Task(luigi.Task):
    """A task whose failure ends the run at once, where Luigi would try all its siblings first."""


@Task.event_handler(luigi.Event.FAILURE)
def _stop_worker(task: Task, error: object) -> None:
    # SIGUSR1 asks a Luigi worker to finish what it is running and take nothing new.
    worker = multiprocessing.parent_process() or multiprocessing.current_process()
    if hasattr(signal, "SIGUSR1") and defaults.is_command_line() and worker.pid:
        with suppress(ProcessLookupError):
            os.kill(worker.pid, signal.SIGUSR1)


@Task.event_handler(luigi.Event.PROCESS_FAILURE)
def _report_death(task: Task, message: str) -> None:
    say(
        f"ERROR: The worker process that ran {task.task_family} died, perhaps for lack of memory. "
        "Run the same command again, with fewer --workers if it recurs: finished work is kept."
    )
    _stop_worker(task, message)


class Stage(Task):
    """Writes one folder of the cache. Its name changes when its settings or its inputs do."""

    cache = luigi.PathParameter()

    def settings(self) -> object:
        """All that decides the result, besides the required stages."""
        return None

    def write(self, out: Path) -> None:
        raise NotImplementedError

    @cached_property
    def folder(self) -> Path:
        inputs = [stage.folder.name for stage in luigi.task.flatten(self.requires())]
        return cache.folder(self.cache, self.task_family.lower(), REVISION, self.settings(), inputs)

    def complete(self) -> bool:
        return is_whole(self.folder)

    def run(self) -> None:
        with collector_paused():
            cache.make(self.folder, self.write)


def with_requirements(tasks: Any) -> list[luigi.Task]:
    """The tasks and all that they rest on. Luigi itself looks no further than a complete task."""
    found = dict.fromkeys(luigi.task.flatten(tasks))
    unvisited = list(found)
    while unvisited:
        new = [task for task in luigi.task.flatten(unvisited.pop().requires()) if task not in found]
        found.update(dict.fromkeys(new))
        unvisited += new
    return list(found)


class Goal(Task):
    """A task that users name. It finds its stages as it goes, by yielding them from `run`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Luigi lets a worker run only the tasks that it has met itself. So that several hosts can
        # share the yielded stages, each has a goal of its own.
        self.task_id += f"_{socket.gethostname()}_{os.getpid()}"
        if defaults.is_command_line():
            atexit.register(self._fail_unless_complete)

    def is_reached(self) -> bool:
        raise NotImplementedError

    def complete(self) -> bool:
        try:
            return self.is_reached()
        except (TriplepointError, OSError):
            return False  # `run` meets the same error, and reports it

    def _fail_unless_complete(self) -> None:
        """Luigi's exit code cannot tell a task that nobody ran from one that another host ran."""
        if not self.complete():
            say(f"{self.task_family} did not finish.")
            sys.stdout.flush()
            os._exit(1)


TaskGroups = Generator[Any, Any, None]
"""What a goal's `run` yields: groups of tasks, each of which is finished before it goes on."""
