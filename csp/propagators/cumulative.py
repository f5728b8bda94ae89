"""Tasks that share a resource of some capacity."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.store import Store
from csp.propagators.activities import Activity, sort_by_key, variables_of


@final
class Timetable(Propagator):
    """Adds up the parts that tasks must occupy wherever they start, and keeps each task off the
    times at which it would not fit beside them."""

    def __init__(self, activities: list[Activity], capacity: IntVar) -> None:
        super().__init__([*variables_of(activities), capacity], wake_on=Event.BOUNDS)
        self.tasks: Final = vec[Activity](activities)
        self.capacity: Final = capacity
        # The load is `loads[k]` from `times[k]` until `times[k + 1]`, for k below `steps`.
        self.times: Final = vec[i64]([0] * (2 * len(activities) + 1))
        self.loads: Final = vec[i64]([0] * (2 * len(activities) + 1))
        self.steps: i64 = 0
        self.heights: Final = vec[i64]([0] * len(activities))  # each task's share of the load

    def propagate(self, store: Store) -> bool:
        peak = self.build_profile(store)
        if not store.set_min(self.capacity, peak):
            return False
        for place in range(len(self.tasks)):
            task = self.tasks[place]
            if task.duration.min <= 0 or task.present.is_false():
                continue
            if task.present.is_true() and not store.set_max(task.demand, self.capacity.max):
                return False
            if task.demand.min + peak > self.capacity.max and not self.fit(store, place):
                return False
        return True

    def build_profile(self, store: Store) -> i64:
        self.steps = 0
        for place in range(len(self.tasks)):
            task = self.tasks[place]
            task.earliest, task.latest = task.start.max(), task.end.min()  # its compulsory part
            counts = task.earliest < task.latest and task.present.is_true()
            self.heights[place] = height = max(task.demand.min, 0) * i64(counts)
            if height:
                store.spend(self.steps)
                self.add_step(task.earliest, height)
                self.add_step(task.latest, -height)
        load: i64 = 0
        peak: i64 = 0
        for step in range(self.steps):
            load += self.loads[step]
            self.loads[step] = load
            peak = max(peak, load)
        return peak

    def add_step(self, time: i64, rise: i64) -> None:
        times, loads, place = self.times, self.loads, self.steps
        while place and times[place - 1] > time:
            place -= 1
        if place and times[place - 1] == time:
            loads[place - 1] += rise
            return
        for step in range(self.steps, place, -1):
            times[step] = times[step - 1]
            loads[step] = loads[step - 1]
        times[place] = time
        loads[place] = rise
        self.steps += 1

    def fit(self, store: Store, place: i64) -> bool:
        task, times = self.tasks[place], self.times
        if self.heights[place] and task.latest - task.earliest == task.end.max() - task.start.min():
            return True  # it has no room to move
        store.spend(self.steps)
        length, start, end = task.duration.min, task.start.min(), task.end.max()
        for step in range(self.steps - 1):
            if times[step] >= start + length:
                break
            if times[step + 1] > start and self.is_too_high(step, place):
                start = times[step + 1]
        if start > task.start.max() or task.demand.min > self.capacity.max:
            return store.enforce(~task.present)
        if not task.present.is_true():
            return True
        for step in range(self.steps - 2, -1, -1):
            if times[step + 1] <= end - length:
                break
            if times[step] < end and self.is_too_high(step, place):
                end = times[step]
        return task.delay(store, True, start) and task.delay(store, False, -end)

    def is_too_high(self, step: i64, place: i64) -> bool:
        task, others = self.tasks[place], self.loads[step]
        if task.earliest <= self.times[step] < task.latest:
            others -= self.heights[place]
        return others + task.demand.min > self.capacity.max


@final
class Overload(Propagator):
    """The tasks that lie within a window of time need no more energy than it holds."""

    def __init__(self, activities: list[Activity], capacity: IntVar) -> None:
        scope = [*variables_of(activities), capacity]
        super().__init__(scope, wake_on=Event.BOUNDS, priority=Priority.SLOW)
        self.tasks: Final = vec[Activity](activities)
        self.capacity: Final = capacity

    def propagate(self, store: Store) -> bool:
        for task in self.tasks:
            task.look(True)
            task.key = task.latest
        sort_by_key(store, self.tasks)
        capacity: int = max(self.capacity.max, 0)
        for first in self.tasks:
            store.spend(len(self.tasks))
            energy = 0  # in exact integers: a product of two bounds could wrap
            for task in self.tasks:
                if task.earliest >= first.earliest and task.length:
                    length: int = task.length
                    demand: int = max(task.demand.min, 0)
                    window: int = task.latest - first.earliest
                    energy += length * demand
                    if energy > capacity * window:
                        return False
        return True
