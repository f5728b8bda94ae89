"""A FlatZinc file as an ordinary `Problem` and a brancher."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from csp.engine.clock import Clock
from csp.flatzinc.annotations import Plan
from csp.flatzinc.compiled.lowering import Lowering
from csp.flatzinc.compiled.parser import Parser
from csp.flatzinc.compiled.terms import Terms
from csp.flatzinc.compiled.unification import define_booleans, has_open_bounds, unify
from csp.flatzinc.compiled.variables import Variable
from csp.flatzinc.global_constraints import Globals
from csp.flatzinc.source import Source
from csp.model.branching import Brancher
from csp.model.constraint import Constraint, Part
from csp.model.expression import Constant, Expression
from csp.model.problem import Problem, Rule
from csp.model.values import ValueSet
from csp.model.variables import Var
from csp.propagators.shifted import Shifted
from csp.search.strategy import InSequence, Strategy

if TYPE_CHECKING:
    from csp.engine.store import Store
    from csp.model.builder import Builder
    from csp.model.view import View

HUGE = 1 << 20


class Translation(Constraint):
    """All of a file's constraints, as one. A worker gets the text, and reads it for itself."""

    trusted = True

    def __init__(self, source: Source, clock: Clock | None = None) -> None:
        super().__init__(())
        clock = clock or Clock()
        self.program = program = Parser(source).parse(clock)
        self.plan = Plan(program)
        self.on_built: Callable[[Store], None] = lambda store: None
        shown = [x for output in program.outputs for x in output.terms]
        for x in (*shown, *self.plan.variables(), *filter(None, [program.objective])):
            x.is_needed = True
        unify(program)
        self.assumed: list[Variable] = []  # the roots whose bounds are not the model's own
        self.edges: set[tuple[Variable, int]] = set()
        if has_open_bounds(program):
            from csp.flatzinc.bounds import Bounding

            bounding = Bounding(program, clock)
            self.assumed, self.edges = bounding.close_all(), bounding.edges
        define_booleans(program)
        self.places = {root: place for place, root in enumerate(program.decisions)}

    def __reduce__(self) -> tuple[Any, ...]:
        return Translation, (self.program.source,)

    def _text(self) -> str:
        return self.program.source.name

    def propagators(self, builder: Builder) -> Iterable[Part]:
        terms = Terms(self.program, builder)
        Lowering(self.program, terms, Globals(terms).post).post_all()
        self.on_built(builder.store)
        return []

    def shown(self, problem: Problem) -> list[Var]:
        """Solutions count as different only if they differ in these, as in Gecode."""
        pairs = zip(problem.variables, self.program.decisions, strict=True)
        return [x for x, root in pairs if root.is_needed]

    def is_cut_off(self, best: tuple[int, ...]) -> bool:
        """Whether a best solution has a huge objective and stands on a bound that was assumed."""
        objective = self.program.objective
        if objective is None or objective.is_fixed():
            return False
        is_huge = abs(best[self.places[objective.root()]]) >= HUGE
        return is_huge and not self.edges.isdisjoint(zip(self.program.decisions, best, strict=True))

    def problem(self) -> Problem:
        """Its variables are the decisions. Not for a program that `is_impossible`."""
        domains: dict[Iterable[int], ValueSet] = {}
        variables = []
        for place, root in enumerate(self.program.decisions):
            members = range(root.low, root.high + 1) if root.values is None else tuple(root.values)
            if members not in domains:
                domains[members] = ValueSet(members)
            variables.append(Var(domains[members], root.name, place))
        hints = tuple(
            (variables[self.places[x.root()]], value - x.offset)
            for x, value in self.plan.hints
            if not x.is_fixed() and x.least() <= value <= x.most()
        )
        objective, sign = self.program.objective, self.program.sign
        cost: Expression | None = None
        if objective is not None:  # without its offset, which would cost a variable
            place = self.places.get(objective.root(), -1)
            cost = Constant(objective.root().low) if place < 0 else variables[place]
            cost = sign * cost
        return Problem(tuple(variables), (Rule(None, self),), cost, sign, hints)


class AnnotatedSearch(Brancher):
    def __init__(self, translation: Translation) -> None:
        self.translation = translation
        self.keeps_order = all(phase.keeps_order() for phase in translation.plan.phases)

    def strategy(self, builder: Builder, view: View) -> Strategy:
        places, strategies = self.translation.places, []
        for phase in self.translation.plan.phases:
            views = [
                Shifted(builder.declared[places[x.root()]], x.offset)
                for x in phase.variables
                if not x.is_fixed()
            ]
            strategies.append(phase.strategy(views, builder.random))
        return strategies[0] if len(strategies) == 1 else InSequence(strategies)
