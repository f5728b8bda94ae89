"""The solver object that CPMpy sees."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from importlib import metadata
from typing import Any, Self

from cpmpy.expressions.utils import flatlist, is_bool, is_int
from cpmpy.expressions.variables import NegBoolView, _BoolVarImpl, _NumVarImpl
from cpmpy.solvers.solver_interface import ExitStatus, SolverInterface, SolverStatus

import csp
from csp._collector import collector_paused
from csp.cpmpy.converting import Conversion
from csp.cpmpy.counterparts import GLOBALS
from csp.expressions.truths import as_constraint

NAME = "unchoose"
STATUSES = {
    csp.Status.SATISFIED: ExitStatus.FEASIBLE,
    csp.Status.OPTIMAL: ExitStatus.OPTIMAL,
    csp.Status.UNSATISFIABLE: ExitStatus.UNSATISFIABLE,
    csp.Status.UNKNOWN: ExitStatus.UNKNOWN,
}


class CPM_unchoose(SolverInterface):  # type: ignore[misc]
    """A first `solve` without assumptions is `Model.solve`. Any other goes to a `csp.Solver`."""

    supported_global_constraints = supported_reified_global_constraints = GLOBALS

    def __init__(self, cpm_model: Any = None, subsolver: str | None = None) -> None:
        if subsolver is not None:
            raise ValueError(f"unchoose has no subsolvers, such as {subsolver!r}")
        self._model = csp.Model()
        self._solver: csp.Solver | None = None
        self._given = 0  # how many of the model's rules the solver has
        self._has_solved = False
        self._places: dict[str, int] = {}  # in a solution's values, by variable name
        self._literals: dict[str, csp.Constraint] = {}  # the assumptions so far, by name
        # For `get_core`, after a proof that there is no solution: CPMpy's assumption for each of
        # ours, and that call's time limit.
        self._refuted: tuple[dict[csp.Constraint, Any], float | None] | None = None
        self.objective_: Any = None
        super().__init__(name=NAME, cpm_model=cpm_model)

    @staticmethod
    def supported() -> bool:
        return True

    @staticmethod
    def version() -> str | None:
        try:
            return metadata.version(NAME)
        except metadata.PackageNotFoundError:  # run from a checkout
            return None

    @classmethod
    def tunable_params(cls) -> dict[str, list[bool | None]]:
        """For CPMpy's `ParameterTuner`."""
        return {"learn": [None, True, False], "lns": [None, False], "presolve": [None, False]}

    @classmethod
    def default_params(cls) -> dict[str, None]:
        return dict.fromkeys(cls.tunable_params())

    @property
    def native_model(self) -> csp.Model:
        """Constraints that are added to it count, like any other."""
        return self._model

    # Stating the problem

    def solver_var(self, cpm_var: Any) -> Any:
        """Our variable for one of CPMpy's, which are told apart by name. A constant stays one."""
        if not isinstance(cpm_var, _NumVarImpl):
            if is_int(cpm_var):
                return int(cpm_var)
            raise TypeError(f"{cpm_var!r} is neither a CPMpy variable nor an integer")
        name, model = cpm_var.name, self._model
        if name not in self._varmap:
            if isinstance(cpm_var, NegBoolView):
                self._varmap[name] = ~self.solver_var(cpm_var._bv)
            else:
                self._places[name] = len(model._variables)
                self._varmap[name] = (
                    model.bool_var(name)
                    if cpm_var.is_bool()
                    else model.var(range(cpm_var.lb, cpm_var.ub + 1), name)
                )
        return self._varmap[name]

    def add(self, cpm_expr: Any) -> Self:
        """Require constraints, alone or in nested lists."""
        conversion = Conversion(self.solver_var)
        with collector_paused():
            self._model.add(conversion.constraints(cpm_expr))
        self.user_vars.update(conversion.met.values())
        return self

    def objective(self, expr: Any, minimize: bool) -> None:
        """Replace the objective by an expression or a `FloatSum`."""
        conversion = Conversion(self.solver_var)
        objective, definitions = conversion.objective(expr)
        for each in filter(None, [self._model, self._solver]):
            (each.minimize if minimize else each.maximize)(objective)
        self._model.add(definitions)
        self.user_vars.update(conversion.met.values())
        self.objective_ = expr

    def has_objective(self) -> bool:
        return self.objective_ is not None

    def solution_hint(self, cpm_vars: Any, vals: Any) -> None:
        """Values to try first, in place of any earlier ones. A value of None is no hint."""
        xs, values = flatlist([cpm_vars]), flatlist([vals])
        if len(xs) != len(values):
            raise ValueError(f"solution_hint got {len(xs)} variables but {len(values)} values")
        hints = {}
        for x, value in zip(xs, values, strict=True):
            if value is not None and isinstance(x, NegBoolView):
                hints[self.solver_var(x._bv)] = not value
            elif value is not None:
                hints[self.solver_var(x)] = value
        for model in filter(None, [self._model, self._solver._model if self._solver else None]):
            model._hints.clear()
            model.hint(hints)

    # Solving

    def solve(
        self,
        time_limit: float | None = None,
        assumptions: Iterable[Any] | None = None,
        display: Any = None,
        on_solution: Callable[[csp.Solution], object] | None = None,
        **options: Any,
    ) -> bool:
        """Whether it found a solution. `display` is shown or called for each better one, and
        `options` are those of `csp.Model.solve`."""
        began = self._begin(time_limit)
        assumed = self._assumed(assumptions)

        def report(solution: csp.Solution) -> None:
            self._take(solution, assumed.values())
            self.print_display(display)
            if on_solution is not None:
                on_solution(solution)

        is_repeated, self._has_solved = self._has_solved or bool(assumed), True
        solver = self._kept() if is_repeated else self._model
        result = solver.solve(
            assume=list(assumed),
            time_limit=_left(time_limit, began),
            on_solution=None if display is None and on_solution is None else report,
            **options,
        )
        self._take(result.solution, assumed.values())
        self._end(STATUSES[result.status], began)
        if result.status is csp.Status.UNSATISFIABLE:
            self._refuted = (assumed, time_limit)
        return result.solution is not None

    def solveAll(
        self,
        display: Any = None,
        time_limit: float | None = None,
        solution_limit: int | None = None,
        call_from_model: bool = False,
        assumptions: Iterable[Any] | None = None,
        **options: Any,
    ) -> int:
        """How many solutions it found; with an objective, optimal ones. It adds no constraint.
        `options` are those of `csp.Model.solutions`."""
        began = self._begin(time_limit)
        assumed, model = self._assumed(assumptions), self._model.copy()
        model.add(list(assumed))
        # The variables of decompositions must not make one solution count as several.
        if len(self.user_vars) < len(model._variables):
            places = sorted(self._places[x.name] for x in self.user_vars)
            options.setdefault("over", [model._variables[place] for place in places])
        found, last = 0, None
        try:
            if self.has_objective():
                _keep_only_optima(model, time_limit, options)
            left = _left(time_limit, began)
            with closing(model.solutions(limit=solution_limit, time_limit=left, **options)) as each:
                for last in each:
                    found += 1
                    if display is not None:
                        self._take(last, assumed.values())
                        self.print_display(display)
            is_complete = found != solution_limit
        except csp.LimitReached:
            is_complete = False
        self._take(last, assumed.values())
        if is_complete and not found:
            self._refuted = (assumed, time_limit)
        if is_complete:
            self._end(ExitStatus.OPTIMAL if found else ExitStatus.UNSATISFIABLE, began)
        else:
            self._end(ExitStatus.FEASIBLE if found else ExitStatus.UNKNOWN, began)
        return found

    def get_core(self) -> list[Any]:
        """Assumptions of the last `solve` that cannot all hold, though all but any one can.

        It is empty if there is no solution even without them. If finding it takes longer than that
        call's time limit, some of them may be needless.
        """
        if self._refuted is None:
            raise ValueError("get_core() needs a solve() before it that proved UNSATISFIABLE")
        assumed, time_limit = self._refuted
        if not assumed:
            return []
        solver = self._kept()
        try:
            blamed = solver.conflict(assume=list(assumed), time_limit=time_limit)
        except csp.LimitReached:
            return list(assumed.values())
        except csp.ModelError:
            if solver.solve(time_limit=time_limit):
                raise
            return []
        return [assumed[rule.constraint] for rule in blamed]

    @classmethod
    def mus_native(cls, soft: Any, hard: Any = ()) -> list[Any]:
        """Soft constraints that clash, given the hard ones, though all but any one can hold."""
        from cpmpy.tools.explain.utils import make_assump_model

        model, soft, switches = make_assump_model(soft, hard=list(flatlist([hard])))
        solver = cls(model)
        if solver.solve(assumptions=switches):
            raise ValueError("the constraints have a solution, so no subset is unsatisfiable")
        core = set(solver.get_core())
        return [each for each, switch in zip(soft, switches, strict=True) if switch in core]

    def _kept(self) -> csp.Solver:
        rules = self._model._rules
        if self._solver is None:
            self._solver = self._model.solver()
        elif self._given < len(rules):
            self._solver.add(rule.constraint for rule in rules[self._given :])
        self._given = len(rules)
        return self._solver

    def _assumed(self, assumptions: Any) -> dict[csp.Constraint, Any]:
        assumed = {}
        for x in [] if assumptions is None else flatlist([assumptions]):
            if is_bool(x):
                assumed[as_constraint(bool(x))] = x
            elif isinstance(x, _BoolVarImpl):
                if x.name not in self._literals:
                    self._literals[x.name] = as_constraint(self.solver_var(x))
                assumed[self._literals[x.name]] = x
            else:
                raise TypeError(
                    f"an assumption is a Boolean variable or its negation, not {x}; "
                    "add `b.implies(constraint)` and assume `b`"
                )
        return assumed

    def _begin(self, time_limit: float | None) -> float:
        if time_limit is not None and not time_limit > 0:
            raise ValueError(f"time_limit must be positive, not {time_limit}")
        self._refuted = None
        # CPMpy's users add free variables straight to `user_vars`.
        self.solver_vars(sorted((x for x in self.user_vars if x.name not in self._places), key=str))
        return time.perf_counter()

    def _end(self, status: Any, began: float) -> None:
        self.cpm_status = SolverStatus(NAME)
        self.cpm_status.exitstatus = status
        self.cpm_status.solve_time = time.perf_counter() - began

    def _take(self, solution: csp.Solution | None, assumptions: Iterable[Any]) -> None:
        """Give CPMpy's variables their values, or clear them."""
        values, places = None if solution is None else solution.values, self._places
        assumed = (getattr(x, "_bv", x) for x in assumptions if isinstance(x, _BoolVarImpl))
        for x in (*self.user_vars, *assumed):
            x._value = None if values is None else values[places[x.name]]
        self.objective_value_ = None
        if solution is not None and self.has_objective():
            value = (
                solution[self._model._objectives[0]]
                if solution.objective is None
                else solution.objective
            )
            # As with CPMpy's other solvers, a fraction is read from the `FloatSum` itself.
            self.objective_value_ = int(value) if value == int(value) else None


def _left(time_limit: float | None, began: float) -> float | None:
    return None if time_limit is None else max(began + time_limit - time.perf_counter(), 0)


def _keep_only_optima(model: csp.Model, time_limit: float | None, options: dict[str, Any]) -> None:
    result = model.solve(time_limit=time_limit, **{k: v for k, v in options.items() if k != "over"})
    if result.status is csp.Status.UNSATISFIABLE:
        model.add(False)
    elif result.status is csp.Status.OPTIMAL and (best := result.solution) is not None:
        [(_, cost, scale)] = model._snapshot().objectives.stages()
        model.add(cost <= scale.true_cost(best, best[cost]) // 1)
    else:
        raise csp.LimitReached("time ran out before the optimum was proved")
