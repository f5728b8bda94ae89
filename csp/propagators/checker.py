"""Forward checking, for a constraint that is known only by a test of whole assignments."""

from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import WORK_BETWEEN_CHECKS, Store

FILTER_LIMIT: Final[i64] = 1024


@final
class Checker(Propagator):
    """Fails an assignment unless `test`, given the variables' values, answers `wanted`.

    It also does forward checking: when only one variable is open and it has at most `filter_limit`
    values, those that fail the test are removed.
    """

    def __init__(
        self,
        variables: list[IntVar],
        test: Callable[[list[int]], object],
        wanted: bool,
        filter_limit: i64 = FILTER_LIMIT,
    ) -> None:
        distinct = list(dict.fromkeys(variables))
        super().__init__(distinct, wake_on=Event.FIX, priority=Priority.SLOW, idempotent=True)
        self.variables: Final = variables
        self.distinct: Final = vec[IntVar](distinct)
        self.test: Final = test
        self.wanted: Final = wanted
        self.filter_limit: Final = filter_limit

    @override
    def propagate(self, store: Store) -> bool:
        last_open: IntVar | None = None
        # Searches tend to fix variables front to back, so look for open ones from the back.
        for index in range(len(self.distinct) - 1, -1, -1):
            if not self.distinct[index].is_fixed():
                if last_open is not None:
                    return True
                last_open = self.distinct[index]
        if last_open is None:
            store.spend(WORK_BETWEEN_CHECKS // 4)
            return self.accepts(None, 0)
        if last_open.size() > self.filter_limit:
            return True
        for value in last_open.values():
            store.spend(WORK_BETWEEN_CHECKS // 4)
            if not self.accepts(last_open, value) and not store.remove(last_open, value):
                return False
        return store.retire()

    @override
    def is_refuted(self) -> bool:
        for index in range(len(self.distinct) - 1, -1, -1):
            if not self.distinct[index].is_fixed():
                return False
        return not self.accepts(None, 0)

    @override
    def explain(self, reason: Reason) -> bool:
        return reason.add_others()

    def accepts(self, tried: IntVar | None, value: int) -> bool:
        values = [value if x is tried else int(x.min) for x in self.variables]
        return bool(self.test(values)) == self.wanted
