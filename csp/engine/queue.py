"""The propagators that are waiting to run."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp.engine.bits import ONE, lowest
from csp.engine.propagator import Priority

PRIORITIES: Final[i64] = Priority.SLOW + 1


@final
class Queue:
    """Slot indexes by priority, first in first out: one linked list for each priority."""

    def __init__(self) -> None:
        self.occupied: i64 = 0  # a bit for each priority whose list is not empty
        self.first: Final = vec[i64]([0] * PRIORITIES)
        self.last: Final = vec[i64]([0] * PRIORITIES)
        self.following = vec[i64]()

    def make_room(self) -> None:
        """Admit the next higher index."""
        self.following = append(self.following, 0)

    def push(self, index: i64, priority: i64) -> None:
        if (self.occupied >> priority) & 1:
            self.following[self.last[priority]] = index
        else:
            self.occupied |= ONE << priority
            self.first[priority] = index
        self.last[priority] = index

    def pop(self) -> i64:
        priority = lowest(self.occupied)
        index = self.first[priority]
        if index == self.last[priority]:
            self.occupied ^= ONE << priority
        else:
            self.first[priority] = self.following[index]
        return index
