"""The clauses that a search has learned, kept within a bound on memory."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.clauses import Clause, Literal
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.tuning import TUNING


@final
class Nogoods:
    """Each clean-up keeps the better half: those of low glue, or LBD (Audemard and Simon, 2009),
    and then the most active."""

    def __init__(self, store: Store) -> None:
        self.store: Final = store
        self.clauses: list[Clause] = []
        self.spare: Final[
            list[Clause]
        ] = []  # forgotten clauses, whose slots in the store are reused
        self.limit: i64 = TUNING.nogoods.first_limit  # on the number of clauses
        self.mean_length: Final[i64] = TUNING.nogoods.mean_length
        self.literals: i64 = 0  # in all the clauses

    def add(self, literals: vec[Literal], glue: i64) -> Clause:
        if not self.spare:
            self.spare.append(Clause([], is_learned=True))
            self.store.admit(self.spare[0])
        clause = self.spare.pop()
        clause.glue, clause.activity = glue, 1
        clause.fill(literals)
        self.store.spend(20 * len(literals))
        if len(self.clauses) >= self.limit or self.literals > self.mean_length * self.limit:
            self.keep(len(self.clauses) >> 1)
            raised = self.limit + self.limit // TUNING.nogoods.limit_growth
            self.limit = min(raised, TUNING.nogoods.last_limit)
        self.clauses.append(clause)
        self.literals += len(literals)
        return clause

    def reward_reasons(self, activity: int) -> None:
        """Add to the activity of the nogoods that have pruned on the current path."""
        trail = self.store.trail
        by_index: dict[int, Clause] = {each._engine_slot.index: each for each in self.clauses}
        for place in range(trail.root_end(), trail.size):
            if (nogood := by_index.get(trail.changes[place].cause)) is not None:
                nogood.activity += activity

    def keep(self, count: i64) -> None:
        """Forget all but the best `count`, and those that may be asked for a reason."""
        if not self.clauses:
            return
        trail = self.store.trail
        first = trail.root_end()
        end = trail.size if self.store.explains else first
        causes: set[int] = {trail.changes[place].cause for place in range(first, end)}
        good_glue: i64 = TUNING.nogoods.good_glue
        # Of two clauses with equal merit, the newer comes first.
        ranked = sorted(self.clauses, key=lambda each: _merit(each, good_glue))[::-1]
        touched: set[IntVar] = set()
        self.clauses, self.literals = [], 0
        for clause in ranked:
            has_room = len(self.clauses) < count and self.literals < count * self.mean_length
            if has_room or clause._engine_slot.index in causes:
                clause.activity >>= 1
                self.clauses.append(clause)
                self.literals += len(clause.literals)
            else:
                for each in clause.literals:
                    touched.add(each.var)
                clause.fill(vec[Literal]())
                self.spare.append(clause)
        self.clauses.reverse()
        for x in touched:
            if x.literals is not None and not x.literals.sweep():
                x.literals = None


def _merit(clause: Clause, good_glue: i64) -> int:
    if clause.glue <= good_glue:
        return (1 << 60) - clause.glue
    return 64 * clause.activity - min(clause.glue, 63)
