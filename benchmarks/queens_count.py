"""`nqueens.count` on each path against queens_baseline.c, and two threads against one.

Run: python -m benchmarks.queens_count [--n 18 --runs 1 --path avx512] [--peer meeting]
With `--peer meeting`, counting by colour races the kernel that smaller boards and completions get.
"""

import argparse
import time
from functools import partial
from unittest import mock

from benchmarks.timing import built, race, self_timed, timed
from csp import parallel
from problems.nqueens import _kernel
from problems.nqueens.counting import kernel_job
from problems.nqueens.counting.counter import count
from problems.nqueens.counting.kernel_job import CountingJob


def count_on(path: str, rows: tuple[int, ...]) -> int:
    return parallel.count(CountingJob(rows, partial(_kernel.count, path=path)), threads=True)


def count_by_meeting(path: str, rows: tuple[int, ...]) -> int:
    with mock.patch.object(kernel_job, "BY_COLOUR", range(0)):
        return count_on(path, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, default=16, help="the baseline takes minutes from 18 on")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--path", choices=_kernel.paths(), help="by default, each in turn")
    parser.add_argument("--peer", choices=["textbook", "meeting"], default="textbook")
    options = parser.parse_args()

    empty = ((1 << options.n) - 1,) * options.n
    with built("cc", "queens_baseline.c", "-march=native") as program:
        baseline = self_timed(program, str(options.n))
        for path in [options.path] if options.path else _kernel.paths():
            ours = partial(count_on, path, empty)
            meeting = timed(partial(count_by_meeting, path, empty))
            peer = meeting if options.peer == "meeting" else baseline
            race(f"count({options.n}), {path}, {options.peer}", timed(ours), peer, options.runs)

    two, one = (timed(partial(count, 17, workers=k), time.perf_counter) for k in (2, 1))
    race("count(17), two threads against one", two, one, options.runs)


if __name__ == "__main__":
    main()
