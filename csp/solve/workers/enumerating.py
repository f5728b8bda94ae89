"""Counting and listing a problem's solutions as jobs for `csp.parallel`."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import closing
from typing import Any

from csp import parallel
from csp._override import override
from csp.build.problem import Problem
from csp.build.snapshot import Snapshot
from csp.engine.clock import Clock
from csp.search.enumeration import assignment
from csp.search.loop import Outcome
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solution
from csp.solve.run import EnumerationRun
from csp.solve.units import Explorer, Unit
from csp.solve.workers.job import ProblemJob, allow, driver_arguments

MOST_VALUES = 50_000  # in all the solutions that a worker sends at once


class EnumerationJob(ProblemJob):
    sends_solutions = False  # or else only their number

    @override
    def start(self) -> EnumerationWorker:
        return EnumerationWorker(self)


class CheckpointedCount(EnumerationJob):
    def __init__(self, model: Snapshot, options: Options, clock: Clock) -> None:
        from csp.checkpoint.descriptions import fingerprint

        super().__init__(model, options, clock)
        self.used_settings: dict[str, str] = {}
        # The fingerprint is taken before any build, since that runs the user's code, which may
        # change the user's objects.
        self.digest = fingerprint(model, self.used_settings)

    @override
    def fingerprint(self) -> str:
        return f"model, units 1: {self.digest}"

    @override
    def settings(self) -> dict[str, str]:
        return self.used_settings


class EnumerationWorker(parallel.Worker):
    def __init__(self, job: EnumerationJob) -> None:
        self.run = run = EnumerationRun(job.problem, job.options, job.new_monitor())
        self.sends_solutions = job.sends_solutions
        self.explorer = Explorer(run.search, run.enumeration, run.shown)

    @override
    def work(self, unit: Unit, seconds: float, news: Any) -> parallel.Outcome:
        run, size = self.run, self.run.problem.size
        allow(run.monitor.clock, news)
        before = run.statistics()
        found: list[tuple[int, ...]] = []

        def advance(steps: int) -> Outcome:
            if not self.sends_solutions:
                return run.enumeration.skip(steps)
            last = run.search.failures + steps
            for _ in range(steps):
                outcome = run.enumeration.run(last - run.search.failures)
                if outcome is not Outcome.SOLUTION:
                    return outcome
                found.append(assignment(run.store, size))
                if len(found) * size >= MOST_VALUES:
                    return outcome
            return Outcome.LIMIT

        rest = self.explorer.explore(unit, seconds, advance)
        spent = run.statistics().since(before)._replace(restarts=0)  # starting a unit is none
        return parallel.Outcome(spent.solutions, rest, (found, spent))


def count_in_units(
    model: Snapshot, options: Options, monitor: Monitor, checkpoint: str | os.PathLike[str] | None
) -> int:
    kind = EnumerationJob if checkpoint is None else CheckpointedCount
    job = kind(model, options, monitor.clock)
    if options.is_parallel:
        job.start()  # a faulty model is reported before any worker starts or any file is made
    return parallel.count(job, checkpoint=checkpoint, **driver_arguments(options, monitor))


def list_on_workers(
    problem: Problem, options: Options, monitor: Monitor, limit: int | None
) -> Generator[Solution, None, None]:
    job = EnumerationJob(problem, options, monitor.clock)
    job.sends_solutions = True
    codes, listed = job.start().run.built.codes, 0
    if limit == 0:
        return
    with closing(parallel.outcomes(job, **driver_arguments(options, monitor))) as outcomes:
        for outcome in outcomes:
            found, spent = outcome.found
            monitor.add_up(spent)
            for values in found:
                yield Solution(codes, values)
                if (listed := listed + 1) == limit:
                    return
