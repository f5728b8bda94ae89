"""The cells of local search: numbers that follow from the decisions, as in a spreadsheet.

The field calls them invariants (Michel and Van Hentenryck, 2000). Every cell has bounds. Its value
is cut to those, and what is cut off is its `excess`. So a constraint is a cell too: `x + y <= 5` is
a sum with 5 as its high bound, and the excess is its violation.
"""

from typing import TYPE_CHECKING, Final, final

from librt.random import Random
from librt.vecs import append, vec
from mypy_extensions import i64

from csp._override import override

if TYPE_CHECKING:
    from csp.local.evaluator import Evaluator

LARGEST: Final[i64] = 3 << 60  # no cell computes a number of greater size
MANY_VALUES: Final[i64] = 200  # a larger domain is taken to be a quantity, and not a set of names
PROBES: Final[i64] = 6  # random looks for a suitable input, before all are scanned
ANY_VALUE: Final[i64] = -LARGEST - 1  # marks a term that reads its cell, and not `cell == value`


@final
class Link:
    """Tells the cell with the index `reader` that its input in this `slot` has changed."""

    def __init__(self, reader: i64, slot: i64) -> None:
        self.reader: Final = reader
        self.slot: Final = slot
        self.is_attached = False


@final
class Wish:
    """That a cell move towards a value, or with ANY_VALUE anywhere."""

    def __init__(self, cell: "Cell", random: Random) -> None:
        self.cell = cell
        self.value = ANY_VALUE
        self.random: Final = random
        self.work: i64 = 0  # of passing it on

    def pass_to(self, cell: "Cell", value: i64 = ANY_VALUE) -> bool:
        """Returns whether that cell can change at all."""
        self.cell, self.value = cell, value
        return cell.low < cell.high

    def below(self, limit: i64) -> i64:
        self.work += 1
        return self.random.randrange(limit)


class Cell:
    """A subclass defines `compute`, and `notice` if it keeps a state between two computations.

    Undoing restores `total`, and what `Evaluator.write` has put into `table`. Any other attribute
    must not change. The constructor sets up that state from the values that the inputs have.
    """

    def __init__(self, inputs: list["Cell"], low: i64, high: i64) -> None:
        self.inputs: Final = vec[Cell](inputs)
        self.low = low
        self.high = high
        self.value: i64 = 0
        self.excess: i64 = 0  # positive above the high bound, and negative below the low one
        self.total: i64 = 0
        self.table = vec[i64]()
        self.weight = 1.0  # of each unit of excess
        self.subject: Decision | None = None  # the one decision that it follows from, if any
        self.index: i64 = -1  # in the evaluator
        self.level: i64 = 0  # above that of all its inputs
        self.trial: i64 = -1  # the last one in which it was computed
        self.next_queued: i64 = -1
        self.is_queued = False
        self.broken_place: i64 = -1  # in `Evaluator.broken`
        # Those who read it. A sum is two numbers: its index, and this cell's weight in it.
        self.links = vec[Link]()
        self.sums = vec[i64]()
        self.sums_by_value = vec[vec[i64]]()  # those that read `cell == value`, by `value - low`

    def connect(self) -> None:
        """Subscribe to the inputs."""
        for slot in range(len(self.inputs)):
            self.attach(Link(self.index, slot))

    def attach(self, link: Link) -> None:
        if not link.is_attached:
            link.is_attached = True
            source = self.inputs[link.slot]
            source.links = append(source.links, link)

    def notice(self, evaluator: "Evaluator", slot: i64, old: i64, new: i64) -> bool:
        """An input has changed. Returns whether that input matters at present.

        If it does not, its link may be dropped, and `compute` must `attach` it when it does again.
        """
        return True

    def compute(self, evaluator: "Evaluator") -> i64:
        """Its value before the bounds cut it, once all of its inputs are up to date."""
        raise NotImplementedError

    def blame(self, wish: Wish) -> bool:
        """Pass a wish about this cell on to an input that could grant it, chosen at random."""
        return len(self.inputs) > 0 and wish.pass_to(self.inputs[wish.below(len(self.inputs))])


@final
class Decision(Cell):
    """A cell that moves assign, with one of its own values."""

    def __init__(self, low: i64, high: i64, listed: list[int]) -> None:
        super().__init__([], low, high)
        self.listed: Final = vec[i64](listed)  # its values, ascending, if there are holes
        self.is_owned = False  # by a neighbourhood, which alone may change it

    @override
    def compute(self, evaluator: "Evaluator") -> i64:
        return self.nearest(0)

    def size(self) -> i64:
        return len(self.listed) or self.high - self.low + 1

    def member(self, place: i64) -> i64:
        return self.listed[place] if len(self.listed) else self.low + place

    def nearest(self, value: i64) -> i64:
        """Its least value that is at least this one, or else its highest."""
        if not len(self.listed):
            return min(max(value, self.low), self.high)
        first: i64 = 0
        last: i64 = len(self.listed) - 1
        while first < last:
            middle = (first + last) >> 1
            if self.listed[middle] < value:
                first = middle + 1
            else:
                last = middle
        return self.listed[first]

    def contains(self, value: i64) -> bool:
        return self.nearest(value) == value

    def towards(self, wanted: i64, random: Random) -> i64:
        """Another of its values: the nearest to the wanted one, or else a random one."""
        if wanted != ANY_VALUE and self.nearest(wanted) != self.value:
            return self.nearest(wanted)
        size = self.size()
        if size > MANY_VALUES and random.randrange(4):  # a step, of any order of magnitude
            step: i64 = int(float(self.high - self.low) ** random.random())
            near = self.nearest(self.value + (step if random.randrange(2) else -step))
            if near != self.value:
                return near
        value = self.member(random.randrange(size - 1))
        return self.high if value == self.value else value


