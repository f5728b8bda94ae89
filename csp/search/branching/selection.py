"""The built-in strategies. Each picks a variable, and has a rule divide its values."""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.search.branching.value_rules import ValueRule
from csp.search.strategy import Node, Strategy


class InputOrder(Strategy):
    """Branches on the first open variable. Subclasses pick another."""

    def __init__(self, variables: list[IntVar], rule: ValueRule) -> None:
        self.variables: Final = vec[IntVar](variables)
        self.rule: Final = rule
        self.settled: Final = Cell(0)  # how many variables at the front are known to be fixed

    @override
    def branch(self, store: Store, node: Node) -> bool:
        first: i64 = self.settled.value
        while first < len(self.variables) and self.variables[first].is_fixed():
            first += 1
        if first != self.settled.value:
            store.set(self.settled, first)
        if first == len(self.variables):
            return False
        self.divide(self.pick(store, first), node)
        return True

    def pick(self, store: Store, first: i64) -> IntVar:
        return self.variables[first]

    def divide(self, x: IntVar, node: Node) -> None:
        self.rule.divide(x, node)


class LowestScore(InputOrder):
    """Branches on the first of the open variables with the lowest `score`."""

    @override
    def pick(self, store: Store, first: i64) -> IntVar:
        best = self.variables[first]
        lowest = self.score(best)
        store.spend(len(self.variables) - first)
        for place in range(first + 1, len(self.variables)):
            x = self.variables[place]
            if not x.is_fixed():
                score = self.score(x)
                if score < lowest:
                    best, lowest = x, score
        return best

    def score(self, x: IntVar) -> i64:
        raise NotImplementedError


@final
class SmallestDomain(LowestScore):
    @override
    def score(self, x: IntVar) -> i64:
        return x.size()


@final
class LargestDomain(LowestScore):
    @override
    def score(self, x: IntVar) -> i64:
        return -x.size()


@final
class LargestRegret(LowestScore):
    """The widest gap between the two smallest values."""

    @override
    def score(self, x: IntVar) -> i64:
        return x.min - x.after(x.min)


@final
class SmallestBound(LowestScore):
    @override
    def score(self, x: IntVar) -> i64:
        return x.min


@final
class LargestBound(LowestScore):
    @override
    def score(self, x: IntVar) -> i64:
        return -x.max


@final
class ShiftedBound(InputOrder):
    """Like `SmallestBound`, or like `LargestBound` if `sign` is -1, for variables with offsets."""

    def __init__(self, views: list[Shifted], rule: ValueRule, sign: i64) -> None:
        super().__init__([view.var for view in views], rule)
        self.offsets: Final = vec[i64]([view.offset for view in views])
        self.sign: Final = sign

    @override
    def pick(self, store: Store, first: i64) -> IntVar:
        best = first
        store.spend(len(self.variables) - first)
        for place in range(first + 1, len(self.variables)):
            if not self.variables[place].is_fixed() and self.bound(place) < self.bound(best):
                best = place
        return self.variables[best]

    def bound(self, place: i64) -> i64:
        x = self.variables[place]
        return self.sign * ((x.min if self.sign > 0 else x.max) + self.offsets[place])


@final
class RandomOrder(LowestScore):
    def __init__(self, variables: list[IntVar], rule: ValueRule, random: Random) -> None:
        super().__init__(variables, rule)
        self.random: Final = random

    @override
    def score(self, x: IntVar) -> i64:
        return self.random.randrange(1 << 30)
