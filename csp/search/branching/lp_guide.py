"""Branching by the linear program's solution."""

from math import inf
from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.relaxation.algebra import LpColumn
from csp.relaxation.lp_bound import LpBound
from csp.search.branching.pseudo_costs import PseudoCosts, Rounding
from csp.search.strategy import Node, Strategy
from csp.tuning import TUNING

tuning: Final = TUNING.branching
WHOLE: Final = 1e-5  # a value this near to an integer counts as one


@final
class LpGuide(Strategy):
    """Rounds a fractional column: by pseudo-costs for a small tree, or in a *dive* so as to reach a
    good solution soon. Where none is fractional, it follows the solution."""

    def __init__(self, bound: LpBound, decisions: list[IntVar]) -> None:
        self.decisions: Final = set(decisions)
        self.bound: Final = bound
        self.costs: Final = PseudoCosts()
        self.is_diving = False
        self.is_waiting = False  # the linear program is off until the assumptions are made
        self.plan: list[Atom] = []  # choices, last first, between which the program need not run
        self.trial_work = float(tuning.first_trials)  # that strong branching may still take
        self.last_work: i64 = 0  # the store's, when that was last raised

    def begin(self, store: Store, is_diving: bool, has_assumptions: bool) -> None:
        self.is_diving, self.is_waiting, self.plan = is_diving, has_assumptions, []
        self.bound.fixes_by_costs = True
        self.costs.roundings.clear()
        self.last_work = store.work()
        store.at_fixpoint = None if has_assumptions else self.bound._engine_slot

    @override
    def branch(self, store: Store, node: Node) -> bool:
        bound, objective = self.bound, self.bound.program.objective
        if self.is_waiting and objective is not None:
            self.is_waiting, store.at_fixpoint = False, bound._engine_slot
            # This choice changes nothing, but the propagation after it solves the program.
            node.offer(objective, Relation.LE, objective.max)
            return True
        if self.go_by_plan(store, node):
            return True
        if not bound.has_solution():
            return False
        self.costs.note_rise(store.depth(), bound.program.value)
        store.spend(2 * len(bound.program.columns))
        fractional = [column for column in bound.program.columns if _is_fractional(column)]
        fractional = [column for column in fractional if column is not bound.program.lone]
        store.spend(20 * len(fractional))
        if not fractional:
            self.plan = self.following(store)
        elif self.is_diving:
            # The other columns mostly follow from the modeller's own.
            fractional = [x for x in fractional if x.var in self.decisions] or fractional
            fractional.sort(key=_ripeness)
            chosen = fractional[-1 - len(fractional) // tuning.dive_pace :]
            self.plan = [
                _rounded(x, x.high == 1) for x in chosen if x.point > 0.5 or x is chosen[-1]
            ]
        else:
            column = self.strongest(store, fractional)
            self.costs.roundings[store.depth()] = Rounding(column, bound.program.value)
            self.plan = [_rounded(column, False)]
        return self.go_by_plan(store, node)

    def strongest(self, store: Store, fractional: list[LpColumn]) -> LpColumn:
        """*Reliability branching* (Achterberg, Koch and Martin, 2005): where pseudo-costs rest on
        too little, *strong branching* tries both sides in the linear program."""
        costs, objective = self.costs, self.bound.program.objective
        self.trial_work += tuning.trial_fraction * float(store.work() - self.last_work)
        ranked = sorted([(-costs.score(x), place) for place, x in enumerate(fractional)])
        chosen, best, misses = fractional[ranked[0][1]], -1.0, 0
        for negated, place in ranked:
            column, score, began = fractional[place], -negated, store.work()
            if objective is not None and self.trial_work > 0 and not costs.is_reliable(column):
                fall, rise = self.trial(column, False), self.trial(column, True)
                score = costs.product(column, fall, rise)
                self.trial_work -= float(store.work() - began)
            misses += 1
            if score > best:
                chosen, best, misses = column, score, 0
            if misses >= tuning.trials or best == inf:
                break
        self.last_work = store.work()
        return chosen

    def trial(self, column: LpColumn, is_up: bool) -> float:
        """What rounding a column adds to the bound; infinite if that leaves nothing better."""
        program, below = self.bound.program, i64(column.point)
        low, high = (below + 1, column.most()) if is_up else (column.least(), below)
        rise = max(0.0, program.value_within(column, low, high) - program.value)
        assert program.objective is not None
        gap = max(0.0, float(program.objective.max + 1) - program.value)
        distance = 1 - column.point % 1 if is_up else column.point % 1
        if rise < inf or program.objective.max < program.objective.top:
            self.costs.learn(column, is_up, min(rise, gap) / distance)
        return rise

    def go_by_plan(self, store: Store, node: Node) -> bool:
        while self.plan:
            atom = self.plan.pop()
            store.at_fixpoint = None if self.plan else self.bound._engine_slot
            if not atom.is_true() and not atom.is_false():
                node.offer_both(atom.var, atom.relation, atom.value)
                return True
        return False

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        objective = self.bound.program.objective
        if self.plan:
            self.plan, store.at_fixpoint = [], self.bound._engine_slot
        if objective is not None and objective.max < objective.top:
            self.costs.note_rise(store.depth(), float(objective.max + 1))

    def following(self, store: Store) -> list[Atom]:
        """Raising a column comes first, as it tends to fix many others."""
        raised: list[Atom] = []
        lowered: list[Atom] = []
        for column in self.bound.program.columns:
            least, most = column.least(), column.most()
            if least < most and not column.is_detached():
                value = min(max(i64(column.point + 0.5), least), most)
                if value > least:
                    raised.append(column.at_least(value))
                if value < most:
                    lowered.append(column.at_most(value))
        store.spend(10 * (len(raised) + len(lowered)))
        return lowered + raised


def _is_fractional(column: LpColumn) -> bool:
    is_between = column.point > 0 and WHOLE < column.point % 1 < 1 - WHOLE
    return is_between and column.least() < column.most() and not column.is_detached()


def _ripeness(column: LpColumn) -> float:
    """A dive rounds the ripest column first. That is the Boolean nearest to 1, which harms the
    bound least and settles most. Other integers follow, from narrow to wide: a count of boxes
    comes before the stock that it fills. Among those, the nearest to a whole number is ripest."""
    if column.high == 1:
        return column.point
    return abs(column.point % 1 - 0.5) - float(int(column.high).bit_length())


def _rounded(column: LpColumn, must_rise: bool) -> Atom:
    below = min(max(i64(column.point), column.least()), column.most() - 1)
    is_up = must_rise or column.point - float(below) > 0.5
    return column.at_least(below + 1) if is_up else column.at_most(below)
