"""Look-ups in the matrices of routes, with no expression or literal for each pair of stops."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from math import gcd
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Aggregate, Forms
from csp.constraints.element import PlaceAmong
from csp.engine.atom import Relation
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression, Undefined
from csp.expressions.flattener import Flattener
from csp.expressions.values import abridged
from csp.expressions.variables import Var
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Item, Linear
from csp.flat.program import Program
from csp.lowering.encoder import Part
from csp.lowering.operations import post_lookup
from csp.lowering.terms import Terms
from csp.propagators.element import ConstantElement
from csp.propagators.paths import TableEntry
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network


Row = tuple[int, ...]


def is_large(nodes: int) -> bool:
    """Whether routes have too many nodes for propagators that look at each pair of them."""
    return nodes > TUNING.sequences.most_short


class Entry(Aggregate):
    """`rows[row][column]`. It is `element` with no expression for each entry, and rows that many
    look-ups may share. The entries are integers, unless this is a `FloatEntry`."""

    __slots__ = ("rows",)

    def __init__(self, rows: Sequence[Row], row: Expression, column: Expression) -> None:
        """If there is one row only, or all are the same object, `row` is not read."""
        is_one = len(set(map(id, rows))) == 1
        super().__init__((Constant(0) if is_one else row, column))
        self.rows = list(rows[:1] if is_one else rows)

    def distinct_rows(self) -> Iterable[Row]:
        return dict(zip(map(id, self.rows), self.rows, strict=True)).values()

    def bounds(self) -> tuple[int, int]:
        return min(map(min, self.distinct_rows())), max(map(max, self.distinct_rows()))

    def mapped(self, function: Callable[[Any], int]) -> Entry:
        """The same look-up, among the results of a function of each entry."""
        rows = {id(row): tuple(map(function, row)) for row in self.distinct_rows()}
        return Entry([rows[id(row)] for row in self.rows], *self.arguments)

    @override
    def _text(self) -> str:
        row, column = self.arguments
        if len(self.rows) == 1:
            return f"element([{abridged(self.rows[0])}], {column})"
        return f"element([[{abridged(self.rows[0])}], ...], ({row}, {column}))"

    @override
    def _requirements(self) -> Iterable[Constraint]:
        if len(self.rows) > 1:
            yield self.arguments[0].is_in(range(len(self.rows)))
        yield self.arguments[1].is_in(range(len(self.rows[0])))

    @override
    def _apply(self, values: list[Any]) -> int:
        row, column = map(int, values)
        if not (0 <= row < len(self.rows) and 0 <= column < len(self.rows[0])):
            raise Undefined
        return self.rows[row][column]

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        flat.spend(len(self.rows[0]) >> 4)
        low, high = self.bounds()
        if low == high:
            return flat.program.constant(low)
        return flat.program.call(Entry, flat.numbers(self.arguments), (self.rows,), low, high)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], rows: list[Row]) -> Iterable[Part]:
        (row, column), result = terms.shifts(xs[:2]), terms.var(xs[2])
        is_eager = not is_large(max(len(rows), len(rows[0])))
        is_inside = column.min() >= 0 and column.max() < len(rows[0])
        is_compact = result.size() <= len(rows[0]) and result is not column.var
        if is_eager and len(rows) == 1 and is_inside and is_compact:
            post_lookup(terms.encoder, ConstantElement(list(rows[0]), column, result, False))
        else:
            yield TableEntry(rows, row, column, result, is_eager)

    @staticmethod
    def evaluate(network: Network, xs: list[FlatVar], rows: list[Row]) -> Cell:
        from csp.local.sequences.path_cells import TableCell

        distinct = dict(zip(map(id, rows), rows, strict=True)).values()
        low, high = min(map(min, distinct)), max(map(max, distinct))
        return network.add(TableCell(rows, network.cell(xs[0]), network.cell(xs[1]), low, high))

    @override
    def _fingerprint(self) -> Sequence[object]:
        row, column = self.arguments
        if len(self.rows) == 1:
            return "element", *map(Constant, self.rows[0]), column
        return "entry", tuple(self.rows), row, column


class FloatEntry(Entry):
    """`element(row, column)` as a term of a sum, down to its fingerprint, for a row that may have
    floats. The sum scales it to integers by the denominators of its labels. So it lists just those
    with the most twos and fives in their denominators, and the sum need not convert the others."""

    __slots__ = ("_labels", "given", "numerators")

    def __init__(self, row: Row, numerators: Row, denominator: int, column: Expression) -> None:
        if (common := gcd(denominator, *numerators)) > 1:
            numerators = tuple([each // common for each in numerators])
        self.given, self.numerators = row, numerators
        self._labels: frozenset[Hashable] = frozenset(
            next(entry for entry, above in zip(row, numerators, strict=True) if above % prime)
            for prime in (2, 5)
            if not denominator // common % prime
        )
        super().__init__([row if self._labels else numerators], Constant(0), column)

    @property
    def _all_labels(self) -> set[float]:
        """For the fingerprint of the sum."""
        return {entry for entry in self.given if entry % 1}

    def _numerator(self, denominator: int) -> Entry:
        return Entry([self.numerators], *self.arguments)

    @override
    def _fingerprint(self) -> Sequence[object]:
        return Entry([self.given], *self.arguments)._fingerprint()


class NodeOf(PlaceAmong):
    """The node of a successor that is a place's name. All successors share the dictionary."""

    __slots__ = ("is_lean",)

    def __init__(self, nodes: dict[Hashable, int], successor: Expression, is_lean: bool) -> None:
        """If it `is_lean`, it is flattened without a literal for each place."""
        is_checked = not successor._labels or successor._labels.issubset(nodes)
        super().__init__([] if is_checked else list(nodes), successor)
        self.keys, self.is_lean = nodes, is_lean

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        successor, program = self.arguments[0], flat.program
        key = flat.integer(successor)
        is_plain = isinstance(successor, Var) and key.lazy is None and not key.is_fixed()
        if not (self.is_lean and is_plain) or key.size() > len(self.keys):
            return super()._flatten(flat)
        if (id(self.keys), "codes") not in flat.shared:
            codes = tuple(map(flat.codes.encode, self.keys))
            flat.shared[id(self.keys), "codes"] = (
                codes,
                dict(zip(codes, self.keys.values(), strict=True)),
            )
        codes, nodes = flat.shared[id(self.keys), "codes"]
        flat.spend(len(codes) >> 5)
        if None in (found := list(map(nodes.get, key.members()))):
            return super()._flatten(flat)
        node = flat.listed(sorted(found))
        program.add(Call(Entry, [program.constant(0), node, key], ([codes],), True))
        return node


def _entry_written(program: Program, xs: list[FlatVar], rows: list[Row]) -> Item:
    found = [program.function("element", [*map(program.constant, row), xs[1]]) for row in rows]
    entry = program.function("element", [*found, xs[0]])
    return Linear([1, -1], [entry, xs[2]], Relation.EQ, 0)


WRITTEN: Forms = {Entry: _entry_written}
