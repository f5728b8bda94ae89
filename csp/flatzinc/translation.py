"""A FlatZinc file as a `Problem` and a brancher."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.build.built import Built
from csp.build.objectives import Scale
from csp.build.problem import Needs, Problem
from csp.engine.atom import Atom, Relation
from csp.engine.clock import Clock
from csp.engine.shifted import Shifted
from csp.expressions.codes import Codes
from csp.expressions.flattener import Flattener
from csp.flatzinc.annotations import Plan, SearchStage
from csp.flatzinc.global_constraints import find_global
from csp.flatzinc.syntax.document import Document
from csp.flatzinc.syntax.parser import Parser
from csp.hooks.brancher import Brancher
from csp.lowering.atoms import find_atoms
from csp.lowering.ranges import TooLarge, is_too_wide
from csp.presolve import pipeline
from csp.search.strategy import InSequence, Strategy

if TYPE_CHECKING:
    from csp.build.builder import Builder
    from csp.engine.intvar import IntVar
    from csp.engine.store import Store
    from csp.flat.flat_var import FlatVar
    from csp.flatzinc.flags import Flags
    from csp.flatzinc.source import Source
    from csp.flatzinc.unbounded import AssumedRange
    from csp.hooks.view import View


def flattened(source: Source, clock: Clock) -> tuple[Document, Flattener]:
    document = Document(source)
    flat = Flattener(Codes(()), clock, document.program)
    Parser(document, partial(find_global, flat)).parse(clock)
    return document, flat


class Translation(Problem):
    """A file that has been read and presolved. A worker gets the text, and reads it for itself."""

    def __init__(self, source: Source, flags: Flags, clock: Clock | None = None) -> None:
        clock = clock or Clock()
        self.flags = flags
        self.document, self.flat = flattened(source, clock)
        self.program = program = self.document.program
        self.plan = Plan(self.document)
        self.has_objective, self.has_hints = bool(program.objectives), bool(self.plan.hints)
        self.on_built: Callable[[Store], None] = lambda store: None
        self.is_lowered = False
        self.assumed: list[AssumedRange] = []
        self.is_unbounded = False  # given any solution, the objective improves without end
        self.places: dict[FlatVar, int] = {}  # where each variable's value is in a solution
        self.shown_places: list[int] = []
        self.scale = Scale(self.document.sign)  # from the search's cost to the file's objective

        named = self._mark_named()
        (pipeline.presolve if flags.presolve else pipeline.find_bounds)(program, clock)
        if not program.is_infeasible and any(map(is_too_wide, program.variables)):
            from csp.flatzinc import unbounded

            self.is_unbounded = unbounded.has_improving_ray(program, clock)
            self.assumed = unbounded.assume_ranges(program, clock)
        if not program.is_infeasible:
            self._choose_decisions(named)
        self.reading_checks = clock.checks

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return Translation, (self.document.source, self.flags)

    def lists(self) -> bool:
        """Whether several solutions are wanted, and not just one or the best."""
        return not self.has_objective and self.flags.most_solutions != 1

    def _mark_named(self) -> list[FlatVar]:
        """Tell presolve what it must keep. Returns the variables whose values are read."""
        flags, searched = self.flags, self.plan.searched()
        steered = [x for x, _ in self.plan.hints] + ([] if flags.is_free else searched)
        printed = [x for output in self.document.outputs for x in output.terms]
        named = [*printed, *searched, *steered, *self.program.objectives]
        for x in named:
            x.root().is_visible = True
        for x in searched:
            x.is_decision = True
        for x in named if self.lists() or flags.seed is not None else steered:
            x.root().is_spared = True
        return named

    def _choose_decisions(self, named: list[FlatVar]) -> None:
        program, roots = self.program, {x.root() for x in named}
        find_atoms(program)
        decisions = [
            x
            for x in program.variables
            if (x in roots or (x.is_decision and not x.is_atom and not x.is_relaxed))
            and x.parent is None
            and x.low != x.high
        ]
        # An annotation orders its own variable's values, so a scaled view of one gets a variable.
        scaled = [x for x in self.plan.searched() if not x.is_fixed() and x.scale != 1]
        self.places = {x: place for place, x in enumerate(dict.fromkeys(decisions + scaled))}
        self.shown_places = [place for x, place in self.places.items() if x.root() in roots]
        self.flat.decisions, self.size = list(self.places), len(self.places)
        for place, objective in enumerate(program.objectives):
            root = objective.root()  # minimising the root itself saves an engine variable
            self.scale = Scale(self.document.sign, abs(objective.scale), objective.offset)
            program.objectives[place] = program.view(root, 1 if objective.scale > 0 else -1, 0)

    @override
    def scales(self, clock: Clock) -> list[Scale]:
        return [self.scale] if self.has_objective else []

    def views(self, stage: SearchStage, built: Built) -> list[Shifted]:
        return [self.view_of(x, built) for x in stage.variables if not x.is_fixed()]

    def view_of(self, x: FlatVar, built: Built) -> Shifted:
        """The engine's variable for one that a search annotation names, and that is not fixed."""
        if x in self.places:
            return Shifted(built.declared[self.places[x]], 0)
        return Shifted(built.declared[self.places[x.root()]], x.offset)

    @override
    def build(self, needs: Needs, clock: Clock) -> Built:
        source = self.document.source
        # Lowering uses the program up, so a second build has to read the file again.
        fresh = Translation(source, self.flags, clock) if self.is_lowered else self
        self.is_lowered, fresh.flat.clock = True, clock
        try:
            built = Built(fresh.flat, seed=needs.seed, wants_outline=needs.wants_outline)
        except TooLarge as error:
            subject = (error.variable and error.variable.name) or "this constraint"
            raise source.error(max(error.origin, 0), str(error.about(subject))) from None
        if self.flags.is_free and self.plan.stages and not self.program.is_infeasible:
            built.structure.annotation = self.annotated(built)
            for stage in self.plan.stages:
                built.structure.annotated.append([view.var for view in self.views(stage, built)])
        if fresh is self:
            self.on_built(built.store)
        return built

    def annotated(self, built: Built) -> Strategy:
        """The search that the annotations describe."""
        stages, random = self.plan.stages, built.random
        strategies = [stage.strategy(self.views(stage, built), random) for stage in stages]
        return strategies[0] if len(strategies) == 1 else InSequence(strategies)

    @override
    def shown(self, built: Built) -> list[IntVar]:
        """The variables that are printed or searched, as in Gecode."""
        return [built.declared[place] for place in self.shown_places]

    @override
    def hints(self, built: Built) -> list[Atom]:
        possible = [(x, v) for x, v in self.plan.hints if not x.is_fixed() and x.contains(v)]
        return [
            Atom(built.declared[self.places[x.root()]], Relation.EQ, (v - x.offset) // x.scale)
            for x, v in possible
        ]


class AnnotatedSearch(Brancher):
    def __init__(self, translation: Translation) -> None:
        self.translation = translation
        # MiniZinc expects the annotation's order in a list of solutions. Where one solution or the
        # best is wanted, any order will do, and so the search may always learn.
        stages = translation.plan.stages
        self.keeps_order = not translation.lists() or all(each.keeps_order() for each in stages)

    @override
    def strategy(self, builder: Builder, view: View) -> Strategy:
        return self.translation.annotated(builder._built)
