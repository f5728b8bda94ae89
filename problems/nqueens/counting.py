"""Counts N-Queens solutions by running work units through the kernel on threads."""

import os
import warnings
from collections.abc import Callable, Iterator
from typing import Protocol, SupportsIndex

import csp
from problems.nqueens.arguments import whole_number
from problems.nqueens.methods import formulate
from problems.nqueens.position import Position, Squares
from problems.nqueens.symmetry import count_classes
from problems.nqueens.units import Rows, Unit, make_units

MAX_N = 32  # the kernel keeps a row in 32 bits

_OPEN_ROWS = 16  # the most that the kernel counts in one go; smaller units would share less work
_SHUFFLED_UNITS = 5_000  # made at the start; what is still too big is split when its turn comes
_WAKE_SECONDS = 0.05  # a signal does not end a wait on every system


class Kernel(Protocol):
    """Counts the solutions that `rows` allows; raises InterruptedError once `stop[0]` is set."""

    def __call__(self, rows: Rows, *, stop: bytearray) -> int: ...


def count(
    n: SupportsIndex,
    *,
    workers: SupportsIndex | None = None,
    progress: Callable[[int, int], object] | None = None,
    placed: Squares = (),
    blocked: Squares = (),
    unique: bool = False,
    toroidal: bool = False,
) -> int:
    """Return the number of ways to place n queens on an n by n board, for n up to 32.

    `workers` is the number of threads, by default one for each usable core. `progress(done, total)`
    is called in the calling thread, first with `done` at 0 and last with `done` at `total`.
    The other options are those of `solve`. With `placed`, n may be larger if at most 32 rows are
    open; that, and a torus, is counted by the engine on one thread.
    """
    position = Position(n, placed, blocked, toroidal)
    n = position.n
    if unique:
        position.check_unique()
    if n - len(position.placed) > MAX_N:
        raise ValueError(f"n must be at most {MAX_N} for counting, placed queens aside, not {n}")
    threads = _usable_cores() if workers is None else whole_number(workers, "workers", least=1)
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be callable, not {type(progress).__name__}")
    if position.is_hopeless() or toroidal or n > MAX_N:
        return _count_on_engine(position, progress or (lambda done, total: None))
    rows = tuple(sum(1 << column for column in each) for each in position.columns_by_row())
    kernel = _best_kernel()
    threads = 1 if kernel is count_in_python else threads
    boards = count_with(kernel, rows, threads=threads, progress=progress)
    return count_classes(n, boards) if unique else boards


def _count_on_engine(position: Position, report: Callable[[int, int], object]) -> int:
    report(0, 1)
    model, rows, _ = formulate(position, "global", watched=False)
    shifts = position.n if position.is_empty and position.n else 1
    if shifts > 1:  # shifting a torus sideways gives each column as many boards as the first
        model.add(rows[0] == 0)
    boards = shifts * model.count(brancher=csp.smallest_domain(rows, value="each"))
    report(1, 1)
    return boards


def _best_kernel() -> Kernel:
    try:
        from problems.nqueens._kernel import count as kernel
    except ImportError as error:
        message = (
            f"counting in plain Python, which is far slower, because the C kernel did not "
            f"load ({error}); install a C compiler, then install unchoose again"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)
        return count_in_python
    return kernel


def count_with(
    kernel: Kernel,
    rows: Rows,
    *,
    threads: int,
    progress: Callable[[int, int], object] | None = None,
) -> int:
    """Do the work of `count` with the given kernel, on arguments that are already checked."""
    import queue
    import random
    import threading

    # One row fewer while units are scarce, so that boards of 17 or 18 keep every thread busy.
    n = len(rows)
    units = make_units(rows, open_rows=_OPEN_ROWS - 1, enough=_SHUFFLED_UNITS)
    random.Random(0).shuffle(units)  # so that the units done are a fair sample of those to come
    share = n ** max(n - _OPEN_ROWS, 0)
    pieces = (piece for unit in units for piece in _pieces(unit, share))
    turn = threading.Lock()
    stop = bytearray(1)
    results: queue.SimpleQueue[tuple[int, int] | BaseException] = queue.SimpleQueue()

    def work() -> None:
        try:
            while not stop[0]:
                with turn:
                    piece = next(pieces, None)
                if piece is None:
                    return
                unit, part = piece
                results.put((unit.weight * kernel(unit.rows, stop=stop), part))
        except BaseException as error:  # raised again in the calling thread
            results.put(error)

    pool = [threading.Thread(target=work) for _ in range(min(threads, len(units)))]
    report = progress or (lambda done, total: None)
    solutions, done, total = 0, 0, len(units) * share
    try:
        report(done, total)
        for thread in pool:
            thread.start()
        while done < total:
            try:
                result = results.get(timeout=_WAKE_SECONDS)
            except queue.Empty:
                continue
            if isinstance(result, BaseException):
                raise result
            solutions += result[0]
            done += result[1]
            report(done, total)
    finally:
        stop[0] = 1
        for thread in pool:
            if thread.is_alive():
                thread.join()
    return solutions


def count_in_python(rows: Rows, *, stop: bytearray) -> int:
    """Do what the C kernel does, by the textbook bitmask search."""

    def below(row: int, columns: int, left: int, right: int) -> int:
        if row == len(rows):
            return 1
        if stop[0]:
            raise InterruptedError("the count was stopped")
        solutions = 0
        untried = rows[row] & ~(columns | left | right)
        while untried:
            queen = untried & -untried
            untried ^= queen
            solutions += below(row + 1, columns | queen, (left | queen) << 1, (right | queen) >> 1)
        return solutions

    return below(0, 0, 0, 0)


def _pieces(unit: Unit, share: int) -> Iterator[tuple[Unit, int]]:
    """Split `unit` into small ones, lazily, and deal out its share of the progress among them.

    A share of n ** (the number of splits) leaves each piece at least 1, so that the whole is
    reached only with the last piece.
    """
    if unit.open_rows <= _OPEN_ROWS:
        yield unit, share
        return
    parts = unit.split()
    for index, part in enumerate(parts):
        yield from _pieces(part, (share + index) // len(parts))


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
