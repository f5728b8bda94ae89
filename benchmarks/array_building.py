"""Building an assignment model with arrays, against the same in CP-SAT's Python interface.

Run: python -m benchmarks.array_building [--n 300 --runs 5]
"""

import argparse
import gc
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import csp
from benchmarks.cpsat import cp_model, new_model
from benchmarks.timing import Timed, race

Costs = NDArray[np.int64]


def with_arrays(costs: Costs) -> csp.Model:
    model = csp.Model()
    x = model.bool_array(costs.shape, "x")
    model.add(x.sum(axis=0) == 1, x.sum(axis=1) == 1)
    model.minimize((costs * x).sum())
    return model


def cpsat_usual(costs: Costs) -> Any:
    """As in CP-SAT's guide to assignment."""
    model, n, rows = new_model(), len(costs), costs.tolist()
    x = [[model.new_bool_var(f"x[{i}][{j}]") for j in range(n)] for i in range(n)]
    for i in range(n):
        model.add_exactly_one(x[i][j] for j in range(n))
        model.add_exactly_one(x[j][i] for j in range(n))
    model.minimize(sum(rows[i][j] * x[i][j] for i in range(n) for j in range(n)))
    return model


def cpsat_tuned(costs: Costs) -> Any:
    """Without names, and with the whole objective in one call."""
    model, n = new_model(), len(costs)
    x = [model.new_bool_var("") for _ in range(n * n)]
    for i in range(n):
        model.add_exactly_one(x[i * n : (i + 1) * n])
        model.add_exactly_one(x[i::n])
    model.minimize(cp_model.LinearExpr.weighted_sum(x, costs.ravel().tolist()))
    return model


def our_first_solution(costs: Costs) -> bool:
    return with_arrays(costs).solve(gap=1e9).solution is not None


def cpsat_first_solution(costs: Costs) -> bool:
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.stop_after_first_solution = True
    return solver.status_name(solver.solve(cpsat_tuned(costs))) in ("FEASIBLE", "OPTIMAL")


def measured(work: Callable[[Costs], Any], costs: Costs) -> Timed:
    """Freeing a model is not timed, nor is collecting what the run before has left."""

    def run() -> tuple[object, float]:
        gc.collect()
        start = time.process_time()
        made = work(costs)
        return bool(made), time.process_time() - start

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, default=300)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    costs = np.random.default_rng(1).integers(1, 1000, (options.n, options.n))
    ours = measured(with_arrays, costs)
    race("build, against CP-SAT's usual spelling", ours, measured(cpsat_usual, costs), options.runs)
    race("build, against its tuned spelling", ours, measured(cpsat_tuned, costs), options.runs)
    first = (measured(work, costs) for work in (our_first_solution, cpsat_first_solution))
    race("build and find a first solution", next(first), next(first), 1)


if __name__ == "__main__":
    main()
