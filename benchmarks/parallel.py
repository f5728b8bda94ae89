"""Two workers against one, the cost of a checkpoint, the driver's memory, and a projection.

Times are wall times, so the machine must be idle. Run: python -m benchmarks.parallel
"""

import heapq
import random
import tempfile
import time
from collections import deque
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.gecode import costas, queens
from benchmarks.scaling import peak_bytes
from benchmarks.timing import race, timed
from csp.parallel import driver
from problems import nqueens
from problems.nqueens.job import OPEN_ROWS, CountingJob, best_kernel
from problems.nqueens.units import Unit

ROUND_TRIP = 0.005  # seconds for a task's way to a worker and back: assumed, not measured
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
    """Simulate the driver. It sends and books tasks one by one, and a task that runs out of
    time hands back the rest of its unit in up to eight parts, none smaller than a kernel call."""
    parts, booking = 8, 0.001
    waiting, running = deque(unit_times), list[tuple[float, float]]()
    now = 0.0
    while waiting or running:
        while waiting and len(running) < cores:
            seconds = driver.task_seconds(cores, len(waiting) + len(running))
            work = waiting.pop()
            done = min(work, max(seconds, piece))
            now += booking
            heapq.heappush(running, (now + ROUND_TRIP + done, work - done))
        end, rest = heapq.heappop(running)
        now = max(now, end)
        count = min(parts, int(rest / piece) + 1)
        waiting += [rest / count] * (count if rest else 0)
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
    for name, (model, _) in (("queens 15", queens(15)), ("costas 12", costas(12))):
        two = partial(model.count, workers=2)
        race(f"{name}, two workers against one", wall(two), wall(model.count), runs=1)
    for name, count in (
        ("queens 14", partial(queens(14)[0].count, workers=2)),
        ("nqueens.count(19)", partial(nqueens.count, 19)),
    ):
        saved = wall(partial(with_new_checkpoint, count))
        race(f"{name}, with a checkpoint against without", saved, wall(count), runs=2)
    for n in (12, 14):
        found = sum(1 for _ in queens(n)[0].solutions(workers=2))
        print(f"{found:,} solutions streamed: the driver's peak is {peak_bytes() >> 20} MiB")
    for n in range(20, 24):
        project(n)


if __name__ == "__main__":
    main()