@final
class Shape:
    """What a `Sum` makes of its total."""

    PLAIN: Final[i64] = 0
    POSITIVE_PART: Final[i64] = 1
    MAGNITUDE: Final[i64] = 2
    IS_POSITIVE: Final[i64] = 3
    IS_ZERO: Final[i64] = 4


@final
class Form:
    """A constant plus weighted terms, each of which is a cell or the truth of `cell == value`."""

    def __init__(self, constant: int = 0) -> None:
        self.constant = constant
        self.cells: Final[list[Cell]] = []
        self.weights: Final[list[int]] = []
        self.values: Final[list[int]] = []

    def add_term(self, weight: int, cell: Cell, value: int = ANY_VALUE) -> "Form":
        if weight and (value == ANY_VALUE or cell.low <= value <= cell.high):
            self.cells.append(cell)
            self.weights.append(weight)
            self.values.append(value)
        return self

    def add(self, weight: int, other: "Form") -> "Form":
        self.constant += weight * other.constant
        for place, cell in enumerate(other.cells):
            self.add_term(weight * other.weights[place], cell, other.values[place])
        return self

    def bounds(self) -> tuple[int, int]:
        """Raises OverflowError if a partial sum might not fit in 64 bits."""
        low = high = self.constant
        size = abs(self.constant)
        for place, cell in enumerate(self.cells):
            first, last = self.weights[place], 0
            if self.values[place] == ANY_VALUE:
                first, last = first * int(cell.low), first * int(cell.high)
            low, high = low + min(first, last), high + max(first, last)
            size += max(abs(first), abs(last))
        if size > int(LARGEST):
            raise OverflowError("a sum is too large for local search")
        return low, high


@final
class Sum(Cell):
    """A `Form` in some `Shape`. The evaluator adds each change of a term to `total`."""

    def __init__(self, form: Form, shape: i64) -> None:
        low, high = form.bounds()
        if shape >= Shape.IS_POSITIVE:
            low, high = 0, 1
        elif shape != Shape.PLAIN:
            low, high = 0, max(high, -low if shape == Shape.MAGNITUDE else 0)
        super().__init__(form.cells, low, high)
        self.shape: Final = shape
        self.weights: Final = vec[i64](form.weights)
        self.values: Final = vec[i64](form.values)
        self.total = form.constant
        for slot in range(len(self.inputs)):
            self.total += self.weights[slot] * self.term(slot)

    def term(self, slot: i64) -> i64:
        value, wanted = self.inputs[slot].value, self.values[slot]
        return value if wanted == ANY_VALUE else i64(value == wanted)

    @override
    def connect(self) -> None:
        for slot in range(len(self.inputs)):
            source, weight = self.inputs[slot], self.weights[slot]
            if self.values[slot] == ANY_VALUE:
                source.sums = append(append(source.sums, self.index), weight)
                continue
            if not len(source.sums_by_value):
                source.sums_by_value = vec[vec[i64]]([vec[i64]()] * (source.high - source.low + 1))
            place = self.values[slot] - source.low
            readers = append(append(source.sums_by_value[place], self.index), weight)
            source.sums_by_value[place] = readers

    @override
    def compute(self, evaluator: "Evaluator") -> i64:
        total, shape = self.total, self.shape
        if shape == Shape.PLAIN:
            return total
        if shape == Shape.IS_POSITIVE:
            return i64(total > 0)
        if shape == Shape.IS_ZERO:
            return i64(total == 0)
        if total >= 0:
            return total
        return -total if shape == Shape.MAGNITUDE else 0

    @override
    def blame(self, wish: Wish) -> bool:
        size: i64 = len(self.inputs)
        need = self.need(wish)
        is_aimed = need != 0
        need = need or 2 * wish.below(2) - 1
        slot: i64 = 0
        for turn in range(size + PROBES if size else 0):
            slot = wish.below(size) if turn <= PROBES else (slot or size) - 1
            x, weight, counted = self.inputs[slot], self.weights[slot], self.values[slot]
            wish.work += turn & 1
            is_up = (need > 0) == (weight > 0)
            if counted != ANY_VALUE:
                if is_up != (x.value == counted):
                    return wish.pass_to(x, counted if is_up else ANY_VALUE)
            elif not is_aimed:
                return wish.pass_to(x)
            elif x.value != (x.high if is_up else x.low):
                room = x.high - x.value if is_up else x.value - x.low
                steps = min((max(need, -need) - 1) // max(weight, -weight) + 1, room)
                if wish.below(2):  # other terms may do the rest, and further may be better
                    steps = 1 + wish.below(room if room < MANY_VALUES else steps)
                return wish.pass_to(x, x.value + (steps if is_up else -steps))
        return False

    def need(self, wish: Wish) -> i64:
        """What should be added to the total. It is 0 if any change will do."""
        wanted, total = wish.value, self.total
        if wanted != ANY_VALUE and self.shape == Shape.IS_ZERO:
            wanted = 0 if wanted else total
        elif wanted != ANY_VALUE and self.shape == Shape.MAGNITUDE and total < 0:
            wanted = -wanted
        elif wanted == ANY_VALUE and self.shape >= Shape.IS_POSITIVE:
            wanted = 1 - self.value if self.shape == Shape.IS_POSITIVE else self.value
        return 0 if wanted == ANY_VALUE else wanted - total
