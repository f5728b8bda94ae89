"""Time-tabling, for tasks that share a resource of some capacity."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation, implies
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.scheduling.activities import Activity, variables_of
from csp.propagators.scheduling.profile import Profile, step_at

LONG_TRAIL: Final[i64] = 1 << 20  # changes


@final
class Timetable(Propagator):
    """Keeps each task off the times at which it would not fit beside the compulsory parts of the
    others. One that fits nowhere is absent, or takes no time, or demands less."""

    def __init__(self, activities: list[Activity], capacity: IntVar) -> None:
        super().__init__([*variables_of(activities), capacity], wake_on=Event.BOUNDS)
        self.tasks: Final = vec[Activity](activities)
        self.capacity: Final = capacity
        self.profile: Final = Profile(activities)
        self.room: i64 = 0  # the largest free capacity at a step that `first_fit` found too full

    @override
    def propagate(self, store: Store) -> bool:
        self.profile.build(store)
        if not store.set_min(self.capacity, self.profile.peak):
            return False
        spare = self.capacity.max - self.profile.peak
        # Each task that is placed may push all the others, so a descent would take quadratic
        # memory. Once the trail is long, a task is fitted only when something else has moved it.
        is_sparing = store.trail.size > LONG_TRAIL + 4 * len(store.vars)
        for task in self.tasks:
            if is_sparing and task.seen == task.start.var.min + task.start.var.max:
                continue
            if task.demand.max > spare and not self.fit(store, task):
                return False
            task.seen = task.start.var.min + task.start.var.max
        return True

    def fit(self, store: Store, task: Activity) -> bool:
        duration, demand = task.duration, task.demand
        if not task.present.is_true():
            if task.present.is_false() or self.has_place(store, task, duration.min, demand.min):
                return True
            return store.enforce(~task.present)
        if duration.min <= 0:
            shortest = duration.after(0)
            if duration.max <= 0 or self.has_place(store, task, shortest, demand.min):
                return True
            return store.set_max(duration, shortest - 1)
        if not store.set_max(demand, self.capacity.max):
            return False
        while demand.max > max(demand.min, 0):
            if self.has_place(store, task, duration.min, demand.max):
                break
            if not store.set_max(demand, self.room):
                return False
        if demand.min <= 0 or (task.start.var.is_fixed() and task.end.var.is_fixed()):
            return True
        start = self.first_fit(store, task, duration.min, demand.min)
        return task.delay(store, True, start) and task.delay(store, False, -self.last_fit(task))

    def has_place(self, store: Store, task: Activity, length: i64, height: i64) -> bool:
        if length <= 0 or height <= 0:
            return True
        self.room = self.capacity.max
        return (
            height <= self.room and self.first_fit(store, task, length, height) <= task.start.max()
        )

    def first_fit(self, store: Store, task: Activity, length: i64, height: i64) -> i64:
        """The earliest start at which the task has room, if it is of this size."""
        profile, start, least_end = self.profile, task.start.min(), task.end.min()
        step, self.room = step_at(profile.times, profile.steps, start), 0
        while step < profile.steps - 1 and start <= task.start.max():
            if profile.times[step] >= max(start + length, least_end):
                break
            room = self.capacity.max - profile.load_beside(step, task)
            step += 1
            if room < height:
                start, self.room = profile.times[step], max(self.room, room)
            store.spend(1)
        return start

    def last_fit(self, task: Activity) -> i64:
        """The latest end at which the task has room."""
        profile, end, last_start = self.profile, task.end.max(), task.start.max()
        step = min(step_at(profile.times, profile.steps, end - 1), profile.steps - 2)
        while step >= 0 and end >= task.end.min():
            if profile.times[step + 1] <= min(end - task.duration.min, last_start):
                break
            if profile.load_beside(step, task) + task.demand.min > self.capacity.max:
                end = min(end, profile.times[step])
            step -= 1
        return end

    @override
    def explain(self, reason: Reason) -> bool:
        """Pointwise: cite the tasks that run at a few points of time (Schutt and others, 2011)."""
        size = reason.size
        if reason.var is self.capacity and self.explain_peak(reason):
            return True
        for task in self.tasks:
            if task.involves(reason.var):
                if self.explain_move(reason, task):
                    return True
                reason.size = size
                if self.explain_size(reason, task):
                    return True
                reason.size = size
        return False

    def explain_peak(self, reason: Reason) -> bool:
        profile = self.profile
        if reason.relation != Relation.GE:
            return False
        profile.build_past(reason, True, None)
        for step in range(profile.steps - 1):
            if profile.loads[step] >= reason.value:
                middle = (profile.times[step] + profile.times[step + 1] - 1) >> 1
                spare = profile.loads[step] - reason.value
                return profile.cite_load(reason, middle, middle + 1, spare)
        return reason.value <= 0

    def explain_move(self, reason: Reason, task: Activity) -> bool:
        if not (task.is_claimed(reason) and task.cite_presence(reason)):
            return False
        length, height = reason.min(task.duration), reason.min(task.demand)
        forwards, target = reason.relation == Relation.GE, task.claimed_start(reason)
        return (
            self.cite_obstacles(reason, task, forwards, target, length, height)
            and reason.add(task.duration, Relation.GE, length)
            and reason.add(task.demand, Relation.GE, height)
        )

    def explain_size(self, reason: Reason, task: Activity) -> bool:
        """The task did not fit with its presence, duration and demand. The claim denies one."""
        denial, is_ceiling = ~task.present, reason.relation == Relation.LE
        is_absent = reason.var is denial.var and implies(
            denial.relation, denial.value, reason.relation, reason.value
        )
        is_shorter = is_ceiling and reason.var is task.duration
        is_lower = is_ceiling and reason.var is task.demand
        length = reason.value + 1 if is_shorter else reason.min(task.duration)
        height = reason.value + 1 if is_lower else reason.min(task.demand)
        if length <= 0 or not (is_absent or task.cite_presence(reason)):
            return False
        capacity, last = reason.max(self.capacity), reason.max(task.start.var) + task.start.offset
        if height > capacity:
            length = 1
            reason.add(self.capacity, Relation.LE, height - 1)
        elif self.cite_obstacles(reason, task, True, last + 1, length, height):
            task.start.cite(reason, Relation.LE, last)
        else:
            return False
        return (is_shorter or reason.add(task.duration, Relation.GE, length)) and (
            is_lower or reason.add(task.demand, Relation.GE, height)
        )

    def cite_obstacles(
        self, reason: Reason, task: Activity, forwards: bool, target: i64, length: i64, height: i64
    ) -> bool:
        """Why the task, if present and of this size, could not start before `target`."""
        profile, capacity = self.profile, reason.max(self.capacity)
        profile.build_past(reason, forwards, task)
        start, least_end = task.earliest_then(reason, forwards)
        step, is_first = step_at(profile.times, profile.steps, start), True
        while start < target:
            reach = max(start + length, least_end)
            blocking: i64 = -1  # the last step in its way, or the first that is far enough
            while step < profile.steps - 1 and profile.times[step] < reach:
                step += 1
                if profile.loads[step - 1] + height > capacity:
                    blocking = step - 1
                    if profile.times[step] >= target:
                        break
            if blocking < 0 or length <= 0 or height <= 0:
                return False
            end = min(profile.times[blocking + 1], max(target, profile.times[blocking] + 1))
            begin = min(reach, end) - 1
            spare = profile.loads[blocking] + height - capacity - 1
            profile.cite_load(
                reason, begin if forwards else -end, end if forwards else -begin, spare
            )
            if begin >= start + length:  # only its end is known to lie beyond
                task.cite_end(reason, forwards, begin + 1)
            elif is_first:
                task.cite_start(reason, forwards, begin - length + 1)
            start, step, is_first = end, blocking + 1, False
        return not is_first and reason.add(self.capacity, Relation.LE, capacity)
