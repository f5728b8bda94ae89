"""Decides when a search learns, if the user has not chosen."""

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.search.learning.backjumping import LearningSearch


@final
class Account:
    """What a search has done in one of its two modes."""

    def __init__(self) -> None:
        self.work = 0.0
        self.failures: i64 = 0


@final
class LearningPolicy:
    """Divides the work between plain backtracking and learning, by what learning gains.

    Learning makes each failure dearer. It pays where nogoods let the search skip recent choices,
    since plain backtracking would repeat the same failures below each of those. The *gain* is the
    plain work that nogoods are estimated to have spared, over the work that learning took. The
    *odds* rise steeply with the gain, and learning is due while it has had less than the odds times
    the work of plain search. All work is counted and not timed, so every run takes the same course.

    A free search with restarts switches `by_rounds`. Any other switches between two failures.
    """

    def __init__(self, search: "LearningSearch", by_rounds: bool) -> None:
        tuning = TUNING.learning
        self.search: Final = search
        self.store: Final = search.store
        self.by_rounds: Final = by_rounds
        self.may_switch = not by_rounds  # between two failures of this round
        self.plain: Final = Account()
        self.learning: Final = Account()
        self.spared = 0.0  # plain failures, as estimated
        # What has not been booked to the accounts yet:
        self.newly_spared = 0.0
        self.work_booked: i64 = self.store.work()
        self.failures_booked: i64 = 0
        self.weights: list[float] = []  # of the variables for dom/wdeg, when learning began
        self.propagators: Final = len(self.store.slots)  # the model's, which precede all nogoods
        self.least_odds = 0.0 if by_rounds else tuning.ordered_least_odds
        self.most_odds: Final = tuning.most_odds if by_rounds else tuning.ordered_most_odds
        self.steepness: Final = tuning.steepness if by_rounds else tuning.ordered_steepness
        self.skip_worth: Final = tuning.skip_worth if by_rounds else tuning.ordered_skip_worth
        self.most_skipped: Final[i64] = tuning.most_skipped
        self.patience: Final[i64] = tuning.patience
        self.interval: Final[i64] = tuning.interval
        self.first_trial: Final = tuning.first_trial
        self.store.explains = False

    def book(self) -> None:
        """Add what the search has done since the last booking to the account of its mode."""
        account = self.learning if self.store.explains else self.plain
        account.work += float(self.store.work() - self.work_booked)
        account.failures += self.search.failures - self.failures_booked
        self.spared += self.newly_spared
        self.leave_unbooked()

    def leave_unbooked(self) -> None:
        """Ignore what was done since the last booking, such as a round of another kind."""
        self.work_booked, self.failures_booked = self.store.work(), self.search.failures
        self.newly_spared = 0.0

    def odds(self) -> float:
        """The work that learning should get for each unit of plain search."""
        gain = 1.0
        if self.plain.work and self.learning.work:
            failure_work = self.plain.work / float(self.plain.failures + 1)
            gain = self.spared * failure_work / self.learning.work
        least = self.least_odds_of_a_round() if self.by_rounds else self.least_odds
        return min(max(gain**self.steepness, least), self.most_odds)

    def least_odds_of_a_round(self) -> float:
        """Learning nearly always pays on logic, which propagates little, and it pays more the
        longer a search is. The logic is counted late, since an easy problem never asks."""
        tuning = TUNING.learning
        if not self.least_odds:
            own = (self.store.slots[index] for index in range(self.propagators))
            logic = len(self.store.clauses) + sum([slot.condition is not None for slot in own])
            is_logic = logic > tuning.logic_fraction * float(self.propagators)
            self.least_odds = tuning.logic_odds if is_logic else tuning.least_odds
        return max(self.least_odds, min(float(self.store.work()) / tuning.long_search, 1.0))

    def credit(self) -> float:
        """The work that learning is owed."""
        return self.odds() * self.plain.work - self.learning.work

    # Switching by rounds

    def is_due(self) -> bool:
        """The first round is plain, so that a small search is as in a textbook."""
        return self.plain.failures > 0 and self.credit() > 0

    def begin_round(self, learns: bool | None, has_strong_lp: bool) -> None:
        """Set the mode of the next round, at the root. If `learns` leaves it open, the round learns
        where that has paid, or where nogoods would hold what a strong relaxation has proved."""
        if self.by_rounds and not learns:
            odds = self.odds() if self.plain.failures else 0.0
            if learns is None:
                learns = odds > 1 or has_strong_lp
            if odds < TUNING.learning.poor_odds and not has_strong_lp:
                self.search.nogoods.keep(0)
        if learns is not None or not self.may_switch:
            self.may_switch, self.store.explains = learns is None, learns is True
            self.leave_unbooked()

    # Switching between two failures

    def consider_starting(self) -> None:
        """After a plain failure or a restart. Each trial waits until it can be as long as all
        before it. One from the root has no unexplained levels and learns more, so it waits less."""
        store = self.store
        if not self.may_switch or store.explains:
            return
        if self.search.failures <= 1:
            self.leave_unbooked()  # the root and the first descent would make failures look dear
        if store.trail.depth and self.search.failures < self.failures_booked + self.interval:
            return
        self.book()
        wait: i64 = 2 if store.trail.depth else 1
        if self.plain.failures < wait * self.patience:
            return
        wanted = float(wait) / 2 * max(self.first_trial, self.learning.work)
        if self.first_trial + self.credit() >= wanted:
            store.explains = True
            store.trail.unexplained = store.trail.depth  # the levels so far have kept no reasons
            self.weights = [x.weight for x in store.vars]

    def lets_continue(self, atoms: i64) -> bool:
        """Take note of a new nogood of so many atoms. Returns whether learning goes on."""
        worth = self.skip_worth * float(self.search.skipped(self.most_skipped))
        # Where nogoods do not steer the branching, they help only if they apply again, as short
        # ones do.
        self.newly_spared += worth if self.by_rounds else 1 + worth / float(max(atoms, 1))
        if not self.may_switch:
            return True
        self.book()
        if self.first_trial + self.credit() >= 0:
            return True
        # The plain search goes on as if nothing had been learned.
        self.store.explains = False
        self.search.nogoods.keep(0)
        for place in range(len(self.weights)):
            self.store.vars[place].weight = self.weights[place]
        return False
