"""A lower bound that has several sources, such as a greedy argument and the engine."""

from collections.abc import Callable


class RisingBound:
    """Keeps the highest lower bound that it is offered, and tells `on_bound` whenever it rises."""

    def __init__(self, on_bound: Callable[[int], object] | None) -> None:
        self.value, self.on_bound = 0, on_bound

    def offer(self, bound: int | None) -> None:
        if bound is not None and bound > self.value:
            self.value = bound
            if self.on_bound is not None:
                self.on_bound(bound)
