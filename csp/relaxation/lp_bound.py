"""The linear relaxation as a propagator, which runs when all the others have finished."""

from math import inf
from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.relaxation import highs
from csp.relaxation.algebra import LpColumn, LpRow
from csp.relaxation.clique_cuts import clique_cuts
from csp.relaxation.combination import Combination
from csp.relaxation.deduction import Deduction
from csp.relaxation.implications import Implications
from csp.relaxation.linear_model import LinearModel
from csp.relaxation.linear_program import LinearProgram
from csp.relaxation.packing_cuts import Bins, find_bins
from csp.relaxation.separation import separate
from csp.relaxation.tour_cuts import tour_cuts
from csp.tuning import TUNING

tuning: Final = TUNING.linear_program
IGNORED: Final = 1e-3  # a cut that is still broken by this much was ignored by the simplex method


@final
class LpBound(Propagator):
    """Solves the linear program and prunes by it, until the store's work reaches `deadline`."""

    def __init__(self, model: LinearModel, objective: IntVar | None) -> None:
        super().__init__([], priority=Priority.SLOW)
        self.model: Final = model
        self.program = LinearProgram(model, objective, model.rows + model.links)
        self.implications: Final = Implications(model.store, model.columns)
        self.bins: list[Bins] | None = None  # found for the first round of cuts
        self.deadline: i64 = 0
        self.fixes_by_costs = True  # reduced-cost fixing; on many columns it is slow
        self.deductions: Final[list[Deduction]] = []
        self.standing: Final = Cell(0)  # how many of the deductions hold on the current path
        self.at_root: Combination | None = None  # prunes more as the objective's bound falls
        self.root_value = -inf
        self.root_point: list[tuple[LpColumn, float]] = []
        model.store.admit(self).awake = False

    def has_solution(self) -> bool:
        """Whether the columns' points are the optimum for the present node."""
        return self.program.status == highs.OPTIMAL and not self.program.is_stale

    @override
    def propagate(self, store: Store) -> bool:
        program = self.program
        if not store.trail.depth and self.implications.facts:
            facts, self.implications.facts = self.implications.facts, []
            return all(store.enforce(fact) for fact in facts)  # it runs again after any change
        if not store.trail.depth and self.at_root is not None and not self.deduce(self.at_root):
            return False
        if store.work() >= self.deadline:
            program.is_stale = True
            return True
        program.send_bounds()
        if not program.is_stale and program.status == highs.OPTIMAL:
            return True
        self.solve(tuning.node_rounds if store.trail.depth else tuning.root_rounds)
        return self.conclude()

    def solve(self, rounds: int) -> None:
        program, store = self.program, self.model.store
        if program.status == highs.OPTIMAL:
            program.drop_idle(tuning.longest_idle)
        program.solve(self.deadline)
        cuts: list[LpRow] = []
        for _round in range(rounds):
            if program.status != highs.OPTIMAL or store.work() >= self.deadline:
                program.is_stale = program.status in (highs.OPTIMAL, highs.UNFINISHED)
                return
            if any(cut.is_in_program and cut.efficacy() > IGNORED for cut in cuts):
                return  # it would find the same cuts again and again
            if not program.add_broken(program.pool):
                cuts = self.tour_cuts()
                if self.model.energies is not None and not store.trail.depth:
                    cuts += self.model.energies.cuts()
                if not self.add_cuts(cuts):
                    return
            program.solve(self.deadline)

    def conclude(self) -> bool:
        if self.program.status == highs.OPTIMAL and not self.fixes_by_costs:
            return True
        combination = self.program.combination()
        if not self.model.store.trail.depth and self.program.status == highs.OPTIMAL:
            self.at_root, self.root_value = combination, self.program.value
            self.root_point = [(column, column.point) for column in self.program.columns]
        survives = self.deduce(combination)
        if survives and self.program.status in (highs.CUT_OFF, highs.INFEASIBLE):
            self.program.doubt()
        return survives

    def deduce(self, combination: Combination) -> bool:
        store = self.model.store
        deduction = Deduction(store, combination)
        if store.trail.depth and (deduction.banned or deduction.slack < 0):
            del self.deductions[self.standing.value :]
            self.deductions.append(deduction)
            store.set(self.standing, len(self.deductions))
        return deduction.enforce(store)

    @override
    def explain(self, reason: Reason) -> bool:
        if not reason.store.trail.depth:
            return True  # all that holds at the root is assumed
        place = self.standing.value - 1
        while self.deductions[place].start > reason.now:
            place -= 1
        return self.deductions[place].explain(reason)

    # Cuts

    def tour_cuts(self) -> list[LpRow]:
        return [cut for tour in self.model.tours for cut in tour_cuts(self.model.store, tour)]

    def packing_cuts(self) -> list[LpRow]:
        """Bins that give no cut are not asked again."""
        store = self.model.store
        bins = find_bins(store, self.model.rows) if self.bins is None else self.bins
        end = store.work() + TUNING.packing_cuts.most_work
        found = [(each, each.cuts(store, end)) for each in bins]
        self.bins = [each for each, cuts in found if cuts]
        return [cut for _, cuts in found for cut in cuts]

    def add_cuts(self, cuts: list[LpRow]) -> bool:
        program = self.program
        cuts = [cut for cut in cuts if all(column.place >= 0 for column in cut.columns)]
        for cut in cuts:
            cut.is_cut = True
        program.pool += cuts
        return len(cuts) > 0 and program.add_broken(cuts)

    def cut_root(self, uses_tableau: bool = True) -> bool:
        """One round of cuts, for the next run to solve. Returns whether it found any."""
        program = self.program
        if not self.has_solution():
            return False
        cuts = self.packing_cuts()
        cuts += clique_cuts(self.implications, program.columns, program.pool)
        is_enough = len(cuts) >= TUNING.cliques.enough
        if not self.add_cuts(cuts if is_enough else cuts + separate(program, uses_tableau)):
            return len(self.implications.facts) > 0
        program.drop_idle(2)
        return True

    def shrink(self, before_cuts: bool = False) -> None:
        """At the root: drop stale cuts, and start afresh if many columns have become fixed. Cuts
        gain from any narrower bounds, so for them a small program always starts afresh."""
        program = self.program
        waiting = [row for row in program.pool if row.is_cut and not row.is_in_program]
        stale = set(waiting[: -tuning.most_cuts_kept])
        program.pool = [row for row in program.pool if row not in stale]
        fixed = sum([column.least() == column.most() for column in program.columns])
        self.model.store.spend(5 * len(program.columns) + 10 * len(program.pool))
        is_cheap = before_cuts and len(program.rows) <= program.most_own_rows
        if is_cheap or fixed > tuning.fixed_fraction * len(program.columns):
            self.program = LinearProgram(self.model, program.objective, program.pool)
