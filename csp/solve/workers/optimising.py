"""Solving on several workers, which share their solutions and bounds."""

from __future__ import annotations

import operator
import os
import time
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from csp import parallel
from csp._override import override
from csp.engine.errors import ModelError
from csp.search.enumeration import assignment
from csp.search.loop import Outcome
from csp.search.portfolio.optimiser import News
from csp.solve.optimise import Finding, Solving, new_optimiser
from csp.solve.results import Solution, Statistics
from csp.solve.run import Run
from csp.solve.workers.enumerating import ModelJob, allow
from csp.solve.workers.units import Explorer, Unit

if TYPE_CHECKING:
    from csp.build.problem import Problem
    from csp.engine.clock import Latch
    from csp.search.config import SearchConfig
    from csp.solve.options import Options


class Duty(NamedTuple):
    """How a worker divides its time. What its portfolio does not take goes to units of the tree."""

    portfolio_share: float
    emphasis: float  # on the members that look for solutions, against those that prove


HEAD_START = 1.5  # seconds
DIVIDING = Duty(0.2, 1.0)
DUTIES = (Duty(1.0, 0.2), Duty(0.8, 20.0), DIVIDING)  # in turn, when optimising freely


class Bulletin(NamedTuple):
    """What the driver tells a worker with each task."""

    seconds_left: float | None
    best: list[int] | None
    lower_bound: int | None
    workers: tuple[int, ...]  # their identities, in the order in which they were first heard of


class Dispatch(NamedTuple):
    """What a worker tells the driver."""

    worker: int
    solution: list[int] | None
    is_proved: bool
    lower_bound: int | None
    finder: str
    spent: Statistics


class SolvingJob(ModelJob):
    def __init__(self, problem: Problem, options: Options, config: SearchConfig) -> None:
        super().__init__(problem, options)
        self.config = config
        self.best: list[int] | None = None
        self.lower_bound: int | None = None
        self.workers: dict[int, None] = {}
        self.layout: list[tuple[int, int]] | None = None

    @override
    def start(self) -> SolvingWorker:
        return SolvingWorker(self)

    @override
    def news(self) -> Any:
        return Bulletin(super().news(), self.best, self.lower_bound, tuple(self.workers))


