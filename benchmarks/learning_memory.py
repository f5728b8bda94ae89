"""Peak memory, minute by minute, of a search that learns and cannot finish.

Run: python -m benchmarks.learning_memory [MINUTES]
"""

import signal
import sys
import time
from itertools import combinations

import csp
from benchmarks.scaling import peak_bytes


def report(start: float) -> None:
    print(f"after {time.monotonic() - start:4.0f} s: {peak_bytes() >> 20} MiB", flush=True)


def main(minutes: int) -> None:
    """The shortest ruler of 14 marks, over domains wide enough to give ever new atoms."""
    model = csp.Model()
    marks = model.vars(14, range(10**6))
    model.add(marks[0] == 0, csp.increasing(marks, strict=True))
    model.add(csp.all_different(b - a for a, b in combinations(marks, 2)))
    model.minimize(marks[-1])
    start = time.monotonic()
    signal.signal(signal.SIGALRM, lambda *_: report(start))
    signal.setitimer(signal.ITIMER_REAL, 60, 60)
    result = model.solve(learn=True, time_limit=60 * minutes + 1)
    print(f"{result.stats.learned:,} nogoods")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
