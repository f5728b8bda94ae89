"""Set-up times among more tasks than could each be paired with all the others."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.propagator import Event, Propagator
from csp.engine.store import Store
from csp.propagators.scheduling.activities import Activity, sort_by_key, variables_of

NEVER: Final[i64] = 1 << 62


@final
class SetupTimes(Propagator):
    """Keeps tasks away from those that are *placed*: present, with fixed times, and not empty.

    A set-up holds only between neighbours. Any two tasks are at least the shortest path apart,
    which may lead by way of other tasks.
    """

    def __init__(self, activities: list[Activity], setup: tuple[tuple[int, ...], ...]) -> None:
        super().__init__(variables_of(activities), wake_on=Event.BOUNDS)
        self.tasks: Final = vec[Activity](activities)  # the placed ones first, by their starts
        self.lengths: Final = vec[i64]([max(each.duration.min, 1) for each in activities])
        self.setup: Final = vec[vec[i64]]([vec[i64](row) for row in setup])
        self.paths: Final = vec[vec[i64]]([vec[i64]() for _ in setup])  # rows are made on demand
        for rank, each in enumerate(activities):
            each.rank = rank

    @override
    def propagate(self, store: Store) -> bool:
        tasks = self.tasks
        placed: i64 = 0
        for task in tasks:
            task.look(True)
            is_placed = task.length > 0 and task.start.var.is_fixed() and task.end.var.is_fixed()
            task.key = task.earliest if is_placed else NEVER
            placed += i64(is_placed)
        sort_by_key(store, tasks)
        for place in range(1, placed):
            if not self.may_follow(store, tasks[place - 1], tasks[place], placed):
                return False
        for place in range(placed, len(tasks)):
            task = tasks[place]
            if task.length and not task.delay(store, True, self.first_fit(store, task, placed)):
                return False
        return True

    def may_follow(self, store: Store, first: Activity, second: Activity, placed: i64) -> bool:
        """Whether there is time for the set-up, or another task might yet come between them."""
        room = second.earliest - first.latest
        if room >= self.setup[first.rank][second.rank]:
            return True
        store.spend(len(self.tasks) - placed)
        for place in range(placed, len(self.tasks)):
            task = self.tasks[place]
            may_occupy = task.duration.max > 0 and not task.present.is_false()
            if may_occupy and task.earliest < second.earliest and task.latest > first.latest:
                return room >= self.gap(store, first, second)
        return False

    def first_fit(self, store: Store, task: Activity, placed: i64) -> i64:
        """The earliest start at which the task is far enough from each placed one."""
        start = task.earliest
        store.spend(2 * placed)
        for place in range(placed):
            other = self.tasks[place]
            if start + task.length + self.gap(store, task, other) > other.earliest:
                start = max(start, other.latest + self.gap(store, other, task))
        return start

    def gap(self, store: Store, first: Activity, second: Activity) -> i64:
        if not len(self.paths[first.rank]):
            self.paths[first.rank] = self.shortest_paths(store, first.rank)
        return self.paths[first.rank][second.rank]

    def shortest_paths(self, store: Store, source: i64) -> vec[i64]:
        """By Dijkstra's algorithm. A task on the way adds its length."""
        gaps = self.setup[source][:]
        is_settled = vec[bool]([False] * len(gaps))
        via, passed = source, NEVER
        while via >= 0:
            is_settled[via] = True
            row, reached = self.setup[via], passed
            via, passed = -1, NEVER
            store.spend(len(gaps) >> 1)
            for rank in range(len(gaps)):
                gaps[rank] = min(gaps[rank], reached + row[rank])
                if not is_settled[rank] and gaps[rank] + self.lengths[rank] < passed:
                    via, passed = rank, gaps[rank] + self.lengths[rank]
        return gaps
