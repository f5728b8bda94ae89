"""Propagation that calls plain Python."""

from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.errors import ModelError
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import WORK_BETWEEN_CHECKS, Store
from csp.propagators.wrappers.half_reification import Wrapper

FILTER_LIMIT: Final[i64] = 1024


@final
class Checker(Propagator):
    """Asks `test` about whole assignments: it gets the variables' values and must answer `wanted`.

    When one variable is open and has at most `filter_limit` values, each of them is tried.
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

    def propagate(self, store: Store) -> bool:
        last_open: IntVar | None = None
        # Searches tend to fix variables front to back, so two open ones are soonest found here.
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

    def is_refuted(self) -> bool:
        for index in range(len(self.distinct) - 1, -1, -1):
            if not self.distinct[index].is_fixed():
                return False
        return not self.accepts(None, 0)

    def explain(self, reason: Reason) -> bool:
        return reason.add_others()

    def accepts(self, tried: IntVar | None, value: int) -> bool:
        values = [value if x is tried else int(x.min) for x in self.variables]
        return bool(self.test(values)) == self.wanted


@final
class Supervisor(Wrapper):
    """Runs a propagator written in plain Python, and checks what it returns."""

    def __init__(self, inner: Propagator, readable: list[IntVar]) -> None:
        super().__init__(inner)
        self.scope: Final = inner._engine_slot.scope
        self.readable: Final = readable  # it may look at these too, though they do not wake it

    def propagate(self, store: Store) -> bool:
        store.spend(WORK_BETWEEN_CHECKS // 4)
        inner: Any = self.inner
        return self.checked(inner.propagate(store), "propagate")

    def explain(self, reason: Reason) -> bool:
        inner: Any = self.inner
        reason.store.spend(WORK_BETWEEN_CHECKS // 40)
        if not self.checked(inner.explain(reason), "explain"):
            for x in dict.fromkeys(self.scope + self.readable):
                reason.add_domain(x)
        return True

    def is_refuted(self) -> bool:
        inner: Any = self.inner
        return bool(inner.is_refuted())

    def checked(self, answer: object, method: str) -> bool:
        if answer is None:
            name = type(self.inner).__name__
            raise ModelError(f"{name}.{method}() returned None; it must return True or False")
        return bool(answer)
