"""Hands units to workers, and records their outcomes in the ledger."""

import os
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import closing
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from csp.engine.clock import Clock, StopSignal
from csp.parallel import batches
from csp.parallel.failures import Failure
from csp.parallel.job import Job, Outcome, Piece
from csp.parallel.ledger import Ledger, PendingUnit
from csp.parallel.opening import open_pool
from csp.parallel.parcel import pickled
from csp.parallel.pools import Pool, WorkerLost
from csp.parallel.settings import ThreadSettings

T = TypeVar("T")
Progress = Callable[[int, int], object]

WHOLE = 10**12  # the `total` of progress
TASK_SECONDS = 0.25  # how long a worker goes on before it reports
HUNGRY_SECONDS = 0.02  # a task's length while a worker has no unit, so that units split sooner
MANY_WORKERS = 25  # with more, tasks grow longer, so that the driver's load stays the same
MOST_UNITS = 32  # in one task
WAKE_SECONDS = 0.05  # the longest wait, since on some systems Ctrl-C does not end one
LOSSES = 3  # of workers in a row, after which the job is taken to be what kills them


def task_seconds(workers: int, units: int) -> float:
    is_hungry = workers > 1 and units < 2 * workers
    return (HUNGRY_SECONDS if is_hungry else TASK_SECONDS) * max(workers / MANY_WORKERS, 1)


def task_units(workers: int, waiting: int) -> int:
    """How many units to send: enough to fill a task's time. Those not started are returned."""
    return min(waiting // workers // 2 + 1, MOST_UNITS)


class Lost(Exception):
    """The pool failed, and not the job, whose exceptions come back as results."""


def _ask(pool_call: Callable[..., T], *arguments: Any) -> T:
    try:
        return pool_call(*arguments)
    except Warning:  # made an error by the caller's filter
        raise
    except Exception as error:
        raise Lost(str(error).strip().partition("\n")[0] or type(error).__name__) from error


class Driver:
    def __init__(self, job: Job, ledger: Ledger, pool: Pool, clock: Clock) -> None:
        self.job, self.ledger, self.pool, self.clock = job, ledger, pool, clock
        self.token = os.urandom(16).hex()
        self.parcel = job if pool.shares_memory else pickled(job)
        self.settings = ThreadSettings() if pool.is_inline else ThreadSettings.current()
        batches.driven[os.getpid(), self.token] = job
        self.out: dict[Future[Any], list[PendingUnit]] = {}
        self.finished: SimpleQueue[Future[Any]] = SimpleQueue()
        self.losses = 0

    def run(self) -> Generator[Outcome, None, None]:
        while self.out or not self.ledger.is_complete():
            self.clock.check()
            try:
                self.send()
                future = self.wait()
                outcomes = self.receive(future) if future in self.out else []
            except Lost as loss:
                self.recover(loss)
            else:
                yield from outcomes

    def wait(self) -> Future[Any] | None:
        try:
            return self.finished.get(timeout=WAKE_SECONDS)
        except Empty:
            _ask(self.pool.check)
            return None

    def send(self) -> None:
        waiting, size = self.ledger.waiting, _ask(self.pool.size)
        # A second task for each worker hides the time that results and units spend in transit.
        while waiting and len(self.out) < (1 if self.pool.is_inline else 2 * size):
            seconds = task_seconds(size, len(waiting) + len(self.out))
            taken = self.ledger.take(task_units(size, len(waiting)))
            units = [entry.unit for entry in taken]
            task = (self.token, self.parcel, units, seconds, self.job.news(), self.settings)
            try:
                future = _ask(self.pool.submit, batches.run_task, *task)
            except Lost:
                self.ledger.put_back(taken)
                raise
            self.out[future] = taken
            future.add_done_callback(self.finished.put)
            waiting = self.ledger.waiting

    def receive(self, future: Future[Any]) -> list[Outcome]:
        outcomes: list[Outcome] | Failure = _ask(future.result)
        if isinstance(outcomes, Failure):
            raise outcomes.error
        taken = self.out.pop(future)
        done, untouched = taken[: len(outcomes)], taken[len(outcomes) :]
        rest = [
            Piece(piece.unit, piece.share * entry.share)
            for entry, outcome in zip(done, outcomes, strict=True)
            for piece in outcome.rest
        ]
        self.ledger.put_back(untouched)
        self.ledger.settle(done, sum(outcome.solutions for outcome in outcomes), rest)
        self.losses = 0
        return outcomes

    def recover(self, loss: Lost) -> None:
        """Send the units of dead workers out again."""
        self.losses += 1
        if self.losses >= LOSSES or not self.pool.revive():
            raise WorkerLost(f"the search lost its workers: {loss}") from loss.__cause__
        while self.out:
            self.ledger.put_back(self.out.popitem()[1])

    def stop(self) -> None:
        self.job.stop()
        if self.pool.is_inline:
            batches.forget()
        self.pool.abandon(list(self.out))


def outcomes(
    job: Job,
    *,
    workers: int | None = None,
    executor: Any = None,
    threads: bool = False,
    time_limit: float | None = None,
    stop: StopSignal | None = None,
    progress: Progress | None = None,
) -> Generator[Outcome, None, None]:
    """The outcome of each unit, as it arrives. Closing the generator stops the workers.

    They are `executor`'s, or else `workers` processes, or threads if `threads` is set.
    """
    pool = (workers, executor, threads)
    return _outcomes(job, Ledger(job.split()), pool, Clock(time_limit, stop), progress)


def count(
    job: Job,
    *,
    workers: int | None = None,
    executor: Any = None,
    threads: bool = False,
    time_limit: float | None = None,
    stop: StopSignal | None = None,
    progress: Progress | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> int:
    """The sum of the units' counts. With a `checkpoint` file, it goes on where that left off."""
    clock = Clock(time_limit, stop)
    if checkpoint is None:
        ledger = Ledger(job.split())
    else:
        from csp.parallel.checkpoint import Checkpoint

        ledger = Checkpoint(checkpoint, job)
    with closing(ledger):
        for _ in _outcomes(job, ledger, (workers, executor, threads), clock, progress):
            pass
        return ledger.solutions


def _outcomes(
    job: Job,
    ledger: Ledger,
    pool_options: tuple[int | None, Any, bool],
    clock: Clock,
    progress: Progress | None,
) -> Generator[Outcome, None, None]:
    done = -1

    def report() -> None:
        nonlocal done
        # Progress rises with each outcome, even one whose share is lost in rounding.
        before, done = done, min(max(round((1 - ledger.left) * WHOLE), done + 1), WHOLE - 1)
        if progress is not None and done > before:
            progress(done, WHOLE)

    with open_pool(*pool_options) as pool:
        driver = Driver(job, ledger, pool, clock)
        try:
            report()
            for outcome in driver.run():
                report()
                yield outcome
        finally:
            driver.stop()
    if progress is not None:
        progress(WHOLE, WHOLE)
