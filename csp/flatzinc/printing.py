"""Standard output: gathered into few writes, yet prompt, and never cut inside a solution."""

import os
import sys
from collections.abc import Callable
from time import monotonic

from csp._override import override
from csp.engine.clock import Clock

PATIENCE = 0.02  # seconds between writes


class Printer(Clock):
    """It serves as the search's clock, so that each check is a chance to write out solutions."""

    def __init__(self, time_limit: float | None) -> None:
        super().__init__(time_limit)
        self.gathered: Callable[[], bytes] = bytes
        self.next_write = 0.0
        self.is_writing = False
        self.is_over = False  # the search has ended, so a signal has nothing to stop
        self.is_interrupted = False

    @override
    def check(self) -> None:
        now = monotonic()
        if now >= self.next_write:
            self.next_write = now + PATIENCE
            self.flush()
        super().check()

    def flush(self, *lines: str) -> None:
        """Write what has gathered, and then the lines."""
        was_interrupted, self.is_writing = self.is_interrupted, True
        rest = memoryview(self.gathered() + "".join(f"{line}\n" for line in lines).encode())
        while rest:
            rest = rest[os.write(1, rest) :]
        self.is_writing = False
        if self.is_interrupted and not was_interrupted and not self.is_over:
            raise KeyboardInterrupt

    def interrupt(self, *_: object) -> None:
        """Handle a signal. The first waits until a write is done; a second does not wait."""
        is_first, self.is_interrupted = not self.is_interrupted, True
        if not (is_first and (self.is_writing or self.is_over)):
            raise KeyboardInterrupt


def complain(level: str, message: str) -> None:
    print(f"fzn-unchoose: {level}: {message}", file=sys.stderr, flush=True)
