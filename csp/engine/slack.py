"""Weighted sums of bounds that the store keeps up to date, so that a long sum is never re-added."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.cells import Cell
from csp.engine.propagator import Slot


@final
class Tally:
    """`slack` falls as domains shrink. While it is below `alarm`, each fall wakes the slot."""

    def __init__(self, slot: Slot, slack: i64, alarm: Cell) -> None:
        self.slot: Final = slot
        self.slack = slack
        self.alarm: Final = alarm


@final
class Shares:
    """The tallies in which one bound of a variable counts. A maximum counts as its negative."""

    def __init__(self, bound: i64) -> None:
        self.bound = bound  # as they have it
        self.tallies = vec[Tally]()
        self.weights = vec[i64]()

    def join(self, tally: Tally, weight: i64) -> None:
        tally.slack -= weight * self.bound
        self.tallies = append(self.tallies, tally)
        self.weights = append(self.weights, weight)

    def move(self, bound: i64) -> None:
        rise = bound - self.bound
        if rise:
            self.bound = bound
            for index in range(len(self.weights)):
                self.tallies[index].slack -= self.weights[index] * rise


@final
class Tallied:
    """A variable's part in tallies."""

    def __init__(self, low: i64, high: i64) -> None:
        self.of_min: Final = Shares(low)
        self.of_max: Final = Shares(-high)
