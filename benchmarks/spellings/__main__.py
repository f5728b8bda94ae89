"""Solve each problem in each of its spellings, and compare the worst with the best.

Every run has default settings, one core and --limit seconds. All of them take about five minutes
for each seed. A star marks a proof.
"""

import argparse
import importlib
import math
import time

import csp
from benchmarks.spellings import PROBLEMS


def measure(name: str, spelling: str, seed: int, scale: float, limit: float) -> float:
    """Print one run, and return its checked cost, which is infinite without a solution."""
    problem = importlib.import_module(f"benchmarks.spellings.{name}")
    data = problem.make_data(seed, round(problem.SIZE * scale))
    start = time.perf_counter()
    model = csp.Model()
    read = problem.SPELLINGS[spelling](model, data)
    result = model.solve(time_limit=limit)
    seconds = time.perf_counter() - start
    assert result.status != csp.Status.UNSATISFIABLE, "the data has no solution"
    cost, shown = math.inf, "none"
    if result.solution is not None:
        cost = problem.check(data, read(result.solution))
        assert cost <= result.objective, "the objective is misreported"
        shown = f"{cost}{'*' * (result.status == csp.Status.OPTIMAL)}"
    print(f"  {spelling:14}{shown:>9} {seconds:5.1f} s", flush=True)
    return cost


def verdict(costs: dict[str, float]) -> str:
    worst, best = max(costs, key=costs.__getitem__), min(costs, key=costs.__getitem__)
    if costs[worst] == math.inf:
        return "no solution by " + ", ".join(way for way in costs if costs[way] == math.inf)
    if costs[worst] == costs[best]:
        return "all are equal"
    return f"{worst} is {(costs[worst] - costs[best]) / max(costs[best], 1):.1%} above {best}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help=f"by default, all: {', '.join(PROBLEMS)}")
    parser.add_argument("--spellings", nargs="+", help="by default, all")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--limit", type=float, default=10)
    parser.add_argument("--scale", type=float, default=1, help="times each problem's usual size")
    options = parser.parse_args()
    for name in set(options.problems) - set(PROBLEMS):
        parser.error(f"there is no problem {name!r}; choose from {', '.join(PROBLEMS)}")
    ways = {
        name: list(importlib.import_module(f"benchmarks.spellings.{name}").SPELLINGS)
        for name in options.problems or PROBLEMS
    }
    for way in set(options.spellings or []).difference(*ways.values()):
        parser.error(f"there is no spelling {way!r}; choose from {ways}")
    for name, known in ways.items():
        chosen = [way for way in known if way in (options.spellings or known)]
        for seed in options.seeds if chosen else []:
            print(f"{name}, seed {seed}")
            costs = {way: measure(name, way, seed, options.scale, options.limit) for way in chosen}
            if len(costs) > 1:
                print(f"  {verdict(costs)}")


if __name__ == "__main__":
    main()
