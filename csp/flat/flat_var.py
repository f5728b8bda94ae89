"""A flat program's variables. A Boolean is 0 or 1, and a constant has one value."""

from bisect import bisect_left, bisect_right
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from csp._override import override
from csp.engine.domain import Domain

INFINITY: Final = 3 << 60  # stands for a missing bound. It lies past every integer and label.


@final
@mypyc_attr(serializable=True)
class FlatVar:
    """Either a *root* with a domain, or a *view*: `scale * parent + offset`.

    Views make `x + 1` and `not b` free, and presolve merges two variables by turning one into a
    view of the other. Only a root's domain and flags count. All arithmetic is in exact integers.

    A bound of exactly INFINITY in size is a missing one. A view's bound may lie past that and is
    then exact, so never compare it with a bound that may be missing.
    """

    def __init__(self, index: i64, low: int, high: int) -> None:
        self.index = index  # in the program's list; -1 for a constant, or if created as a view
        self.low = low
        self.high = high
        # If there are holes, the values in ascending order. Those outside the bounds do not count.
        self.values: list[int] | None = None
        self.lazy: Domain | None = None  # further holes, which only the engine looks at
        self.parent: FlatVar | None = None
        self.scale = 1
        self.offset = 0
        self.origin: i64 = -1  # the rule that made it, or that made it a view
        self.mark: i64 = 0  # scratch space for any one loop, which must reset it to 0
        self.name = ""
        self.is_boolean = False  # FlatZinc declared it as a `bool`, and not as an `int`
        self.has_labels = False  # some values are codes of labels, which lie above all integers
        self.is_decision = False  # the modeller declared it, and no constraint defines it
        self.is_visible = False  # its value is read, so it must stay exactly what the model says
        self.is_atom = False  # it stands for a comparison in `Program.atoms`, such as `x <= 3`
        self.is_relaxed = False  # presolve has dropped its definition, or one direction of that
        self.leaning = 0  # if one direction is left: whether its readers want it high (1) or low
        self.is_internal = False  # it only helps to encode a global, whose `Call` says it all
        self.is_spared = False  # presolve may not take away a value that some solution has

    @override
    def __repr__(self) -> str:
        return f"{self.name or 'var'}#{self.index}({self.least()}..{self.most()})"

    def root(self) -> "FlatVar":
        """The root that it views, or itself. `scale` and `offset` then refer to that root."""
        parent = self.parent
        if parent is None:
            return self
        return parent if parent.parent is None else self._compress_path()

    def _compress_path(self) -> "FlatVar":
        path: list[FlatVar] = []
        root = self
        while root.parent is not None:
            path.append(root)
            root = root.parent
        scale, offset = 1, 0
        for link in reversed(path):
            scale, offset = times(link.scale, scale), times(link.scale, offset) + link.offset
            link.parent, link.scale, link.offset = root, scale, offset
        return root

    def is_fixed(self) -> bool:
        root = self.root()
        return root.low == root.high

    def is_zero_one(self) -> bool:
        return self.least() == 0 and self.most() == 1

    def is_bounded(self) -> bool:
        return self.least() > -INFINITY and self.most() < INFINITY

    def least(self) -> int:
        if self.parent is None:
            return self.low
        root = self.root()
        return self._moved(root.low if self.scale > 0 else root.high)

    def most(self) -> int:
        if self.parent is None:
            return self.high
        root = self.root()
        return self._moved(root.high if self.scale > 0 else root.low)

    def _moved(self, bound: int) -> int:
        if -INFINITY < bound < INFINITY:
            return times(self.scale, bound) + self.offset
        return bound if self.scale > 0 else -bound

    def contains(self, value: int) -> bool:
        root = self.root()
        if root is not self:
            value -= self.offset
            if self.scale != 1:
                if value % self.scale:
                    return False
                value //= self.scale
        if max(value, -INFINITY) < root.low or min(value, INFINITY) > root.high:
            return False
        return root.values is None or root.values[bisect_left(root.values, value)] == value

    def size(self) -> int:
        root = self.root()
        if root.values is None:
            return root.high - root.low + 1
        return bisect_right(root.values, root.high) - bisect_left(root.values, root.low)

    def members(self) -> list[int]:
        """All its values, ascending. They may be very many, so check `size` first."""
        root = self.root()
        if root.values is None:
            members = list(range(root.low, root.high + 1))
        else:
            first = bisect_left(root.values, root.low)
            members = root.values[first : first + root.size()]
        if root is self:
            return members
        moved = [times(self.scale, each) + self.offset for each in members]
        return moved if self.scale > 0 else moved[::-1]

    def is_same(self, other: "FlatVar") -> bool:
        """Whether the two are the same view of one root, or are fixed to the same value."""
        if self.root() is other.root():
            return self.scale == other.scale and self.offset == other.offset
        return self.is_fixed() and other.is_fixed() and self.least() == other.least()

    def literal_key(self) -> i64:
        """For an open literal, a number that only equal ones share. `key ^ 1` is its negation's."""
        return 2 * self.root().index + i64(self.scale < 0)

    # Narrowing. Each method returns False, and changes nothing, if no value would be left.

    def narrow(self, low: int, high: int) -> bool:
        root = self.root()
        if root is not self:
            if self.scale < 0:
                low, high = high, low
            low, high = self._unmoved(low, -1), self._unmoved(high, 1)
        if low > high and low > -INFINITY and high < INFINITY:
            return False
        # A bound past INFINITY is weakened to just below it, so as not to be taken for missing.
        low, high = max(root.low, min(low, INFINITY - 1)), min(root.high, max(high, 1 - INFINITY))
        values = root.values
        if values is not None and low <= high and (low != root.low or high != root.high):
            low, high = values[bisect_left(values, low)], values[bisect_right(values, high) - 1]
        if low > high:
            return False
        root.low, root.high = low, high
        return True

    def _unmoved(self, bound: int, side: int) -> int:
        """The root's upper bound if `side` is 1, or lower if it is -1, for a bound of this view."""
        if times(side, bound if self.scale > 0 else -bound) >= INFINITY:
            return times(side, INFINITY)
        gap = bound - self.offset
        if self.scale == 1 or self.scale == -1:
            return times(self.scale, gap)
        return gap // self.scale if side > 0 else -(-gap // self.scale)

    def keep(self, ascending: list[int]) -> bool:
        root = self.root()
        kept = [value for value in ascending if self.contains(value)]
        if not kept:
            return False
        if root is not self:
            kept = [(value - self.offset) // self.scale for value in kept]
            kept = kept if self.scale > 0 else kept[::-1]
        root.low, root.high = kept[0], kept[-1]
        root.values = kept if len(kept) <= root.high - root.low else None
        return True


def times(factor: int, number: int) -> int:
    """Compiled `*` is slow for negative numbers, and most factors are 1 or -1."""
    if factor == 1:
        return number
    return -number if factor == -1 else factor * number
