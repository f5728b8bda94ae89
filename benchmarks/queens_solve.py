"""`nqueens.solve` against plain Python, and start-up against python-constraint2.

Needs `pip install python-constraint2`. Run: python -m benchmarks.queens_solve
"""

import subprocess
import sys
import time
from functools import partial

from benchmarks.timing import race, timed
from problems import nqueens

OURS = "from problems import nqueens; print(len(nqueens.solve(8)))"
PYTHON_CONSTRAINT = """
from constraint import AllDifferentConstraint, Problem
problem = Problem()
problem.addVariables(range(8), range(8))
problem.addConstraint(AllDifferentConstraint())
for a in range(8):
    for b in range(a):
        problem.addConstraint(lambda x, y, gap=a - b: abs(x - y) != gap, (a, b))
found = problem.getSolutions()
print(len([["." * s[r] + "Q" + "." * (7 - s[r]) for r in range(8)] for s in found]))
"""


def recursive_bitmask(n: int) -> list[list[str]]:
    full = (1 << n) - 1
    lines = {1 << column: "." * column + "Q" + "." * (n - 1 - column) for column in range(n)}
    boards: list[list[str]] = []
    board: list[str] = []

    def place(columns: int, falling: int, rising: int) -> None:
        if columns == full:
            boards.append(board[:])
        free = full & ~(columns | falling | rising)
        while free:
            queen = free & -free
            free ^= queen
            board.append(lines[queen])
            place(columns | queen, (falling | queen) << 1, (rising | queen) >> 1)
            board.pop()

    place(0, 0, 0)
    return boards


def new_process(program: str) -> bytes:
    return subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout


def main() -> None:
    plain = timed(partial(recursive_bitmask, 12))
    for method in nqueens.METHODS:
        ours = timed(partial(nqueens.solve, 12, method=method))
        race(f"solve(12), {method}, against plain Python", ours, plain)
    ours, peer = (
        timed(partial(new_process, p), time.perf_counter) for p in (OURS, PYTHON_CONSTRAINT)
    )
    race("new process, solve(8), python-constraint2", ours, peer, runs=15)


if __name__ == "__main__":
    main()
