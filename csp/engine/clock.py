"""The deadline. Never compiled: only interpreted code sees Ctrl-C and lets other threads run."""

import time
from collections.abc import Callable
from typing import Protocol

from csp.engine.errors import LimitReached


class StopSignal(Protocol):
    """A `threading.Event`, or anything like one."""

    def is_set(self) -> bool: ...


class Latch:
    """A stop signal that stays set, so that the cause of `LimitReached` is known afterwards."""

    def __init__(self, signal: StopSignal) -> None:
        if isinstance(signal, type) or not callable(getattr(signal, "is_set", None)):
            raise TypeError(f"stop must be a threading.Event or have is_set(), not {signal!r}")
        self.signal, self.was_set = signal, False

    def is_set(self) -> bool:
        self.was_set = self.was_set or bool(self.signal.is_set())
        return self.was_set


class Clock:
    """Starts when it is made, and raises `LimitReached` when checked after `time_limit` seconds,
    or once `stop` is set."""

    def __init__(self, time_limit: float | None = None, stop: StopSignal | None = None) -> None:
        if time_limit is not None:
            if isinstance(time_limit, bool) or not hasattr(time_limit, "__float__"):
                raise TypeError(f"time_limit must be a number of seconds, not {time_limit!r}")
            if not time_limit >= 0:
                raise ValueError(f"time_limit must be at least 0 seconds, not {time_limit}")
        self.time_limit = time_limit
        self.stop = None if stop is None else Latch(stop)
        self.started = time.monotonic()
        self.on_check: Callable[[], None] | None = None
        self.checks = 0  # a rough measure of work that, unlike time, repeats exactly

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def left(self) -> float | None:
        return None if self.time_limit is None else max(self.time_limit - self.elapsed(), 0)

    def is_stopped(self) -> bool:
        return self.stop is not None and self.stop.is_set()

    def obey_stop(self) -> None:
        if self.is_stopped():
            raise LimitReached("the search was told to stop")

    def has_expired(self) -> bool:
        is_late = self.time_limit is not None and self.elapsed() >= self.time_limit
        return is_late or self.is_stopped()

    def check(self) -> None:
        self.checks += 1
        if self.on_check is not None:
            self.on_check()
        if self.has_expired():
            self.obey_stop()
            raise LimitReached(f"the time limit of {self.time_limit} s was reached")
