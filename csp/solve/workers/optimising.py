"""Optimising on several workers, which share their solutions and bounds through the driver."""

from __future__ import annotations

import os
import time
from contextlib import closing
from typing import Any, NamedTuple

from csp import parallel
from csp._override import override
from csp.build.problem import Problem
from csp.engine.clock import Clock
from csp.engine.errors import ModelError
from csp.search.loop import Outcome
from csp.search.portfolio.rounds import values_in
from csp.solve.findings import PROOF, Finding, Findings
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.portfolio_run import PortfolioRun
from csp.solve.results import Solution, Statistics
from csp.solve.units import Explorer, Unit
from csp.solve.workers.job import ProblemJob, allow, driver_arguments


class Role(NamedTuple):
    """How a worker divides its time. What its portfolio does not take goes to units of the tree."""

    portfolio_share: float
    emphasis: float  # on the members that look for solutions, against those that prove


HEAD_START = 1.5  # seconds that the driver searches alone, since starting processes takes time
DIVIDING = Role(0.2, 1.0)
ROLES = (Role(1.0, 0.2), Role(0.8, 20.0), DIVIDING)  # dealt out in turn, if there is no brancher


class SharedState(NamedTuple):
    """What the driver tells a worker with each task."""

    seconds_left: float | None
    incumbent: list[int] | None  # a value for each of the store's variables
    lower_bound: int | None
    workers: tuple[int, ...]  # their identities, in the order in which they first reported


class Report(NamedTuple):
    """What a worker tells the driver after each task."""

    worker: int
    values: list[int] | None  # of all the store's variables, in its best solution
    is_proved: bool
    lower_bound: int | None
    finder: str
    spent: Statistics


class OptimisationJob(ProblemJob):
    def __init__(self, problem: Problem, options: Options, clock: Clock) -> None:
        super().__init__(problem, options, clock)
        self.incumbent: list[int] | None = None
        self.lower_bound: int | None = None
        self.workers: dict[int, None] = {}
        self.layout: list[tuple[int, int]] = []  # of the driver's store; see `layout_of`

    @override
    def start(self) -> OptimisationWorker:
        return OptimisationWorker(self)

    @override
    def news(self) -> Any:
        return SharedState(super().news(), self.incumbent, self.lower_bound, tuple(self.workers))

    def take_bound(self, bound: int | None) -> None:
        if bound is not None and (self.lower_bound is None or bound > self.lower_bound):
            self.lower_bound = bound


class OptimisationWorker(parallel.Worker):
    """The units divide one tree among all workers. Besides, each has a portfolio for the whole
    problem, and a proof from either is good."""

    def __init__(self, job: OptimisationJob) -> None:
        self.run = run = PortfolioRun(job.problem, job.options, job.new_monitor())
        if layout_of(run) != job.layout:
            raise ModelError("a constraint made different auxiliary variables on different workers")
        self.identity = int.from_bytes(os.urandom(7))
        run.built.random.seed(self.identity)  # so that each worker searches somewhere else
        self.explorer = Explorer(run.search, run.optimiser.strategy, list(run.store.vars))
        # The seconds that the portfolio is owed. Without restarts it would never give up its turn.
        self.owed = 0.0 if run.config.has_restarts() else -float("inf")
        self.values: list[int] | None = None  # of a solution that this task has found
        self.finder = ""

    @override
    def work(self, unit: Unit, seconds: float, news: SharedState) -> parallel.Outcome:
        run, optimiser, began = self.run, self.run.optimiser, time.monotonic()
        allow(run.monitor.clock, news.seconds_left)
        optimiser.take_in(news.incumbent, news.lower_bound)
        role = DIVIDING
        if has_roles(run) and self.identity in news.workers:
            role = ROLES[news.workers.index(self.identity) % len(ROLES)]
        before, self.values = run.statistics(), None
        if is_portfolios_turn := self.owed >= 0 or optimiser.is_midway:
            optimiser.emphasise_solutions(role.emphasis)
            self.run_portfolio(began + seconds)
            self.owed -= time.monotonic() - began
            rest = [parallel.Piece(unit, 1.0)]
        else:
            self.finder = "search"
            is_open = optimiser.lend_search()
            rest = self.explorer.explore(unit, seconds, self.advance) if is_open else []
        self.owed += role.portfolio_share * (time.monotonic() - began) + 1e-4
        if optimiser.best and optimiser.best != news.incumbent:
            # This task ruled out all that is no better than the worker's best solution. The report
            # that first told of that solution may reach the driver later, so it is sent again.
            self.values = optimiser.best
        spent = run.statistics().since(before)
        spent = spent if is_portfolios_turn else spent._replace(restarts=0)
        facts = self.values, optimiser.is_proved, optimiser.lower_bound, self.finder, spent
        return parallel.Outcome(spent.solutions, rest, Report(self.identity, *facts))

    def run_portfolio(self, end: float) -> None:
        while (finding := self.run.turn()) is not PROOF:
            if finding is not None and finding.solution is not None:
                self.values, self.finder = values_in(self.run.store), finding.finder
                if finding.cost is None:
                    return
            elif finding is not None and self.values is None:
                self.finder = finding.finder
            if time.monotonic() >= end:
                return

    def advance(self, failures: int) -> Outcome:
        """For `Explorer.explore`. A solution ends the task, so that the others hear of it."""
        outcome = self.run.search.run(failures)
        if outcome is Outcome.SOLUTION:
            self.values = values_in(self.run.store)
            self.run.optimiser.take_in(self.values, None)
        return outcome


def layout_of(run: PortfolioRun) -> list[tuple[int, int]]:
    """Stores can exchange solutions only if they have the same variables, in the same order."""
    return [(x.base, x.top) for x in run.store.vars]


def has_roles(run: PortfolioRun) -> bool:
    return run.problem.has_objective and run.options.brancher is None


def search_on_workers(problem: Problem, options: Options, monitor: Monitor) -> Findings:
    job = OptimisationJob(problem, options, monitor.clock)
    local = PortfolioRun(problem, job.options, Monitor(monitor.clock))
    job.layout, objective = layout_of(local), local.search.objective
    if has_roles(local) and local.config.has_restarts() and options.executor is None:
        yield from _head_start(local, job, monitor)
    with closing(parallel.outcomes(job, **driver_arguments(options, monitor))) as outcomes:
        for outcome in outcomes:
            worker, values, is_proved, lower_bound, finder, spent = outcome.found
            job.workers[worker] = None
            job.take_bound(lower_bound)
            monitor.add_up(spent)
            solution = cost = None
            if values is not None:
                solution = Solution(local.built.codes, tuple(values[: problem.size]))
            if values is not None and objective is not None:
                cost = values[objective.index]
                if job.incumbent is None or cost < job.incumbent[objective.index]:
                    job.incumbent = values
            yield Finding(solution, cost, job.lower_bound, finder)
            if is_proved:
                break
    yield PROOF


def _head_start(local: PortfolioRun, job: OptimisationJob, monitor: Monitor) -> Findings:
    end = time.monotonic() + HEAD_START
    try:
        while time.monotonic() < end:
            if (finding := local.turn()) is not None:
                if finding.solution is not None:
                    job.incumbent = values_in(local.store)
                job.take_bound(finding.lower_bound)
                yield finding
    finally:
        monitor.add_up(local.statistics())
