"""The load that the compulsory parts of tasks put on a resource."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.scheduling.activities import Activity, sort_first


@final
class Profile:
    """The load over time: `loads[k]` from `times[k]` until `times[k + 1]`, for k below `steps`.

    A task's *compulsory part* is the time that it occupies wherever it starts. Building leaves
    that in its `part_start`, `part_end` and `part_height`.
    """

    def __init__(self, activities: list[Activity]) -> None:
        self.tasks: Final = vec[Activity](activities)  # those with a compulsory part come first
        self.parts: i64 = 0  # how many have one; they are sorted by its start
        self.times: Final = vec[i64]([0] * (2 * len(activities) + 1))
        self.loads: Final = vec[i64]([0] * (2 * len(activities) + 1))
        self.steps: i64 = 0
        self.peak: i64 = 0

    def build(self, store: Store) -> None:
        for task in self.tasks:
            task.part_start, task.part_end = task.start.max(), task.end.min()
            counts = task.part_start < task.part_end and task.present.is_true()
            task.part_height = max(task.demand.min, 0) * i64(counts)
        self.add_up(store)

    def build_past(self, reason: Reason, forwards: bool, left_out: Activity | None) -> None:
        """The profile just before the claim's pruning, mirrored in time unless `forwards`."""
        for task in self.tasks:
            task.part_height = 0
            if task.start.max() < task.end.min() and task is not left_out:  # parts only grow
                task.part_start = reason.max(task.start.var) + task.start.offset
                task.part_end = reason.min(task.end.var) + task.end.offset
                if task.part_start < task.part_end and task.was_present(reason):
                    task.part_height = max(reason.min(task.demand), 0)
        self.add_up(reason.store)
        if not forwards:
            self.mirror()

    def add_up(self, store: Store) -> None:
        self.sort_parts(store)
        self.steps = 0
        for place in range(self.parts):
            task = self.tasks[place]
            self.add_step(store, task.part_start, task.part_height)
            self.add_step(store, task.part_end, -task.part_height)
        load: i64 = 0
        self.peak = 0
        for step in range(self.steps):
            load += self.loads[step]
            self.loads[step] = load
            self.peak = max(self.peak, load)

    def sort_parts(self, store: Store) -> None:
        tasks = self.tasks
        self.parts = 0
        for index in range(len(tasks)):
            moved = tasks[index]
            if moved.part_height:
                moved.key = moved.part_start
                tasks[index] = tasks[self.parts]
                tasks[self.parts] = moved
                self.parts += 1
        store.spend(self.parts)
        sort_first(store, tasks, self.parts)

    def add_step(self, store: Store, time: i64, rise: i64) -> None:
        times, loads, place = self.times, self.loads, self.steps
        while place and times[place - 1] > time:
            place -= 1
        store.spend(self.steps - place)
        if place and times[place - 1] == time:
            loads[place - 1] += rise
            return
        for step in range(self.steps, place, -1):
            times[step] = times[step - 1]
            loads[step] = loads[step - 1]
        times[place] = time
        loads[place] = rise
        self.steps += 1

    def mirror(self) -> None:
        times, loads, last = self.times, self.loads, self.steps - 1
        for step in range((last + 2) >> 1):
            times[step], times[last - step] = -times[last - step], -times[step]
        for step in range(last >> 1):
            loads[step], loads[last - 1 - step] = loads[last - 1 - step], loads[step]

    def load_beside(self, step: i64, task: Activity) -> i64:
        is_own = task.part_start <= self.times[step] < task.part_end
        return self.loads[step] - task.part_height * i64(is_own)

    def cite_load(self, reason: Reason, begin: i64, end: i64, spare: i64) -> bool:
        """Cite the tasks that ran from `begin` to `end`, leaving out a load of up to `spare`."""
        for place in range(self.parts):
            task = self.tasks[place]
            if task.part_start <= begin and end <= task.part_end:
                if task.part_height <= spare:
                    spare -= task.part_height
                    continue
                task.start.cite(reason, Relation.LE, begin)
                task.end.cite(reason, Relation.GE, end)
                task.cite_presence(reason)
                reason.add(task.demand, Relation.GE, task.part_height)
        return True


def step_at(times: vec[i64], steps: i64, time: i64) -> i64:
    """The step that holds a time, or the first step if the time lies before it."""
    first: i64 = 0
    end = steps
    if end and times[end - 1] <= time:
        return end - 1
    while end - first > 1:
        middle = (first + end) >> 1
        if times[middle] <= time:
            first = middle
        else:
            end = middle
    return first
