"""The best objective and bound so far, live on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from problems.cli.progress_bar import live_line


class Scoreboard:
    def __init__(self, label: str, show: Callable[[str], None]) -> None:
        self.label, self.show = label, show
        self.objective: int | None = None
        self.bound = 0

    def note_objective(self, objective: int) -> None:
        self.objective = objective
        self.redraw()

    def note_bound(self, bound: int) -> None:
        self.bound = bound
        self.redraw()

    def redraw(self) -> None:
        if self.objective is not None:
            gap = (self.objective - self.bound) / max(1, self.objective)
            self.show(f"{self.label} {self.objective}, bound {self.bound}, gap {gap:.2%},")


@contextmanager
def scoreboard(label: str) -> Iterator[Scoreboard]:
    """For an objective that is minimised. It shows nothing unless standard error is a terminal."""
    if not sys.stderr.isatty():
        yield Scoreboard(label, lambda text: None)
        return
    from problems.cli.terminal import progress

    with live_line("{task.description}", progress.TimeElapsedColumn(), "elapsed") as update:
        yield Scoreboard(label, lambda text: update(description=text))
