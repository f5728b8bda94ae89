"""An energy check for tasks that share a resource of some capacity."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.scheduling.activities import Activity, sort_by_key, variables_of

MOST_ENERGY: Final = 1 << 61
NO_ENVELOPE: Final[i64] = -(1 << 62)


@final
class Overload(Propagator):
    """The tasks that lie within a window of time need no more energy than it holds.

    It takes only the tasks that `is_in_range` accepts.
    """

    def __init__(self, activities: list[Activity], capacity: IntVar) -> None:
        scope = [*variables_of(activities), capacity]
        super().__init__(scope, wake_on=Event.BOUNDS, priority=Priority.SLOW)
        self.tasks: Final = vec[Activity](activities)
        self.capacity: Final = capacity
        self.by_start: Final = vec[Activity](activities)
        # A binary tree over the tasks in that order. Node k has the children 2k and 2k + 1.
        self.leaves: Final[i64] = 1 << len(activities).bit_length()
        self.energies: Final = vec[i64]([0] * (2 * self.leaves))
        self.envelopes: Final = vec[i64]([0] * (2 * self.leaves))
        self.opening: i64 = 0  # the window that was last found too full
        self.closing: i64 = 0

    @override
    def propagate(self, store: Store) -> bool:
        """Tasks join the tree in the order of their deadlines. A node's *envelope* is the most,
        over its tasks, of the energy that the resource offers up to the task's earliest start
        plus that of the tasks from there on (Wolf and Schrader, 2005)."""
        energies, envelopes, capacity = self.energies, self.envelopes, max(self.capacity.max, 0)
        self.sort_tasks(store)
        for node in range(2 * self.leaves):
            energies[node] = 0
            envelopes[node] = NO_ENVELOPE
        store.spend(16 * len(self.tasks))
        for task in self.tasks:
            if not task.length:
                continue
            node = self.leaves + task.rank
            energies[node] = task.length * task.height
            envelopes[node] = capacity * task.earliest + energies[node]
            while node > 1:
                left, right, node = node & ~1, node | 1, node >> 1
                energies[node] = energies[left] + energies[right]
                envelopes[node] = max(envelopes[left] + energies[right], envelopes[right])
            if envelopes[1] > capacity * task.latest:
                self.find_window(capacity, task.latest)
                return False
        return True

    def sort_tasks(self, store: Store) -> None:
        for task in self.by_start:
            task.look(True)
            task.key = task.earliest
        sort_by_key(store, self.by_start)
        for rank in range(len(self.by_start)):
            task = self.by_start[rank]
            task.rank, task.key = rank, task.latest
        sort_by_key(store, self.tasks)

    def find_window(self, capacity: i64, closing: i64) -> None:
        """The shortest window up to `closing` that the tasks in the tree overfill."""
        energy: i64 = 0
        for rank in range(len(self.by_start) - 1, -1, -1):
            self.opening, self.closing = self.by_start[rank].earliest, closing
            energy += self.energies[self.leaves + rank]
            if energy and energy > capacity * (closing - self.opening):
                return

    @override
    def explain(self, reason: Reason) -> bool:
        """Cite the tasks in the overfull window, except small ones without which it still is."""
        capacity, opening, closing = max(self.capacity.max, 0), self.opening, self.closing
        spare = -capacity * (closing - opening) - 1
        for task in self.tasks:  # it only ever fails, so the domains are still those that it saw
            task.look(True)
            is_inside = opening <= task.earliest and task.latest <= closing
            task.key = task.length * task.height * i64(is_inside)
            spare += task.key
        if closing <= opening:
            return False  # a task's own bounds cross, which its propagators have yet to see
        for task in self.tasks:
            if task.key <= spare:
                spare -= task.key
            else:
                task.cite_window(reason, True, opening, closing)
        return reason.add(self.capacity, Relation.LE, capacity)


def is_in_range(activities: list[Activity], capacity: IntVar) -> bool:
    """Whether no energy can pass the size of a machine integer."""
    horizon = energy = 0
    for task in activities:
        start: int = task.start.min()
        end: int = task.end.max()
        length: int = task.duration.max
        height: int = task.demand.max
        horizon = max(horizon, max(abs(start), abs(end)))
        energy += abs(length * height)
    room: int = capacity.max
    return max(energy, 2 * horizon * abs(room)) <= MOST_ENERGY
