"""Runs a search that minimises, shows how it goes on a terminal, and prints its best answer."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from problems.cli.progress_bar import live_line
from problems.cli.workers import cluster
from problems.deadline import Deadline

Answer = TypeVar("Answer", bound=tuple[Any, ...])  # a record whose first field is the objective


def print_best(
    solve: Callable[..., Answer],
    show: Callable[[Answer], None],
    label: str,
    deadline: Deadline,
    scheduler: str | None,
) -> None:
    """The best answer so far is shown even after Ctrl-C, SIGTERM or the loss of the workers."""
    import csp

    best: Answer | None = None
    bound = 0

    def note_answer(answer: Answer) -> None:
        nonlocal best
        best = answer
        note_bound(bound)

    def note_bound(proved: int) -> None:
        nonlocal bound
        bound = proved
        if best is not None:
            gap = (best[0] - bound) / max(1, best[0])
            report(f"{label} {best[0]}, bound {bound}, gap {gap:.2%},")

    with cluster(scheduler) as executor:
        try:
            with _scoreboard() as report:
                best = solve(
                    time_limit=deadline.left(),
                    executor=executor,
                    on_solution=note_answer,
                    on_bound=note_bound,
                )
        except (KeyboardInterrupt, csp.WorkerLost):
            if best is not None:
                show(best)
            raise
        show(best)


@contextmanager
def _scoreboard() -> Iterator[Callable[[str], None]]:
    """Yield a function that sets the text of a live line, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from problems.cli.terminal import progress

    with live_line("{task.description}", progress.TimeElapsedColumn(), "elapsed") as update:
        yield lambda text: update(description=text)


def verdict(optimal: bool) -> str:
    return "proved optimal" if optimal else "the best found, not proved optimal"
