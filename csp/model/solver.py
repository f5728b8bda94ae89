"""Many questions to one model."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.build.objectives import definedness
from csp.build.rules import DeclaredRule, Rule
from csp.build.snapshot import Snapshot
from csp.engine.clock import Clock
from csp.engine.errors import LimitReached, ModelError, OutOfRange
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.truths import Constraints, as_constraints
from csp.model.assuming import assumed, named
from csp.model.solving import Solving
from csp.solve.assumptions import conflicts
from csp.solve.assumptions.incremental_store import IncrementalStore
from csp.solve.assumptions.optimising import search_incrementally
from csp.solve.assumptions.possible_values import in_shape, possible_values
from csp.solve.assumptions.query import Query
from csp.solve.findings import Findings
from csp.solve.monitor import Monitor
from csp.solve.optimise import optimise
from csp.solve.options import Options, switch
from csp.solve.results import Conflict, Result

if TYPE_CHECKING:
    from csp.model.model import Model


class Solver(Solving):
    """A model that is built once, and keeps what it learns from one question to the next.

    `Model.solver` makes one. It has the constraints, objectives and hints that the model had then,
    and can use the variables that the model makes later.

    An option of `solve` that asks for another search, such as a `seed`, `hooks` or `workers`, gets
    one that is built anew. The solver still keeps what it has learned, for later calls.
    """

    def __init__(self, model: Model) -> None:
        self._model = copy(model)
        self._model._variables = model._variables
        self._start(model._rules)
        self.add()  # this builds the store, so that a faulty model is reported here

    def _start(self, followed: list[Rule]) -> None:
        # The model's own list of rules, which may go on growing, and how many it has had.
        self._followed, self._seen = followed, len(followed)
        self._store: IncrementalStore | None = None  # None while in use, or after an exception
        self._rules: list[Rule] = []
        # Which list of rules the store was made from, and how many of them it has. A callback may
        # add rules while the store is in use, and the store is then out of date.
        self._posted: tuple[list[Rule], int] = (self._rules, 0)
        self._take_objectives()

    @override
    def __getstate__(self) -> dict[str, Any]:
        """A copy builds its own store."""
        self._catch_up()
        return {"_model": copy(self._model)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._model = state["_model"]
        self._start([])

    @override
    def __repr__(self) -> str:
        return repr(self._model).replace("Model", "Solver", 1)

    def add(self, *constraints: Constraints, name: str | None = None) -> None:
        """Require more constraints from now on. If that raises an error, none of them is added."""
        rules = [Rule(name, each) for each in as_constraints(constraints)]
        self._catch_up()
        store = self._take(Clock())
        try:
            store.add(self._model._variables, rules)
        except OutOfRange:  # presolve may find the bounds that are missing
            store = self._build([*self._rules, *rules], Clock())
        self._model._rules += rules
        self._rules += rules
        self._posted, self._store = (self._rules, len(self._rules)), store

    def minimize(self, *objectives: Any) -> None:
        """Replace the objectives, as `Model.minimize` does."""
        self._model.minimize(*objectives)
        self._take_objectives()

    def maximize(self, *objectives: Any) -> None:
        """Replace the objectives, as `Model.maximize` does."""
        self._model.maximize(*objectives)
        self._take_objectives()

    def hint(self, values: Any, guesses: Any = ...) -> None:
        """Values for `solve` to try first, as with `Model.hint`."""
        self._model.hint(values, guesses)

    @override
    def _optimise(self, assumptions: list[Rule], options: Options, monitor: Monitor) -> Result:
        self._catch_up()
        model = self._model
        if options.asks_for_another_search():
            return optimise(model._snapshot(assumptions), options, monitor)
        model._review(assumptions)
        posted, rules, hinted = len(self._rules), self._rules + assumptions, model._hints.items()
        problem = Snapshot(model._variables, rules, objectives=self._objectives, hinted=hinted)
        with ExitStack() as stack:
            # All stages use one store. It is fetched within `optimise`, as that can take time.
            store = cache(lambda: stack.enter_context(self._borrowed(monitor.clock)))

            def search(stage: Snapshot, options: Options, monitor: Monitor) -> Findings:
                return search_incrementally(store(), posted, stage, options, monitor)

            return optimise(problem, options, monitor, search)

    def conflict(
        self, *, assume: Any = None, by_name: bool = False, time_limit: float | None = None
    ) -> Conflict:
        """Assumptions that cannot all hold, though all but any one can. `[]` if none clash.

        If there is no solution even without them, none is to blame, and it raises `ModelError`.
        Without `assume`, it blames the solver's own constraints. That and the time limit are as in
        `Model.conflict`. For `by_name`, assume a dictionary from names to constraints.
        """
        self._catch_up()
        if assume is None:
            return self._model.conflict(by_name=by_name, time_limit=time_limit)
        clock, rules = Clock(time_limit), self._rules[:]
        is_grouped = switch(by_name, "by_name")
        assumptions = conflicts.grouped(named(assume)) if is_grouped else assumed(assume)
        self._model._review(assumptions)
        with self._borrowed(clock) as store:
            blamed = conflicts.blame(store, rules, assumptions)
        if blamed == []:
            raise ModelError(
                "there is no solution even without the assumptions, so none of them is to blame; "
                "conflict() without assume= names the constraints that clash"
            )
        return blamed or Conflict()

    def possible(self, xs: Any, *, assume: Any = (), time_limit: float | None = None) -> Any:
        """For a variable or an expression, the list of the values that it has in some solution;
        for a collection, such a list in the place of each item. Objectives play no part.

        Raises `LimitReached` when time runs out.
        """
        self._catch_up()
        assumptions, clock = assumed(assume), Clock(time_limit)
        self._model._review(assumptions)

        def find(xs: list[Expression], needs: list[Constraint]) -> list[list[Any]]:
            return self._possible(xs, assumptions + [Rule(None, each) for each in needs], clock)

        return in_shape(xs, find)

    def _possible(
        self, xs: list[Expression], assumptions: list[Rule], clock: Clock
    ) -> list[list[Any]]:
        rules, monitor = self._rules + assumptions, Monitor(clock)
        with self._borrowed(clock) as store:
            try:
                atoms = store.assume([each.constraint for each in assumptions])
                for x in xs:
                    store.var(x)
            except OutOfRange:  # only an assumption keeps it in range, so presolve must see those
                pass
            else:
                return possible_values(Query(store, monitor), atoms, rules, xs)
        return possible_values(Query(self._build(rules, clock), monitor), [], rules, xs)

    def _build(self, rules: list[Rule], clock: Clock) -> IncrementalStore:
        """Any assumption may follow, so presolve has to keep every solution."""
        return IncrementalStore(Snapshot(self._model._variables, rules, keeps_all=True), clock)

    def _catch_up(self) -> None:
        """Take on the rules that came with the model's newer variables."""
        rules = [rule for rule in self._followed[self._seen :] if isinstance(rule, DeclaredRule)]
        self._seen = len(self._followed)
        self._model._rules += rules
        self._rules += rules

    def _take_objectives(self) -> None:
        """A solution must give each objective a value, so the store has rules that say so."""
        self._objectives = self._model._unreviewed_snapshot([]).objectives
        needs = definedness(self._objectives.stages())
        if needs or len(self._rules) != len(self._model._rules):
            self._rules = [*self._model._rules, *needs]

    def _take(self, clock: Clock) -> IncrementalStore:
        """Take the store out, or build one if it is missing or out of date."""
        store, self._store = self._store, None
        rules, count = self._posted
        if store is None or rules is not self._rules or count != len(rules):
            return self._build(self._rules, clock)
        store.begin(Clock())
        return store

    @contextmanager
    def _borrowed(self, clock: Clock) -> Iterator[IncrementalStore]:
        """The store, for one query. It is put back only if that leaves it consistent."""
        costs = [stage.cost for stage in self._objectives.stages()]
        posted = (self._rules, len(self._rules))
        if self._store is not None and self._store.is_worth_rebuilding(costs, clock):
            self._store, self._posted = self._build(self._rules, clock), posted
        store = self._take(clock)
        store.add(self._model._variables)
        store.begin(clock)
        try:
            yield store
        except LimitReached:
            if not store.is_inconsistent:
                self._posted, self._store = posted, store
            raise
        if not store.is_inconsistent:
            self._posted, self._store = posted, store
