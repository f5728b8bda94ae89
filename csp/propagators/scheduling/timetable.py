"""Tasks that share a resource of some capacity."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation, implies
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.scheduling.activities import Activity, sort_by_key, variables_of


@final
class Profile:
    """The load over time: `loads[k]` from `times[k]` until `times[k + 1]`, for k below `steps`."""

    def __init__(self, tasks: i64) -> None:
        self.times: Final = vec[i64]([0] * (2 * tasks + 1))
        self.loads: Final = vec[i64]([0] * (2 * tasks + 1))
        self.steps: i64 = 0

    def build(self, store: Store, tasks: vec[Activity]) -> i64:
        """Add up each task's `height` from its `earliest` to its `latest`. Returns the peak."""
        self.steps = 0
        for task in tasks:
            if task.height:
                store.spend(self.steps)
                self.add_step(task.earliest, task.height)
                self.add_step(task.latest, -task.height)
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


@final
class Timetable(Propagator):
    """Adds up the compulsory parts, which tasks occupy wherever they start, and keeps each task
    off the times at which it would not fit beside them."""

    def __init__(self, activities: list[Activity], capacity: IntVar) -> None:
        super().__init__([*variables_of(activities), capacity], wake_on=Event.BOUNDS)
        self.tasks: Final = vec[Activity](activities)
        self.capacity: Final = capacity
        self.profile: Final = Profile(len(activities))

    @override
    def propagate(self, store: Store) -> bool:
        for task in self.tasks:
            task.earliest, task.latest = task.start.max(), task.end.min()  # its compulsory part
            counts = task.earliest < task.latest and task.present.is_true()
            task.height = max(task.demand.min, 0) * i64(counts)
        peak = self.profile.build(store, self.tasks)
        if not store.set_min(self.capacity, peak):
            return False
        for task in self.tasks:
            if task.duration.min <= 0 or task.present.is_false():
                continue
            if task.present.is_true() and not store.set_max(task.demand, self.capacity.max):
                return False
            if task.demand.min + peak > self.capacity.max and not self.fit(store, task):
                return False
        return True

    def fit(self, store: Store, task: Activity) -> bool:
        times, steps = self.profile.times, self.profile.steps
        if task.height and task.latest - task.earliest == task.end.max() - task.start.min():
            return True  # it has no room to move
        store.spend(steps)
        length, start, end = task.duration.min, task.start.min(), task.end.max()
        for step in range(steps - 1):
            if times[step] >= start + length:
                break
            if times[step + 1] > start and self.is_too_high(step, task):
                start = times[step + 1]
        if not task.present.is_true():
            fits = start <= task.start.max() and task.demand.min <= self.capacity.max
            return fits or store.enforce(~task.present)
        for step in range(steps - 2, -1, -1):
            if times[step + 1] <= end - length:
                break
            if times[step] < end and self.is_too_high(step, task):
                end = times[step]
        return task.delay(store, True, start) and task.delay(store, False, -end)

    def is_too_high(self, step: i64, task: Activity) -> bool:
        others = self.profile.loads[step]
        if task.earliest <= self.profile.times[step] < task.latest:
            others -= task.height
        return others + task.demand.min > self.capacity.max

    @override
    def explain(self, reason: Reason) -> bool:
        """Pointwise: cite the tasks that run at a few points of time (Schutt and others, 2011)."""
        if reason.var is self.capacity and reason.relation == Relation.GE:
            profile = self.profile_then(reason, True, None)
            for step in range(profile.steps):
                if profile.loads[step] >= reason.value:
                    middle = (profile.times[step] + profile.times[step + 1] - 1) >> 1
                    spare = profile.loads[step] - reason.value
                    return self.cite_load(reason, True, middle, middle + 1, spare)
        for task in self.tasks:
            if task.is_claimed(reason) and task.was_present(reason):
                forwards = reason.relation == Relation.GE
                if self.explain_delay(reason, task, forwards, task.claimed_start(reason)):
                    reason.add(task.present.var, task.present.relation, task.present.value)
                    return True
            elif task.present.var is reason.var and self.explain_absence(reason, task):
                return True
        return False

    def explain_absence(self, reason: Reason, task: Activity) -> bool:
        denial, last = ~task.present, reason.max(task.start.var) + task.start.offset
        return (
            implies(denial.relation, denial.value, reason.relation, reason.value)
            and self.explain_delay(reason, task, True, last + 1)
            and task.start.cite(reason, Relation.LE, last)
        )

    def explain_delay(self, reason: Reason, task: Activity, forwards: bool, target: i64) -> bool:
        """Why the task, if present, could not start before `target`."""
        task.look_back(reason, forwards)
        start, length, demand = task.earliest, reason.min(task.duration), task.height
        capacity, profile = reason.max(self.capacity), self.profile_then(reason, forwards, task)
        step: i64 = 0
        is_first = True
        while start < target:
            blocking: i64 = -1  # the last step in its way, or the first that is far enough
            while step < profile.steps - 1 and profile.times[step] < start + length:
                step += 1
                if profile.times[step] > start and profile.loads[step - 1] + demand > capacity:
                    blocking = step - 1
                    if profile.times[step] >= target:
                        break
            if blocking < 0 or length <= 0 or demand <= 0:
                return False
            end = min(profile.times[blocking + 1], max(target, profile.times[blocking] + 1))
            begin = min(start + length, end) - 1
            spare = profile.loads[blocking] + demand - capacity - 1
            self.cite_load(reason, forwards, begin, end, spare)
            if is_first:
                task.cite_start(reason, forwards, begin - length + 1)
            start, step, is_first = end, blocking + 1, False
        return (
            not is_first
            and reason.add(task.duration, Relation.GE, length)
            and reason.add(task.demand, Relation.GE, demand)
            and reason.add(self.capacity, Relation.LE, capacity)
        )

    def profile_then(self, reason: Reason, forwards: bool, left_out: Activity | None) -> Profile:
        for task in self.tasks:
            start = reason.max(task.start.var) + task.start.offset
            end = reason.min(task.end.var) + task.end.offset
            task.earliest, task.latest = (start, end) if forwards else (-end, -start)
            counts = start < end and task is not left_out and task.was_present(reason)
            task.height = max(reason.min(task.demand), 0) if counts else i64(0)
        self.profile.build(reason.store, self.tasks)
        return self.profile

    def cite_load(self, reason: Reason, forwards: bool, begin: i64, end: i64, spare: i64) -> bool:
        """Cite the tasks that ran from `begin` to `end`, leaving out a load of up to `spare`."""
        for task in self.tasks:
            if task.height and task.earliest <= begin and end <= task.latest:
                if task.height <= spare:
                    spare -= task.height
                    continue
                task.start.cite(reason, Relation.LE, begin if forwards else -end)
                task.end.cite(reason, Relation.GE, end if forwards else -begin)
                reason.add(task.present.var, task.present.relation, task.present.value)
                reason.add(task.demand, Relation.GE, task.height)
        return True


@final
class Overload(Propagator):
    """The tasks that lie within a window of time need no more energy than it holds."""

    def __init__(self, activities: list[Activity], capacity: IntVar) -> None:
        scope = [*variables_of(activities), capacity]
        super().__init__(scope, wake_on=Event.BOUNDS, priority=Priority.SLOW)
        self.tasks: Final = vec[Activity](activities)
        self.capacity: Final = capacity
        self.opening: i64 = 0  # the window that was last found too full
        self.closing: i64 = 0

    @override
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
                    demand: int = task.height
                    window: int = task.latest - first.earliest
                    energy += length * demand
                    if energy > capacity * window:
                        self.opening, self.closing = first.earliest, task.latest
                        return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        for task in self.tasks:  # it only ever fails, so the domains are still those that it saw
            task.look(True)
            if task.length and self.opening <= task.earliest and task.latest <= self.closing:
                task.cite_window(reason, True, self.opening, self.closing)
        return reason.add(self.capacity, Relation.LE, self.capacity.max)
