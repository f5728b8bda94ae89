"""Two workers against one, the cost of a checkpoint, the driver's memory, and a projection.

Times are wall times, so the machine must be idle. Run: python -m benchmarks.parallel
"""

import heapq
import random
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.gecode import costas, queens
from benchmarks.scaling import peak_bytes
from benchmarks.timing import race, timed
from csp.parallel import driver
from problems import nqueens
from problems.nqueens.counting.colouring import coloured_rows, colouring, even_sets
from problems.nqueens.counting.kernel_job import best_kernel

# Assumed, not measured: seconds for a task's way to a worker and back, and in the driver.
ROUND_TRIP, BOOKING = 0.005, 0.001
wall = partial(timed, clock=time.perf_counter)


def with_new_checkpoint(count: partial[int]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        return count(checkpoint=Path(folder, "count.db"))


def sampled_seconds(n: int, even: int, draw: random.Random) -> tuple[float, float]:
    """A unit's time, judged by one of its kernel calls, and how many calls it has."""
    odd_sets, weights = colouring(n, even)
    rows = coloured_rows(n, even, draw.choice(odd_sets)[0])
    start = time.process_time()
    best_kernel()(rows, stop=bytearray(1), weights=weights)
    return len(odd_sets) * (time.process_time() - start), len(odd_sets)


def efficiency(unit_times: list[float], piece: float, cores: int) -> float:
    """Simulate the driver's policy. A task that runs out of time in a unit hands back the rest of
    it in two parts, neither much smaller than a kernel call."""
    waiting, now = list(unit_times), 0.0
    running: list[tuple[float, list[float]]] = []
    while waiting or running:
        while waiting and len(running) < cores:
            budget = max(driver.task_seconds(cores, len(waiting) + len(running)), piece)
            taken = [waiting.pop() for _ in range(driver.task_units(cores, len(waiting)))]
            spent = 0.0
            while taken and spent < budget:
                spent += taken.pop(0)
            if (rest := spent - budget) > piece:
                parts = min(2, int(rest / piece))
                spent, taken = budget, taken + [rest / parts] * parts
            now += BOOKING
            heapq.heappush(running, (now + ROUND_TRIP + spent, taken))
        end, returned = heapq.heappop(running)
        now = max(now, end)
        waiting += returned
    return sum(unit_times) / (cores * now)


def project(n: int) -> None:
    draw = random.Random(n)
    units = even_sets(n)
    samples = [sampled_seconds(n, even, draw) for even in draw.choices(units, k=200)]
    times = [samples[i % len(samples)][0] for i in range(len(units))]
    piece = fmean(each[0] for each in samples) / fmean(each[1] for each in samples)
    shares = ", ".join(f"{efficiency(times, piece, c):.0%} on {c}" for c in (16, 256, 4096))
    print(f"n = {n}: {sum(times):,.0f} s in {sum(times) / piece:,.0f} kernel calls; {shares}")


def main() -> None:
    for name, (model, _) in (("queens 14", queens(14)), ("costas 12", costas(12))):
        two = partial(model.count, workers=2)
        race(f"{name}, two workers against one", wall(two), wall(model.count), runs=1)
    for name, count in (
        ("queens 14", partial(queens(14)[0].count, workers=2)),
        ("nqueens.count(19)", partial(nqueens.count, 19)),
    ):
        saved = wall(partial(with_new_checkpoint, count))
        # The difference is smaller than that between runs, so three would not show it.
        race(f"{name}, with a checkpoint against without", saved, wall(count), runs=11)
    for n in (12, 14):
        found = sum(1 for _ in queens(n)[0].solutions(workers=2))
        print(f"{found:,} solutions streamed: the driver's peak is {peak_bytes() >> 20} MiB")
    for n in (22, 23, 24, 26):
        project(n)


if __name__ == "__main__":
    main()
