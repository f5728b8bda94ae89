"""Many questions to one model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.build.problem import Rule
from csp.build.snapshot import Snapshot
from csp.engine.clock import Clock
from csp.engine.errors import LimitReached, ModelError, OutOfRange
from csp.expressions.truths import Constraints, as_constraints
from csp.model.assuming import assumed
from csp.solve.assumptions import conflicts
from csp.solve.assumptions.incremental_store import KeptStore
from csp.solve.assumptions.optimising import KeptSolving
from csp.solve.assumptions.possible_values import in_shape, possible_values
from csp.solve.assumptions.query import Question
from csp.solve.options import Options
from csp.solve.results import Result, Statistics, Status
from csp.solve.stages import StagedSolving

if TYPE_CHECKING:
    from csp.engine.clock import StopSignal
    from csp.expressions.constraint import Constraint
    from csp.expressions.expression import Expression
    from csp.model.model import Model
    from csp.solve.results import Solution


class Solver:
    """A model that is built once, and keeps what it learns from one question to the next.

    `Model.solver` makes one. It has the constraints, objectives and hints that the model had then,
    and can use the variables that the model makes later.
    """

    def __init__(self, model: Model) -> None:
        self._model = copy(model)
        self._model._variables = model._variables
        self._start()
        self.add()  # which builds it, so that a faulty model is reported here

    def _start(self) -> None:
        self._kept: KeptStore | None = None  # None while it is in use, or after a mishap
        self._rules: list[Rule] = []
        # The rules that the store has. A callback may add others while the store is in use.
        self._known: tuple[list[Rule], int] = (self._rules, 0)
        self._take_goals()

    @override
    def __getstate__(self) -> dict[str, Any]:
        """A copy builds its own store."""
        return {"_model": copy(self._model)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._model = state["_model"]
        self._start()

    @override
    def __repr__(self) -> str:
        return repr(self._model).replace("Model", "Solver", 1)

    def add(self, *constraints: Constraints, name: str | None = None) -> None:
        """Require more constraints from now on. If that raises an error, none of them is added."""
        rules = [Rule(name, each) for each in as_constraints(constraints)]
        kept = self._take(Clock())
        try:
            kept.add(self._model._variables, rules)
        except OutOfRange:  # presolve may find the bounds that are missing
            kept = self._build([*self._rules, *rules], Clock())
        self._model._rules += rules
        self._rules += rules
        self._known, self._kept = (self._rules, len(self._rules)), kept

    def minimize(self, *objectives: Any) -> None:
        """Replace the objectives, as `Model.minimize` does."""
        self._model.minimize(*objectives)
        self._take_goals()

    def maximize(self, *objectives: Any) -> None:
        """Replace the objectives, as `Model.maximize` does."""
        self._model.maximize(*objectives)
        self._take_goals()

    def hint(self, values: Any, guesses: Any = ...) -> None:
        """Values for `solve` to try first, as with `Model.hint`."""
        self._model.hint(values, guesses)

    def solve(
        self,
        *,
        assume: Any = (),
        time_limit: float | None = None,
        stop: StopSignal | None = None,
        gap: float | None = None,
        on_solution: Callable[[Solution], object] | None = None,
        on_bound: Callable[[Any], object] | None = None,
        log: bool = False,
        **others: Any,
    ) -> Result:
        """As `Model.solve`. The constraints in `assume` hold for this call only.

        Any of its other options, such as `seed`, `hooks` or `workers`, gets a search of its own.
        """
        if others:
            others.update(time_limit=time_limit, stop=stop, gap=gap, log=log, assume=assume)
            return self._model.solve(on_solution=on_solution, on_bound=on_bound, **others)
        for name, callback in (("on_solution", on_solution), ("on_bound", on_bound)):
            if callback is not None and not callable(callback):
                raise TypeError(f"{name} must be a function, not {callback!r}")
        options = Options(time_limit=time_limit, gap=gap, log=log, stop=stop)
        rules, known, aim = [*self._rules, *assumed(assume)], len(self._rules), self._aim
        with ExitStack() as stack:
            try:
                kept = stack.enter_context(self._asking(options.clock))
            except LimitReached:
                if not options.clock.has_expired():
                    raise  # it came from a search inside the user's own code
                return Result(
                    Status.UNKNOWN, None, None, Statistics(seconds=options.clock.elapsed())
                )
            problem = Snapshot(
                kept.builder.variables,
                rules,
                cost=aim.cost,
                sign=aim.sign,
                hinted=self._model._hints.items(),
                goals=aim.goals,
            )

            def start(stage: Snapshot, options: Options) -> KeptSolving:
                return KeptSolving(stage, options, kept, known)

            if problem.goals.is_plain():
                return start(problem, options).result(on_solution, on_bound)
            return StagedSolving(problem, options, start).result(on_solution, on_bound)

    def conflict(self, *, assume: Any = None, time_limit: float | None = None) -> list[Rule]:
        """Assumptions that cannot all hold, though all but any one can. `[]` if none clash.

        If there is no solution even without them, none is to blame, and it raises `ModelError`.
        Without `assume`, it blames the solver's own constraints, as `Model.conflict` does.
        """
        if assume is None:
            return self._model.conflict(time_limit=time_limit)
        picks, clock, rules = assumed(assume), Clock(time_limit), self._rules[:]
        with self._asking(clock) as kept:
            blamed = conflicts.blame(kept, rules, picks)
        if blamed == []:
            raise ModelError(
                "there is no solution even without the assumptions, so none of them is to blame; "
                "conflict() without assume= names the constraints that clash"
            )
        return blamed or []

    def possible(self, xs: Any, *, assume: Any = (), time_limit: float | None = None) -> Any:
        """For a variable or an expression, the list of the values that it has in some solution;
        for a collection, such a list in the place of each item. Objectives play no part.

        Raises `LimitReached` when time runs out.
        """
        picks, clock = assumed(assume), Clock(time_limit)

        def find(xs: list[Expression], needs: list[Constraint]) -> list[list[Any]]:
            return self._possible(xs, picks + [Rule(None, each) for each in needs], clock)

        return in_shape(xs, find)

    def _possible(self, xs: list[Expression], picks: list[Rule], clock: Clock) -> list[list[Any]]:
        rules = self._rules + picks
        with self._asking(clock) as kept:
            try:
                atoms = kept.assume([pick.constraint for pick in picks])
                for x in xs:
                    kept.var(x)
            except OutOfRange:  # an assumption may be all that bounds something
                pass
            else:
                return possible_values(Question(kept), atoms, rules, xs)
        return possible_values(Question(self._build(rules, clock)), [], rules, xs)

    def _build(self, rules: list[Rule], clock: Clock) -> KeptStore:
        """Any assumption may follow, so presolve has to keep every solution."""
        return KeptStore(Snapshot(self._model._variables, rules, lists=True), clock)

    def _take_goals(self) -> None:
        """Only where the objectives are defined is there a solution, so that counts as a rule."""
        self._aim = self._model._snapshot()
        needs = conflicts.definedness(self._aim)
        if needs or len(self._rules) != len(self._model._rules):
            self._rules = [*self._model._rules, *needs]

    def _take(self, clock: Clock) -> KeptStore:
        """Take the store out. Only a use that ends in good order puts it back."""
        kept, self._kept = self._kept, None
        rules, count = self._known
        if kept is None or rules is not self._rules or count != len(rules):
            return self._build(self._rules, clock)
        kept.begin(Clock())
        return kept

    @contextmanager
    def _asking(self, clock: Clock) -> Iterator[KeptStore]:
        costs = [stage.cost for stage in self._aim.goals.stages]
        known = (self._rules, len(self._rules))
        if self._kept is not None and self._kept.is_worth_rebuilding(costs, clock):
            self._kept, self._known = self._build(self._rules, clock), known
        kept = self._take(clock)
        kept.add(self._model._variables)
        kept.begin(clock)
        try:
            yield kept
        except LimitReached:
            if not kept.is_halfway:
                self._known, self._kept = known, kept
            raise
        if not kept.is_halfway:
            self._known, self._kept = known, kept
