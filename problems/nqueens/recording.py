"""The search for N queens, as a trace."""

from typing import SupportsIndex

from csp import study
from problems.nqueens.arguments import whole_number
from problems.nqueens.methods import formulate
from problems.nqueens.position import Position

LARGEST_RECORDED = 64


def record(
    n: SupportsIndex,
    *,
    method: str = "sets",
    learn: bool = False,
    max_events: int = study.MAX_EVENTS,
) -> study.Trace:
    """Every step of the search for all boards, until the trace is full. `n` is at most 64.

    The "global" method can `learn` from its failures.
    """
    size = whole_number(n, "n")
    if size > LARGEST_RECORDED:
        raise ValueError(f"n must be at most {LARGEST_RECORDED} for watching, not {size}")
    model, _, brancher = formulate(Position(size), method, watched=True)
    if learn and method != "global":
        raise ValueError(f'only the method "global" can learn, not {method!r}')
    return study.record(model, brancher=brancher, learn=learn, max_events=max_events)
