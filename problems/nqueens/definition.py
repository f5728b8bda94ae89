"""N-Queens as a constraint problem. The engine that solves it knows nothing of chess.

Variables:    the rows, since each row holds exactly one queen.
Domains:      the columns in which a row's queen may stand.
Constraints:  no two queens share a column, a falling diagonal or a rising diagonal.

methods.py has three more ways to enforce the same constraints.
"""

from collections.abc import Mapping
from typing import SupportsIndex

import csp
from problems.nqueens.position import Position, Squares

LARGEST_MODELLED = 10_000


def model(
    n: SupportsIndex, *, placed: Squares = (), blocked: Squares = (), toroidal: bool = False
) -> tuple[csp.Model, list[csp.Var]]:
    """The model, and the variable for each row's column, to add rules or an objective to."""
    position = Position(n, placed, blocked, toroidal)
    queens, rows = one_queen_a_row(position)
    keep_apart(queens, dict(enumerate(rows)), position)
    return queens, rows


def one_queen_a_row(position: Position) -> tuple[csp.Model, list[csp.Var]]:
    """The variables and their domains. On an empty board, each domain is `range(n)`."""
    if position.n > LARGEST_MODELLED:
        raise ValueError(
            f"n must be at most {LARGEST_MODELLED:,} for a search, whose memory grows with n * n, "
            f"not {position.n:,}; find() takes larger boards"
        )
    queens = csp.Model()
    domains = position.columns_by_row()
    rows = [queens.var(columns, f"q[{row}]") for row, columns in enumerate(domains)]
    if position.is_hopeless():
        queens.add(False, name=position.obstacle() or "a torus of this size has no solution")
    return queens, rows


def keep_apart(queens: csp.Model, rows: Mapping[int, csp.Var], position: Position) -> None:
    """The constraints. Each says that the queens of `rows` stand on different lines."""
    columns = list(rows.values())
    falling = [column - row for row, column in rows.items()]  # the same all along a \ diagonal
    rising = [column + row for row, column in rows.items()]  # the same all along a / diagonal
    if position.toroidal:  # a diagonal wraps around, onto the one whose number is n higher
        falling += [diagonal + position.n for diagonal in falling]
        rising += [diagonal + position.n for diagonal in rising]
    # With strength="value", the propagator strikes a placed queen's line from the other rows.
    queens.add(csp.all_different(columns, strength="value"), name="columns")
    queens.add(csp.all_different(falling, strength="value"), name="falling diagonals")
    queens.add(csp.all_different(rising, strength="value"), name="rising diagonals")
