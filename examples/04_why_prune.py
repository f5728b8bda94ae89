"""Why prune: the earlier a bad board is rejected, the fewer boards there are to look at."""

from collections.abc import Iterable, Sequence
from itertools import combinations, permutations, product
from math import comb

from typing_extensions import override

import csp
from problems import nqueens

Square = tuple[int, int]
Board = Sequence[Square]


def is_safe(board: Board) -> bool:
    return all(
        r != s and c != d and abs(r - s) != abs(c - d) for (r, c), (s, d) in combinations(board, 2)
    )


def any_squares(n: int) -> Iterable[Board]:
    return combinations(product(range(n), range(n)), n)


def one_a_row(n: int) -> Iterable[Board]:
    return (list(enumerate(columns)) for columns in product(range(n), repeat=n))


def one_a_row_and_column(n: int) -> Iterable[Board]:
    return (list(enumerate(columns)) for columns in permutations(range(n)))


def generate_and_test(boards: Iterable[Board]) -> str:
    verdicts = [is_safe(board) for board in boards]
    return f"{len(verdicts):,} -> {sum(verdicts)}"


class Nodes(csp.Hooks):
    count = 0

    @override
    def on_choose(self, choice: csp.Choice) -> None:
        self.count += 1


def backtrack(n: int, method: str) -> str:
    found = nqueens.solve(n, method=method, hooks=[nodes := Nodes()])
    return f"{nodes.count:,} -> {len(found)}"


def show(title: str, small: str, large: str) -> None:
    print(f"{title:<28}{small:>12}{large:>26}")


if __name__ == "__main__":
    show("tried -> solutions", "n = 4", "n = 8")
    show("any n squares", generate_and_test(any_squares(4)), f"{comb(8 * 8, 8):,} (not run)")
    show("one queen a row", generate_and_test(one_a_row(4)), f"{8**8:,} (not run)")
    show("permutations", *(generate_and_test(one_a_row_and_column(n)) for n in (4, 8)))
    for method in nqueens.METHODS:
        show(f"backtracking: {method}", backtrack(4, method), backtrack(8, method))
