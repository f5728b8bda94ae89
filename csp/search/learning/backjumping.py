"""The same loop, but a failure teaches it a clause, and it jumps back to where that applies."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.clauses import Literal, literal
from csp.engine.store import Store
from csp.engine.trail import DECISION, PROOF
from csp.search.branching.activity import Activities
from csp.search.learning.analysis import Analysis
from csp.search.learning.nogoods import Nogoods
from csp.search.learning.policy import LearningPolicy
from csp.search.loop import Observer, Search
from csp.search.strategy import Strategy


@final
class LearningSearch(Search):
    """A clause follows from the model and the objective's bound alone, so it outlives restarts.

    A jump never undoes an assumption, or a choice whose sibling has been searched. That is why
    listing needs no clause for each solution, and repeats none.
    """

    def __init__(self, store: Store, observer: Observer | None) -> None:
        super().__init__(store, observer)
        # It learns while `store.explains`: always, unless a policy switches that on and off.
        self.policy: LearningPolicy | None = None
        store.explains = True
        self.activities: Final = Activities()
        self.analysis: Final = Analysis(store, self.activities)
        self.nogoods: Final = Nogoods(store)

    @override
    def start(self, strategy: Strategy) -> None:
        super().start(strategy)
        if self.policy is not None:
            self.policy.consider_starting()

    @override
    def recover(self) -> bool:
        store, analysis = self.store, self.analysis
        while store.explains and store.cause != DECISION:
            literals = analysis.clause()
            self.activities.decay()
            if self.policy is not None and not self.policy.lets_continue(len(literals)):
                break
            refuted = analysis.refuted_depth
            if not len(literals):
                return self.abandon(refuted)
            literals = self.with_assumed_choices(literals)
            self.learned += 1
            self.total_glue += analysis.glue
            if self.observer is not None:
                self.observer.learned([~each for each in literals])
            target = self.jump_target(refuted, analysis.unit_depth)
            self.unchoose_to(min(target, refuted - 1))
            store.cause = PROOF
            if target:
                if len(literals) == 1:
                    literals = append(literals, literals[0])  # so that it can be watched
                store.cause = self.nogoods.add(literals, analysis.glue)._engine_slot.index
            if target == refuted:
                return False
            if self.settle(store.enforce(literals[0])):
                return True
            self.failures += 1
            store.blame()
        self.abandon(store.trail.depth)
        if self.policy is not None:
            self.policy.consider_starting()
        return False

    def skipped(self, most: i64) -> i64:
        """How many choices, up to `most`, the last nogood could skip. Assumptions do not count."""
        count: i64 = 0
        for depth in range(self.analysis.unit_depth, self.store.trail.depth - 1):
            count += i64(self.path[depth].offered > 1)
            if count == most:
                break
        return count

    def jump_target(self, refuted: i64, unit: i64) -> i64:
        """The depth to jump back to: as near to `unit` as it can get by undoing only choices
        that are the first of several, since those have no searched sibling."""
        depth = refuted
        while depth > max(unit, self.anchor):
            node = self.path[depth - 1]
            if node.tried > 1 or node.offered == 1:
                break
            depth -= 1
        return depth

    def abandon(self, depth: i64) -> bool:
        """Undo the choice at this depth, which has no solution below it. At 0, none exists."""
        self.unchoose_to(max(depth - 1, 0))
        if not depth:
            self.is_impossible = True
            self.path[0].clear()
        return False

    def with_assumed_choices(self, literals: vec[Literal]) -> vec[Literal]:
        """The levels from before learning began have no reasons, so analysis took their changes
        as given. Those follow from the levels' choices: with their opposites, the clause holds
        everywhere."""
        for depth in range(self.store.trail.unexplained, 0, -1):
            denial = ~self.choice_at(depth - 1)
            literals = append(literals, literal(denial.var, denial.relation, denial.value))
        return literals

    def unchoose_to(self, depth: i64) -> None:
        while self.store.trail.depth > depth:
            self.unchoose()

    @override
    def unchoose(self) -> None:
        if self.activities.saves_phases and self.store.explains:
            self.activities.save_phases(self.store)
        self.analysis.history.forget_level()
        super().unchoose()
