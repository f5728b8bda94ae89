"""Incremental slack: the store updates it as bounds move, so a long sum is never added up anew."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.cells import Cell
from csp.engine.propagator import Slot


@final
class IncrementalSlack:
    """A sum's limit minus the least that its terms can add up to. It falls as domains shrink.

    The sum can prune only while `value` is below `threshold`, so only then is it woken.
    """

    def __init__(self, slot: Slot, value: i64, threshold: Cell) -> None:
        self.slot: Final = slot
        self.value = value
        self.threshold: Final = threshold


@final
class BoundSlacks:
    """The slacks that depend on one bound of a variable, with its weight in each.

    A maximum is stored negated, so that either bound rises as the domain shrinks.
    """

    def __init__(self, bound: i64) -> None:
        self.bound = bound  # the value that the slacks reflect; it lags until a change is announced
        self.slacks = vec[IncrementalSlack]()
        self.weights = vec[i64]()

    def join(self, slack: IncrementalSlack, weight: i64) -> None:
        slack.value -= weight * self.bound
        self.slacks = append(self.slacks, slack)
        self.weights = append(self.weights, weight)

    def move(self, bound: i64) -> None:
        rise = bound - self.bound
        if rise:
            self.bound = bound
            for index in range(len(self.weights)):
                self.slacks[index].value -= self.weights[index] * rise


@final
class VarSlacks:
    """The slacks that depend on a variable's minimum, and those that depend on its maximum."""

    def __init__(self, low: i64, high: i64) -> None:
        self.of_min: Final = BoundSlacks(low)
        self.of_max: Final = BoundSlacks(-high)
