"""Counting with default settings, against python-constraint2 and against NuCS once it is warm.

Each puzzle is stated once, in terms that all three solvers have: ranges, all-different with
offsets, and linear equations. python-constraint2 gets smaller sizes, as it would take minutes.
Needs `pip install python-constraint2 nucs`. Run: python -m benchmarks.python_peers
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import import_module
from itertools import combinations
from statistics import geometric_mean

import csp
from benchmarks.timing import race, timed


class Puzzle:
    def __init__(self) -> None:
        self.ranges: list[range] = []
        self.groups: list[tuple[list[int], list[int]]] = []  # variables and their offsets
        self.equations: list[tuple[list[int], list[int], int]] = []  # variables, weights, total

    def vars(self, count: int, values: range) -> list[int]:
        self.ranges += [values] * count
        return list(range(len(self.ranges) - count, len(self.ranges)))

    def distinct(self, xs: Sequence[int], offsets: Iterable[int] = ()) -> None:
        self.groups.append((list(xs), list(offsets) or [0] * len(xs)))

    def differences(self, xs: Sequence[int], gap: int) -> list[int]:
        steps = self.vars(len(xs) - gap, range(-len(xs), len(xs) + 1))
        for step, a, b in zip(steps, xs, xs[gap:], strict=False):
            self.equations.append(([step, a, b], [1, 1, -1], 0))
        return steps


def queens(n: int) -> Puzzle:
    puzzle = Puzzle()
    rows = puzzle.vars(n, range(n))
    for slope in (0, 1, -1):
        puzzle.distinct(rows, (slope * row for row in range(n)))
    return puzzle


def costas(n: int) -> Puzzle:
    puzzle = Puzzle()
    xs = puzzle.vars(n, range(n))
    puzzle.distinct(xs)
    for gap in range(1, n - 1):
        puzzle.distinct(puzzle.differences(xs, gap))
    return puzzle


def langford(n: int) -> Puzzle:
    puzzle = Puzzle()
    first, second = puzzle.vars(n, range(2 * n)), puzzle.vars(n, range(2 * n))
    puzzle.distinct(first + second)
    puzzle.equations += [([second[k], first[k]], [1, -1], k + 2) for k in range(n)]
    return puzzle


def latin(n: int) -> Puzzle:
    """Latin squares whose first row and column are in order."""
    puzzle = Puzzle()
    cells = puzzle.vars(n * n, range(n))
    for line in range(n):
        puzzle.ranges[line] = puzzle.ranges[line * n] = range(line, line + 1)
        puzzle.distinct(cells[line * n : line * n + n])
        puzzle.distinct(cells[line::n])
    return puzzle


def magic(corners: int) -> Puzzle:
    """Magic squares of order 4 whose first cell is at most `corners`."""
    puzzle = Puzzle()
    cells = puzzle.vars(16, range(1, 17))
    puzzle.ranges[0] = range(1, corners + 1)
    puzzle.distinct(cells)
    lines = [cells[4 * k : 4 * k + 4] for k in range(4)] + [cells[k::4] for k in range(4)]
    puzzle.equations += [(line, [1] * 4, 34) for line in (*lines, cells[::5], cells[3:15:3])]
    return puzzle


def with_unchoose(puzzle: Puzzle) -> int:
    model = csp.Model()
    x = [model.var(values) for values in puzzle.ranges]
    for xs, offsets in puzzle.groups:
        model.add(csp.all_different(x[i] + offset for i, offset in zip(xs, offsets, strict=True)))
    for xs, weights, total in puzzle.equations:
        model.add(sum(weight * x[i] for i, weight in zip(xs, weights, strict=True)) == total)
    return model.count()


def with_python_constraint(puzzle: Puzzle) -> int:
    constraint = import_module("constraint")
    problem = constraint.Problem()
    for i, values in enumerate(puzzle.ranges):
        problem.addVariable(i, values)
    for xs, offsets in puzzle.groups:
        if not any(offsets):
            problem.addConstraint(constraint.AllDifferentConstraint(), xs)
            continue
        for (a, shift_a), (b, shift_b) in combinations(zip(xs, offsets, strict=True), 2):
            problem.addConstraint(lambda u, v, gap=shift_b - shift_a: u != v + gap, (a, b))
    for xs, weights, total in puzzle.equations:
        if set(weights) == {1}:
            problem.addConstraint(constraint.ExactSumConstraint(total), xs)
        else:  # its own sums do not allow for negative weights
            formula = " + ".join(f"{weight} * v{i}" for i, weight in enumerate(weights))
            names = ", ".join(f"v{i}" for i in range(len(xs)))
            problem.addConstraint(eval(f"lambda {names}: {formula} == {total}"), xs)
    return len(problem.getSolutions())


def with_nucs(puzzle: Puzzle) -> int:
    algorithms = import_module("nucs.propagators.propagators")
    problem = import_module("nucs.problems.problem").Problem([(r[0], r[-1]) for r in puzzle.ranges])
    for xs, offsets in puzzle.groups:
        problem.add_propagator(algorithms.ALG_ALLDIFFERENT, xs, offsets if any(offsets) else None)
    for xs, weights, total in puzzle.equations:
        problem.add_propagator(algorithms.ALG_LINEAR_EQ_C, xs, [*weights, total])
    solver = import_module("nucs.solvers.backtrack_solver").BacktrackSolver
    return sum(1 for _ in solver(problem, log_level="ERROR").solve())


def compare(name: str, peer: Callable[[Puzzle], int], sizes: Sequence[int], runs: int) -> None:
    ratios = []
    for state, size in zip((queens, costas, langford, latin, magic), sizes, strict=True):
        ours, theirs = (timed(partial(solver, state(size))) for solver in (with_unchoose, peer))
        ratios.append(race(f"{state.__name__} {size}, against {name}", ours, theirs, runs))
    print(f"{geometric_mean(ratios):.1f}x {name} (geometric mean)")


def main() -> None:
    compare("python-constraint2", with_python_constraint, (10, 7, 7, 6, 1), runs=1)
    with_nucs(costas(4)), with_nucs(queens(4))  # Numba compiles now
    compare("NuCS", with_nucs, (11, 9, 11, 6, 2), runs=2)


if __name__ == "__main__":
    main()
