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
from problems.nqueens.counting.kernel_job import OPEN_ROWS, CountingJob, best_kernel
from problems.nqueens.counting.splitting import Unit

# Assumed, not measured: seconds for a task's way to a worker and back, and in the driver.
ROUND_TRIP, BOOKING = 0.005, 0.001
wall = partial(timed, clock=time.perf_counter)


def with_new_checkpoint(count: partial[int]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        return count(checkpoint=Path(folder, "count.db"))


def sampled_seconds(unit: Unit, draw: random.Random) -> tuple[float, float]:
    """A unit's time by one random descent (Knuth, 1975), and that of the piece at its end."""
    pieces = 1
    while unit.open_rows > OPEN_ROWS:
        parts = unit.split()
        unit, pieces = draw.choice(parts), pieces * len(parts)
    start = time.process_time()
    best_kernel()(unit.rows, stop=bytearray(1))
    seconds = time.process_time() - start
    return pieces * seconds, seconds


def efficiency(unit_times: list[float], piece: float, cores: int) -> float:
    """Simulate the driver's policy. A task that runs out of time in a unit hands back the rest of
    it in up to eight parts, none much smaller than a kernel call."""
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
                parts = min(8, int(rest / piece))
                spent, taken = budget, taken + [rest / parts] * parts
            now += BOOKING
            heapq.heappush(running, (now + ROUND_TRIP + spent, taken))
        end, returned = heapq.heappop(running)
        now = max(now, end)
        waiting += returned
    return sum(unit_times) / (cores * now)


def project(n: int) -> None:
    draw = random.Random(n)
    units = [Unit(tuple(p.unit[0]), p.unit[1]) for p in CountingJob(((1 << n) - 1,) * n).split()]
    samples = [sampled_seconds(unit, draw) for unit in draw.sample(units, 200)]
    times = [draw.choice(samples)[0] for _ in units]
    piece = fmean(each[1] for each in samples)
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
    for n in range(20, 24):
        project(n)


if __name__ == "__main__":
    main()
