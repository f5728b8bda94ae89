"""A store's constraints as rows, and its objective as a sum of columns."""

from typing import Final, final

from csp.engine.atom import Atom, Relation
from csp.engine.clauses import Clause
from csp.engine.inequality import Inequality
from csp.engine.intvar import IntVar
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.relaxation.algebra import VALUE, Affine, LpColumn, LpRow, Total
from csp.relaxation.columns import Columns
from csp.relaxation.energy import Energies
from csp.relaxation.tour import TourArcs
from csp.tuning import TUNING

TERM_WORK: Final = 60


@final
class LinearModel:
    """Propagators add their rows to it. Every solution that is better than the best so far
    satisfies them all."""

    def __init__(self, store: Store, room: int, is_part: bool) -> None:
        self.store: Final = store
        self.room = room  # for more terms
        self.is_part: Final = is_part  # of the relaxation, which is to be solved quickly
        self.is_cut_short = False  # some constraint has found no room
        self.columns: Final = Columns()
        self.rows: list[LpRow] = []  # from the constraints
        self.links: Final[list[LpRow]] = []  # between the columns of one variable
        self.tours: Final[list[TourArcs]] = []
        self.cost = Total()  # equal to the objective
        self.energies: Energies | None = None
        self.look_ups: Final[list[tuple[IntVar, list[tuple[int, int]], IntVar]]] = []
        self.condition: Atom | None = None  # of the constraint that is adding its rows
        self.conditional_room = TUNING.relaxation.most_conditional_terms
        self.most_table_rows: Final = 5000  # a longer table costs more than it gives

    def has_room(self, terms: int) -> bool:
        """Whether one constraint may add so many terms."""
        self.is_cut_short |= terms > self.room // 4
        if self.condition is not None:
            self.conditional_room -= terms
        return terms <= self.room // 4 and (self.condition is None or self.conditional_room >= 0)

    def total(self, terms: list[tuple[int, IntVar]], constant: int = 0) -> Total:
        total = Total(constant)
        for weight, x in terms:
            self.store.spend(5)
            total.add(weight, self.columns.var(x))
        return total

    def value_counts(self, members: list[Shifted]) -> dict[int, Total]:
        """For each value, how many of the members take it. Empty if that would be too large."""
        counts: dict[int, Total] = {}
        if self.has_room(sum([int(each.var.size()) for each in members])):
            for each in members:
                self.store.spend(100 * each.var.size())
                for value in each.var.values():
                    count = counts.setdefault(value + each.offset, Total())
                    count.add(1, self.columns.equals(each.var, value))
        return counts

    def at_most_zero(self, total: Total, condition: Atom | Affine | None = None) -> None:
        """Add `total <= 0`. Under a condition it is a *big-M* row, with the least M that works."""
        for each in (condition, self.condition):
            if each is not None:
                truth = self.columns.atom(each) if isinstance(each, Atom) else each
                total.add(-max(total.bounds()[1], 0), truth.negation())
        self.keep(total.between(None, 0), self.rows)

    def zero(self, total: Total, condition: Atom | Affine | None = None) -> None:
        if condition is None and self.condition is None:
            self.keep(total.between(0, 0), self.rows)
        else:
            self.at_most_zero(total.negated(), condition)
            self.at_most_zero(total, condition)

    def add_linear(self, linear: Inequality) -> None:
        total = self.total(linear.terms, -linear.limit)
        if linear.is_equation:
            self.zero(total)
        else:
            self.at_most_zero(total)

    def add_clause(self, clause: Clause) -> None:
        literals = clause.literals
        if any(each.is_true() for each in literals):
            return
        for place in range(2 if len(literals) == 2 else 0):
            own, other = literals[place], literals[1 - place]
            x, is_switch = own.var, other.var.max - other.var.min == 1
            is_least = own.relation in (Relation.EQ, Relation.LE) and own.value == x.min
            if is_least and is_switch and x.size() > 4 and other.var not in self.columns.indicators:
                # A fixed charge: x leaves its minimum only if the switch is on. As a big-M row,
                # without a column for the atom, it gives better rounding cuts.
                self.at_most_zero(self.total([(1, x)], -int(x.min)), ~other)
                return
        total = Total(1)
        for each in literals:
            total.add(-1, self.columns.atom(each))
        self.at_most_zero(total)

    def may_extend(self) -> bool:
        """Whether a constraint may have an *extended formulation*, with a column for each tuple."""
        return not self.is_part and self.condition is None

    def add_look_up(self, index: IntVar, pairs: list[tuple[int, int]], result: IntVar) -> None:
        """The result is the second of the pair whose first is the index."""
        total = self.total([(-1, result)])
        for value, entry in pairs:
            total.add(entry, self.columns.equals(index, value))
        self.zero(total)
        if self.condition is None:
            self.look_ups.append((index, pairs, result))

    def tie_look_ups(self) -> None:
        """Where other rows speak of a result's values, tie each to the places that hold it."""
        for index, pairs, result in self.look_ups:
            if self.columns.has_atoms(result) and self.has_room(10 * len(pairs)):
                places: dict[int, Total] = {}
                for value, entry in pairs:
                    places.setdefault(entry, Total()).add(1, self.columns.equals(index, value))
                for entry, total in places.items():
                    self.zero(total.add(-1, self.columns.equals(result, entry)))

    def add_table(self, xs: list[IntVar], rows: list[list[int]]) -> IntVar | None:
        """A detached variable chooses the row of the table. Returns it, if there was room."""
        if not self.may_extend() or len(rows) < 2 or not self.has_room(10 * len(rows) * len(xs)):
            return None
        choice = IntVar(-1, 0, len(rows) - 1)
        for place, x in enumerate(xs):
            supports: dict[int, Total] = {}
            for number, row in enumerate(rows):
                supports.setdefault(row[place], Total()).add(1, self.columns.equals(choice, number))
            for value, support in supports.items():
                self.zero(support.add(-1, self.columns.equals(x, value)))
        return choice

    def keep(self, row: LpRow | None, rows: list[LpRow]) -> None:
        self.store.spend(TERM_WORK * (3 if row is None else 6 + len(row.weights)))
        if row is not None and self.room > 0:
            self.room -= 6 + len(row.weights)
            self.is_cut_short |= self.room <= 0
            rows.append(row)

    def finish(self, objective: IntVar | None) -> None:
        if objective is not None:
            self.cost.add(1, self.columns.var(objective))
        self.tie_look_ups()
        self.room = TUNING.relaxation.most_terms
        for x in list(self.columns.encodings):
            zeros, others = self.columns.links(x)
            for total in zeros:
                self.keep(total.between(0, 0), self.links)
            for total in others:
                self.keep(total.between(None, 0), self.links)
        for column in [] if self.energies is None else self.energies.needed_columns():
            column.uses += 1
        self.substitute_singletons()
        if self.energies is not None:
            self.energies.measure(self.rows, self.cost)

    def substitute_singletons(self) -> None:
        """Eliminate each variable that occurs in one equation only, which becomes a range. For the
        objective's variable, this moves the cost to the terms that define it."""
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
        """Replace a column in the cost by its definition. Returns the range that remains."""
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
