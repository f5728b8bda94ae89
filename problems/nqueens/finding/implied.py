"""Implied constraints, which let the engine refute a crowded board early."""

from collections.abc import Iterator, Sequence

import csp
from problems.nqueens.position import Position

LARGEST_WEIGHED = 128  # weighing the diagonals takes a Boolean for each square


def implied(
    model: csp.Model, rows: Sequence[csp.Var | int], position: Position
) -> Iterator[csp.Constraint]:
    n = position.n
    # The dual model, by columns: a column with one square left then gets its queen.
    yield csp.inverse(rows, model.vars(n, range(n)))
    if n <= LARGEST_WEIGHED:
        yield from _weigh_diagonals(model, rows, position)


def _weigh_diagonals(
    model: csp.Model, rows: Sequence[csp.Var | int], position: Position
) -> Iterator[csp.Constraint]:
    """Number each family of diagonals from the centre. Those in use then add up to 0, and the
    squares of both families to n (n² - 1) / 3, since rows and columns are each used once.

    That total is barely above the least possible, so few central diagonals can be spared.
    """
    n, allowed = position.n, position.columns_by_row()
    squares: list[csp.Expression | int] = []
    for offsets in ([-row for row in range(n)], [row - (n - 1) for row in range(n)]):
        numbers = sorted(
            {c + k for k, each in zip(offsets, allowed, strict=True) for c in each}, key=abs
        )
        if len(numbers) < n:
            yield csp.any_of([])
            return
        used = {number: model.bool_var() for number in numbers}
        yield csp.cardinality([q + k for q, k in zip(rows, offsets, strict=True)], used)
        yield csp.all_of(sum(number * is_used for number, is_used in used.items()) == 0)
        # Exactly n are used, so each can be weighed against the n-th nearest. The sum's lower
        # bound is then that of the n nearest, not 0.
        edge = numbers[n - 1] ** 2
        squares += [n * edge, *((k * k - edge) * is_used for k, is_used in used.items())]
    yield csp.all_of(sum(squares) == n * (n * n - 1) // 3)
