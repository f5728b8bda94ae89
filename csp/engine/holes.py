"""The values that are missing between the bounds of a domain too wide for one bitset word."""

from operator import index
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.bits import ONE, first_from, highest, lowest, popcount
from csp.engine.clock import Clock
from csp.engine.domain import Domain
from csp.engine.errors import ModelError

DENSE_SPAN: Final[i64] = 1 << 14
FULL: Final[i64] = (1 << 32) - 1


class Holes:
    """No holes. The subclasses record some."""

    def allows(self, value: i64) -> bool:
        return True

    def ceiling(self, value: i64, stop: i64) -> i64:
        """The first allowed value from `value` up to `stop`, which is taken to be allowed."""
        return value

    def floor(self, value: i64, stop: i64) -> i64:
        """The first allowed value from `value` down to `stop`, which is taken to be allowed."""
        return value

    def count(self, low: i64, high: i64) -> i64:
        """How many values of `low..high` are allowed, at most."""
        return high - low + 1

    def toggle(self, value: i64) -> None:
        """Make a hole at an allowed value, or fill one that was made."""
        raise NotImplementedError


@final
class DenseHoles(Holes):
    """A bit for each value, 32 to a word, set while the value is allowed."""

    def __init__(self, low: i64, high: i64, allowed: bool) -> None:
        self.base: Final = low
        self.words: Final = vec[i64]([FULL if allowed else 0] * (((high - low) >> 5) + 1))

    @override
    def allows(self, value: i64) -> bool:
        return self.bit(value - self.base) != 0

    def bit(self, place: i64) -> i64:
        return (self.words[place >> 5] >> (place & 31)) & 1

    @override
    def ceiling(self, value: i64, stop: i64) -> i64:
        while True:
            bit = value - self.base
            above = self.words[bit >> 5] >> (bit & 31)
            if above:
                return value + lowest(above)
            value += 32 - (bit & 31)

    @override
    def floor(self, value: i64, stop: i64) -> i64:
        while True:
            bit = value - self.base
            below = self.words[bit >> 5] & (FULL >> (31 - (bit & 31)))
            if below:
                return value - (bit & 31) + highest(below)
            value -= (bit & 31) + 1

    @override
    def count(self, low: i64, high: i64) -> i64:
        first, last = low - self.base, high - self.base
        total = -popcount(self.words[first >> 5] & ((ONE << (first & 31)) - 1))
        for place in range(first >> 5, last >> 5):
            total += popcount(self.words[place])
        return total + popcount(self.words[last >> 5] & (FULL >> (31 - (last & 31))))

    @override
    def toggle(self, value: i64) -> None:
        bit = value - self.base
        self.words[bit >> 5] ^= ONE << (bit & 31)


@final
class ListedHoles(Holes):
    """For values that are few and far apart: a bit for each, by its rank among them."""

    def __init__(self, ascending: list[int]) -> None:
        self.values: Final = vec[i64](ascending)
        self.ranks: Final = DenseHoles(0, len(ascending) - 1, True)

    @override
    def allows(self, value: i64) -> bool:
        rank = first_from(self.values, value)
        return rank < len(self.values) and self.values[rank] == value and self.ranks.allows(rank)

    @override
    def ceiling(self, value: i64, stop: i64) -> i64:
        return self.values[self.ranks.ceiling(first_from(self.values, value), 0)]

    @override
    def floor(self, value: i64, stop: i64) -> i64:
        return self.values[self.ranks.floor(first_from(self.values, value + 1) - 1, 0)]

    @override
    def count(self, low: i64, high: i64) -> i64:
        return self.ranks.count(first_from(self.values, low), first_from(self.values, high))

    @override
    def toggle(self, value: i64) -> None:
        self.ranks.toggle(first_from(self.values, value))


@final
class SparseHoles(Holes):
    """A set of removed values, on top of a `Domain` if there is one."""

    def __init__(self, domain: Domain | None, clock: Clock) -> None:
        self.domain: Final[Any] = domain  # untyped, as it may answer in NumPy's integers
        self.clock: Final = clock
        self.removed: Final[set[int]] = set()

    @override
    def allows(self, value: i64) -> bool:
        return value not in self.removed and (self.domain is None or value in self.domain)

    @override
    def ceiling(self, value: i64, stop: i64) -> i64:
        while value < stop and not self.allows(value):
            self.clock.check()
            value = value + 1 if self.domain is None else self.jump("after", value, stop)
        return value

    @override
    def floor(self, value: i64, stop: i64) -> i64:
        while value > stop and not self.allows(value):
            self.clock.check()
            value = value - 1 if self.domain is None else self.jump("before", value, stop)
        return value

    def jump(self, method: str, value: int, stop: int) -> int:
        """Where the domain's `after` or `before` leads from `value`, but no further than `stop`.

        A wrong jump would lose solutions. The usual slip is a fixed stride, which is right only
        from a member. It shows when the last value that was skipped leads somewhere else.
        """
        ask, step = getattr(self.domain, method), 1 if stop > value else -1
        landing: int = index(ask(value))
        reached = min(landing, stop) if step > 0 else max(landing, stop)
        if (landing - value) * step <= 0:
            fault = "is no step in that direction"
        elif reached - step != value and ask(reached - step) != landing:
            fault = f"disagrees with {method}({reached - step}) == {ask(reached - step)}"
        else:
            return reached
        raise ModelError(
            f"{type(self.domain).__name__}.{method}({value}) == {landing} {fault}; it must give "
            "the nearest value that could be a member, also from a value that is no member"
        )

    @override
    def count(self, low: i64, high: i64) -> i64:
        if self.domain is None:
            return high - low + 1
        # A size below 2 would make an open variable look fixed, so a poor estimate is corrected.
        return min(max(index(self.domain.size_between(low, high)), 2), int(high - low + 1))

    @override
    def toggle(self, value: i64) -> None:
        if value in self.removed:
            self.removed.remove(value)
        else:
            self.removed.add(value)
