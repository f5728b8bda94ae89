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

    costs: tuple[int, ...]  # one for each stage of the objective
    shown: tuple[Any, ...]  # the values of `over`, or of all variables
    solution: Solution


def by_costs(entry: Entry) -> tuple[int, ...]:
    return entry.costs


class Series:
    """A subclass says which searches there are, and keeps what they find."""

    ranks_as_rounded = True  # so that every search ranks solutions alike

    def __init__(self, model: Snapshot, options: Options, monitor: Monitor) -> None:
        self.model, self.options, self.hooks = model, options, monitor.hooks
        self.clock = self.leaders_clock = monitor.clock
        if options.is_parallel and (left := self.clock.left()) is not None:
            # Workers take no turns with the scouts, so those get the last part of the time.
            seconds = TUNING.several.workers_fraction * left
            self.leaders_clock = Clock(seconds, self.clock.stop)
        self.scales = [stage.scale for stage in model.objectives.stages()]
        if self.ranks_as_rounded:
            model.objectives = model.objectives.as_rounded()
        self.stages = model.objectives.stages()
        self.rules = [*model.rules, *definedness(self.stages)]
        self.proved: list[Entry] = []  # the leader's optima
        self.incremental: IncrementalStore | None = None  # it keeps its nogoods for all of those
        self.has_solution = False
        self.has_ended = False  # by itself, and not at a limit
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

    def answer(self) -> list[Solution]:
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
        return self.verdict(self.answer())

    def verdict(self, answer: list[Solution]) -> Solutions:
        is_proved = self.has_ended
        if any(scale.rounding for scale in self.scales):
            answer.sort(key=self.true_costs)
            optima = [each.solution for each in self.proved]
            is_proved = is_proved and all(map(self.is_rounded_well, answer + optima))
        return Solutions(answer, is_proved)

    def true_costs(self, solution: Solution) -> tuple[Any, ...]:
        pairs = zip(self.scales, self.stages, strict=True)
        return tuple(scale.true_cost(solution, solution[stage.cost]) for scale, stage in pairs)

    def is_rounded_well(self, solution: Solution) -> bool:
        """If so, no solution that ranks after it is truly better, but for a negligible part."""
        costs = [solution[stage.cost] for stage in self.stages]
        return all(map(Scale.is_tie, self.scales, self.true_costs(solution), costs))

    def entry(self, solution: Solution, costs: list[int] | None = None) -> Entry:
        """It also gives the solution its `objective`."""
        if costs is None:
            costs = [int(solution[stage.cost]) for stage in self.stages]
        Incumbent(self.scales).take_solution(solution, costs)
        solution.bound, solution.seconds = None, self.clock.elapsed()
        over = self.model.over
        shown = solution.values if over is None else tuple(solution[x] for x in over)
        return Entry(tuple(costs), shown, solution)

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

    # The leader

    def next_optimum(self, rules: Sequence[Rule], start: Entry | None) -> Entry | None:
        """The best solution under the rules, or None if there is none. The rules allow no more than
        at the last call, and the incremental store has been taught them."""
        problem, found = self.problem(rules, start), list[Entry]()

        def take(solution: Solution) -> None:
            found[:] = [self.entry(solution)]
            self.has_solution = True
            self.keep(found[0])

        def search(stage: Snapshot, options: Options, monitor: Monitor) -> Findings:
            least = self.proved[-1].costs[0] if self.proved and stage.has_objective else None
            with closing(self.findings(stage, len(problem.rules), monitor)) as findings:
                for finding in findings:
                    yield finding
                    if least is not None and not stage.place and finding.cost == least:
                        yield PROOF  # it ties with the last optimum

        self.leaders_clock.check()
        monitor = Monitor(self.leaders_clock, hooks=self.hooks, on_solution=take)
        status = optimise(problem, self.options, monitor, search).status
        if status is Status.UNSATISFIABLE:
            return None
        if not self.is_settled(status):
            raise LimitReached("the search was cut short")
        self.proved += found
        return found[0]

    def is_settled(self, status: Status) -> bool:
        return status is (Status.OPTIMAL if self.stages else Status.SATISFIED)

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
        while self.credit > 0 and (work := next(self.scouting, None)) is not None:
            self.credit -= work

    def teach(self, rules: Sequence[Rule] = (), lower: Sequence[int] = ()) -> None:
        """After an optimum, narrow the incremental store for the next: the rules must hold, and
        one of the stages in `lower` must cost less. Hooks watch fresh searches only."""
        if self.hooks or (self.incremental is None and len(self.proved) > 1):
            return
        variables, last = self.model.variables, self.proved[-1].costs
        try:
            incremental = self.incremental or IncrementalStore(
                Snapshot(variables, self.rules, keeps_all=True), self.leaders_clock
            )
            incremental.add(variables, rules)
            costs = [incremental.var(stage.cost) for stage in self.stages]
        except OutOfRange:  # only the presolve of a fresh search keeps it in range
            self.incremental = None
            return
        self.incremental = incremental
        incremental.searcher.to_root()
        if costs:
            incremental.built.post(Atom(costs[0], Relation.GE, last[0]))
        if lower:
            incremental.built.post([Atom(costs[i], Relation.LE, last[i] - 1) for i in lower])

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