class SolvingWorker(parallel.Worker):
    """The units divide one tree among all workers. Besides, each has a portfolio for the whole
    problem, and a proof from either is good."""

    def __init__(self, job: SolvingJob, stop: Latch | None = None) -> None:
        options, config = job.options.for_worker(), job.config
        options.clock.stop = stop
        self.run = run = Run(job.problem, options, config)
        self.optimiser = new_optimiser(run)
        self.identity = int.from_bytes(os.urandom(7))
        run.builder.random.seed(self.identity)  # each looks somewhere else
        self.layout = [(x.base, x.top) for x in run.store.vars]
        if job.layout not in (None, self.layout):
            raise ModelError("a constraint made different auxiliary variables on different workers")
        self.explorer = Explorer(run.search, self.optimiser.strategy, list(run.store.vars))
        self.has_duties = job.problem.has_objective and config.probes_objective
        # The seconds that the portfolio is owed. Without restarts it would never hand over.
        self.owed = 0.0 if config.has_restarts() else -float("inf")
        self.solution: list[int] | None = None
        self.finder = ""

    @override
    def work(self, unit: Unit, seconds: float, news: Bulletin) -> parallel.Outcome:
        run, optimiser, began = self.run, self.optimiser, time.monotonic()
        allow(run.options.clock, news.seconds_left)
        optimiser.take_in(news.best, news.lower_bound)
        duty = DIVIDING
        if self.has_duties and self.identity in news.workers:
            duty = DUTIES[news.workers.index(self.identity) % len(DUTIES)]
        before, self.solution = run.statistics(), None
        if self.owed >= 0 or optimiser.is_midway:
            optimiser.emphasise_solutions(duty.emphasis)
            self.take_turns(began + seconds)
            self.owed -= time.monotonic() - began
            rest, restarts = (
                [parallel.Piece(unit, 1.0)],
                run.statistics().restarts - before.restarts,
            )
        else:
            self.finder, restarts = "search", 0  # starting a unit is not a restart
            is_open = optimiser.lend_search()
            rest = self.explorer.explore(unit, seconds, self.advance) if is_open else []
        self.owed += duty.portfolio_share * (time.monotonic() - began) + 1e-4
        if optimiser.best and optimiser.best != news.best:
            # What was ruled out rests on this solution, and outcomes may arrive in any order.
            self.solution = optimiser.best
        spent = Statistics(*map(operator.sub, run.statistics(), before))
        spent = spent._replace(max_depth=run.search.max_depth, restarts=restarts)
        facts = self.solution, optimiser.is_proved, optimiser.lower_bound, self.finder, spent
        return parallel.Outcome(spent.solutions, rest, Dispatch(self.identity, *facts))

    def take_turns(self, end: float) -> None:
        while True:
            news = self.optimiser.turn()
            if news is News.SOLUTION:
                self.solution = self.values()
            if news is News.SOLUTION or (news is News.BOUND and self.solution is None):
                self.finder = self.optimiser.finder
            is_satisfied = self.solution is not None and self.run.search.objective is None
            if news is News.PROOF or is_satisfied or time.monotonic() >= end:
                return

    def advance(self, failures: int) -> Outcome:
        outcome = self.run.search.run(failures)
        if outcome is Outcome.SOLUTION:
            self.solution = self.values()
            self.optimiser.take_in(self.solution, None)
        return outcome

    def values(self) -> list[int]:
        return list(assignment(self.run.store, len(self.run.store.vars)))


class SpreadSolving(Solving):
    @override
    def findings(self) -> Generator[Finding, None, None]:
        job = SolvingJob(self.problem, self.options, self.config)
        local = SolvingWorker(job, self.options.clock.stop)
        job.layout, objective = local.layout, local.run.search.objective
        if local.has_duties and local.owed >= 0 and self.options.executor is None:
            yield from self.head_start(local, job)
            if local.optimiser.is_proved:
                return
        with closing(parallel.outcomes(job, **self.options.spreading())) as outcomes:
            for outcome in outcomes:
                worker, values, is_proved, lower_bound, finder, spent = outcome.found
                job.workers[worker] = None
                self.add_up(spent)
                if lower_bound is not None and (
                    job.lower_bound is None or lower_bound > job.lower_bound
                ):
                    job.lower_bound = lower_bound
                solution = None
                if values is not None and objective is None:
                    solution = self.decoded(local.run, values, None)
                elif values is not None and objective is not None:
                    cost = values[objective.index]
                    if job.best is None or cost < job.best[objective.index]:
                        job.best, solution = values, self.decoded(local.run, values, cost)
                yield Finding(solution, lower_bound, finder)
                if is_proved:
                    return

    def head_start(self, local: SolvingWorker, job: SolvingJob) -> Generator[Finding, None, None]:
        """Many optima are proved in less time than it takes to start processes."""
        optimiser, run = local.optimiser, local.run
        allow(run.options.clock, self.options.clock.left())
        end = time.monotonic() + HEAD_START
        try:
            while time.monotonic() < end and (news := optimiser.turn()) is not News.PROOF:
                solution = None
                if news is News.SOLUTION:
                    job.best = optimiser.best
                    solution = self.decoded(run, optimiser.best, run.search.bound + 1)
                job.lower_bound = optimiser.lower_bound
                yield Finding(solution, job.lower_bound, optimiser.finder)
        finally:
            self.add_up(run.statistics())

    def decoded(self, run: Run, values: list[int], cost: int | None) -> Solution:
        objective = None if cost is None else self.problem.objective_at(cost)
        return Solution(run.codes, tuple(values[: self.problem.size]), objective)
