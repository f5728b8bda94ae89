"""Counting, listing and solving a problem as jobs for `csp.parallel`."""

from __future__ import annotations

import copy
import operator
import os
from collections.abc import Generator
from contextlib import closing
from typing import Any

from csp import parallel
from csp.engine.clock import Clock
from csp.engine.errors import ModelError
from csp.model import listing, solving
from csp.model.options import Options
from csp.model.problem import Problem
from csp.model.results import Result, Solution, Statistics, Status
from csp.model.run import Run
from csp.model.units import Explorer, Unit
from csp.parallel.driver import WHOLE
from csp.search.enumeration import assignment
from csp.search.optimising.optimiser import ROUND_FAILURES, Schedule

MOST_VALUES = 50_000  # in the solutions of one outcome


class ModelJob(parallel.Job):
    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem = problem
        self.brancher, self.seed, self.learn = options.brancher, options.seed, options.learn
        self.clock = copy.copy(options.clock)

    def split(self) -> list[parallel.Piece]:
        return [parallel.Piece([], 1.0)]

    def news(self) -> Any:
        return self.clock.left()

    def new_run(self, seed: int | None) -> Run:
        time_limit = self.clock.time_limit
        options = Options(self.brancher, time_limit=time_limit, seed=seed, learn=self.learn)
        return Run(self.problem, options)


def allow(clock: Clock, seconds: float | None) -> None:
    """Give a worker the time that the driver had left, for a propagation that does not end."""
    clock.time_limit = None if seconds is None else clock.elapsed() + seconds


class ListingJob(ModelJob):
    def __init__(
        self, problem: Problem, options: Options, over: listing.Projection, collects: bool
    ) -> None:
        super().__init__(problem, options)
        self.over, self.collects = over, collects
        self.identity = ""

    def start(self) -> parallel.Worker:
        return Lister(self)

    def fingerprint(self) -> str:
        from csp.model.fingerprint.descriptions import fingerprint

        self.identity = self.identity or fingerprint(self.problem, self.over)
        return f"model, units 1: {self.identity}"


class Lister(parallel.Worker):
    def __init__(self, job: ListingJob) -> None:
        self.run = run = job.new_run(job.seed)
        self.collects = job.collects
        self.each = listing.enumeration(run, job.over, splittable=True)
        self.explorer = Explorer(run.search, self.each, listing.shown_variables(run, job.over))

    def work(self, unit: Unit, seconds: float, news: Any) -> parallel.Outcome:
        run, size = self.run, len(self.run.problem.variables)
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


def count(
    problem: Problem,
    options: Options,
    over: listing.Projection,
    checkpoint: str | os.PathLike[str] | None,
) -> int:
    job = ListingJob(problem, options, over, collects=False)
    if checkpoint is not None:
        job.fingerprint()  # before building runs users' code, which may change their objects
    if options.leaves_the_process():
        job.start()  # a faulty model is reported before any worker starts or any file is made
    return parallel.count(job, checkpoint=checkpoint, **options.spreading())


def solutions(
    problem: Problem, options: Options, over: listing.Projection, limit: int | None
) -> Generator[Solution, None, None]:
    job = ListingJob(problem, options, over, collects=True)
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
    def __init__(self, problem: Problem, options: Options, restarts: bool, lns: bool) -> None:
        super().__init__(problem, options)
        self.restarts, self.lns = restarts, lns
        self.best: list[int] | None = None
        self.layout: list[tuple[int, int]] | None = None

    def start(self) -> Optimiser:
        return Optimiser(self)

    def news(self) -> Any:
        return super().news(), self.best


class Optimiser(parallel.Worker):
    """Units alone would lose what restarts and neighbourhoods find, so now and then the worker
    spends one short round of those on the whole problem. Any proof from that is good too."""

    def __init__(self, job: SolvingJob) -> None:
        self.run = run = job.new_run(job.seed)
        self.solver = solving.new_solver(run, Schedule(3 * ROUND_FAILURES), job.lns)
        run.builder.random.seed(int.from_bytes(os.urandom(7)))  # each looks somewhere else
        self.layout = [(x.base, x.top) for x in run.store.vars]
        if job.layout not in (None, self.layout):
            raise ModelError("a constraint made different helper variables on different workers")
        self.explorer = Explorer(run.search, self.solver.strategy, list(run.store.vars))
        self.next_round = 0.0 if job.restarts else float("inf")

    def work(self, unit: Unit, seconds: float, news: Any) -> parallel.Outcome:
        run, solver, clock = self.run, self.solver, self.run.options.clock
        allow(clock, news[0])
        if news[1] is not None:
            solver.adopt(news[1])
        before = run.statistics()
        found: list[list[int]] = []
        is_proved = False

        def advance(most: int) -> bool:
            if not run.search.next_solution():
                return True
            found.append(list(assignment(run.store, len(run.store.vars))))
            solver.adopt(found[-1])
            return False  # the others should hear of it

        if (started := clock.elapsed()) >= self.next_round:
            if solver.improve(True):
                found.append(list(assignment(run.store, len(run.store.vars))))
            else:
                is_proved = run.search.is_exhausted()
                self.next_round = clock.elapsed() + 4 * (clock.elapsed() - started)
            solver.resumable = False
        if found or is_proved:
            rest = [parallel.Piece(unit, 1.0)]
        else:
            rest = self.explorer.explore(unit, seconds, advance)
        if solver.best and solver.best != news[1]:
            # What was ruled out rests on this solution, and outcomes may arrive in any order.
            found = [solver.best]
        spent = Statistics(*map(operator.sub, run.statistics(), before))
        spent = spent._replace(max_depth=run.search.max_depth)
        return parallel.Outcome(spent.solutions, rest, (found, is_proved, spent))


class SpreadSolving(solving.Solving):
    def result(self, on_solution: solving.Callback | None = None) -> Result:
        result = super().result(on_solution)
        unfinished = Status.UNKNOWN if self.problem.cost is None else Status.SATISFIED
        if self.options.progress is not None and result.status not in (Status.UNKNOWN, unfinished):
            self.options.progress(WHOLE, WHOLE)  # the answer may come with units still to do
        return result

    def improvements(self) -> Generator[Solution, None, None]:
        job = SolvingJob(self.problem, self.options, self.restarts is not False, self.lns)
        model = job.start()
        job.layout, objective = model.layout, model.run.search.objective
        size, sign = len(self.problem.variables), self.problem.sign
        with closing(parallel.outcomes(job, **self.options.spreading())) as outcomes:
            for outcome in outcomes:
                found, is_proved, spent = outcome.found
                deepest = max(self.spent.max_depth, spent.max_depth)
                self.spent = Statistics(*map(operator.add, self.spent, spent))
                self.spent = self.spent._replace(max_depth=deepest)
                for values in found:
                    if objective is None:
                        yield Solution(model.run.codes, tuple(values[:size]), None)
                    elif job.best is None or values[objective.index] < job.best[objective.index]:
                        job.best, cost = values, values[objective.index]
                        yield Solution(model.run.codes, tuple(values[:size]), sign * cost)
                if is_proved:
                    return
