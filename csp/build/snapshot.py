"""A model as it stood when a search began, and its route to a store."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.build.builder import Addition, Builder
from csp.build.objectives import Goals
from csp.build.problem import Problem, Rule
from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError, OutOfRange
from csp.expressions.codes import Codes
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression, compound_parts
from csp.expressions.flattener import Flattener
from csp.expressions.values import NO_LABELS
from csp.expressions.variables import Var
from csp.lowering.ranges import TooLarge
from csp.lowering.terms import Terms
from csp.solve.options import Options

if TYPE_CHECKING:
    from csp.engine.clock import Clock
    from csp.engine.intvar import IntVar
    from csp.flat.program import Program


class Snapshot(Problem):
    """With `lists`, every solution counts, or with `over` each assignment of those expressions.
    Otherwise one solution will do: the one with the least `cost`, if there is that."""

    def __init__(
        self,
        variables: Iterable[Var],
        rules: Iterable[Rule],
        *,
        cost: Expression | None = None,
        sign: int = 1,
        hinted: Iterable[tuple[Var, Hashable]] = (),
        lists: bool = False,
        over: Sequence[Expression] | None = None,
        goals: Goals | None = None,
    ) -> None:
        self.goals = goals or Goals()  # all of the model's, whichever `cost` is
        self.variables, self.rules = tuple(variables), tuple(rules)
        self.cost, self.sign, self.hinted = cost, sign, tuple(hinted)
        self.lists, self.over = lists, over
        self.size = len(self.variables)
        self.has_objective, self.has_hints = cost is not None, bool(self.hinted)

    @override
    def __getstate__(self) -> tuple[list[Expression], dict[str, Any]]:
        roots = [*(rule.constraint for rule in self.rules), self.cost, *(self.over or ())]
        return compound_parts(roots), {**vars(self), "goals": Goals()}  # a worker needs only `cost`

    def __setstate__(self, state: tuple[list[Expression], dict[str, Any]]) -> None:
        vars(self).update(state[1])

    @override
    def shown(self, builder: Builder) -> list[IntVar]:
        return builder.declared if self.over is None else list(map(builder.var, self.over))

    @override
    def is_projected(self) -> bool:
        return self.over is not None

    @override
    def hints(self, builder: Builder) -> list[Atom]:
        return [Atom(builder.var(x), Relation.EQ, builder.code(value)) for x, value in self.hinted]

    def has_unlisted_labels(self) -> bool:
        """Whether `over` may take labels that are in no domain. Those are numbered as they are met,
        so a stored unit of work that names one holds only for one order of building."""
        return any(type(x) is not Var and x._labels != NO_LABELS for x in self.over or ())

    @override
    def build(self, options: Options) -> Builder:
        try:
            builder = self._build(options)
        except OutOfRange as error:
            from csp.expressions.rounding import with_advice

            roots = [*(rule.constraint for rule in self.rules), *self.goals.totals]
            raise with_advice(error, roots) from None
        builder.codes.soft = self.goals.soft
        for x in self.over or ():
            if isinstance(x, Constraint) or builder.is_always_defined(x):
                continue
            presolved = Options(presolve=True)  # it may show what a plain build cannot
            presolved.clock = options.clock
            if not self._build(presolved).is_always_defined(x):
                raise ModelError(
                    f"cannot project onto {x}: it may be undefined; give it a variable"
                )
        return builder

    def _build(self, options: Options) -> Builder:
        """What looks too large is an error only if nothing in the model bounds it."""
        if options.is_split and self.has_unlisted_labels():
            return self._rule_by_rule(options)
        for simplify in _ways_to_simplify(options.presolve):
            try:
                return self._at_once(options, simplify)
            except OutOfRange as error:
                refusal = error
        try:
            return self._rule_by_rule(options)
        except OutOfRange:
            raise refusal from None

    def _at_once(
        self, options: Options, simplify: Callable[[Program, Clock], None] | None
    ) -> Builder:
        flat = self.flatten(options)
        if simplify is not None:
            simplify(flat.program, options.clock)
        try:
            # Not by whether there are hooks, or those would change the search.
            return self._lower(options, flat, watched=not options.presolve)
        except TooLarge as error:
            is_rule = 0 <= error.origin < len(self.rules)
            source = self.rules[error.origin].constraint if is_rule else self._goal_text()
            raise error.about(flat.name_of(error.variable, source)) from None

    def _goal_text(self) -> str:
        return "an expression" if self.cost is None else f"the objective {self.cost}"

    def _lower(self, options: Options, flat: Flattener | None, *, watched: bool) -> Builder:
        seed = options.seed or 0
        return Builder(self.variables, options.clock, watched=watched, seed=seed, flattened=flat)

    def flatten(self, options: Options, codes: Codes | None = None) -> Flattener:
        flat = Flattener(codes or Codes(self.variables), options.clock)
        flat.declare()
        for flat.program.origin, rule in enumerate(self.rules):
            flat.require(rule.constraint)
        flat.program.origin = -1
        if self.cost is not None:
            flat.minimize(self.cost)
        named = [] if options.brancher is None else options.brancher._expressions()
        if named is None:  # it may ask its `View` about any formula
            named = [x for x in flat.known if not isinstance(x, Constraint)]
        for x in (*(self.over or ()), *named, *(x for x, _ in self.hinted)):
            flat.want(x)
        is_steered = options.brancher is not None or options.seed is not None
        if self.lists or is_steered or flat.has_own_propagators:
            for decision in flat.decisions:
                decision.is_spared = True
        return flat

    def _rule_by_rule(self, options: Options) -> Builder:
        """Slower, but each rule sees the domains as those before it have left them. That helps
        with what presolve cannot look into: users' own variables and propagators."""
        builder = self._lower(options, None, watched=False)
        postponed = []
        for builder.encoder.origin, rule in enumerate(self.rules):
            try:
                builder.require(rule.constraint)
            except OutOfRange:
                postponed.append(builder.encoder.origin)
        for builder.encoder.origin in postponed:
            builder.require(self.rules[builder.encoder.origin].constraint)
        builder.encoder.origin = -1
        if self.cost is not None:
            addition = Addition(builder, self.cost)
            addition.minimize(self.cost)
            addition.lower(Terms.var, addition.program.objectives[0])
        return builder


def _ways_to_simplify(presolves: bool) -> Iterator[Callable[[Program, Clock], None] | None]:
    """Without presolve, as little as it takes to bring the ranges within the engine's limits."""
    if not presolves:
        yield None
    from csp.presolve import pipeline

    if not presolves:
        yield pipeline.find_bounds
    yield pipeline.presolve
