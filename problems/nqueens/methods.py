"""N-Queens as a model: rows are variables, columns are their values."""

from collections.abc import Iterable, Mapping, Sequence
from typing import SupportsIndex

import csp
from csp._override import override
from problems.nqueens.position import Position, Squares
from problems.nqueens.propagators import Bitmask, Scan, Sets
from problems.nqueens.row_by_row import RowByRow

METHODS = ("scan", "sets", "bitmask", "global")
LARGEST_MODELLED = 10_000


class NoAttacks(csp.Constraint):
    """No two queens share a column or a diagonal, by one of the three classic methods."""

    trusted = True

    def __init__(self, rows: Sequence[csp.Var], method: str) -> None:
        super().__init__(rows)
        self.method = method

    @override
    def __repr__(self) -> str:
        return "no queen attacks another"

    @override
    def holds(self, values: Sequence[int]) -> bool:
        lines = ({c + slope * r for r, c in enumerate(values)} for slope in (-1, 0, 1))
        return all(len(occupied) == len(values) for occupied in lines)

    @override
    def propagators(self, builder: csp.Builder) -> Iterable[csp.Propagator]:
        rows = builder.vars(self.scope)
        if self.method == "bitmask":
            yield Bitmask(rows, len(rows))
        else:
            yield Scan(rows) if self.method == "scan" else Sets(rows)


class OneQueenAtATime(csp.Brancher):
    def __init__(self, rows: Sequence[csp.Var], look_ahead: bool) -> None:
        self.rows = rows
        self.look_ahead = look_ahead

    @override
    def strategy(self, builder: csp.Builder, view: csp.View) -> csp.Strategy:
        masks = next((each for each in view.propagators if isinstance(each, Bitmask)), None)
        return RowByRow(builder.vars(self.rows), masks, self.look_ahead)


def model(
    n: SupportsIndex, *, placed: Squares = (), blocked: Squares = (), toroidal: bool = False
) -> tuple[csp.Model, list[csp.Var]]:
    """The model, and the variable for each row's column, to add rules or an objective to."""
    queens, rows, _ = formulate(Position(n, placed, blocked, toroidal), "global", watched=False)
    return queens, rows


def formulate(
    position: Position, method: str, *, watched: bool
) -> tuple[csp.Model, list[csp.Var], csp.Brancher]:
    """The model, its rows, and a brancher that meets the boards in ascending order."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if position.n > LARGEST_MODELLED:
        raise ValueError(
            f"n must be at most {LARGEST_MODELLED:,} for a search, whose memory grows with n * n, "
            f"not {position.n:,}; find() takes larger boards"
        )
    queens = csp.Model()
    rows = [queens.var(each, f"q[{row}]") for row, each in enumerate(position.columns_by_row())]
    if position.is_hopeless():
        queens.add(False, name=position.obstacle() or "a torus of this size has no solution")
    if method == "global" or position.toroidal:
        keep_apart(queens, dict(enumerate(rows)), position)
    if method == "global":
        return queens, rows, csp.in_order(rows, value="each")
    queens.add(NoAttacks(rows, method))
    return queens, rows, OneQueenAtATime(rows, look_ahead=not watched)


def keep_apart(queens: csp.Model, rows: Mapping[int, csp.Var], position: Position) -> None:
    queens.add(csp.all_different(rows, strength="value"), name="columns")
    for slope, name in ((-1, "falling diagonals"), (1, "rising diagonals")):
        lines = [q + slope * row for row, q in rows.items()]
        if position.toroidal:  # each queen also holds the diagonal that its own wraps onto
            lines += [line + position.n for line in lines]
        queens.add(csp.all_different(lines, strength="value"), name=name)
