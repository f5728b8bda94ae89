"""The column for each variable and atom, and the rows that tie a variable's columns together."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom, Relation, is_true, opposite_value, satisfies
from csp.engine.intvar import IntVar
from csp.relaxation.algebra import VALUE, Affine, LpColumn, Total
from csp.tuning import TUNING


@final
class Encoding:
    """The columns of one variable."""

    def __init__(self) -> None:
        self.whole: LpColumn | None = None
        self.equal: Final[dict[int, LpColumn]] = {}
        self.at_least: Final[dict[int, LpColumn]] = {}

    def columns(self) -> list[LpColumn]:
        whole = [] if self.whole is None else [self.whole]
        return [*whole, *self.equal.values(), *self.at_least.values()]


@final
class Columns:
    """The columns of all variables, made at the root. A variable that only repeats another
    variable, or an atom, shares the columns of that."""

    def __init__(self) -> None:
        self.zero: Final = LpColumn(IntVar(-1, 0, 0), VALUE, 0)
        self.encodings: Final[dict[IntVar, Encoding]] = {}
        # A copy's original has a lower index, and an indicator's atom is on a wider variable or
        # an earlier one, so chains of these have no cycles.
        self.copies: Final[dict[IntVar, tuple[IntVar, int]]] = {}  # the original, and an offset
        self.indicators: Final[dict[IntVar, Atom]] = {}  # the atom that a Boolean's top stands for

    def note_equal(self, x: IntVar, gap: int, y: IntVar) -> None:
        """`x + gap == y`."""
        if x.index < y.index and y.max - y.min > 1:
            self.copies[y] = (x, gap)
        elif y.index < x.index and x.max - x.min > 1:
            self.copies[x] = (y, -gap)

    def note_equivalent(self, first: Atom, second: Atom) -> None:
        for own, other in ((first, second), (second, first)):
            x, y = own.var, other.var
            if x.max - x.min == 1 and (y.max - y.min > 1 or y.index < x.index):
                is_high = satisfies(x.max, own.relation, own.value)
                self.indicators.setdefault(x, other if is_high else ~other)

    def encoding(self, x: IntVar) -> Encoding:
        known = self.encodings.get(x)
        if known is None:
            known = self.encodings[x] = Encoding()
        return known

    def whole(self, x: IntVar) -> LpColumn:
        encoding = self.encoding(x)
        if encoding.whole is None:
            encoding.whole = LpColumn(x, VALUE, x.min)
        return encoding.whole

    def var(self, x: IntVar) -> Affine:
        offset: i64 = 0
        while x in self.copies and self.is_wide(self.copies[x][0]):
            offset += self.copies[x][1]
            x = self.copies[x][0]
        if x.is_fixed():
            return Affine(1, self.zero, x.min + offset)
        if x in self.indicators:
            truth = self.compared(x, Relation.GE, x.max)
            return Affine(truth.weight, truth.column, truth.constant + x.min + offset)
        return Affine(1, self.whole(x), x.min + offset)

    def has_atoms(self, x: IntVar) -> bool:
        """Whether some atom of a wide variable has a column."""
        while x in self.copies and self.is_wide(self.copies[x][0]):
            x = self.copies[x][0]
        known = self.encodings.get(x)
        return known is not None and len(known.equal) + len(known.at_least) > 0

    def is_wide(self, x: IntVar) -> bool:
        return x.max - x.min > 1

    def atom(self, atom: Atom) -> Affine:
        return self.compared(atom.var, atom.relation, atom.value)

    def equals(self, x: IntVar, value: i64) -> Affine:
        return self.compared(x, Relation.EQ, value)

    def compared(self, x: IntVar, relation: i64, value: i64) -> Affine:
        """1 if the atom is true, and else 0."""
        while True:
            denial = opposite_value(relation, value)
            if is_true(x, relation, value) or is_true(x, relation ^ 1, denial):
                return Affine(1, self.zero, i64(is_true(x, relation, value)))
            if x in self.indicators:
                atom = self.indicators[x]
                atom = atom if satisfies(x.max, relation, value) else ~atom
                x, relation, value = atom.var, atom.relation, atom.value
            elif x in self.copies and self.is_wide(self.copies[x][0]):
                value -= self.copies[x][1]
                x = self.copies[x][0]
            else:
                break
        if not self.is_wide(x):
            is_high = Affine(1, self.whole(x), 0)
            return is_high if satisfies(x.max, relation, value) else is_high.negation()
        if relation == Relation.NE or relation == Relation.LE:
            return self.compared(x, relation ^ 1, denial).negation()
        value = x.after(value - 1)
        known = self.encoding(x).equal if relation == Relation.EQ else self.encoding(x).at_least
        if value not in known:
            known[value] = LpColumn(x, relation, value)
        return Affine(1, known[value], 0)

    def links(self, x: IntVar) -> tuple[list[Total], list[Total]]:
        """The rows that tie the columns of `x` together: sums that are 0, and sums at most 0."""
        encoding = self.encodings[x]
        if encoding.equal and x.size() <= TUNING.relaxation.sparsest_encoding * len(encoding.equal):
            return self.direct_links(x, encoding), []
        zeros: list[Total] = []
        for value, column in encoding.equal.items():
            total = Total().add_column(1, column).add(-1, self.compared(x, Relation.GE, value))
            zeros.append(total.add(1, self.compared(x, Relation.GE, value + 1)))
        return zeros, self.order_links(x, encoding) if encoding.at_least else []

    def direct_links(self, x: IntVar, encoding: Encoding) -> list[Total]:
        """For the *direct encoding*: `x` has exactly one value."""
        least: int = x.min
        one, whole, step = Total(-1), Total(), Total()
        zeros = [one]
        for value in x.values()[::-1]:
            truth = self.equals(x, value)
            one.add(1, truth)
            whole.add(value - least, truth)
            step.add(1, truth)
            if value in encoding.at_least:
                zeros.append(step.add_column(-1, encoding.at_least[value]))
                step = Total().add_column(1, encoding.at_least[value])
        return zeros if encoding.whole is None else [*zeros, whole.add_column(-1, encoding.whole)]

    def order_links(self, x: IntVar, encoding: Encoding) -> list[Total]:
        """For the *order encoding*: `x >= v` implies each lower such bound, and they bound `x`."""
        steps = sorted(encoding.at_least)
        columns = [encoding.at_least[step] for step in steps]
        totals = [
            Total().add_column(1, columns[place]).add_column(-1, columns[place - 1])
            for place in range(1, len(steps))
        ]
        if encoding.whole is None:
            return totals
        floors: list[int] = [x.min, *steps]
        ceilings: list[int] = [*[int(x.before(step)) for step in steps], x.max]
        floor, ceiling = Total(), Total(floors[0] - ceilings[0])
        for place, column in enumerate(columns):
            floor.add_column(floors[place + 1] - floors[place], column)
            ceiling.add_column(ceilings[place] - ceilings[place + 1], column)
        whole = encoding.whole
        return [*totals, floor.add_column(-1, whole), ceiling.add_column(1, whole)]
