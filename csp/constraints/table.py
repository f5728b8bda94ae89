"""`table`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cache
from itertools import islice
from typing import Any, cast

from csp._override import override
from csp.constraints.bases import Forms, Global, Predicates, check_ordered, in_rows
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.comparison import check_comparable
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import BATCH, Flattener
from csp.expressions.limits import limited
from csp.expressions.nesting import aligned, rows_of
from csp.expressions.operands import expressions
from csp.expressions.values import Bag, as_integer, plain
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Call, Linear
from csp.flat.program import Program
from csp.lowering.tables import ListedRows, Rows, ShortRows
from csp.propagators.extensional.automaton import WILDCARD

Row = tuple[Hashable, ...]


class Wildcard(Enum):
    """`csp.ANY`, which in a row of a `table` matches every value."""

    ANY = "*"

    @override
    def __repr__(self) -> str:
        return "ANY"

    def _fingerprint(self) -> Sequence[object]:
        return ("any value",)


ANY = Wildcard.ANY


def codes_of(values: Iterable[Hashable], flat: Flattener) -> dict[Hashable, int]:
    """Each value's code. An integer that is too large gets one that no variable can take."""
    return {
        value: flat.codes.encode(value)
        if abs(as_integer(value) or 0) <= INTEGER_LIMIT
        else -(1 << 61)
        for value in values
    }


class Table(Global):
    def __init__(self, xs: tuple[Expression, ...], rows: dict[Row, None], allowed: bool) -> None:
        super().__init__(xs, "table", xs, list(rows), *([] if allowed else ["forbidden=True"]))
        self.rows = rows
        self.allowed = allowed

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return (tuple(values) in self.rows) == self.allowed

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        xs, rest = flat.integers(self.scope), iter(self.rows)
        rows: Rows = []
        while batch := list(islice(rest, BATCH)):
            flat.spend(len(batch))
            values = [value for row in batch for value in row]
            codes = codes_of(dict.fromkeys(values), flat)
            if any(type(value) is not int for value in values) or any(codes[v] != v for v in codes):
                batch = [tuple(map(codes.__getitem__, row)) for row in batch]
            rows += cast(Rows, batch)
        for place, x in enumerate(xs):
            if self.allowed and 0 < len(rows) < x.size() and not x.has_labels:  # for presolve
                column = [row[place] for row in rows]
                flat.program.add_within(x, min(column), max(column), condition)
        flat.program.add_call(ListedRows, xs, (rows, self.allowed), condition)

    @override
    def _opposite(self) -> Constraint:
        return type(self)(self.scope, self.rows, not self.allowed)

    def _fingerprint(self) -> Sequence[object]:
        return "table", bool(self.allowed), Bag(self.rows), *self.scope


class ShortTable(Table):
    """A table with wildcards."""

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return self.allowed == any(
            all(wanted is ANY or wanted == value for wanted, value in zip(row, values, strict=True))
            for row in self.rows
        )

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        xs, program = flat.integers(self.scope), flat.program
        listed = dict.fromkeys(value for row in self.rows for value in row if value is not ANY)
        codes = {**codes_of(listed, flat), ANY: WILDCARD}
        rows: Rows = []
        for row in self.rows:
            flat.spend(1)
            rows.append(tuple(map(codes.__getitem__, row)))
        if self.allowed:
            program.add_call(ShortRows, xs, (rows,), condition)
            return
        for coded in rows:
            flat.spend(len(xs))
            differences = [
                program.reified(Linear([1], [x], Relation.NE, code))
                for x, code in zip(xs, coded, strict=True)
                if code != WILDCARD
            ]
            program.add_clause(differences, condition)


def table(xs: Any, rows: Iterable[Iterable[Hashable]], *, forbidden: bool = False) -> Constraint:
    """The values of `xs` are one of the rows, or with `forbidden=True` none of them.

    `csp.ANY` in a row matches every value.
    """
    check_ordered(xs, "table")
    members = expressions(xs)
    listed: dict[Row, None] = {}
    rows = rows.tolist() if hasattr(rows, "tolist") else rows_of(rows, columns=xs)
    for given in limited(rows, "rows in a table"):
        if not isinstance(given, list | tuple):
            given = aligned(given, xs)
            given = given.values() if isinstance(given, Mapping) else given
        row = tuple(islice(given, len(members) + 1)) if isinstance(given, Iterable) else None
        if row is None or len(row) != len(members):
            raise ModelError(f"each row of this table needs {len(members)} values, not {given!r}")
        listed[row] = None
    values = dict.fromkeys(value for row in listed for value in row)
    check_values(members, (value for value in values if value is not ANY))
    return (ShortTable if ANY in values else Table)(members, listed, not forbidden)


def check_values(xs: Sequence[Expression], values: Iterable[Hashable]) -> None:
    for value in dict.fromkeys(values):
        if isinstance(value, Expression):
            raise ModelError(f"tables and automata hold constants, not the expression {value}")
        check_comparable(xs, Constant(plain(value)))


def _written(
    program: Program, xs: list[FlatVar], rows: Rows, is_allowed: bool
) -> tuple[Any, ...] | AnyOf:
    if not is_allowed:
        program.add(Call(ListedRows, xs, (rows, True), False), is_in := program.new_var(0, 1), True)
        return AnyOf([program.negation(is_in)])
    cells = [cell for row in rows if all(map(FlatVar.contains, xs, row)) for cell in row]
    return ("table", xs, cells) if cells else AnyOf([program.constant(int(() in rows))])


def _as_clause(program: Program, xs: list[FlatVar], rows: Rows) -> AnyOf:
    @cache
    def takes(x: FlatVar, code: int) -> FlatVar:
        return (
            program.constant(1) if code == WILDCARD else program.equality(x, program.constant(code))
        )

    return AnyOf([program.all_of(list(map(takes, xs, row))) for row in rows])


FLATZINC: Predicates = {
    "table": (
        "$int[] int[]",
        lambda xs, cells: Table(xs, dict.fromkeys(in_rows(cells, len(xs))), True),
    )
}
WRITTEN: Forms = {ListedRows: _written, ShortRows: _as_clause}
