"""Sets of integers that are described instead of listed."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from csp._override import override


class Domain:
    """A set of integers that is tested value by value, and never listed.

    Define `bounds` and `__contains__`. Where members are far apart, also define `after` and
    `before`, so that the gaps are jumped instead of scanned. No answer may change during a search.
    `csp.testing.check_domain` tests all this.
    """

    def bounds(self) -> tuple[int, int]:
        """A lowest and a highest value, both included. Neither has to be a member."""
        raise NotImplementedError(f"{type(self).__name__} must define bounds()")

    def __contains__(self, value: int) -> bool:
        """Whether a value within the bounds is a member."""
        raise NotImplementedError(f"{type(self).__name__} must define __contains__()")

    def after(self, value: int) -> int:
        """The smallest value above `value` that could be a member.

        `value` is any integer within the bounds, and usually no member. For the multiples of 100
        the answer is therefore `value // 100 * 100 + 100`, and not `value + 100`.
        """
        return value + 1

    def before(self, value: int) -> int:
        """The largest value below `value` that could be a member. `value` need not be one."""
        return value - 1

    def size_between(self, low: int, high: int) -> int:
        """How many members there are in `low..high`, at most. It only guides the search."""
        return high - low + 1


class Listed(Domain):
    """Ascending values that are too far apart for a bitset."""

    def __init__(self, values: Sequence[int]) -> None:
        self.values = values

    @override
    def bounds(self) -> tuple[int, int]:
        return self.values[0], self.values[-1]

    @override
    def __contains__(self, value: int) -> bool:
        return self.size_between(value, value) == 1

    @override
    def after(self, value: int) -> int:
        place = bisect_right(self.values, value)
        return self.values[place] if place < len(self.values) else value + 1

    @override
    def before(self, value: int) -> int:
        place = bisect_left(self.values, value)
        return self.values[place - 1] if place else value - 1

    @override
    def size_between(self, low: int, high: int) -> int:
        return bisect_right(self.values, high) - bisect_left(self.values, low)
