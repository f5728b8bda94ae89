"""One call of `Solver.solve`, or one stage of it."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.errors import OutOfRange
from csp.solve import policy
from csp.solve.assumptions.query import Question
from csp.solve.optimise import Finding, Solving

if TYPE_CHECKING:
    from csp.build.snapshot import Snapshot
    from csp.engine.intvar import IntVar
    from csp.solve.assumptions.incremental_store import KeptStore
    from csp.solve.options import Options

FINDER = "kept store"


class KeptSolving(Solving):
    """The store has the first `known` rules of the problem, and the others are assumed. So is the
    demand for a better objective, and that is why no nogood stands in a later question's way.

    An optimum that a short try does not prove is left to a search of its own, with its portfolio.
    """

    def __init__(self, problem: Snapshot, options: Options, kept: KeptStore, known: int) -> None:
        super().__init__(problem, options, policy.for_solving(problem, options))
        self.model, self.kept, self.known = problem, kept, known

    @override
    def findings(self) -> Generator[Finding, None, None]:
        question = Question(self.kept)
        try:
            if not (yield from self.on_kept_store(question)):
                yield from self.anew()
        finally:
            self.add_up(question.statistics())

    def on_kept_store(self, question: Question) -> Generator[Finding, None, bool]:
        """Returns whether that has settled it."""
        model, kept = self.model, self.kept
        try:
            cost = None if model.cost is None else kept.var(model.cost)
            atoms = kept.assume([rule.constraint for rule in model.rules[self.known :]])
        except OutOfRange:  # an assumption may be all that bounds something
            return False
        kept.builder.codes.soft = model.goals.soft
        guide = question.towards(model.hinted) if model.hinted else None
        if cost is None:
            found = question.decide(atoms, lambda: model, guide)
            question.remember()
            if found:
                yield Finding(question.solution(), None, FINDER)
            return True
        end = kept.store.work() + question.head_start()
        answer = question.attempt(atoms, question.head_start(), guide)
        is_settled = answer is not None
        if answer:
            is_settled = yield from self.descend(question, atoms, cost, end)
        question.reward(is_settled)
        return is_settled

    def descend(
        self, question: Question, atoms: list[Atom], cost: IntVar, end: int
    ) -> Generator[Finding, None, bool]:
        """From the solution in the store, ask for improvements that double with each success."""
        store = self.kept.store
        best, lower, step = cost.min, store.trail.root_min(cost), 1
        yield Finding(question.solution(self.model.objective_at(best)), lower, FINDER)
        while lower < best:
            target = best - min(step, (best - lower + 1) // 2)
            answer = question.attempt([*atoms, Atom(cost, Relation.LE, target)], end - store.work())
            if answer is None:
                return False
            if answer:
                best, step = cost.min, 2 * (best - cost.min)
                yield Finding(question.solution(self.model.objective_at(best)), lower, FINDER)
            else:
                lower, step = target + 1, max(step // 4, 1)
                yield Finding(None, lower, FINDER)
        return True

    def anew(self) -> Generator[Finding, None, None]:
        sign = self.model.sign
        with closing(super().findings()) as findings:
            for solution, lower_bound, finder in findings:
                best = self.objective
                if solution and best is not None and sign * solution.objective >= sign * best:
                    solution = None
                yield Finding(solution, lower_bound, finder)
