"""Listing a few solutions where they are hard to find: the portfolio helps, on a second store."""

from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

from csp.engine.intvar import IntVar
from csp.search.loop import Outcome
from csp.solve.findings import PROOF
from csp.solve.results import Solution
from csp.solve.run import EnumerationRun
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.solve.listing_helper import Helper

TURN_WORK = 100  # no turn is free


class HelpedListing:
    """The listing takes its usual course, but passes over what the portfolio has given. So it
    alone decides when no solution is left. The side that finds more gets more of the work."""

    def __init__(self, run: EnumerationRun) -> None:
        self.run = run
        self.given: set[tuple[int, ...]] = set()  # the shown values of the solutions so far
        self.own = self.helped = 0  # how many the listing and the portfolio have given
        self.credit = 0.0  # the work that the portfolio is owed
        self.found_at = run.store.work()  # the listing's work at its last solution
        self.helper: Helper | None = None

    def solutions(self) -> Generator[Solution, None, None]:
        run, tuning = self.run, TUNING.listing
        while self.own < tuning.own_solutions:
            if self.credit > 0 and not (self.helper and self.helper.is_exhausted):
                if self.helper is None:
                    from csp.solve.listing_helper import Helper  # an easy listing needs none

                    self.helper = Helper(run)
                yield from self.portfolios_turn(self.helper)
                if self.helper.is_exhausted and not self.given:
                    return
                continue
            began = run.store.work()
            outcome = run.enumeration.run(tuning.turn_failures)
            if outcome is Outcome.EXHAUSTED:
                return
            if outcome is Outcome.SOLUTION:
                self.found_at = run.store.work()
                if self.is_new(run.shown):
                    self.own += 1
                    yield run.solution()
            elif self.helper or self.is_stalled():
                factor = tuning.help_factor * (1 + self.helped) / (1 + self.own)
                self.credit += min(factor, tuning.most_help) * float(run.store.work() - began)
        while run.enumeration.advance():
            if not self.helped or values_of(run.shown) not in self.given:
                yield run.solution()

    def is_stalled(self) -> bool:
        """Whether the listing has found nothing for long enough to be worth a second store."""
        idle_work: int = self.run.store.work() - self.found_at
        return idle_work > TUNING.listing.head_start + self.run.build_work

    def portfolios_turn(self, helper: "Helper") -> Generator[Solution, None, None]:
        began = helper.store.work()
        finding = helper.turn()
        helper.is_exhausted = finding is PROOF
        if finding is not None and finding.solution is not None:
            if self.is_new(helper.shown):
                self.helped += 1
                yield finding.solution
            helper.move_on()
        self.credit -= float(helper.store.work() - began) + TURN_WORK

    def is_new(self, shown: Sequence[IntVar]) -> bool:
        before = len(self.given)
        self.given.add(values_of(shown))
        return len(self.given) > before


def values_of(shown: Sequence[IntVar]) -> tuple[int, ...]:
    return tuple([x.min for x in shown])
