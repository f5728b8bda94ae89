"""Adaptive back-off: a costly, redundant propagator runs only as often as it pays."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.engine.propagator import Propagator
from csp.engine.store import Store
from csp.propagators.wrappers.wrapper import Wrapper

LONGEST_PAUSE: Final[i64] = 500
WORK_PER_SKIP: Final[i64] = 20_000  # a run adds one skipped call for each so much work


@final
class BackOff(Wrapper):
    """Skips twice as many calls after each run that finds no failure, and none after one that does.

    Since any call may be skipped, other propagators must enforce the constraint by themselves.
    """

    def __init__(self, inner: Propagator) -> None:
        super().__init__(inner)
        self.pause: i64 = 0
        self.skips: i64 = 0

    @override
    def propagate(self, store: Store) -> bool:
        if self.skips:
            self.skips -= 1
            return True
        before = store.work()
        if not self.inner.propagate(store):
            self.pause = 0
            return False
        self.skips = self.pause + (store.work() - before) // WORK_PER_SKIP
        self.pause = min(2 * self.pause + 1, LONGEST_PAUSE)
        return True
