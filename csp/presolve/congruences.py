"""Linear congruences and equations: reading them from a program, and Gaussian elimination."""

from math import gcd
from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import Function, Item, Linear
from csp.presolve.meter import Meter


@final
class Congruence:
    """The weighted sum is congruent to the `total`. With a `modulus` of 0, it is equal to it."""

    def __init__(self, weights: dict[FlatVar, int], total: int, modulus: int, origin: i64) -> None:
        self.weights: Final = weights  # by open root; none is 0
        self.total = total
        self.modulus: Final = modulus
        self.origin: Final = origin

    def modulo(self, modulus: int) -> "Congruence":
        """A copy under a divisor of its modulus."""
        copy = Congruence({}, 0, modulus, self.origin)
        copy.add(1, self)
        return copy

    def add(self, factor: int, other: "Congruence") -> None:
        weights, modulus = self.weights, self.modulus
        for x, step in other.weights.items():
            weight = weights.get(x, 0) + factor * step
            if modulus:
                weight %= modulus
            if weight:
                weights[x] = weight
            else:
                weights.pop(x, None)
        self.total += factor * other.total
        if modulus:
            self.total %= modulus

    def scale(self, factor: int) -> None:
        if factor != 1:
            self.add(factor - 1, self.modulo(self.modulus))

    def cancel(self, x: FlatVar, other: "Congruence") -> None:
        """Get rid of `x` by adding a multiple of another congruence that has it."""
        ours, theirs = self.weights[x], other.weights[x]
        common = 1 if theirs == 1 else gcd(ours, theirs)
        self.scale(theirs // common)
        self.add(-ours // common, other)
        if theirs != 1 and not self.modulus:  # the numbers would otherwise double in length
            common = gcd(self.total, *self.weights.values()) or 1
            self.total //= common
            for y in self.weights:
                self.weights[y] //= common

    def is_impossible(self) -> bool:
        divisor = gcd(self.modulus, *self.weights.values())
        return (self.total % divisor if divisor else self.total) != 0


def congruence_in(item: Item) -> Congruence | None:
    """What an equation, a remainder by a constant or an exclusive or implies."""
    xs, condition = item.variables, item.condition
    if isinstance(item, Function) and item.name in ("%", "mod"):
        if not xs[1].is_fixed() or abs(xs[1].least()) < 2:
            return None
        return congruence_for(item, [1, -1], [xs[0], xs[2]], 0, abs(xs[1].least()))
    if not isinstance(item, Linear) or item.relation == Relation.LE:
        return None
    item.normalise()
    xs, weights = item.variables, item.weights
    if condition is None and item.relation == Relation.EQ:
        return congruence_for(item, weights, xs, item.total, 0)
    if len(xs) != 2 or not xs[0].is_zero_one() or not xs[1].is_zero_one():
        return None
    if_equal, if_different = item.accepts(0), item.accepts(weights[0])
    is_parity = item.accepts(weights[0] + weights[1]) == if_equal != if_different
    if not is_parity or item.accepts(weights[1]) != if_different:
        return None
    if condition is None:
        return congruence_for(item, [1, 1], xs, int(if_different), 2)
    if item.is_reified:
        return congruence_for(item, [1, 1, 1], [*xs, condition], int(if_equal), 2)
    return None


def congruence_for(
    item: Item, weights: list[int], xs: list[FlatVar], total: int, modulus: int
) -> Congruence:
    plain = Linear(weights, xs, Relation.EQ, total)
    plain.normalise()
    terms = {x: plain.weights[place] for place, x in enumerate(plain.variables)}
    row = Congruence(terms, plain.total, modulus, item.origin)
    return row.modulo(modulus) if modulus else row


Columns = dict[FlatVar, dict[Congruence, None]]  # the rows that have each variable, in order


def columns_of(rows: list[Congruence], meter: Meter) -> Columns:
    columns: Columns = {}
    for row in rows:
        meter.spend(len(row.weights))
        for x in row.weights:
            columns.setdefault(x, {})[row] = None
    return columns


@final
class Echelon:
    """Gaussian elimination, on copies of the rows that hold under one modulus. Each row that it
    makes follows from those, even where the modulus is no prime, or the work runs out."""

    def __init__(self, rows: list[Congruence], modulus: int, meter: Meter, end: i64) -> None:
        self.modulus: Final = modulus
        self.meter: Final = meter
        self.end: Final = end  # of its work, on the meter
        meter.spend(len(rows))
        self.rows: Final = [
            row.modulo(modulus)
            for row in sorted(rows, key=lambda each: len(each.weights))
            if not (row.modulus % modulus if modulus else row.modulus)
        ]
        self.pivots: Final[dict[FlatVar, Congruence]] = {}  # the row that is solved for each
        self.is_complete: Final = self.eliminate() and self.substitute()

    def eliminate(self) -> bool:
        """Choose a pivot in each row, and take it out of the later rows."""
        meter, modulus = self.meter, self.modulus
        columns = columns_of(self.rows, meter)
        for row in self.rows:
            if not row.weights:
                continue
            meter.spend(2 * len(row.weights))
            for x in row.weights:
                del columns[x][row]
            pivot = self.pivot_for(row, columns)
            if modulus and gcd(row.weights[pivot], modulus) == 1:
                row.scale(pow(row.weights[pivot], -1, modulus))
            self.pivots[pivot] = row
            for other in list(columns[pivot]):
                if meter.work > self.end:
                    return False
                touched = list(row.weights)
                if row.weights[pivot] != 1:
                    touched += other.weights
                self.cancel(other, pivot, row)
                for x in touched:
                    if x in other.weights:
                        columns[x][other] = None
                    else:
                        columns[x].pop(other, None)
        return True

    def pivot_for(self, row: Congruence, columns: Columns) -> FlatVar:
        """One that can be divided by, that nobody reads, and that few other rows have."""
        best, lowest = next(iter(row.weights)), (True, True, len(self.rows))
        for x, weight in row.weights.items():
            is_awkward = self.modulus > 2 and gcd(weight, self.modulus) > 1
            rank = (is_awkward, x.is_visible, len(columns[x]))
            if rank <= lowest:
                best, lowest = x, rank
        return best

    def substitute(self) -> bool:
        """Take the pivots out of the earlier rows too."""
        for pivot, row in list(self.pivots.items())[::-1]:
            for x in list(row.weights):
                if self.meter.work > self.end:
                    return False
                other = self.pivots.get(x)
                if x is not pivot and other is not None and x in row.weights and x in other.weights:
                    self.cancel(row, x, other)
        return True

    def cancel(self, row: Congruence, x: FlatVar, other: Congruence) -> None:
        weight = other.weights[x]
        terms = len(other.weights) + (0 if weight == 1 else 3 * len(row.weights))
        self.meter.spend(terms * (1 + weight.bit_length() // 128))
        row.cancel(x, other)
