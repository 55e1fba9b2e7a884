"""Progress lines on standard error. Whole lines, because several workers share the terminal."""

import sys
import time
from datetime import timedelta

QUIET_SECONDS = 5.0


def say(message: str) -> None:
    sys.stderr.write(message + "\n")
    sys.stderr.flush()


def size(count: float) -> str:
    """A number of bytes, for people."""
    for unit in ("B", "kB", "MB", "GB"):
        if count < 1000:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} TB"


def report(name: str, done: float, total: float | None, rate: float, unit: str) -> None:
    """One line with the share done, the rate and the time left."""
    show = size if unit == "B" else lambda count: f"{count:,.0f} {unit}"
    if not total or not rate:
        say(f"{name}: {show(done)}, {show(rate)}/s")
        return
    left = timedelta(seconds=round(max(total - done, 0) / rate))
    say(f"{name}: {done / total:.0%} of {show(total)}, {show(rate)}/s, {left} left")


class Progress:
    """Reports every few seconds, so a short job prints nothing. `done` is work done earlier."""

    def __init__(self, name: str, total: int | None, unit: str, done: int = 0) -> None:
        self.name, self.total, self.unit = name, total, unit
        self.done = self._done_before = done
        self._started = self._reported = time.monotonic()

    def advance(self, count: int) -> None:
        self.done += count
        now = time.monotonic()
        if now - self._reported >= QUIET_SECONDS:
            self._reported = now
            rate = (self.done - self._done_before) / (now - self._started)
            report(self.name, self.done, self.total, rate, self.unit)


class StepProgress:
    """Progress through a few steps of about the same length."""

    def __init__(self, name: str, total: int) -> None:
        self.name, self.total, self.done = name, total, 0
        self._started = time.monotonic()

    def advance(self) -> None:
        self.done += 1
        each = (time.monotonic() - self._started) / self.done
        if each >= QUIET_SECONDS:
            left = timedelta(seconds=round(each * (self.total - self.done)))
            say(f"{self.name}: step {self.done} of {self.total}, {each:.0f} s each, {left} left")
