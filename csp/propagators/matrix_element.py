"""Looking a value up in a matrix."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.bits import shifted
from csp.engine.holes import DENSE_SPAN
from csp.engine.inequality import Inequality, difference
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.binary import confine, explain_apart
from csp.propagators.element import RuledOut, may_be_equal, relax_element
from csp.relaxation.linear_model import LinearModel


@final
class Axis:
    """One of the two indexes. Its values go from `first`, and lie `stride` entries apart."""

    def __init__(self, var: IntVar, stride: i64) -> None:
        self.var: Final = var
        self.first: Final = var.min
        self.stride: Final = stride
        self.stamps: Final = vec[i64]([0] * (var.max - var.min + 1))  # a mark for each value

    def place(self, value: i64) -> i64:
        return (value - self.first) * self.stride


@final
class MatrixElement(Propagator):
    """entries[row, column] == z, with an entry for each pair of values within the two indexes'
    bounds. Domain consistent where all are small or the entries are fixed, and else by bounds."""

    def __init__(self, entries: list[IntVar], row: Axis, column: Axis, z: IntVar) -> None:
        open_entries = list(dict.fromkeys([x for x in entries if not x.is_fixed()]))
        is_plain = not open_entries and len({row.var, column.var, z}) == 3
        super().__init__([*open_entries, row.var, column.var, z], idempotent=is_plain)
        self.entries: Final = vec[IntVar](entries)
        self.row: Final = row
        self.column: Final = column
        self.z: Final = z
        span = z.top - z.base + 1
        has_marks = is_plain and not z.bits and span <= DENSE_SPAN
        self.stamps: Final = vec[i64]([0] * (span * i64(has_marks)))  # for the values of a wide z
        self.stamp: i64 = 0  # what counts as a mark; raising it clears them all

    def entry(self, row: i64, column: i64) -> IntVar:
        return self.entries[self.row.place(row) + column - self.column.first]

    @override
    def propagate(self, store: Store) -> bool:
        row, column, z = self.row.var, self.column.var, self.z
        if row.is_fixed() and column.is_fixed():
            chosen = self.entry(row.min, column.min)
            if not (confine(store, z, chosen, 0) and confine(store, chosen, z, 0)):
                return False
            return not (z.is_fixed() and chosen.is_fixed()) or store.retire()
        self.stamp += 1
        store.spend(row.size() * column.size())
        makes_holes = len(self.stamps) > 0 and len(z.on_hole) > 1  # if z has other readers
        low, high = z.max + 1, z.min - 1
        reached: i64 = 0
        a = row.min
        while a <= row.max:
            b, is_supported = column.min, False
            while b <= column.max:
                x = self.entry(a, b)
                common = self.common_bits(x)
                if (common != 0) if x.bits and z.bits else may_be_equal(x, z):
                    low, high, is_supported = min(low, x.min), max(high, x.max), True
                    reached |= common
                    self.column.stamps[b - self.column.first] = self.stamp
                    if makes_holes:
                        self.stamps[x.min - z.base] = self.stamp
                b = column.after(b)
            if not is_supported and not store.remove(row, a):
                return False
            a = row.after(a)
        return (
            self.keep_marked(store, column, self.column.stamps, self.column.first)
            and store.clamp(z, low, high)
            and (not z.bits or store.keep_bits(z, reached))
            and (not makes_holes or self.keep_marked(store, z, self.stamps, z.base))
        )

    def common_bits(self, x: IntVar) -> i64:
        z = self.z
        return shifted(x.bits, x.base - z.base) & z.bits if x.bits else z.bits

    def keep_marked(self, store: Store, x: IntVar, stamps: vec[i64], first: i64) -> bool:
        value = x.min
        while value <= x.max:
            if stamps[value - first] != self.stamp and not store.remove(x, value):
                return False
            value = x.after(value)
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        row, column, z = self.row.var, self.column.var, self.z
        size, relation, value = reason.size, reason.relation, reason.value
        if relation == Relation.NE and (reason.var is row or reason.var is column):
            own, other = (self.row, self.column) if reason.var is row else (self.column, self.row)
            if own.first <= value < own.first + len(own.stamps) and self.cite_line(
                reason, own, other
            ):
                return True
            reason.size = size
        if reason.is_fixed(row) and reason.is_fixed(column):
            chosen = self.entry(row.min, column.min)
            return (
                (reason.var is z or reason.var is chosen)
                and reason.cite(chosen if reason.var is z else z, relation, value)
                and reason.add_domain(row)
                and reason.add_domain(column)
            )
        return reason.var is z and self.cite_cover(reason)

    def cite_line(self, reason: Reason, own: Axis, other: Axis) -> bool:
        """Why no entry in the claim's row or column could equal z."""
        z, start = self.z, own.place(reason.value)
        if reason.is_fixed(other.var):
            x = self.entries[start + other.place(other.var.min)]
            return self.cite_apart(reason, x) and reason.add_domain(other.var)
        ruled_out = RuledOut(reason, other.var)
        for value in range(ruled_out.first, ruled_out.last + 1):
            x = self.entries[start + other.place(value)]
            if not (
                reason.is_assumed(other.var, Relation.NE, value)
                or self.cite_beyond(reason, x)
                or ruled_out.add(value)
                or explain_apart(reason, x, 0, z)
            ):
                return False
        return ruled_out.cite()

    def cite_beyond(self, reason: Reason, x: IntVar) -> bool:
        """Cite why a constant entry differed from z, if one bound or the root shows it."""
        return x.base == x.top and (
            reason.is_assumed(self.z, Relation.NE, x.base)
            or reason.cite(self.z, Relation.LE, x.base - 1)
            or reason.cite(self.z, Relation.GE, x.base + 1)
        )

    def cite_cover(self, reason: Reason) -> bool:
        """Explain a claim on z: each entry satisfied it, or could not equal z, or had lost its
        column or its row. Lost columns are cited first, so some lost rows need not be."""
        row, column = self.row.var, self.column.var
        rows, columns = RuledOut(reason, row), RuledOut(reason, column)
        self.stamp += 1
        reason.store.spend(len(self.entries))
        for a in range(reason.min(row), reason.max(row) + 1):
            if reason.contains(row, a) and not self.cite_row(reason, a, columns):
                return False
        if reason.is_fixed(row):
            reason.add_domain(row)
        else:
            for a in range(rows.first, rows.last + 1):
                for b in range(columns.first, columns.last + 1):
                    if self.is_against(reason, a, b):
                        rows.add(a)  # if it was lost
                        break
        for b in range(columns.first, columns.last + 1):
            if self.column.stamps[b - self.column.first] == self.stamp:
                columns.add(b)
        return rows.cite() and columns.cite()

    def cite_row(self, reason: Reason, row: i64, columns: RuledOut) -> bool:
        """Mark the lost columns whose entries go against the claim, and cite the other entries."""
        for b in range(columns.first, columns.last + 1):
            if self.is_against(reason, row, b):
                x = self.entry(row, b)
                if not reason.contains(self.column.var, b):
                    self.column.stamps[b - self.column.first] = self.stamp
                elif not (
                    reason.cite(x, reason.relation, reason.value) or self.cite_apart(reason, x)
                ):
                    return False
        return True

    def cite_apart(self, reason: Reason, x: IntVar) -> bool:
        return self.cite_beyond(reason, x) or explain_apart(reason, x, 0, self.z)

    def is_against(self, reason: Reason, row: i64, column: i64) -> bool:
        """Whether the reason for the claim on z has yet to account for this entry."""
        x = self.entry(row, column)
        is_marked = self.column.stamps[column - self.column.first] == self.stamp
        if is_marked or reason.is_assumed(x, reason.relation, reason.value):
            return False
        return x.base != x.top or not reason.is_assumed(self.z, Relation.NE, x.base)

    @override
    def _engine_inequality(self, x: IntVar, is_min: bool) -> Inequality | None:
        row, column = self.row.var, self.column.var
        if not (row.is_fixed() and column.is_fixed()):
            return None
        equation = difference(self.entry(row.min, column.min), 0, self.z, is_equation=True)
        equation.given(Atom(row, Relation.EQ, row.min))
        return equation.given(Atom(column, Relation.EQ, column.min))

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        row, column, z = self.row.var, self.column.var, self.z
        if not model.may_extend() or not model.has_room(20 * row.size() * column.size()):
            self.relax_by_lines(model)
        else:
            pairs = [[a, b] for a in row.values() for b in column.values()]
            pairs = [pair for pair in pairs if may_be_equal(self.entry(pair[0], pair[1]), z)]
            if (choice := model.add_table([row, column], pairs)) is not None:
                relax_element(model, [self.entry(a, b) for a, b in pairs], choice, z)

    def relax_by_lines(self, model: LinearModel) -> None:
        """z lies between the least and the largest entry of its row, and of its column."""
        row, column, z = self.row.var, self.column.var, self.z
        for index, other in ((row, column), (column, row)):
            if model.has_room(2 * index.size()):
                floor, ceiling, crossing = (
                    model.total([(-1, z)]),
                    model.total([(1, z)]),
                    other.values(),
                )
                for a in index.values():
                    model.store.spend(10 * len(crossing))
                    line = [
                        self.entry(a, b) if index is row else self.entry(b, a) for b in crossing
                    ]
                    is_chosen = model.columns.equals(index, a)
                    floor.add(min([int(x.min) for x in line]), is_chosen)
                    ceiling.add(-max([int(x.max) for x in line]), is_chosen)
                model.at_most_zero(floor)
                model.at_most_zero(ceiling)
