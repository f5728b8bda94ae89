"""The member of the portfolio that searches only one of each set of symmetric solutions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Final, final

from csp._collector import collector_paused
from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.presolve.meter import size_of
from csp.search.portfolio.rounds import have_same_variables, values_in
from csp.search.portfolio.sharing import Member, News
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.build.built import Built
    from csp.flat.program import Program
    from csp.search.portfolio.optimiser import Optimiser
    from csp.symmetry.swaps import Swap

    Change = Callable[[Built], None]

tuning: Final = TUNING.symmetry
LOOK_WORK: Final = 400  # for each item and each of its terms


@final
class SymmetryBreaking(Member):
    """Breaking symmetry shortens proofs, but it would exclude hints and most of the solutions that
    heuristics come upon. So it is done on a second store, with a *prover* of its own: an optimiser
    that has only the complete searches. The two exchange solutions and bounds."""

    def __init__(
        self,
        optimiser: Optimiser,
        built: Built,
        build_prover: Callable[[Change], Optimiser],
        build_work: int,
    ) -> None:
        super().__init__("symmetry", can_prove=True)
        self.rounds: Final = optimiser.rounds
        self.built: Final = built
        self.build_prover: Final = build_prover
        self.build_work: Final = build_work
        # Without an objective, the solution should be near the hints, and the prover's is not.
        self.may_answer: Final = not optimiser.hints or self.rounds.objective is not None
        self.look_work = 0  # what looking for symmetry will take, once that has been estimated
        self.breaking: Change | None = None
        self.weight = 1.0  # factor on its share: less if the failures lie away from the symmetry
        self.prover: Optimiser | None = None
        self.known: list[int] = []  # the last solution that the prover was given

    @override
    def share(self) -> float:
        """Only a proof is to be gained here. That is likelier in a small model, and the longer
        nothing better has been found."""
        rounds, work = self.rounds, float(self.rounds.store.work())
        idle = work - rounds.found_at
        # Most models have no symmetry, so the look for it must be a small part of all work.
        is_early = work < tuning.delay or idle < tuning.patience * self.look_work
        if is_early and self.breaking is None:
            return 0.0
        stall = rounds.stall() ** 2 if rounds.best else rounds.stall()
        smallness = tuning.small_look / (tuning.small_look + self.look_work)
        return self.weight * stall * (tuning.least_share + tuning.full_share * smallness)

    @override
    def turn(self) -> News | None:
        if not self.rounds.to_root():
            return News.PROOF
        if self.prover is not None:
            return self.prove(self.prover)
        program = self.built.outline
        assert program is not None
        with collector_paused():
            if not self.look_work:
                self.look_work = LOOK_WORK * (size_of(program) + 1)
                self.weight = float(self.look_work <= tuning.most_work)
            elif self.breaking is None:
                self.look(program)
            else:
                self.build(self.breaking)
        return None

    def give_up(self) -> None:
        self.weight, self.prover = 0.0, None

    def look(self, program: Program) -> None:
        from csp.symmetry.detection import Symmetries
        from csp.symmetry.graph import Graph

        weights = {
            root.index: x.weight
            for root, x in zip(program.variables, self.built.by_root, strict=False)
            if x is not None and (root.is_decision or root.is_visible) and not root.is_fixed()
        }
        for objective in program.objectives:  # it shares the blame for most failures
            weights.pop(objective.root().index, None)
        budget = min(tuning.overrun * self.look_work + tuning.least_budget, tuning.most_work)
        found = Symmetries(program, set(weights), Graph(self.rounds.store, budget))
        order = found.order(weights)
        weight = sum(weights[index] for index in order) / (sum(weights.values()) or 1.0)
        if len(found.swaps) < tuning.fewest_swaps or weight < tuning.least_weight:
            self.give_up()
        else:
            self.weight = min(weight / tuning.full_weight, 1.0)
            self.breaking = partial(self.add_breaking, found.swaps, order)
            self.credit -= self.build_work

    def add_breaking(self, swaps: list[Swap], order: list[int], second: Built) -> None:
        from csp.symmetry.breaking import break_swaps

        if not have_same_variables(second.store, self.built.store):
            self.give_up()
            return
        variables = {index: x for index in order if (x := second.by_root[index]) is not None}
        break_swaps(second.encoder, swaps, variables)

    def build(self, breaking: Change) -> None:
        self.prover = self.build_prover(breaking)
        self.credit += self.build_work + tuning.head_start
        self.rounds.store.spend(self.build_work)

    def prove(self, prover: Optimiser) -> News | None:
        """Give the prover a turn, which counts as the shared search's."""
        rounds, own, objective = self.rounds, prover.rounds, self.rounds.objective
        if self.known is not rounds.best and rounds.best:
            self.known = rounds.best
            prover.take_in(rounds.best + [0] * (len(own.store.vars) - len(rounds.best)), None)
        prover.take_in(None, None if objective is None else objective.min)
        if own.search.bound != rounds.search.bound:  # its proofs would answer another question
            self.give_up()
            return None
        with rounds.counting(own.search):
            news = prover.turn()
        if news is News.PROOF:
            return news
        if objective is not None and (bound := prover.lower_bound) is not None:
            rounds.search.facts.append(Atom(objective, Relation.GE, bound))
        if not rounds.to_root():
            return News.PROOF
        if news is not News.SOLUTION:
            return None
        if self.may_answer and rounds.reproduces(values_in(own.store)):
            return News.SOLUTION
        self.give_up()
        return None
