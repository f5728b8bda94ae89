"""The deadline. Never compiled: only interpreted code sees Ctrl-C and lets other threads run."""

import time
from collections.abc import Callable

from csp.engine.errors import LimitReached


class Clock:
    """Starts when it is made, and raises `LimitReached` when checked after `time_limit` seconds."""

    def __init__(self, time_limit: float | None = None) -> None:
        if time_limit is not None:
            if isinstance(time_limit, bool) or not hasattr(time_limit, "__float__"):
                raise TypeError(f"time_limit must be a number of seconds, not {time_limit!r}")
            if not time_limit >= 0:
                raise ValueError(f"time_limit must be at least 0 seconds, not {time_limit}")
        self.time_limit = time_limit
        self.started = time.monotonic()
        self.on_check: Callable[[], None] | None = None

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def left(self) -> float | None:
        return None if self.time_limit is None else max(self.time_limit - self.elapsed(), 0)

    def has_expired(self) -> bool:
        return self.time_limit is not None and self.elapsed() >= self.time_limit

    def check(self) -> None:
        if self.on_check is not None:
            self.on_check()
        if self.has_expired():
            raise LimitReached(f"the time limit of {self.time_limit} s was reached")
