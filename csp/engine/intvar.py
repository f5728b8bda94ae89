"""The engine's variable: a set of integers that the store narrows and the trail restores."""

from typing import TYPE_CHECKING, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.bits import ONE, WORD, highest, lowest, popcount
from csp.engine.holes import DenseHoles, Holes, SparseHoles
from csp.engine.propagator import Event, Slot
from csp.engine.slack import IncrementalSlack, VarSlacks

if TYPE_CHECKING:
    from csp.engine.clauses import Literals

INTEGER_LIMIT: Final = 1 << 60


@final
class IntVar:
    """The values that a variable can still take. Read it freely; change it through the `Store`.

    `min` and `max` are always members. A domain that spans at most 62 values is the word `bits`,
    whose bit k stands for `base + k`. A wider one has `bits == 0`, and `holes` once it has any.
    """

    def __init__(self, index: i64, low: i64, high: i64) -> None:
        self.min = low
        self.max = high
        self.bits: i64 = (ONE << (high - low + 1)) - 1 if high - low < WORD else 0
        self.base: Final = low
        self.top: Final = high
        self.index: Final = index
        self.holes: Holes | None = None
        self.weight = 1.0  # the weighted degree: its propagators, plus the failures that it was in
        self.phase = low  # the saved phase: the value to try first, such as the best solution's
        self.watched: i64 = 0  # the events to which some propagator has subscribed
        self.is_damped = False  # its propagators do not hear of small changes
        self.literals: Literals | None = None  # made when it first occurs in a clause
        self.slacks: VarSlacks | None = None  # made when it first occurs in a long sum
        self.on_fix = vec[Slot]()
        self.on_min = vec[Slot]()
        self.on_max = vec[Slot]()
        self.on_hole = vec[Slot]()

    @override
    def __repr__(self) -> str:
        return f"IntVar#{self.index}({self.min}..{self.max})"

    def is_fixed(self) -> bool:
        """Whether only one value is left."""
        return self.min == self.max

    def bounds(self) -> tuple[int, int]:
        """`min` and `max` as exact integers: when compiled, a product with an `i64` wraps."""
        return self.min, self.max

    def contains(self, value: i64) -> bool:
        """Whether `value` is still possible."""
        if self.bits:
            bit = value - self.base  # one test, not three: the CPU cannot predict any of them
            return (self.bits >> (bit & 63)) & i64(bit & ~63 == 0) != 0
        holes = self.holes
        inside = i64(self.min <= value) & i64(value <= self.max)
        if isinstance(holes, DenseHoles):
            return holes.bit((value - self.base) * inside) & inside != 0
        return inside != 0 and (holes is None or holes.allows(value))

    def size(self) -> i64:
        """How many values are left. For a huge or lazy domain it may count too many."""
        if self.bits:
            return popcount(self.bits)
        if self.holes is None or self.min == self.max:
            return self.max - self.min + 1
        return self.holes.count(self.min, self.max)

    def size_up_to(self, limit: i64) -> i64:
        """How many values are left. Unlike `size` it is exact whenever that is at most `limit`."""
        if not isinstance(self.holes, SparseHoles):
            return self.size()
        count: i64 = 1
        value = self.min
        while value < self.max and count <= limit:
            value = self.after(value)
            count += 1
        return count if value == self.max else self.size()

    def after(self, value: i64) -> i64:
        """The smallest member above `value`; `value + 1` if there is none."""
        if value >= self.max:
            return value + 1
        if value < self.min:
            return self.min
        if self.bits:
            return value + 1 + lowest(self.bits >> (value + 1 - self.base))
        return value + 1 if self.holes is None else self.holes.ceiling(value + 1, self.max)

    def before(self, value: i64) -> i64:
        """The largest member below `value`; `value - 1` if there is none."""
        if value <= self.min:
            return value - 1
        if value > self.max:
            return self.max
        if self.bits:
            return self.base + highest(self.bits & ((ONE << (value - self.base)) - 1))
        return value - 1 if self.holes is None else self.holes.floor(value - 1, self.min)

    def values(self) -> list[int]:
        """The members, ascending. Look at `size()` first if the domain may be huge."""
        members: list[int] = []
        value = self.min
        while value <= self.max:
            members.append(value)
            value = self.after(value)
        return members

    def subscribe(self, slot: Slot, events: i64) -> None:
        self.watched |= events
        self.weight += 1.0
        if events & Event.MIN:
            self.on_min = append(self.on_min, slot)
        if events & Event.MAX:
            self.on_max = append(self.on_max, slot)
        if events & Event.HOLE:
            self.on_hole = append(self.on_hole, slot)
        # Fixing a variable always moves one of its bounds.
        if events & Event.FIX and events & Event.BOUNDS != Event.BOUNDS:
            self.on_fix = append(self.on_fix, slot)

    def set_waking_on_domain(self, slot: Slot, wakes: bool) -> None:
        """Start or stop waking, at every change, a propagator that has subscribed to `FIX`."""
        self.watched |= Event.DOMAIN
        self.on_min = append(self.on_min, slot) if wakes else _without(self.on_min, slot)
        self.on_max = append(self.on_max, slot) if wakes else _without(self.on_max, slot)
        self.on_hole = append(self.on_hole, slot) if wakes else _without(self.on_hole, slot)

    def join_slack(self, slack: IncrementalSlack, weight: i64) -> None:
        """Make `weight` times this variable a term of the sum whose slack this is."""
        if self.slacks is None:
            self.slacks = VarSlacks(self.min, self.max)
        (self.slacks.of_min if weight > 0 else self.slacks.of_max).join(slack, max(weight, -weight))


def _without(slots: vec[Slot], slot: Slot) -> vec[Slot]:
    return vec[Slot]([each for each in slots if each is not slot])
