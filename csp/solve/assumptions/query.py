"""Whether a kept store has a solution under some assumptions.

The kept store answers easy questions at once. A hard one may need what only a search of its own
has: presolve with the assumptions, the linear relaxation, local search. So after a head start, one
is built, and the two take turns until either knows.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.search.loop import Outcome
from csp.search.portfolio.assumptions import Retracing
from csp.search.portfolio.optimiser import News
from csp.solve import policy
from csp.solve.optimise import new_optimiser
from csp.solve.options import Options
from csp.solve.results import Solution, Statistics
from csp.solve.run import Run

if TYPE_CHECKING:
    from collections.abc import Hashable

    from csp.build.snapshot import Snapshot
    from csp.expressions.variables import Var
    from csp.search.strategy import Strategy
    from csp.solve.assumptions.incremental_store import KeptStore

SLICE = 100_000  # of work, between two looks at the clock
HEAD_START = 4_000_000  # in work: some tens of milliseconds
BUILDING = 20  # the work that a build is worth, for each unit that it counts
LEAST_SHARE, MOST_SHARE = 1 / 16, 2.0


class Question:
    def __init__(self, kept: KeptStore) -> None:
        self.kept, self.inquiry = kept, kept.inquiry
        self.atoms: list[Atom] = []
        self.is_own_answer = True  # the kept store gave the last one
        self.witness: Solution | None = None  # or else, what the other search found
        self.before = self.counters()
        self.elsewhere = Statistics()

    def head_start(self) -> int:
        return int(self.kept.share * (HEAD_START + BUILDING * self.kept.build_work))

    def attempt(self, atoms: list[Atom], work: int, guide: Strategy | None = None) -> bool | None:
        """On the kept store alone. None if so much work does not settle it."""
        self.atoms, self.is_own_answer, self.witness = atoms, True, None
        self.kept.cover()
        self.inquiry.ask(atoms, guide)
        return self.go_on(work)

    def go_on(self, work: int) -> bool | None:
        kept, answer = self.kept, None
        end = kept.store.work() + work
        while answer is None and (left := end - kept.store.work()) > 0:
            kept.limit.check()
            kept.is_halfway = True
            outcome = self.inquiry.run(min(left, SLICE))
            answer = None if outcome is Outcome.LIMIT else outcome is Outcome.SOLUTION
            kept.is_halfway = False
        return answer

    def decide(
        self, atoms: list[Atom], problem: Callable[[], Snapshot], guide: Strategy | None = None
    ) -> bool:
        """`problem` gives the same question with the assumptions as rules."""
        began, head_start = self.kept.store.work(), self.head_start()
        answer = self.attempt(atoms, head_start, guide)
        if answer is None:
            answer = self.race(problem())
        if 4 * (self.kept.store.work() - began) >= head_start:  # an easy win shows nothing
            self.reward(self.is_own_answer)
        return answer

    def reward(self, has_won: bool) -> None:
        """A win counts for more, since what the kept store learns also serves later questions."""
        share = self.kept.share * (2 if has_won else 0.7)
        self.kept.share = min(max(share, LEAST_SHARE), MOST_SHARE)

    def race(self, problem: Snapshot) -> bool:
        options = Options()
        options.clock = self.kept.limit
        run = Run(problem, options, policy.for_solving(problem, options))
        try:
            optimiser, began = new_optimiser(run), run.store.work()
            while (news := optimiser.turn()) is None:
                work, began = run.store.work() - began, run.store.work()
                if (answer := self.go_on(int(self.kept.share * float(work)))) is not None:
                    return answer
            self.is_own_answer = False
            self.witness = run.solution() if news is News.SOLUTION else None
            return self.witness is not None
        finally:
            self.elsewhere = Statistics(*map(operator.add, self.elsewhere, run.statistics()))

    # After an answer

    def core(self) -> list[int]:
        """The places of assumptions that cannot all hold."""
        if not self.is_own_answer:
            return list(range(len(self.atoms)))
        self.kept.is_halfway = True
        core = self.inquiry.core()
        self.kept.is_halfway = False
        return core

    def remember(self) -> None:
        """Teach the kept store what the other search has found. A solution is then in the store."""
        if self.is_own_answer:
            return
        if self.witness is None:
            self.inquiry.to_root()
            self.kept.builder.post([~atom for atom in self.atoms])
            return
        values = zip(self.kept.builder.variables, self.witness.values, strict=True)
        if not self.attempt(self.atoms, 1 << 60, self.towards(values)):
            raise ModelError("a constraint gave two different answers for the same values")

    def towards(self, values: Iterable[tuple[Var, Hashable]]) -> Strategy:
        builder = self.kept.builder
        return Retracing([Atom(builder.var(x), Relation.EQ, builder.code(v)) for x, v in values])

    def solution(self, objective: int | None = None) -> Solution:
        """The one in the store."""
        builder = self.kept.builder
        return Solution(builder.codes, tuple([x.min for x in builder.declared]), objective)

    def counters(self) -> Statistics:
        search = self.inquiry.search
        return Statistics(
            choices=search.choices,
            failures=search.failures,
            solutions=search.solutions,
            propagations=self.kept.store.propagations,
            restarts=search.starts,
            learned=search.learned,
        )

    def statistics(self) -> Statistics:
        own = map(operator.sub, self.counters(), self.before)
        deepest = max(self.inquiry.search.max_depth, self.elsewhere.max_depth)
        return Statistics(*map(operator.add, own, self.elsewhere))._replace(max_depth=deepest)
