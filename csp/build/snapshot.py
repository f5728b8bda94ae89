"""A model as it stood when a search began, and its route to a store."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.build.built import Built
from csp.build.objectives import Objectives, Scale, definedness
from csp.build.problem import Needs, Problem
from csp.build.ranges import is_within_range, narrow_to_fit
from csp.build.rules import Rule, SoftRule
from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError, OutOfRange
from csp.expressions.codes import Codes
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression, compound_parts
from csp.expressions.flattener import Flattener
from csp.expressions.values import NO_LABELS
from csp.expressions.variables import Var
from csp.lowering import DEFINITION, credit_of
from csp.lowering.ranges import TooLarge

if TYPE_CHECKING:
    from csp.engine.clock import Clock
    from csp.engine.intvar import IntVar
    from csp.solve.results import Solution

GETS_NO_WORSE = "gets no worse"  # ends the name of a rule that keeps an earlier stage's optimum


class Snapshot(Problem):
    """As it is made, it has no cost. Each `stage` of it minimises one of its `objectives`."""

    def __init__(
        self,
        variables: Iterable[Var],
        rules: Iterable[Rule],
        *,
        objectives: Objectives | None = None,
        hinted: Iterable[tuple[Var, Hashable]] = (),
        keeps_all: bool = False,
        over: Sequence[Expression] | None = None,
    ) -> None:
        """With `keeps_all`, presolve must keep every solution, and not just one or the best.
        With `over`, solutions are told apart by those expressions alone."""
        self.variables, self.rules, self.hinted = tuple(variables), tuple(rules), tuple(hinted)
        self.objectives = objectives or Objectives()
        if objectives is not None and objectives.model is None:
            objectives.model = Snapshot(self.variables, self.rules)
        self.keeps_all, self.over = keeps_all, over
        self.size, self.has_hints = len(self.variables), bool(self.hinted)
        self.cost: Expression | None = None
        self.place = 0  # of that cost among the stages

    @override
    def __getstate__(self) -> tuple[list[Expression], dict[str, Any]]:
        """Inner expressions go first, so that pickle does not recurse. A worker needs `cost`, but
        not the objectives."""
        roots = [*(rule.constraint for rule in self.rules), self.cost, *(self.over or ())]
        return compound_parts(roots), {**vars(self), "objectives": Objectives()}

    def __setstate__(self, state: tuple[list[Expression], dict[str, Any]]) -> None:
        vars(self).update(state[1])

    def with_rules(self, more: Iterable[Rule]) -> Snapshot:
        """The same variables and objectives, without the hints."""
        return Snapshot(self.variables, [*self.rules, *more], objectives=self.objectives)

    @override
    def hints(self, built: Built) -> list[Atom]:
        return [Atom(built.var(x), Relation.EQ, built.codes.encode(v)) for x, v in self.hinted]

    @override
    def broken_by_hints(self, clock: Clock) -> list[Rule]:
        values = {x: value for x, value in self.hinted if value in x.domain}
        broken = []
        for rule in self.rules if values else ():
            clock.check()
            is_settled = all(x in values for x in rule.variables)
            if is_settled and not rule.constraint._evaluate(values.__getitem__):
                broken.append(rule)
        return broken

    @override
    def breaches(self) -> Sequence[tuple[SoftRule, Constraint]]:
        return self.objectives.breaches

    @override
    def shown(self, built: Built) -> list[IntVar]:
        return built.declared if self.over is None else list(map(built.var, self.over))

    @override
    def is_projected(self) -> bool:
        return self.over is not None

    def has_unlisted_labels(self) -> bool:
        """Whether `over` may take labels that are in no domain. Those are numbered as they are met,
        so a stored unit of work that names one holds only for one order of building."""
        return any(type(x) is not Var and x._labels != NO_LABELS for x in self.over or ())

    # Stages

    @override
    def scales(self, clock: Clock) -> list[Scale]:
        return [stage.scale for stage in self.objectives.stages(clock)]

    @override
    def stage(self, place: int, best: Solution | None = None) -> Snapshot:
        """It sets out from the best solution, and lets no cost up to its own get worse.
        A rounded cost may rise to the true one, so that no solution that is as good is lost."""
        if not (stages := self.objectives.stages()):
            return self
        rules = [*self.rules, *definedness(stages[:place] + stages[place + 1 :])]
        hinted: Iterable[tuple[Var, Hashable]] = self.hinted
        if best is not None:
            hinted = zip(self.variables, best.values, strict=True)
            for number, (_, cost, scale) in enumerate(stages[: place + 1], start=1):
                most = scale.true_cost(best, best[cost]) // 1
                rules.append(Rule(f"objective {number} {GETS_NO_WORSE}", cost <= most))
        problem = Snapshot(self.variables, rules, objectives=self.objectives, hinted=hinted)
        problem.cost, problem.has_objective, problem.place = stages[place].cost, True, place
        return problem

    @override
    def next_stage(self, best: Solution) -> Snapshot | None:
        is_last = self.cost is None or self.place + 1 >= len(self.objectives.stages())
        return None if is_last else self.stage(self.place + 1, best)

    @override
    def cost_of(self, solution: Solution) -> int:
        return int(solution[self.cost])

    @override
    def costs(self, solution: Solution, cost: int) -> list[int]:
        stages = self.objectives.stages()
        return [cost if each.cost is self.cost else solution[each.cost] for each in stages]

    # Building

    @override
    def build(self, needs: Needs, clock: Clock) -> Built:
        try:
            built = self._build(needs, clock)
        except OutOfRange as error:
            from csp.expressions.rounding import with_advice

            totals = [stage.total for stage in self.objectives.stages()]
            raise with_advice(error, [rule.constraint for rule in self.rules], totals) from None
        built.codes.soft = self.objectives.soft
        for x in self.over or ():
            if isinstance(x, Constraint) or built.is_always_defined(x):
                continue
            # Presolve may show what a plain build cannot, such as that a divisor is never 0.
            if not self._build(Needs(), clock).is_always_defined(x):
                raise ModelError(
                    f"cannot project onto {x}: it may be undefined; give it a variable"
                )
        return built

    def can_minimise(self, cost: Expression, clock: Clock) -> bool:
        """Whether this cost fits the engine's integers under any options: hooks turn presolve
        off."""
        trial = Snapshot(self.variables, self.rules, keeps_all=True)
        trial.cost = cost
        try:
            trial._build(Needs(presolve=False), clock)
        except ModelError:
            return False
        return True

    def flatten_rules(self, clock: Clock) -> Flattener:
        return self.flatten(Needs(), clock)

    def _build(self, needs: Needs, clock: Clock) -> Built:
        if needs.is_split and self.has_unlisted_labels():
            return self._rule_by_rule(needs, clock)  # the order in which checkpoints number labels
        flat = self.flatten(needs, clock)
        with flat.noting_rewrites(needs.presolve):
            if needs.presolve:
                from csp.presolve.pipeline import presolve

                presolve(flat.program, clock)
            else:
                narrow_to_fit(flat.program, clock)
        if flat.has_own_propagators and not is_within_range(flat.program):
            return self._rule_by_rule(needs, clock)  # presolve cannot see the bounds that they set
        try:
            # Lowering must not depend on hooks, or attaching one would change the search.
            return Built(flat, seed=needs.seed, wants_outline=needs.wants_outline)
        except TooLarge as error:
            source: object = "an expression" if self.cost is None else f"the objective {self.cost}"
            place, _ = credit_of(error.origin)
            if place >= 0:
                source = self.rules[place].constraint
            elif place == DEFINITION:
                source = "an expression"
            raise error.about(flat.name_of(error.variable, source)) from None

    def flatten(self, needs: Needs, clock: Clock, codes: Codes | None = None) -> Flattener:
        kind = Flattener
        if needs.has_hooks:
            from csp.build.credits import CreditingFlattener

            kind = CreditingFlattener
        flat = kind(codes or Codes(self.variables), clock)
        flat.is_verbatim = not needs.presolve
        flat.rules = [rule.constraint for rule in self.rules]
        flat.declare()
        for flat.program.origin, rule in enumerate(self.rules):
            flat.require(rule.constraint)
        flat.program.origin = -1
        if self.cost is not None:
            flat.minimize(self.cost)
        branched_on = needs.branched_on
        if branched_on is None:
            branched_on = [x for x in flat.known if not isinstance(x, Constraint)]
        for x in (*(self.over or ()), *branched_on, *(x for x, _ in self.hinted)):
            flat.want(x)
        is_steered = needs.has_brancher or needs.seed is not None
        if self.keeps_all or is_steered or flat.has_own_propagators:
            for decision in flat.decisions:
                decision.is_spared = True
        return flat

    def _rule_by_rule(self, needs: Needs, clock: Clock) -> Built:
        """Without presolve, but each rule sees the domains as those before it have left them."""
        built = Built.unconstrained(self.variables, clock, needs.seed)
        postponed = []  # rules that are out of range until later ones have bounded their variables
        for built.encoder.origin, rule in enumerate(self.rules):
            try:
                built.require(rule.constraint)
            except OutOfRange:
                postponed.append(built.encoder.origin)
        for built.encoder.origin in postponed:
            built.require(self.rules[built.encoder.origin].constraint)
        built.encoder.origin = -1
        if self.cost is not None:
            built.minimize(self.cost)
        return built
