"""Time and memory for 10,000 and 100,000 variables, each in a process of its own.

Run: python -m benchmarks.scaling
"""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise

import csp


def bare(n: int) -> csp.Model:
    model = csp.Model()
    model.vars(n, range(3))
    return model


def chain(n: int) -> csp.Model:
    """As many binary constraints as variables."""
    model = csp.Model()
    model.add(a != b for a, b in pairwise(model.vars(n, range(3))))
    return model


def long_sum(n: int) -> csp.Model:
    model = csp.Model()
    model.add(sum(model.vars(n, range(2))) == n // 2)
    return model


def peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # Linux counts in KiB


def measure(state: Callable[[int], csp.Model], n: int) -> tuple[float, int]:
    state(10).solve()  # loads what is imported late
    before, start = peak_bytes(), time.process_time()
    if not state(n).solve():
        raise SystemExit(f"{state.__name__} {n} was not solved")
    return time.process_time() - start, peak_bytes() - before


def main() -> None:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for state in (bare, chain, long_sum):
            (small, _), (large, memory) = (
                min(fresh.submit(measure, state, n).result() for _ in range(3))
                for n in (10_000, 100_000)
            )
            print(
                f"{state.__name__:10} {small:.2f} s, then {large:.2f} s: {large / small:.1f}x; "
                f"{memory // 100_000} bytes a variable, constraints included"
            )


if __name__ == "__main__":
    main()
