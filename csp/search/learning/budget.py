"""Switches learning on and off by whether it pays, when the user has not chosen."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.store import Store

PATIENCE: Final[i64] = 100  # plain failures before the first trial
FIRST_STAKE: Final = 1.5e5  # the credit for a first trial, in units of work: some milliseconds
SHARE: Final = 0.03  # of a plain search's work, saved as credit
WORTH: Final = 50.0  # the failures that a nogood of one atom is taken to spare, per choice skipped
MOST_SKIPPED: Final[i64] = 4
# After this many nogoods per plain failure, learning pauses so that `usual` is measured anew.
STALE: Final[i64] = 10


@final
class Budget:
    """Plain search saves a small share of its work as credit, and learning spends it.

    A nogood earns back the work of the plain failures that it is likely to spare: more if it is
    short, and if it skips recent choices, since it then applies whatever those are. Learning that
    pays its way goes on. Otherwise it stops until twice the credit has been saved. Work is counted,
    not timed, so every run takes the same course.
    """

    def __init__(self, store: Store) -> None:
        self.store: Final = store
        self.patience = PATIENCE
        self.share = SHARE
        self.stake = FIRST_STAKE
        self.credit = 2 * FIRST_STAKE
        self.counted = store.work()
        self.usual = 100.0  # the mean work of a plain failure
        self.samples: i64 = 0  # the plain failures since learning last stopped
        self.plain_failures: i64 = 0  # those since the start
        self.nogoods: i64 = 0

    def lets_begin(self, at_root: bool) -> bool:
        """Whether to start learning, asked after a plain failure or a restart. A trial from the
        root has no unexplained levels and learns more, so it needs only half the credit."""
        work = self.new_work()
        self.credit += self.share * work
        if not at_root:
            self.plain_failures += 1
            self.samples += 1
            # Long descents are left out: too high a figure would keep useless learning going.
            error = min(work, 4 * self.usual) - self.usual
            self.usual += error / float(min(self.samples + 8, 1000))
        wait: i64 = 1 if at_root else 2
        is_due = self.plain_failures >= wait * self.patience
        return is_due and self.credit >= float(wait) * self.stake

    def lets_continue(self, atoms: i64, skipped: i64) -> bool:
        """Whether to go on learning, asked after each nogood."""
        spared = 1 + WORTH * float(skipped) / float(max(atoms, 1))
        self.credit += spared * self.usual - self.new_work()
        self.credit = min(self.credit, 2 * self.stake + float(self.counted) / 8)
        self.nogoods += 1
        if self.credit < 0:
            self.stake *= 2
        elif self.nogoods > STALE * self.plain_failures:
            self.patience = 4 * self.plain_failures
        else:
            return True
        self.samples = 0
        return False

    def new_work(self) -> float:
        before, self.counted = self.counted, self.store.work()
        return float(self.counted - before)
