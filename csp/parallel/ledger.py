"""A job's progress: the count so far, and the units that are still to do."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from csp.parallel.job import Piece


class CheckpointError(ValueError):
    """A checkpoint cannot be used or written. What it held is still there."""


class PendingUnit(NamedTuple):
    key: int
    unit: Any
    share: float


class Ledger:
    """A job's progress, held in memory.

    A unit is waiting or with a worker until it is *settled*, which means that its outcome counts.
    """

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._keys = itertools.count()
        self.solutions = 0
        self.waiting = [PendingUnit(next(self._keys), *piece) for piece in reversed(pieces)]
        self.left = sum(piece.share for piece in pieces)  # the share that is not settled

    def take(self, most: int) -> list[PendingUnit]:
        """The newest units first, which keeps their number small."""
        return [self.waiting.pop() for _ in range(min(most, len(self.waiting)))]

    def put_back(self, taken: Sequence[PendingUnit]) -> None:
        self.waiting += reversed(taken)

    def settle(self, done: Sequence[PendingUnit], solutions: int, rest: Sequence[Piece]) -> None:
        """In one step, replace units that were taken by their count and by what is left of them."""
        self.solutions += solutions
        self.waiting += [PendingUnit(next(self._keys), *piece) for piece in reversed(rest)]
        self.left += sum(piece.share for piece in rest) - sum(entry.share for entry in done)

    def is_complete(self) -> bool:
        """Whether no unit is left to do. Call it only when no worker has one."""
        return not self.waiting

    def close(self) -> None:
        pass
