"""Counts N-Queens solutions: on the kernel where it can, and otherwise on the engine."""

import os
from collections.abc import Callable
from typing import Any, SupportsIndex

import csp
from csp import parallel
from problems.nqueens.arguments import whole_number
from problems.nqueens.boards.symmetry import count_classes
from problems.nqueens.counting.kernel_job import CountingJob, best_kernel, count_in_python
from problems.nqueens.methods import formulate
from problems.nqueens.position import Position, Squares

MAX_N = 32  # the kernel keeps a row in 32 bits


def count(
    n: SupportsIndex,
    *,
    workers: SupportsIndex | None = None,
    progress: Callable[[int, int], object] | None = None,
    executor: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
    placed: Squares = (),
    blocked: Squares = (),
    unique: bool = False,
    toroidal: bool = False,
) -> int:
    """Return the number of ways to place n queens on an n by n board, for n up to 32.

    `workers` is the number of threads, by default one for each usable core; an `executor` or a
    Dask client takes their place. With a `checkpoint` file, running again resumes.
    `progress(done, total)` is called in the calling thread, last with `done` at `total`.
    The other options are those of `solve`. With `placed`, n may be larger if at most 32 rows are
    open; that, and a torus, is counted by the engine, which threads do not speed up.
    """
    position = Position(n, placed, blocked, toroidal)
    n = position.n
    if unique:
        position.check_unique()
    if n - len(position.placed) > MAX_N:
        raise ValueError(f"n must be at most {MAX_N} for counting, placed queens aside, not {n}")
    threads = None if workers is None else whole_number(workers, "workers", least=1)
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be callable, not {type(progress).__name__}")
    shared: dict[str, Any] = {"executor": executor, "checkpoint": checkpoint, "progress": progress}
    if position.is_hopeless() or toroidal or n > MAX_N:
        return _count_on_engine(position, shared)
    rows = tuple(sum(1 << column for column in each) for each in position.columns_by_row())
    job = CountingJob(rows)
    if executor is None:
        job.kernel = best_kernel()
        threads = 1 if job.kernel is count_in_python else threads or _usable_cores()
    # Python sees Ctrl-C by itself, so its kernel needs no thread; a browser has none to give.
    is_threaded = job.kernel is not count_in_python
    boards = parallel.count(job, workers=threads, threads=is_threaded, **shared)
    return count_classes(n, boards) if unique else boards


def _count_on_engine(position: Position, options: dict[str, Any]) -> int:
    model, rows, _ = formulate(position, "global", watched=False)
    shifts = position.n if position.is_empty and position.n else 1
    if shifts > 1:  # shifting a torus sideways gives each column as many boards as the first
        model.add(rows[0] == 0)
    return shifts * model.count(brancher=csp.smallest_domain(rows, value="each"), **options)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
