"""The four methods: variations on definition.py that find the same boards in the same order.

All four have its variables and domains. "global" has its three constraints too. The others replace
those by one, `NoAttacks`, with a propagator from propagators.py that does as a textbook does.
"""

from collections.abc import Iterable, Sequence

import csp
from csp._override import override
from problems.nqueens.definition import keep_apart, one_queen_a_row
from problems.nqueens.position import Position
from problems.nqueens.propagators import Bitmask, Scan, Sets
from problems.nqueens.row_by_row import RowByRow

METHODS = ("scan", "sets", "bitmask", "global")


def formulate(
    position: Position, method: str, *, watched: bool
) -> tuple[csp.Model, list[csp.Var], csp.Brancher]:
    """The model, its rows, and a brancher that finds the boards in ascending order.

    A search that is `watched` by hooks makes the textbook's choices, and takes no short cut.
    """
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    queens, rows = one_queen_a_row(position)
    if method == "global" or position.toroidal:  # `NoAttacks` does not wrap the diagonals
        keep_apart(queens, dict(enumerate(rows)), position)
    if method == "global":
        return queens, rows, csp.in_order(rows, value="each")
    queens.add(NoAttacks(rows, method))
    return queens, rows, OneQueenAtATime(rows, look_ahead=not watched)


class NoAttacks(csp.Constraint):
    """No two queens share a column or a diagonal, by one of the three classic methods."""

    trusted = True  # the engine need not check each solution against `holds`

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
    """Makes one choice for each row, from the top down, even if only one square is left."""

    def __init__(self, rows: Sequence[csp.Var], look_ahead: bool) -> None:
        self.rows = rows
        self.look_ahead = look_ahead

    @override
    def strategy(self, builder: csp.Builder, view: csp.View) -> csp.Strategy:
        masks = next((each for each in view.propagators if isinstance(each, Bitmask)), None)
        return RowByRow(builder.vars(self.rows), masks, self.look_ahead)
