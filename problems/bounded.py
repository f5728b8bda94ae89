"""A proved bound for answers that are named tuples."""

from collections.abc import Callable
from typing import Any, Self


class Bounded:
    """Gives a named tuple a `bound` that is not a field, since programs unpack the fields."""

    bound = 0  # no answer is smaller

    def with_bound(self, bound: int, **changes: Any) -> Self:
        """A copy with that bound, and with other values for some fields."""
        twin: Self = super()._replace(**changes)  # type: ignore[misc]
        twin.bound = bound
        return twin

    def _replace(self, **changes: Any) -> Self:
        return self.with_bound(self.bound, **changes)


class RisingBound:
    """The best of the lower bounds on offer. `on_bound` gets each better one."""

    def __init__(self, on_bound: Callable[[int], object] | None) -> None:
        self.value, self.on_bound = 0, on_bound

    def offer(self, bound: int | None) -> None:
        if bound is not None and bound > self.value:
            self.value = bound
            if self.on_bound is not None:
                self.on_bound(bound)
