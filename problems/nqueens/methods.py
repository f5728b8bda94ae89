"""N-Queens as a model: rows are variables, columns are their values."""

from collections.abc import Iterable, Sequence

import csp
from problems.nqueens.compiled.attacks import Bitmask, Scan, Sets
from problems.nqueens.compiled.rows import RowByRow

METHODS = ("scan", "sets", "bitmask", "global")


class NoAttacks(csp.Constraint):
    """No two queens share a column or a diagonal, by one of the three classic methods."""

    trusted = True

    def __init__(self, rows: Sequence[csp.Var], method: str) -> None:
        super().__init__(rows)
        self.method = method

    def __repr__(self) -> str:
        return "no queen attacks another"

    def holds(self, values: Sequence[int]) -> bool:
        lines = ({c + slope * r for r, c in enumerate(values)} for slope in (-1, 0, 1))
        return all(len(occupied) == len(values) for occupied in lines)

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

    def strategy(self, builder: csp.Builder, view: csp.View) -> csp.Strategy:
        masks = next((each for each in view.propagators if isinstance(each, Bitmask)), None)
        return RowByRow(builder.vars(self.rows), masks, self.look_ahead)


def formulate(
    n: int, method: str, *, watched: bool
) -> tuple[csp.Model, list[csp.Var], csp.Brancher]:
    """The model, its rows, and a brancher that meets the boards in ascending order."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    model = csp.Model()
    rows = model.vars(n, range(n), "q")
    if method != "global":
        model.add(NoAttacks(rows, method))
        return model, rows, OneQueenAtATime(rows, look_ahead=not watched)
    for slope, name in ((0, "columns"), (-1, "falling diagonals"), (1, "rising diagonals")):
        lines = [q + slope * row for row, q in enumerate(rows)] if slope else rows
        model.add(csp.all_different(lines, strength="value"), name=name)
    return model, rows, csp.in_order(rows, value="each")
