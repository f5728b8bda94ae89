"""Lets a command print its best answer even after Ctrl-C, SIGTERM or the loss of its workers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def printing_last(show: Callable[[T], None]) -> Iterator[Callable[[T], None]]:
    """Yield a function that takes ever better answers. The last is shown on the way out."""
    import csp

    answers: list[T] = []
    try:
        yield answers.append
    except (KeyboardInterrupt, csp.WorkerLost):
        if answers:
            show(answers[-1])
        raise
    show(answers[-1])


def verdict(optimal: bool) -> str:
    return "proved optimal" if optimal else "the best found, not proved optimal"
