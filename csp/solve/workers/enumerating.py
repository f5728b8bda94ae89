"""Counting and listing a problem's solutions as jobs for `csp.parallel`."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from csp import parallel
from csp._override import override
from csp.search.enumeration import assignment
from csp.search.loop import Outcome
from csp.solve import enumerate as enumerating
from csp.solve.results import Solution
from csp.solve.workers.units import Explorer, Unit

if TYPE_CHECKING:
    from csp.build.problem import Problem
    from csp.build.snapshot import Snapshot
    from csp.engine.clock import Clock
    from csp.solve.options import Options

MOST_VALUES = 50_000  # in the solutions of one outcome


class ModelJob(parallel.Job):
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem = problem
        self.options = options.for_worker()
        self.options.clock.started = options.clock.started

    @override
    def split(self) -> list[parallel.Piece]:
        return [parallel.Piece([], 1.0)]

    @override
    def news(self) -> Any:
        return self.options.clock.left()


def allow(clock: Clock, seconds: float | None) -> None:
    """Give a worker the time that the driver had left, for a propagation that does not end."""
    clock.time_limit = None if seconds is None else clock.elapsed() + seconds


class ListingJob(ModelJob):
    def __init__(self, problem: Problem, options: Options, *, collects: bool) -> None:
        super().__init__(problem, options)
        self.collects = collects

    @override
    def start(self) -> parallel.Worker:
        return Lister(self)


class SavedCount(ListingJob):
    def __init__(self, model: Snapshot, options: Options) -> None:
        from csp.checkpoint.descriptions import fingerprint

        super().__init__(model, options, collects=False)
        self.used_settings: dict[str, str] = {}
        # Now, before building runs users' code, which may change their objects.
        self.digest = fingerprint(model, self.used_settings)

    @override
    def fingerprint(self) -> str:
        return f"model, units 1: {self.digest}"

    @override
    def settings(self) -> dict[str, str]:
        return self.used_settings


class Lister(parallel.Worker):
    def __init__(self, job: ListingJob) -> None:
        self.run = run = enumerating.new_run(job.problem, job.options.for_worker())
        self.collects = job.collects
        self.each = enumerating.enumeration(run)
        self.explorer = Explorer(run.search, self.each, job.problem.shown(run.builder))

    @override
    def work(self, unit: Unit, seconds: float, news: Any) -> parallel.Outcome:
        run, size = self.run, self.run.problem.size
        allow(run.options.clock, news)
        before = run.search.solutions
        found: list[tuple[int, ...]] = []

        def advance(steps: int) -> Outcome:
            if not self.collects:
                return self.each.skip(steps)
            last = run.search.failures + steps
            for _ in range(steps):
                outcome = self.each.run(last - run.search.failures)
                if outcome is not Outcome.SOLUTION:
                    return outcome
                found.append(assignment(run.store, size))
                if len(found) * size >= MOST_VALUES:
                    return outcome
            return Outcome.LIMIT

        rest = self.explorer.explore(unit, seconds, advance)
        return parallel.Outcome(run.search.solutions - before, rest, found)


def count(model: Snapshot, options: Options, checkpoint: str | os.PathLike[str] | None) -> int:
    job = (
        ListingJob(model, options, collects=False)
        if checkpoint is None
        else SavedCount(model, options)
    )
    if options.is_spread():
        job.start()  # a faulty model is reported before any worker starts or any file is made
    return parallel.count(job, checkpoint=checkpoint, **options.spreading())


def solutions(
    problem: Problem, options: Options, limit: int | None
) -> Generator[Solution, None, None]:
    job = ListingJob(problem, options, collects=True)
    codes = Lister(job).run.codes
    if limit == 0:
        return
    with closing(parallel.outcomes(job, **options.spreading())) as outcomes:
        found = (each for outcome in outcomes for each in outcome.found)
        for number, values in enumerate(found, start=1):
            yield Solution(codes, values, None)
            if number == limit:
                return
