"""Counting, listing and solving a problem as jobs for `csp.parallel`."""

from __future__ import annotations

import operator
import os
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from csp import parallel
from csp._override import override
from csp.engine.errors import ModelError
from csp.model import enumerating, solving
from csp.model.results import Solution, Statistics
from csp.model.run import Run
from csp.model.units import Explorer, Unit
from csp.search.enumeration import assignment
from csp.search.restarts import Restarts

if TYPE_CHECKING:
    from csp.engine.clock import Clock, Latch
    from csp.model.options import Options
    from csp.model.problem import Problem
    from csp.model.snapshot import Snapshot
    from csp.search.config import SearchConfig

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
    def __init__(
        self, problem: Problem, options: Options, *, collects: bool, identity: str = ""
    ) -> None:
        super().__init__(problem, options)
        self.collects, self.identity = collects, identity

    @override
    def start(self) -> parallel.Worker:
        return Lister(self)

    @override
    def fingerprint(self) -> str:
        return f"model, units 1: {self.identity}"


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

        def advance(most: int) -> bool:
            if not self.collects:
                self.each.count(most)
                return True
            for _ in range(most):
                if not self.each.advance():
                    break
                found.append(assignment(run.store, size))
                if len(found) * size >= MOST_VALUES:
                    return False
            return True

        rest = self.explorer.explore(unit, seconds, advance)
        return parallel.Outcome(run.search.solutions - before, rest, found)


def count(model: Snapshot, options: Options, checkpoint: str | os.PathLike[str] | None) -> int:
    identity = ""
    if checkpoint is not None:  # before building runs users' code, which may change their objects
        from csp.model.fingerprint.descriptions import fingerprint

        identity = fingerprint(model)
    job = ListingJob(model, options, collects=False, identity=identity)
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


class SolvingJob(ModelJob):
    def __init__(self, problem: Problem, options: Options, config: SearchConfig) -> None:
        super().__init__(problem, options)
        self.config = config
        self.best: list[int] | None = None
        self.layout: list[tuple[int, int]] | None = None

    @override
    def start(self) -> SolvingWorker:
        return SolvingWorker(self)

    @override
    def news(self) -> Any:
        return super().news(), self.best


class SolvingWorker(parallel.Worker):
    """Units alone would lose what restarts and neighbourhoods find, so now and then the worker
    spends one short round of those on the whole problem. Any proof from that is good too."""

    def __init__(self, job: SolvingJob, stop: Latch | None = None) -> None:
        options = job.options.for_worker()
        options.clock.stop = stop
        self.run = run = Run(job.problem, options, job.config)
        self.optimiser = solving.new_optimiser(run)
        run.builder.random.seed(int.from_bytes(os.urandom(7)))  # each looks somewhere else
        self.layout = [(x.base, x.top) for x in run.store.vars]
        if job.layout not in (None, self.layout):
            raise ModelError("a constraint made different auxiliary variables on different workers")
        self.explorer = Explorer(run.search, self.optimiser.strategy, list(run.store.vars))
        has_restarts = job.config.restarts.unit != Restarts().unit
        self.next_round = 0.0 if has_restarts else float("inf")

    @override
    def work(self, unit: Unit, seconds: float, news: Any) -> parallel.Outcome:
        run, optimiser, clock = self.run, self.optimiser, self.run.options.clock
        allow(clock, news[0])
        if news[1] is not None:
            optimiser.adopt(news[1])
        before = run.statistics()
        found: list[list[int]] = []
        is_proved = False

        def advance(most: int) -> bool:
            if not run.search.next_solution():
                return True
            found.append(list(assignment(run.store, len(run.store.vars))))
            optimiser.adopt(found[-1])
            return False  # the others should hear of it

        if (started := clock.elapsed()) >= self.next_round:
            if optimiser.improve(True):
                found.append(list(assignment(run.store, len(run.store.vars))))
            else:
                is_proved = run.search.is_exhausted()
                self.next_round = clock.elapsed() + 4 * (clock.elapsed() - started)
            optimiser.resumable = False
        restarts = run.statistics().restarts - before.restarts  # starting a unit is not one
        if found or is_proved:
            rest = [parallel.Piece(unit, 1.0)]
        else:
            rest = self.explorer.explore(unit, seconds, advance)
        if optimiser.best and optimiser.best != news[1]:
            # What was ruled out rests on this solution, and outcomes may arrive in any order.
            found = [optimiser.best]
        spent = Statistics(*map(operator.sub, run.statistics(), before))
        spent = spent._replace(max_depth=run.search.max_depth, restarts=restarts)
        proved = (optimiser.lower_bound, optimiser.finder)
        return parallel.Outcome(spent.solutions, rest, (found, is_proved, spent, *proved))


class SpreadSolving(solving.Solving):
    @override
    def findings(self) -> Generator[solving.Finding, None, None]:
        job = SolvingJob(self.problem, self.options, self.config)
        model = SolvingWorker(job, self.options.clock.stop)
        job.layout, objective = model.layout, model.run.search.objective
        codes, size = model.run.codes, self.problem.size
        with closing(parallel.outcomes(job, **self.options.spreading())) as outcomes:
            for outcome in outcomes:
                found, is_proved, spent, lower_bound, finder = outcome.found
                deepest = max(self.spent.max_depth, spent.max_depth)
                self.spent = Statistics(*map(operator.add, self.spent, spent))
                self.spent = self.spent._replace(max_depth=deepest)
                for values in found:
                    if objective is None:
                        solution = Solution(codes, tuple(values[:size]), None)
                        yield solving.Finding(solution, None, finder)
                    elif job.best is None or values[objective.index] < job.best[objective.index]:
                        job.best = values
                        value = self.problem.objective_at(values[objective.index])
                        solution = Solution(codes, tuple(values[:size]), value)
                        yield solving.Finding(solution, lower_bound, finder)
                if is_proved:
                    return
                yield solving.Finding(None, lower_bound, finder)
