"""A series of searches on one model, which together find several solutions.

The *leader* proves one optimum after the other, each among the solutions that are still left.
On a hard model it would still be at the first when time runs out. So a part of the work goes to
*scouts*, which look further ahead and prove nothing.
"""

from collections.abc import Generator, Hashable, Iterable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from csp.build.objectives import Objectives, Scale, definedness
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.engine.clock import Clock
from csp.engine.errors import LimitReached, OutOfRange
from csp.expressions.variables import Var
from csp.solve.assumptions.incremental_store import IncrementalStore
from csp.solve.assumptions.optimising import short_try
from csp.solve.assumptions.query import Query
from csp.solve.findings import PROOF, Findings, Incumbent
from csp.solve.monitor import Monitor
from csp.solve.optimise import optimise, search_anew
from csp.solve.options import Options
from csp.solve.portfolio_run import LookingAhead, PortfolioRun
from csp.solve.results import Solution, Solutions, Status
from csp.tuning import TUNING


class Entry(NamedTuple):
    """A solution, with what it is ranked and told apart by."""

    costs: tuple[int, ...]  # one for each stage of the objective, as a search sees it
    true_costs: tuple[Any, ...]  # the same, or a little more in a stage whose weights are rounded
    shown: tuple[Any, ...]  # the values of `over`, or of all variables
    solution: Solution

    def to_match(self, place: int, scale: Scale) -> int:
        """The highest cost, as a search sees it, of a solution that is as good in that stage."""
        return int((self.true_costs[place] + scale.noise(self.true_costs[place])) // 1)

    def to_beat(self, place: int, scale: Scale) -> int:
        """The same for one that is better, by more than a negligible part."""
        cost, true_cost = self.costs[place], self.true_costs[place]
        return cost - 1 if scale.is_tie(true_cost, cost) else int(true_cost // 1)


def by_true_costs(entry: Entry) -> tuple[Any, ...]:
    return entry.true_costs


class Series:
    """A subclass says which searches there are, and keeps what they find."""

    head_start = TUNING.several.head_start

    def __init__(self, model: Snapshot, options: Options, monitor: Monitor) -> None:
        self.model, self.options, self.hooks = model, options, monitor.hooks
        self.clock = self.leaders_clock = monitor.clock
        if options.is_parallel and (left := self.clock.left()) is not None:
            # Workers take no turns with the scouts, so those get the last part of the time.
            seconds = max(self.head_start, TUNING.several.workers_fraction) * left
            self.leaders_clock = Clock(seconds, self.clock.stop)
        self.stages = model.objectives.stages()
        self.scales = [stage.scale for stage in self.stages]
        # Rounding may split a tie in one stage, which the next should have decided.
        self.may_split_ties = any(scale.rounding for scale in self.scales[:-1])
        self.rules = [*model.rules, *definedness(self.stages)]
        self.proved: list[Entry] = []  # the leader's optima
        self.incremental: IncrementalStore | None = None  # it keeps its nogoods for all of those
        self.least: int | None = None  # that the first stage can cost from now on
        self.has_ended = False  # by itself, and not at a limit
        self.has_gap = False  # rounded weights have left a doubt
        self.has_solution = False
        self.credit = -TUNING.several.delay  # the work that the scouts are owed
        self.scouting = self.scouts()

    def lead(self) -> None:
        """Search until the answer is proved."""
        raise NotImplementedError

    def scouts(self) -> Generator[float, None, None]:
        """Search ahead of the leader, a little at a time. It yields the work of each step."""
        raise NotImplementedError

    def scouts_factor(self) -> float:
        """The scouts' work for each unit of the leader's."""
        raise NotImplementedError

    def keep(self, entry: Entry) -> None:
        """Take in a solution that any of the searches has found."""
        raise NotImplementedError

    def answer(self) -> list[Entry]:
        """From the solutions so far."""
        raise NotImplementedError

    def run(self) -> Solutions:
        try:
            try:
                self.lead()
                self.has_ended = True
            except LimitReached:
                if not self.leaders_clock.has_expired():
                    raise
                while not self.clock.has_expired() and next(self.scouting, None) is not None:
                    pass
        except LimitReached:
            if not self.clock.has_expired():
                raise  # it came from a search inside the user's own code
        except KeyboardInterrupt:
            pass
        finally:
            self.scouting.close()
        entries = self.answer()
        if not self.may_split_ties:  # those that count as equal were found in any order
            entries.sort(key=by_true_costs)
        solutions = [each.solution for each in entries]
        return Solutions(solutions, self.has_ended and not self.has_gap)

    def entry(self, solution: Solution, costs: list[int] | None = None) -> Entry:
        """It also gives the solution its `objective`."""
        if costs is None:
            costs = [int(solution[stage.cost]) for stage in self.stages]
        (alone := Incumbent(self.scales)).take_solution(solution, costs)
        solution.bound, solution.seconds = None, self.clock.elapsed()
        over = self.model.over
        shown = solution.values if over is None else tuple(solution[x] for x in over)
        return Entry(tuple(costs), tuple(alone.true_costs), shown, solution)

    def problem(
        self, rules: Iterable[Rule], start: Entry | None, objectives: Objectives | None = None
    ) -> Snapshot:
        """The model with more rules, to be searched from the solution in `start`."""
        model = self.model
        hinted: Iterable[tuple[Var, Hashable]] = model.hinted
        if start is not None:
            hinted = start.solution.items()
        objectives = objectives or model.objectives
        return Snapshot(
            model.variables, [*self.rules, *rules], objectives=objectives, hinted=hinted
        )

    def new_store(self, clock: Clock) -> IncrementalStore:
        store = IncrementalStore(Snapshot(self.model.variables, self.rules, keeps_all=True), clock)
        store.built.codes.soft = self.model.objectives.soft
        return store

    # The leader

    def next_optimum(self, rules: Sequence[Rule], start: Entry | None) -> Entry | None:
        """The best solution under the rules, or None if there is none. The rules allow no more than
        at the last call, and the incremental store has been taught them."""
        problem, found = self.problem(rules, start), list[Entry]()
        costs: list[int] = []  # that the search of the first stage has found

        def take(solution: Solution) -> None:
            found[:] = [self.entry(solution)]
            self.has_solution = True
            self.keep(found[0])

        def search(stage: Snapshot, options: Options, monitor: Monitor) -> Findings:
            is_first = not stage.place and not found  # and not one with finer weights
            with closing(self.findings(stage, len(problem.rules), monitor)) as findings:
                for finding in findings:
                    if is_first and finding.cost is not None:
                        costs.append(finding.cost)
                    yield finding
                    if is_first and finding.cost is not None and finding.cost == self.least:
                        yield PROOF  # it ties with the last optimum

        self.leaders_clock.check()
        monitor = Monitor(self.leaders_clock, hooks=self.hooks, on_solution=take)
        status = optimise(problem, self.options, monitor, search).status
        if status is Status.UNSATISFIABLE:
            return None
        if status is not (Status.OPTIMAL if self.stages else Status.SATISFIED):
            self.leaders_clock.check()
            self.has_gap = True
        self.least = min(costs, default=None)
        self.proved += found
        return found[0]

    def findings(self, stage: Snapshot, posted: int, monitor: Monitor) -> Findings:
        """As in a `Solver`: a short try on the incremental store, and then a fresh search."""
        if (incremental := self.incremental) is not None:
            began = incremental.store.work()
            try:
                yield from short_try(Query(incremental, monitor), posted, stage)
            finally:
                self.credit += self.scouts_factor() * float(incremental.store.work() - began)
        if self.options.is_parallel:
            yield from search_anew(stage, self.options, monitor)
            return
        with closing(PortfolioRun(stage, self.options, monitor)) as run:
            turns = LookingAhead(run)
            while True:
                began = turns.work
                if (finding := turns.turn()) is not None:
                    yield finding
                if self.has_solution:
                    self.credit += self.scouts_factor() * float(turns.work - began)
                    self.pay_scouts()

    def pay_scouts(self) -> None:
        left, limit = self.clock.left(), self.clock.time_limit
        if left and limit and not self.proved and left > (1 - self.head_start) * float(limit):
            return
        while self.credit > 0 and (work := next(self.scouting, None)) is not None:
            self.credit -= work

    def teach(self, rules: Sequence[Rule]) -> None:
        """After an optimum, narrow the incremental store for the next, and let the scouts catch up.
        Hooks watch fresh searches only."""
        if not self.hooks and (self.incremental is not None or len(self.proved) == 1):
            try:
                self.incremental = incremental = self.incremental or self.new_store(
                    self.leaders_clock
                )
                costs = [incremental.var(stage.cost) for stage in self.stages]
                incremental.add(self.model.variables, rules)
                if self.least is not None:
                    incremental.built.post(Atom(costs[0], Relation.GE, self.least))
            except OutOfRange:  # only the presolve of a fresh search keeps it in range
                self.incremental = None
        self.pay_scouts()

    # The scouts

    def scout(self, problem: Snapshot, allowance: float) -> float:
        """Search for about so much work, or longer on a large model. Returns the work done."""
        tuning, spent = TUNING.several, 0.0

        def search(stage: Snapshot, options: Options, monitor: Monitor) -> Findings:
            nonlocal spent
            with closing(PortfolioRun(stage, options, monitor)) as run:
                work = max(allowance, tuning.build_factor * run.build_work)
                end = run.work() + work * (tuning.later_fraction if stage.place else 1)
                try:
                    while run.work() < end:
                        if (finding := run.turn()) is not None:
                            yield finding
                finally:
                    spent += tuning.search_work + run.work()

        monitor = Monitor(self.clock, on_solution=lambda each: self.keep(self.entry(each)))
        optimise(problem, Options(seed=self.options.seed), monitor, search)
        self.clock.check()
        return spent + tuning.search_work
