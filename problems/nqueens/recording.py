"""The search for N queens, as a trace."""

from typing import SupportsIndex

from csp import study
from problems.nqueens.arguments import whole_number
from problems.nqueens.methods import formulate
from problems.nqueens.position import Position

LARGEST_RECORDED = 64


def record(
    n: SupportsIndex, *, method: str = "sets", max_events: int = study.MAX_EVENTS
) -> study.Trace:
    """Every step of the search for all boards, until the trace is full. `n` is at most 64."""
    size = whole_number(n, "n")
    if size > LARGEST_RECORDED:
        raise ValueError(f"n must be at most {LARGEST_RECORDED} for watching, not {size}")
    model, _, brancher = formulate(Position(size), method, watched=True)
    return study.record(model, brancher=brancher, max_events=max_events)
