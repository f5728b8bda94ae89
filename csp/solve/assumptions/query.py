"""Whether an incremental store has a solution under some assumptions.

The incremental store answers easy queries at once. A hard one may need what only a fresh search
has: presolve with the assumptions, the linear relaxation, local search. So after a head start a
fresh search is built, and the two race, taking turns until either knows the answer.
"""

from collections.abc import Callable, Hashable, Iterable
from contextlib import closing
from math import inf

from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.engine.errors import ModelError
from csp.expressions.variables import Var
from csp.search.loop import Outcome
from csp.search.portfolio.assumptions import Retracing
from csp.search.strategy import Strategy
from csp.solve.assumptions.fresh_search import Favourite, FreshSearch
from csp.solve.assumptions.incremental_store import IncrementalStore
from csp.solve.monitor import Monitor
from csp.solve.results import Solution

SLICE = 100_000  # of work, between two looks at the clock
HEAD_START = 4_000_000  # in work: some tens of milliseconds
BUILDING = 20  # a build takes as long as so much work, for each unit of work that it counts
LEAST_SHARE, MOST_SHARE = 1 / 16, 2.0


class Query:
    def __init__(self, incremental: IncrementalStore, monitor: Monitor) -> None:
        self.incremental, self.monitor = incremental, monitor
        self.searcher, self.store = incremental.searcher, incremental.store
        self.atoms: list[Atom] = []  # the current assumptions
        self.fresh_search_won = False
        self.fresh_solution: Solution | None = None  # what it found, if it won
        self.favourite = Favourite()

    def head_start(self) -> int:
        return int(self.incremental.share * (HEAD_START + BUILDING * self.incremental.build_work))

    def attempt(self, atoms: list[Atom], work: int, guide: Strategy | None = None) -> Outcome:
        """Search the incremental store alone, for at most about so much work."""
        self.atoms, self.fresh_search_won, self.fresh_solution = atoms, False, None
        self.incremental.cover()
        self.searcher.ask(atoms, guide)
        return self.go_on(work)

    def go_on(self, work: int) -> Outcome:
        incremental, outcome = self.incremental, Outcome.LIMIT
        end = self.store.work() + work
        while outcome is Outcome.LIMIT and (left := end - self.store.work()) > 0:
            incremental.limit.check()
            incremental.is_inconsistent = True
            outcome = self.searcher.run(min(left, SLICE))
            incremental.is_inconsistent = False
        return outcome

    def decide(
        self, atoms: list[Atom], problem: Callable[[], Snapshot], guide: Strategy | None = None
    ) -> bool:
        """`problem` gives the same query with the assumptions as rules, for a fresh search."""
        return self.settle(atoms, problem, inf, guide) is Outcome.SOLUTION

    def settle(
        self,
        atoms: list[Atom],
        problem: Callable[[], Snapshot],
        effort: float,
        guide: Strategy | None = None,
    ) -> Outcome:
        """As `decide`, but it gives up once the `FreshSearch` has made that effort."""
        began, head_start = self.store.work(), self.head_start()
        outcome = self.attempt(atoms, head_start, guide)
        if outcome is Outcome.LIMIT:
            outcome = self.race(problem(), effort)
        if 4 * (self.store.work() - began) >= head_start:  # an easy query does not tell them apart
            self.adapt_share(has_won=outcome is not Outcome.LIMIT and not self.fresh_search_won)
        return outcome

    def adapt_share(self, has_won: bool) -> None:
        """A win of the incremental store counts for more than a loss, since what it has learned
        also serves later queries."""
        share = self.incremental.share * (2 if has_won else 0.7)
        self.incremental.share = min(max(share, LEAST_SHARE), MOST_SHARE)

    def race(self, problem: Snapshot, effort: float) -> Outcome:
        with closing(FreshSearch(problem, self.monitor, self.favourite, effort)) as run:
            began = run.store.work()
            while (verdict := run.step()) is None:
                work, began = run.store.work() - began, run.store.work()
                outcome = self.go_on(int(self.incremental.share * float(work)))
                if outcome is not Outcome.LIMIT:
                    return outcome
        self.fresh_search_won, self.fresh_solution = verdict is not Outcome.LIMIT, run.found
        return verdict

    def towards(self, values: Iterable[tuple[Var, Hashable]]) -> Strategy:
        """A guide that tries these values first."""
        built = self.incremental.built
        return Retracing(
            [Atom(built.var(x), Relation.EQ, built.codes.encode(v)) for x, v in values]
        )

    # After an answer

    def core(self) -> list[int]:
        """The places of assumptions that cannot all hold."""
        if self.fresh_search_won:
            return list(range(len(self.atoms)))
        self.incremental.is_inconsistent = True
        core = self.searcher.core()
        self.incremental.is_inconsistent = False
        return core

    def remember(self) -> None:
        """Teach the incremental store what a fresh search has found. If that was a solution, the
        store then holds it."""
        if not self.fresh_search_won:
            return
        built = self.incremental.built
        if self.fresh_solution is None:
            self.searcher.to_root()
            built.post([~atom for atom in self.atoms])
            return
        values = zip(built.variables, self.fresh_solution.values, strict=True)
        if self.attempt(self.atoms, 1 << 60, self.towards(values)) is not Outcome.SOLUTION:
            raise ModelError("a constraint gave two different answers for the same values")

    def solution(self) -> Solution:
        """The one that the incremental store holds."""
        built = self.incremental.built
        return Solution(built.codes, tuple([x.min for x in built.declared]))
