"""Whether a problem has a solution, by a portfolio on a store of its own."""

from math import inf

from csp.build.snapshot import Snapshot
from csp.search.loop import Outcome
from csp.solve.findings import PROOF
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.portfolio_run import PortfolioRun
from csp.solve.results import Solution
from csp.tuning import TUNING


class Favourite:
    """The member of the portfolio that made the last proof, and the work that it took. The parts of
    one conflict mostly yield to the same argument, so that member goes first in the next search."""

    def __init__(self, name: str = "", work: float = 0.0) -> None:
        self.name, self.work = name, work

    def expected_work(self) -> float:
        """Of the next proof."""
        tuning = TUNING.conflicts
        return min(max(tuning.margin * self.work, tuning.least_work), tuning.most_work)


class FreshSearch(PortfolioRun):
    def __init__(
        self, problem: Snapshot, monitor: Monitor, favourite: Favourite, effort: float = inf
    ) -> None:
        """It may take `effort` times the work that a proof is expected to need."""
        super().__init__(problem, Options(), monitor)
        self.favourite, expected = favourite, favourite.expected_work()
        self.end = self.work() + effort * expected
        if effort < inf:
            head_start = TUNING.conflicts.favoured_fraction * effort * expected
            self.optimiser.portfolio.head_starts[favourite.name] = head_start
        self.found: Solution | None = None

    def step(self) -> Outcome | None:
        """One turn. None if the search is to go on."""
        finding = self.turn()
        if finding is PROOF:
            prover = self.optimiser.portfolio.current
            self.favourite.name, self.favourite.work = prover.name, prover.work
            return Outcome.EXHAUSTED
        if finding is not None and finding.solution is not None:
            self.found = finding.solution
            return Outcome.SOLUTION
        return Outcome.LIMIT if self.work() >= self.end else None

    def finish(self) -> Outcome:
        while (outcome := self.step()) is None:
            pass
        return outcome
