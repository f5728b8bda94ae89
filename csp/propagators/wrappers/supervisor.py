"""Runs a user's propagator, whose methods are plain Python."""

from typing import Any, Final, final

from csp._override import override
from csp.engine.errors import ModelError
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.store import WORK_BETWEEN_CHECKS, Store
from csp.propagators.wrappers.wrapper import Wrapper


@final
class Supervisor(Wrapper):
    """Checks what a Python propagator returns, and counts its calls as slow work, so that the
    clock is still looked at often enough."""

    def __init__(self, inner: Propagator, readable: list[IntVar]) -> None:
        super().__init__(inner)
        self.scope: Final = inner._engine_slot.scope
        self.readable: Final = readable  # its constraint's variables, for the default reason

    @override
    def propagate(self, store: Store) -> bool:
        store.spend(WORK_BETWEEN_CHECKS // 4)
        inner: Any = self.inner
        return self.checked(inner.propagate(store), "propagate")

    @override
    def explain(self, reason: Reason) -> bool:
        inner: Any = self.inner
        reason.store.spend(WORK_BETWEEN_CHECKS // 40)
        if not self.checked(inner.explain(reason), "explain"):
            for x in dict.fromkeys(self.scope + self.readable):
                reason.add_domain(x)
        return True

    @override
    def is_refuted(self) -> bool:
        inner: Any = self.inner
        return bool(inner.is_refuted())

    def checked(self, answer: object, method: str) -> bool:
        if answer is None:
            name = type(self.inner).__name__
            raise ModelError(f"{name}.{method}() returned None; it must return True or False")
        return bool(answer)
