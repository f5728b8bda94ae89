"""The generic engine against Gecode's C++ API, on the same models and the same variable order.

Needs Debian's libgecode-dev. Run: python -m benchmarks.gecode
"""

from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

import csp
from benchmarks.timing import built, race, self_timed, timed

Formulation = tuple[csp.Model, list[csp.Var]]


def queens(n: int) -> Formulation:
    model = csp.Model()
    q = model.vars(n, range(n))
    for slope in (0, 1, -1):
        model.add(csp.all_different(q[row] + slope * row for row in range(n)))
    return model, q


def magic(n: int) -> Formulation:
    model = csp.Model()
    cells = model.vars(n * n, range(1, n * n + 1))
    rows = [cells[start : start + n] for start in range(0, n * n, n)]
    columns = [cells[start::n] for start in range(n)]
    diagonals = [cells[:: n + 1], cells[n - 1 : -1 : n - 1]]
    model.add(sum(line) == n * (n * n + 1) // 2 for line in rows + columns + diagonals)
    model.add(csp.all_different(cells))
    return model, cells


def costas(n: int) -> Formulation:
    model = csp.Model()
    x = model.vars(n, range(n))
    for gap in range(1, n - 1):
        model.add(csp.all_different(x[i + gap] - x[i] for i in range(n - gap)))
    model.add(csp.all_different(x))
    return model, x


def count(formulate: Callable[[int], Formulation], n: int) -> int:
    model, variables = formulate(n)
    return model.count(brancher=csp.in_order(variables))


def main() -> None:
    libraries = [f"-lgecode{part}" for part in ("minimodel", "int", "search", "kernel", "support")]
    with built("g++", "gecode_api.cpp", "-DNDEBUG", *libraries, "-lpthread") as gecode:
        ratios = [
            race(
                f"{formulate.__name__} {n}",
                timed(partial(count, formulate, n)),
                self_timed(gecode, formulate.__name__, str(n)),
            )
            for formulate, n in ((queens, 12), (magic, 4), (costas, 10))
        ]
    print(f"{geometric_mean(ratios):.2f}x Gecode (geometric mean)")


if __name__ == "__main__":
    main()
