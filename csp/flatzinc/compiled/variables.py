"""FlatZinc's variables. A Boolean is 0 or 1, and a constant is a variable with one value."""

from typing import Final, final

from mypy_extensions import i64

UNBOUNDED: Final = 1 << 61  # as a bound: there is none


@final
class Variable:
    """Equals `parent + offset`, or else is a root. Only a root's domain and flags count."""

    def __init__(self, name: str, low: int, high: int, is_boolean: bool) -> None:
        self.name: Final = name
        self.is_boolean: Final = is_boolean
        self.parent: Variable | None = None
        self.offset = 0
        self.low = low
        self.high = high
        self.values: list[int] | None = None  # ascending, if the domain has holes
        self.is_decision = False  # the modeller declared it, and no constraint defines it
        self.is_needed = False  # by the output or the search, as a variable of its own
        self.index: i64 = -1  # among the roots that are not fixed

    def root(self) -> "Variable":
        """Afterwards, `offset` is the distance from the root."""
        if self.parent is None:
            return self
        root, distance = self, 0
        while root.parent is not None:
            root, distance = root.parent, distance + root.offset
        link = self
        while link.parent is not None and link.parent is not root:
            following, step = link.parent, link.offset
            link.parent, link.offset = root, distance
            link, distance = following, distance - step
        return root

    def is_fixed(self) -> bool:
        root = self.root()
        return root.low >= root.high

    def least(self) -> int:
        return moved(self.root().low, self.offset)

    def most(self) -> int:
        return moved(self.root().high, self.offset)

    def narrow(self, low: int, high: int) -> None:
        root = self.root()
        low, high = moved(low, -self.offset), moved(high, -self.offset)
        if low > root.low or high < root.high:
            root.low, root.high = max(root.low, low), min(root.high, high)
            if root.values is not None:
                root.keep(root.values)

    def keep(self, ascending: list[int]) -> None:
        root = self.root()
        low, high, offset = root.low, root.high, self.offset
        kept = [value - offset for value in ascending if low <= value - offset <= high]
        if root.values is not None and root.values is not ascending:
            before = set(root.values)
            kept = [value for value in kept if value in before]
        root.low, root.high = (kept[0], kept[-1]) if kept else (1, 0)
        root.values = kept if len(kept) <= root.high - root.low else None

    def confine(self, members: range | list[int]) -> None:
        if isinstance(members, list):
            self.keep(members)
        else:
            self.narrow(members.start, members.stop - 1)

    def join(self, other: "Variable", offset: int) -> None:
        """Make this root equal to another root plus `offset`."""
        self.parent, self.offset = other, offset
        self.narrow(self.low, self.high)
        if self.values is not None:
            self.keep(self.values)
        other.is_decision = other.is_decision or self.is_decision
        other.is_needed = other.is_needed or self.is_needed


def moved(bound: int, offset: int) -> int:
    return bound + offset if -UNBOUNDED < bound < UNBOUNDED else bound
