"""CPU seconds to state and solve one model, natively and through CPMpy, without imports.

python -m benchmarks.through_cpmpy
"""

import random
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import cpmpy as cp

import csp
import csp.cpmpy


class Natively:
    total = staticmethod(sum)
    all_different = staticmethod(csp.all_different)

    def __init__(self) -> None:
        self.model = csp.Model()

    def vars(self, count: int, size: int) -> Any:
        return self.model.vars(count, range(size))

    def no_overlap(self, starts: list[Any], durations: list[int]) -> Any:
        return csp.no_overlap(map(csp.Task, starts, durations))

    def solve(self) -> Any:
        return self.model.solve().objective

    def list_all(self) -> int:
        return sum(1 for _ in self.model.solutions())


class ThroughCpmpy:
    total = staticmethod(cp.sum)
    all_different = staticmethod(cp.AllDifferent)
    no_overlap = staticmethod(cp.NoOverlap)

    def __init__(self) -> None:
        self.model = cp.Model()

    def vars(self, count: int, size: int) -> Any:
        return list(cp.intvar(0, size - 1, shape=(count,)))

    def solve(self) -> Any:
        self.model.solve("unchoose")
        return self.model.objective_value()

    def list_all(self) -> Any:
        return self.model.solveAll("unchoose")


def all_queens(way: Any) -> Any:
    queens = way.vars(11, 11)
    for slope in (0, 1, -1):
        way.model.add(way.all_different([q + slope * row for row, q in enumerate(queens)]))
    return way.list_all()


def job_shop(way: Any, size: int = 10) -> Any:
    rng, [end] = random.Random(1), way.vars(1, 2000)
    machines: list[list[tuple[Any, int]]] = [[] for _ in range(size)]
    for _ in range(size):
        steps = [(start, rng.randint(1, 99)) for start in way.vars(size, 2000)]
        for machine, step in zip(rng.sample(machines, size), steps, strict=True):
            machine.append(step)
        way.model.add([a + hours <= b for (a, hours), (b, _) in pairwise([*steps, (end, 0)])])
    for steps in machines:
        way.model.add(way.no_overlap(*map(list, zip(*steps, strict=True))))
    way.model.minimize(end)
    return way.solve()


def assignment(way: Any, size: int = 40) -> Any:
    rng, rows = random.Random(1), [way.vars(size, 2) for _ in range(size)]
    way.model.add([way.total(list(line)) == 1 for line in (*rows, *zip(*rows, strict=True))])
    way.model.minimize(way.total([rng.randint(1, 99) * x for row in rows for x in row]))
    return way.solve()


def large_colouring(way: Any, size: int = 10_000) -> Any:
    rng, colours = random.Random(1), way.vars(size, 8)
    way.model.add([a != b for a, b in (rng.sample(colours, 2) for _ in range(4 * size))])
    return way.solve()


def timed(task: Callable[[Any], Any], way: Any) -> tuple[float, Any]:
    began = time.process_time()
    answer = task(way)
    return time.process_time() - began, answer


def main() -> None:
    csp.cpmpy.register()
    assignment(ThroughCpmpy())  # loads what both will use
    print(f"{'':16} native  CPMpy")
    for task in (all_queens, job_shop, assignment, large_colouring):
        (native, answer), (through, same) = timed(task, Natively()), timed(task, ThroughCpmpy())
        assert answer == same
        print(f"{task.__name__:16} {native:6.2f} {through:6.2f}", flush=True)


if __name__ == "__main__":
    main()
