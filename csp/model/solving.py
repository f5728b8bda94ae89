"""Finding one solution of a problem, or the best."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing

from csp.engine.atom import Atom, Relation
from csp.engine.errors import LimitReached
from csp.engine.intvar import IntVar
from csp.model.builder import requirements
from csp.model.options import Options
from csp.model.problem import Problem
from csp.model.results import Result, Solution, Statistics, Status
from csp.model.run import Run, depth_limited
from csp.model.values import whole
from csp.search.branching.adaptive import Adaptive, OrderTasks
from csp.search.learning.backjumping import LearningSearch
from csp.search.learning.budget import FREE_SHARE
from csp.search.optimising.neighbourhoods import Neighbourhoods
from csp.search.optimising.optimiser import ROUND_FAILURES, Geometric, Luby, Schedule, Solver
from csp.search.strategy import InSequence, Strategy

Callback = Callable[[Solution], object]


class Solving:
    """One call of `solve`, in this process."""

    def __init__(
        self,
        problem: Problem,
        options: Options,
        restarts: bool | int | Schedule | None = None,
        lns: bool | None = None,
    ) -> None:
        self.problem, self.options = problem, options
        is_default = options.brancher is None
        self.lns = is_default if lns is None else bool(lns)
        self.restarts = (is_default or self.lns) if restarts is None else restarts
        self.schedule = _schedule(self.restarts, problem)
        self.spent = Statistics()

    def result(self, on_solution: Callback | None = None) -> Result:
        best, status, clock = None, Status.UNKNOWN, self.options.clock
        try:
            with closing(self.improvements()) as improvements:
                for best in improvements:
                    status = Status.SATISFIED
                    if on_solution is not None:
                        on_solution(best)
                    for hook in self.options.hooks:
                        hook.on_solution(best)
                    if self.problem.cost is None:
                        break
                else:
                    status = Status.UNSATISFIABLE if best is None else Status.OPTIMAL
        except LimitReached:
            if not clock.has_expired():
                raise  # it came from a search inside the user's own code
        stats = self.spent._replace(seconds=clock.elapsed())
        return Result(status, best, None if best is None else best.objective, stats)

    def improvements(self) -> Generator[Solution, None, None]:
        """Ever better solutions. It ends when there is proved to be no better."""
        run = Run(self.problem, self.options)
        try:
            solver = new_solver(run, self.schedule, self.lns)
            objective, sign = run.search.objective, self.problem.sign
            run.announce_start()
            while solver.improve():
                yield run.solution(None if objective is None else sign * objective.min)
        finally:
            self.spent = run.statistics()
            run.search.close()


def _schedule(restarts: bool | int | Schedule, problem: Problem) -> Schedule:
    if isinstance(restarts, Schedule):
        return restarts
    if restarts is True:  # a larger problem takes longer to get back to where it was
        return Geometric(ROUND_FAILURES + len(problem.variables) // 10)
    if restarts is False:
        return Schedule()
    return Luby(min(whole(restarts, "restarts", least=1), 1 << 30))


def new_solver(run: Run, schedule: Schedule, lns: bool) -> Solver:
    builder, problem = run.builder, run.problem
    with depth_limited():
        terms = _set_objective(run)
        chosen = run.chosen_strategy()
    for x in builder.starts:
        x.phase = x.min
    for ordering in builder.orderings:
        ordering.decision.phase = -1
    hints = [Atom(builder.var(x), Relation.EQ, builder.code(value)) for x, value in problem.hints]
    for hint in hints:
        hint.var.phase = hint.value

    decisions = list(dict.fromkeys([*builder.declared, *(x for x in terms if x.max - x.min == 1)]))
    usual: list[Strategy] = [Adaptive(decisions), Adaptive(list(run.store.vars))]
    if builder.orderings:
        usual.insert(0, OrderTasks(builder.orderings))
    search = run.search
    if isinstance(search, LearningSearch) and chosen is None:
        search.activities.cover(run.store, search.objective, builder.starts)
        usual.insert(0, search.activities)
        if search.budget is not None:
            search.budget.share = FREE_SHARE
    solver = Solver(search, InSequence(usual if chosen is None else [chosen, *usual]), schedule)
    if chosen is None and isinstance(schedule, Geometric):  # nogoods make restarts cheap
        solver.learning_schedule = Luby(ROUND_FAILURES)
    solver.hints = hints
    solver.earliest = builder.starts
    solver.leaps = chosen is None
    if chosen is None and problem.cost is None and not hints:
        solver.random = builder.random
    if lns and builder.declared:
        solver.neighbourhoods = Neighbourhoods(
            run.store, builder.declared, builder.starts, builder.orderings, builder.random
        )
    return solver


def _set_objective(run: Run) -> list[IntVar]:
    """Returns the objective's terms, each now inclined towards its cheaper end."""
    builder, cost = run.builder, run.problem.cost
    if cost is None:
        return []
    for requirement in requirements(cost):
        builder.post_parts(requirement, None)
    form = builder.linear(cost)
    run.search.objective = builder.lowered[cost] = form.as_var(builder, f"the objective {cost}")
    for x, weight in form.weights.items():
        x.phase = x.min if weight > 0 else x.max
    return list(form.weights)
