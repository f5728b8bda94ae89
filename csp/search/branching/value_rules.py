"""Rules that divide a variable's values into choices."""

from typing import Final, final

from librt.random import Random
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.search.strategy import Node
from csp.tuning import TUNING

TOO_MANY_TO_WALK: Final[i64] = 256  # values to step through for one random draw
TOO_MANY_TO_LIST: Final[i64] = 1 << 16


class ValueRule:
    """The smallest value, or else any other."""

    def divide(self, x: IntVar, node: Node) -> None:
        node.offer_both(x, Relation.EQ, x.min)


@final
class Largest(ValueRule):
    @override
    def divide(self, x: IntVar, node: Node) -> None:
        node.offer_both(x, Relation.EQ, x.max)


@final
class Split(ValueRule):
    """The lower half, then the upper."""

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        node.offer_both(x, Relation.LE, middle(x))


@final
class UpperHalf(ValueRule):
    @override
    def divide(self, x: IntVar, node: Node) -> None:
        node.offer_both(x, Relation.GE, middle(x) + 1)


@final
class RandomHalf(ValueRule):
    def __init__(self, random: Random) -> None:
        self.random: Final = random

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        is_upper = self.random.randrange(2)
        node.offer_both(x, Relation.GE if is_upper else Relation.LE, middle(x) + is_upper)


@final
class FirstInterval(ValueRule):
    """The values up to the first hole, or without one the lower half."""

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        last = x.min
        if x.size() <= x.max - x.min:
            while last - x.min < TOO_MANY_TO_LIST and x.contains(last + 1):
                last += 1
        else:
            last = x.max
        node.offer_both(x, Relation.LE, middle(x) if last == x.max else last)


@final
class Middle(ValueRule):
    """The value nearest to the mean of the bounds; of two, the smaller."""

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        below, above = x.before(middle(x) + 1), x.after(middle(x))
        is_below = x.max - below <= above - x.min
        node.offer_both(x, Relation.EQ, below if is_below else above)


@final
class Median(ValueRule):
    """The middle one of the values; of two, the smaller. In a huge domain, one near the mean."""

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        value = x.before(middle(x) + 1)
        if x.size() <= min(x.max - x.min, TOO_MANY_TO_LIST):
            value = x.min
            for _step in range((x.size() - 1) >> 1):
                value = x.after(value)
        node.offer_both(x, Relation.EQ, min(value, x.max))


@final
class Reversed(ValueRule):
    """The two choices of another rule, the second one first."""

    def __init__(self, rule: ValueRule) -> None:
        self.rule: Final = rule

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        self.rule.divide(x, node)
        relation, value = node.relations[1], node.values[1]
        node.clear()
        node.offer_both(x, relation, value)


@final
class EachValue(ValueRule):
    """One choice for each value, ascending."""

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        if x.size() > TOO_MANY_TO_LIST:
            node.offer_both(x, Relation.LE, middle(x))
            return
        value = x.min
        while value <= x.max:
            node.offer(x, Relation.EQ, value)
            value = x.after(value)


@final
class RandomValue(ValueRule):
    def __init__(self, random: Random) -> None:
        self.random: Final = random

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        node.offer_both(x, Relation.EQ, random_member(x, self.random))


@final
class BestKnown(ValueRule):
    """The saved phase, such as the best solution's value or a hint, or a value near it."""

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        node.offer_both(x, Relation.EQ, nearest_phase(x))


@final
class NearOrSplit(ValueRule):
    """As `BestKnown`, but a domain of many values is halved first."""

    def __init__(self) -> None:
        self.many_values: Final[i64] = TUNING.branching.many_values

    @override
    def divide(self, x: IntVar, node: Node) -> None:
        if x.bits or x.size() <= self.many_values:
            node.offer_both(x, Relation.EQ, nearest_phase(x))
        else:
            split_towards_phase(x, node)


def middle(x: IntVar) -> i64:
    return x.min + ((x.max - x.min) >> 1)


def split_towards_phase(x: IntVar, node: Node) -> None:
    if x.phase <= middle(x):
        node.offer_both(x, Relation.LE, middle(x))
    else:
        node.offer_both(x, Relation.GE, middle(x) + 1)


def nearest_phase(x: IntVar) -> i64:
    return x.max if x.phase >= x.max else x.after(x.phase - 1)


def random_member(x: IntVar, random: Random) -> i64:
    """Each value is as likely as another, except in a huge domain with holes."""
    if x.size() > TOO_MANY_TO_WALK:
        return x.after(random.randint(x.min, x.max) - 1)
    value = x.min
    for _step in range(random.randrange(x.size())):
        value = x.after(value)
    return min(value, x.max)
