"""Posts MiniZinc's global constraints as those of the Python interface.

`csp` loads each of these on first use, so a model pays only for the ones that it has.
"""

from __future__ import annotations

from collections.abc import Sequence, Sized
from typing import TYPE_CHECKING, Any

import csp
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.flatzinc.compiled.variables import Variable
from csp.model.constraint import Constraint, Truth
from csp.model.expression import Constant, Expression
from csp.model.linear import Linear
from csp.model.sums import Sum

if TYPE_CHECKING:
    from csp.flatzinc.compiled.program import Call
    from csp.flatzinc.compiled.terms import Terms

Variables = list[Variable]
Members = range | list[int]


class Globals:
    """Each method after `post` takes the arguments of one predicate, and gives its constraint."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.builder = terms.builder
        self.strength = "auto"

    def one(self, variable: Variable, less: int = 0) -> Expression:
        if variable.is_fixed():
            return Constant(variable.least() - less)
        view = self.terms.shifted(variable)
        x = self.builder.helper(view.var)
        return x if view.offset == less else Sum([(1, x)], 1, view.offset - less)

    def each(self, variables: Variables, less: int = 0) -> tuple[Expression, ...]:
        return tuple(self.one(variable, less) for variable in variables)

    def tasks(self, starts: Variables, durations: Variables) -> list[csp.Task]:
        check_lengths(starts, durations)
        return list(map(csp.Task, self.each(starts), self.each(durations)))

    def post(self, item: Call) -> None:
        builder, self.strength = self.builder, item.strength
        constraint: Constraint = getattr(self, item.name)(*item.arguments)
        control = None if item.control is None else self.terms.atom(item.control)
        if control is None or not item.is_reified:
            builder.require(constraint, control)
        elif (opposite := constraint._opposite()) is not None:
            builder.require(constraint, control)
            builder.require(opposite, ~control)
        else:
            builder.equate(builder.literal(constraint), control)

    def set_in(self, x: Variable, members: Members) -> Constraint:
        return self.one(x).is_in(members)

    def all_different(self, xs: Variables) -> Constraint:
        return csp.all_different(self.each(xs), strength=self.strength)

    def all_different_except(self, xs: Variables, exempt: int) -> Constraint:
        return csp.all_different(self.each(xs), strength=self.strength, exempt=exempt)

    def among(self, total: Variable, xs: Variables, members: Members) -> Constraint:
        return self.one(total) == sum(x.is_in(members) for x in self.each(xs))

    def bin_packing(
        self, capacities: list[int], bins: Variables, sizes: list[int], first: int
    ) -> Constraint:
        check_sizes(sizes)
        return csp.bin_packing(self.each(bins, first), sizes, capacities)

    def bin_packing_load(
        self, loads: Variables, bins: Variables, sizes: list[int], first: int
    ) -> Constraint:
        """`csp.bin_packing` has limits on loads, which would not pass a least load to the items."""
        check_lengths(bins, sizes)
        parts = [x.is_in(range(len(loads))) for x in self.each(bins, first)]
        for name, load in enumerate(self.each(loads), start=first):
            parts.append(load == self.weight_of(name, bins, sizes))
        return csp.all_of([*parts, sum(self.each(loads), Constant(0)) == sum(sizes)])

    def weight_of(self, value: int, xs: Variables, weights: Sequence[int]) -> Expression:
        """The total weight of those of `xs` that equal `value`."""
        self.builder.store.spend(100 * len(xs))
        form = Linear({})
        atoms = [self.terms.compared(x, Relation.EQ, value) for x in xs]
        form.add_atoms(list(zip(weights, atoms, strict=True)), self.builder)
        terms = [(weight, self.builder.helper(x)) for x, weight in form.weights.items()]
        return Sum(terms, len(terms), form.constant)

    def cardinality(self, xs: Variables, values: list[int], counts: Variables) -> Constraint:
        return self.counted(xs, values, self.each(counts))

    def cardinality_between(
        self, xs: Variables, values: list[int], lows: list[int], highs: list[int]
    ) -> Constraint:
        check_lengths(lows, highs)
        ranges = [range(low, high + 1) for low, high in zip(lows, highs, strict=True)]
        return self.counted(xs, values, ranges)

    def counted(self, xs: Variables, values: list[int], counts: Sequence[Any]) -> Constraint:
        check_lengths(values, counts)
        members, pairs = self.each(xs), list(zip(values, counts, strict=True))
        if len(set(values)) == len(values):
            return csp.cardinality(members, dict(pairs))
        return csp.all_of(csp.cardinality(members, {value: count}) for value, count in pairs)

    def circuit(self, successors: Variables, first: int) -> Constraint:
        # In MiniZinc no node is its own successor, not even the only one.
        return Truth(False) if len(successors) == 1 else csp.circuit(self.each(successors, first))

    def count(self, xs: Variables, value: Variable, total: Variable) -> Constraint:
        if value.is_fixed():
            return self.one(total) == self.weight_of(value.least(), xs, [1] * len(xs))
        return self.one(total) == csp.count(self.each(xs), self.one(value))

    def cumulative(
        self, starts: Variables, durations: Variables, demands: Variables, capacity: Variable
    ) -> Constraint:
        return csp.cumulative(self.tasks(starts, durations), self.each(demands), self.one(capacity))

    def increasing(self, xs: Variables) -> Constraint:
        return csp.increasing(self.each(xs))

    def inverse(self, xs: Variables, x_first: int, ys: Variables, y_first: int) -> Constraint:
        if len(xs) != len(ys):
            return Truth(False)
        return csp.inverse(self.each(xs, y_first), self.each(ys, x_first))

    def lex_less(self, xs: Variables, ys: Variables, is_strict: bool) -> Constraint:
        return (csp.lex_less if is_strict else csp.lex_less_equal)(self.each(xs), self.each(ys))

    def no_overlap(self, starts: Variables, durations: Variables) -> Constraint:
        return csp.no_overlap(self.tasks(starts, durations))

    def no_overlap_2d(
        self, xs: Variables, ys: Variables, widths: Variables, heights: Variables
    ) -> Constraint:
        return csp.no_overlap_2d(self.tasks(xs, widths), self.tasks(ys, heights))

    def nvalue(self, total: Variable, xs: Variables) -> Constraint:
        return self.one(total) == csp.count_distinct(self.each(xs))

    def regular(
        self, xs: Variables, symbols: int, successors: list[int], start: int, accepting: Members
    ) -> Constraint:
        """`successors` has a row for each state and a column for each symbol. State 0 fails."""
        from csp.model.tables import Regular, Row

        states = len(rows_of(successors, symbols))
        steps: list[Row] = [
            (place // symbols + 1, place % symbols + 1, state)
            for place, state in enumerate(successors)
            if state
        ]
        final = (state for state in range(1, states + 1) if state in accepting)
        return Regular(self.each(xs), steps, start, {*final})

    def table(self, xs: Variables, cells: list[int]) -> Constraint:
        from csp.model.tables import Table

        views = [self.terms.shifted(x) for x in xs]
        if any(view.offset for view in views):  # move the rows instead of the variables
            cells = [cell - views[place % len(xs)].offset for place, cell in enumerate(cells)]
        members = tuple(self.builder.helper(view.var) for view in views)
        return Table(members, dict.fromkeys(rows_of(cells, len(xs))), True)


def rows_of(cells: list[int], width: int) -> list[tuple[int, ...]]:
    if width < 1 or len(cells) % width:
        raise ModelError(f"{len(cells)} values do not make rows of {width}")
    return list(zip(*[iter(cells)] * width, strict=True)) if cells else []


def check_lengths(first: Sized, second: Sized) -> None:
    if len(first) != len(second):
        raise ModelError(
            f"arrays that belong together have {len(first)} and {len(second)} elements"
        )


def check_sizes(sizes: list[int]) -> None:
    if min(sizes, default=0) < 0:
        raise ModelError(f"an item's size cannot be negative: {min(sizes)}")
