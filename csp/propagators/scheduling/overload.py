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
        self.opening: i64 = 0  # the window that was last found too full
        self.closing: i64 = 0

    @override
    def propagate(self, store: Store) -> bool:
        tasks, capacity = self.tasks, max(self.capacity.max, 0)
        for task in tasks:
            task.look(True)
            task.key = task.latest
        sort_by_key(store, tasks)
        for first in tasks:
            store.spend(len(tasks))
            energy: i64 = 0
            for task in tasks:
                if task.earliest >= first.earliest and task.length:
                    energy += task.length * task.height
                    if energy > capacity * (task.latest - first.earliest):
                        self.opening, self.closing = first.earliest, task.latest
                        return False
        return True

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
