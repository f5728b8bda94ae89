"""The base class of propagators that run another one."""

from typing import Final

from csp._override import override
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason


class Wrapper(Propagator):
    """Is posted in place of `inner`, and wakes on the same events."""

    def __init__(self, inner: Propagator) -> None:
        # The base's constructor would only make a second slot, which compiled code never frees.
        self.inner: Final = inner
        self._engine_slot = inner._engine_slot

    @override
    def explain(self, reason: Reason) -> bool:
        return self.inner.explain(reason)
