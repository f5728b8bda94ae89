"""A store's constraints as rows, and its objective as a sum of columns."""

from typing import Final, final

from csp.engine.atom import Atom
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.relaxation.algebra import VALUE, Affine, LpColumn, LpRow, Total
from csp.relaxation.columns import Columns
from csp.relaxation.tour import Tour

ROOM: Final = 2_000_000  # for terms, which bounds the memory; what does not fit is left out
TERM_WORK: Final = 60


@final
class LinearModel:
    """Every solution that is better than the best so far satisfies all the rows."""

    def __init__(self, store: Store) -> None:
        self.store: Final = store
        self.columns: Final = Columns()
        self.rows: list[LpRow] = []  # for the constraints
        self.links: Final[list[LpRow]] = []  # between the columns of one variable
        self.tours: Final[list[Tour]] = []
        self.cost = Total()  # equal to the objective
        self.room = ROOM

    def has_room(self, terms: int) -> bool:
        return terms <= self.room // 4

    def at_most_zero(self, total: Total, condition: Atom | Affine | None = None) -> None:
        """Under a condition it is a *big-M* row, which gives way just enough when that is false."""
        if condition is not None:
            truth = self.columns.atom(condition) if isinstance(condition, Atom) else condition
            total.add(-max(total.bounds()[1], 0), truth.negation())
        self.keep(total.between(None, 0), self.rows)

    def zero(self, total: Total, condition: Atom | Affine | None = None) -> None:
        if condition is None:
            self.keep(total.between(0, 0), self.rows)
        else:
            self.at_most_zero(total.negated(), condition)
            self.at_most_zero(total, condition)

    def keep(self, row: LpRow | None, rows: list[LpRow]) -> None:
        self.store.spend(TERM_WORK * (3 if row is None else 6 + len(row.weights)))
        if row is not None and self.room > 0:
            self.room -= 6 + len(row.weights)
            rows.append(row)

    def finish(self, objective: IntVar | None) -> None:
        if objective is not None:
            self.cost.add(1, self.columns.var(objective))
        self.room = ROOM
        for x in list(self.columns.encodings):
            zeros, others = self.columns.links(x)
            for total in zeros:
                self.keep(total.between(0, 0), self.links)
            for total in others:
                self.keep(total.between(None, 0), self.links)
        self.substitute_singletons()

    def substitute_singletons(self) -> None:
        """A variable that stands in one equation alone is only its slack, so the equation becomes
        a range. This also carries the cost from the objective down to the terms that make it up."""
        for row in self.rows + self.links:
            self.store.spend(len(row.weights))
            for column in row.columns:
                column.uses += 1
        equations: dict[LpColumn, list[LpRow]] = {}
        for row in self.rows:
            self.store.spend(2 * len(row.weights))
            for place in range(len(row.weights)):
                column = row.columns[place]
                is_unit = row.weights[place] == 1 or row.weights[place] == -1
                if row.low == row.high and is_unit and column.relation == VALUE and column.high > 1:
                    equations.setdefault(column, []).append(row)
        ranges: dict[LpRow, LpRow | None] = {}
        pending = list(equations) + list(self.cost.terms)
        while pending:
            self.store.spend(10)
            column = pending.pop()
            rows = [row for row in equations.get(column, []) if row not in ranges]
            if column.uses == 1 and rows:
                ranges[rows[0]] = self.substitute(column, rows[0])
                if ranges[rows[0]] is None:
                    for other in rows[0].columns:
                        other.uses -= 1
                        pending.append(other)
        kept = [ranges.get(row, row) for row in self.rows]
        self.rows = [row for row in kept if row is not None]

    def substitute(self, column: LpColumn, equation: LpRow) -> LpRow | None:
        """Returns what is left of the equation."""
        self.store.spend(TERM_WORK * len(equation.weights))
        rest = Total(-int(equation.low)).add_row(1, equation)
        definition = rest.negated() if rest.terms.pop(column) > 0 else rest
        is_objective = len(self.cost.terms) == 1 and column in self.cost.terms
        weight = self.cost.terms.pop(column, 0)
        if weight:
            self.cost.constant += weight * definition.constant
            for other, factor in definition.terms.items():
                self.cost.add_column(weight * factor, other)
        # Bounds on the objective would only make the linear program degenerate.
        return None if is_objective else definition.between(0, column.high)
