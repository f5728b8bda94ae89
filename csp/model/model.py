"""The model: variables and constraints, collected until a search takes a snapshot of them."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from csp._override import override
from csp.build.objectives import Objectives
from csp.build.rules import Rule, SoftRule
from csp.build.snapshot import Snapshot
from csp.engine.clock import Clock, StopSignal
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression, Values, compound_parts
from csp.expressions.limits import DepthLimit
from csp.expressions.nesting import flatten, has_labels, is_nested
from csp.expressions.operands import as_expression, as_number, expressions, has_fractions
from csp.expressions.sums import as_sum
from csp.expressions.suspects import refuse_suspects
from csp.expressions.truths import Constraints, as_constraints
from csp.expressions.values import as_integer, check_label, plain, whole
from csp.expressions.variables import Var, leaves
from csp.hooks.brancher import Brancher
from csp.hooks.hooks import Hooks
from csp.model.assuming import assumed
from csp.model.declaring import Declaring
from csp.model.hinting import of_parts, paired
from csp.model.names import refuse_names
from csp.model.solving import Solving, options_for
from csp.model.weighing import weighted
from csp.solve.enumerate import count_solutions, list_solutions
from csp.solve.monitor import Monitor
from csp.solve.options import Options, switch
from csp.solve.results import Conflict, Result, Solution, Solutions

if TYPE_CHECKING:
    from csp.model.solver import Solver


class Model(Declaring, Solving):
    """Declare variables, add constraints, then `solve`, list the `solutions` or `count` them."""

    def __init__(self) -> None:
        super().__init__()
        self._soft_rules: list[SoftRule] = []
        self._objectives: tuple[Expression, ...] = ()
        self._sign = 1  # -1 to maximise
        self._hints: dict[Var, Hashable] = {}

    @property
    def variables(self) -> list[Var]:
        """The variables, in the order in which they were made."""
        return list(self._variables)

    @property
    def rules(self) -> list[Rule]:
        """The constraints, each with its `name`, `constraint` and `variables`."""
        return list(self._rules)

    def copy(self) -> Self:
        """A model with the same variables and constraints. Adding to one leaves the other alone."""
        return self.__copy__()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _hints=dict(self._hints))
        twin._variables, twin._rules = self._variables[:], self._rules[:]
        twin._soft_rules = self._soft_rules[:]
        return twin

    @override
    def __getstate__(self) -> dict[str, Any]:
        """Inner expressions go first, so that pickle does not recurse."""
        return {"_parts": compound_parts([*self._constraints(), *self._objectives]), **vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in state.items() if name != "_parts"})

    if not TYPE_CHECKING:  # or mypy would accept any attribute

        def __getattr__(self, name: str) -> Any:
            from csp.model.dialects import advice_for

            if advice := advice_for(name):
                raise AttributeError(f"a model has no attribute {name!r}{advice}")
            return object.__getattribute__(self, name)  # which raises Python's own error

        def __iadd__(self, constraints: Any) -> Any:
            raise TypeError("for `model += constraints`, write `model.add(constraints)`")

    @override
    def __repr__(self) -> str:
        return f"<Model: {len(self._variables)} variables, {len(self._rules)} constraints>"

    @override
    def __str__(self) -> str:
        lines = [f"{x} in {x.domain}" for x in self._variables]
        lines += map(repr, self._rules)
        lines += (f"prefer {rule}" for rule in self._soft_rules)
        if objectives := ", ".join(map(repr, self._objectives)):
            lines.append(f"{'minimize' if self._sign > 0 else 'maximize'} {objectives}")
        return "\n".join(lines) or "an empty model"

    def add(self, *constraints: Constraints, name: str | None = None) -> None:
        """Require constraints, given one by one or in lists and generators, nested at will."""
        self._rules += [Rule(name, each) for each in as_constraints(constraints)]

    def minimize(self, objective: Any, *later: Any) -> None:
        """Have `solve` find the smallest value of `objective`, and among equals that of each
        `later` one in turn. It replaces any earlier objectives."""
        self._set_objectives(1, objective, *later)

    def maximize(self, objective: Any, *later: Any) -> None:
        """Have `solve` find the largest value of `objective`, and among equals that of each
        `later` one in turn. It replaces any earlier objectives."""
        self._set_objectives(-1, objective, *later)

    def prefer(
        self, *constraints: Constraints, weight: Any = 1, priority: int = 0, name: str | None = None
    ) -> None:
        """Soft constraints. Each that is broken makes the objective worse by `weight`.

        Those of another `priority` than 0 have a total of their own. A higher one is settled first.
        `weight` may also be a collection of the same shape as the constraints.
        """
        priority = whole(priority, "priority")
        with DepthLimit():
            pairs = weighted(constraints[0] if len(constraints) == 1 else constraints, weight)
        self._soft_rules += [SoftRule(*pair, name, priority) for pair in pairs]

    def hint(self, values: Any, guesses: Any = ...) -> None:
        """Values for `solve` to try first: `{x: 3}`, or an earlier solution. They bind nothing.

        `hint(xs, guesses)` takes a collection of variables, and values of the same shape.
        """
        if guesses is not ...:
            with DepthLimit():
                pairs = list(paired(values, guesses))
        elif isinstance(values, Solution):
            pairs = [(x, values[x]) for x in self._variables[: len(values.values)]]
        elif has_labels(values):
            pairs = list(values.items())
        else:
            raise TypeError(
                "hint takes a dictionary or a solution, or variables and values, "
                f"not {reprlib.repr(values)}"
            )
        hints = [hint for x, value in pairs for hint in of_parts(x, value)]
        for x, value in hints:
            x.place_in(self._variables)
            if as_integer(value) is None:
                check_label(plain(value), x._labels, x)
        self._hints.update(hints)

    def solutions(
        self,
        *,
        over: Any = None,
        limit: int | None = None,
        brancher: Brancher | None = None,
        hooks: Iterable[Hooks] = (),
        time_limit: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
        executor: Any = None,
        progress: Callable[[int, int], object] | None = None,
        learn: bool | None = None,
        presolve: bool | None = None,
    ) -> Generator[Solution, None, None]:
        """Each solution once, lazily; with `over`, one for each assignment of those expressions.

        The objective is ignored. Raises `LimitReached` once `time_limit` seconds have passed since
        this call, the caller's own time included.
        """
        most = None if limit is None else whole(limit, "limit", least=0)
        monitor = Monitor(Clock(time_limit), hooks=hooks, progress=progress)
        options = options_for(
            monitor, seed, workers, executor, brancher=brancher, learn=learn, presolve=presolve
        )
        return list_solutions(self._snapshot_to_list(over), options, monitor, most)

    def count(
        self,
        *,
        over: Any = None,
        brancher: Brancher | None = None,
        hooks: Iterable[Hooks] = (),
        time_limit: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
        executor: Any = None,
        progress: Callable[[int, int], object] | None = None,
        learn: bool | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        presolve: bool | None = None,
    ) -> int:
        """How many `solutions` there are. Raises `LimitReached` when time runs out.

        `workers` processes, or an `executor` or Dask client, share the work, here as in `solve`
        and `solutions`. With a `checkpoint` file, running again resumes.
        """
        monitor = Monitor(Clock(time_limit), hooks=hooks, progress=progress)
        options = options_for(
            monitor, seed, workers, executor, brancher=brancher, learn=learn, presolve=presolve
        )
        return count_solutions(self._snapshot_to_list(over), options, monitor, checkpoint)

    def best(
        self,
        k: int | None = None,
        *,
        within: Any = None,
        differ: int = 1,
        over: Any = None,
        assume: Any = (),
        hooks: Iterable[Hooks] = (),
        time_limit: float | None = None,
        stop: StopSignal | None = None,
        seed: int | None = None,
        workers: int | None = None,
        executor: Any = None,
    ) -> Solutions:
        """The `k` best solutions, best first, or all if there are fewer.

        None is more than `within` worse than the optimum, so `best(within=0)` lists all optima.
        Each differs from all earlier ones in at least `differ` of the variables, or of the
        expressions in `over`. At the time limit or Ctrl-C it returns the best so far, and the
        list's `is_proved` is false. The other options are those of `solve`.
        """
        from csp.solve.several.best import best_few
        from csp.solve.several.request import Request

        monitor = Monitor(Clock(time_limit, stop), hooks=hooks)
        options = options_for(monitor, seed, workers, executor)
        model = self._snapshot(assumed(assume))
        model.over = _shown(over)
        request = Request(k, within, differ, model.objectives.stages())
        return best_few(model, options, monitor, request)

    def pareto(
        self,
        *,
        assume: Any = (),
        hooks: Iterable[Hooks] = (),
        time_limit: float | None = None,
        stop: StopSignal | None = None,
        seed: int | None = None,
        workers: int | None = None,
        executor: Any = None,
    ) -> Solutions:
        """The trade-offs between the objectives: one solution for each tuple of them that no other
        tuple matches in all and beats in one. The best in the first objective comes first.

        At the time limit or Ctrl-C it returns the front so far, and the list's `is_proved` is
        false. The options are those of `solve`.
        """
        from csp.solve.several.pareto import Pareto

        monitor = Monitor(Clock(time_limit, stop), hooks=hooks)
        options = options_for(monitor, seed, workers, executor)
        return Pareto(self._snapshot(assumed(assume)), options, monitor).run()

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save it as FlatZinc, in a file named `*.fzn`. Constraints in Python code are refused."""
        from csp.flatzinc.export.export import write

        write(self._snapshot(), path)

    def check(self, assignment: Mapping[Any, Any] | Solution) -> list[Rule]:
        """The rules that a solution, or a dictionary of every variable's value, breaks.

        It only evaluates them, so it is a test of an answer that owes nothing to the search.
        Soft constraints are not among them.
        """
        from csp.model.checking import full_assignment

        refuse_names((rule.constraint for rule in self._rules), self._variables)
        value_of = full_assignment(assignment, self._variables)

        def lookup(x: Var) -> Any:
            return value_of[self._variables[x.place_in(self._variables)]]

        memory: Values = {}
        return [rule for rule in self._rules if not rule.constraint._evaluate(lookup, memory)]

    def conflict(self, *, by_name: bool = False, time_limit: float | None = None) -> Conflict:
        """Constraints that cannot all hold, though all but any one can. `[]` if none clash.

        Each item has the `name` under which it was added, and its `constraint`. With `by_name`,
        all the constraints of one name make one item.

        At the time limit it returns the smallest conflict so far, whose `is_minimal` is false.
        If it does not yet know whether there is a solution, it raises `LimitReached`.
        """
        from csp.solve.assumptions.conflicts import conflict

        clock = Clock(time_limit)
        return conflict(self._snapshot(), bool(switch(by_name, "by_name")), clock)

    def solver(self) -> Solver:
        """A `Solver`, which is built once and answers many questions under assumptions."""
        from csp.model.solver import Solver

        return Solver(self)

    @override
    def _optimise(self, assumptions: list[Rule], options: Options, monitor: Monitor) -> Result:
        from csp.solve.optimise import optimise

        return optimise(self._snapshot(assumptions), options, monitor)

    def _set_objectives(self, sign: int, *objectives: Any) -> None:
        for each in filter(is_nested, objectives):
            raise TypeError(
                f"an objective is one expression, not a {type(each).__name__}: add up its items, "
                "or pass several objectives as separate arguments"
            )
        refuse_suspects(is_plain=not all(isinstance(x, Expression) for x in objectives))
        self._objectives = tuple(
            as_sum(x) if has_fractions(as_expression(x)) else as_number(x) for x in objectives
        )
        self._sign = sign

    def _constraints(self) -> list[Constraint]:
        """Hard and soft."""
        hard = [rule.constraint for rule in self._rules]
        return hard + [rule.constraint for rule in self._soft_rules]

    def _review(self, assumptions: list[Rule]) -> None:
        """Run the checks of the whole model that its variables ask for."""
        for review in {x.review for x in self._variables if x.review is not None}:
            extra = [rule.constraint for rule in assumptions]
            review(self._constraints() + extra, self._objectives)

    def _snapshot(self, assumptions: Iterable[Rule] = ()) -> Snapshot:
        self._review(extra := list(assumptions))
        return self._unreviewed_snapshot(extra)

    def _unreviewed_snapshot(self, extra: list[Rule]) -> Snapshot:
        refuse_names(self._constraints() + [rule.constraint for rule in extra], self._variables)
        objectives = Objectives(self._objectives, self._sign, self._soft_rules[:])
        rules, hinted = self._rules + extra, self._hints.items()
        return Snapshot(self._variables, rules, objectives=objectives, hinted=hinted)

    def _snapshot_to_list(self, over: Any = None) -> Snapshot:
        over = _shown(over)
        self._review([])
        refuse_names((rule.constraint for rule in self._rules), self._variables)
        soft = Objectives(soft=self._soft_rules[:])  # each solution tells which of them it breaks
        return Snapshot(self._variables, self._rules, objectives=soft, keeps_all=True, over=over)


def _shown(over: Any) -> list[Expression] | None:
    if over is None:
        return None
    given = list(flatten(over))
    if any(isinstance(x, str) for x in given):
        raise TypeError("over= takes variables, not their names")
    return list(leaves(expressions(given)))
