"""Tasks that share one machine."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.inequality import Inequality, difference
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.binary import explain_order
from csp.propagators.scheduling.activities import Activity, sort_by_key, variables_of

LONG_AGO: Final[i64] = -(1 << 62)


@final
class Disjunction(Propagator):
    """x + x_gap <= y if `order` is 1, and y + y_gap <= x if it is 0. Bounds consistent."""

    def __init__(self, order: IntVar, x: IntVar, x_gap: i64, y: IntVar, y_gap: i64) -> None:
        super().__init__([order, x, y], wake_on=Event.BOUNDS, priority=Priority.FAST)
        self.order: Final = order
        self.x: Final = x
        self.y: Final = y
        self.x_gap: Final = x_gap
        self.y_gap: Final = y_gap

    @override
    def propagate(self, store: Store) -> bool:
        order, x, y = self.order, self.x, self.y
        if order.min or y.min + self.y_gap > x.max:
            return store.set_min(order, 1) and precede(store, x, self.x_gap, y)
        if not order.max or x.min + self.x_gap > y.max:
            return store.set_max(order, 0) and precede(store, y, self.y_gap, x)
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        if reason.var is self.order:  # the other order was impossible
            x_first = reason.relation == Relation.LE
        else:
            x_first = self.order.min == 1
            reason.add(self.order, Relation.EQ, self.order.min)
        if x_first:
            return explain_order(reason, self.x, self.x_gap, self.y)
        return explain_order(reason, self.y, self.y_gap, self.x)

    @override
    def _engine_inequality(self, x: IntVar, is_min: bool) -> Inequality | None:
        if not self.order.is_fixed():
            return None
        decided = Atom(self.order, Relation.EQ, self.order.min)
        if self.order.min:
            return difference(self.x, self.x_gap, self.y).given(decided)
        return difference(self.y, self.y_gap, self.x).given(decided)


def precede(store: Store, x: IntVar, gap: i64, y: IntVar) -> bool:
    if x.max + gap <= y.min:
        return store.retire()
    return store.set_min(y, x.min + gap) and store.set_max(x, y.max - gap)


@final
class EdgeFinding(Propagator):
    """Reasons about sets of tasks, in quadratic time (Nuijten, 1994; Vilím, 2004).

    Edge finding: a task that cannot fit in with a set before their deadline follows them all.
    Detectable precedences: a task follows all those that must start before it can end.
    Not-last: a task that cannot follow a set ends before the last of them starts.
    """

    def __init__(self, activities: list[Activity]) -> None:
        super().__init__(variables_of(activities), wake_on=Event.BOUNDS, priority=Priority.SLOW)
        self.forwards: Final = vec[Activity](activities)
        self.backwards: Final = vec[Activity](activities)
        self.completion: Final = vec[i64]([0] * len(activities))

    @override
    def propagate(self, store: Store) -> bool:
        return self.sweep(store, self.forwards, True) and self.sweep(store, self.backwards, False)

    def sweep(self, store: Store, tasks: vec[Activity], forwards: bool) -> bool:
        for task in tasks:
            task.look(forwards)
            task.key = task.earliest
        sort_by_key(store, tasks)
        first, end = overlapping_range(tasks)
        for place in range(first, end):
            task = tasks[place]
            store.spend(4 * (end - first))
            if task.length and not (
                self.push_beyond(store, tasks, first, end, task.latest, forwards)
                and place_among(store, tasks, first, end, task, forwards)
            ):
                return False
        return True

    def push_beyond(
        self,
        store: Store,
        tasks: vec[Activity],
        first: i64,
        end: i64,
        deadline: i64,
        forwards: bool,
    ) -> bool:
        """Edge finding, against the tasks that are *due*: those that must end by `deadline`."""
        work: i64 = 0
        completion = LONG_AGO  # the earliest end of the tasks from `place` on that are due
        for place in range(end - 1, first - 1, -1):
            task = tasks[place]
            if task.latest <= deadline and task.length:
                work += task.length
                completion = max(completion, task.earliest + work)
            self.completion[place] = completion
        if completion > deadline:
            return False
        earlier = LONG_AGO  # the same for sets that start before `place`
        for place in range(first, end):
            task = tasks[place]
            if not task.length:
                continue
            if task.latest <= deadline:
                earlier = max(earlier, task.earliest + work)
                work -= task.length
            elif earlier + task.length > deadline:
                if not task.delay(store, forwards, completion):
                    return False
            elif task.earliest + work + task.length > deadline and not task.delay(
                store, forwards, self.completion[place]
            ):
                return False
        return True

    @override
    def explain(self, reason: Reason) -> bool:
        forwards = reason.var is None or reason.relation == Relation.GE
        tasks = self.as_they_were(reason, forwards)
        for pushed in tasks:
            if pushed.length and (reason.var is None or pushed.is_claimed(reason)):
                if reason.var is not None and explain_precedences(reason, tasks, pushed, forwards):
                    return True
                for last in tasks:
                    reason.store.spend(len(tasks))
                    if explain_edge(reason, tasks, pushed, last.latest, forwards):
                        return True
        for pushed in self.as_they_were(reason, not forwards):
            if pushed.length and pushed.is_claimed(reason):
                tasks = self.backwards if forwards else self.forwards
                if explain_not_last(reason, tasks, pushed, not forwards):
                    return True
        return False

    def as_they_were(self, reason: Reason, forwards: bool) -> vec[Activity]:
        tasks = self.forwards if forwards else self.backwards
        for task in tasks:
            task.look_back(reason, forwards)
            task.key = task.earliest
        sort_by_key(reason.store, tasks)
        return tasks


def overlapping_range(tasks: vec[Activity]) -> tuple[i64, i64]:
    """The tasks worth looking at: all but those at either end whose windows meet no other."""
    first: i64 = 0
    while first + 1 < len(tasks) and tasks[first].latest <= tasks[first + 1].earliest:
        first += 1
    end, horizon = first, LONG_AGO
    for place in range(first, len(tasks)):
        if tasks[place].earliest < horizon:
            end = place + 1
        horizon = max(horizon, tasks[place].latest)
    return first, end


def place_among(
    store: Store, tasks: vec[Activity], first: i64, end: i64, own: Activity, forwards: bool
) -> bool:
    """Detectable precedences and not-last, for one task."""
    after = completion = last_start = LONG_AGO
    for place in range(first, end):
        task = tasks[place]
        latest_start = task.latest - task.length
        if latest_start < own.latest and task.length and task is not own:
            completion = max(completion, task.earliest) + task.length
            last_start = max(last_start, latest_start)
            if latest_start < own.earliest + own.length:
                after = max(after, task.earliest) + task.length
    if after > own.earliest and not own.delay(store, forwards, after):
        return False
    return completion <= own.latest - own.length or own.delay(store, not forwards, -last_start)


def overrun_from(tasks: vec[Activity], own: Activity, started_by: i64, target: i64) -> i64:
    """Among the other tasks that must start by `started_by`, find the shortest suffix that cannot
    be done before `target`. Returns its first place, or -1.

    Each task in it gets as its `key` the total length from there on, and any other gets 0.
    """
    work: i64 = 0
    for place in range(len(tasks) - 1, -1, -1):
        task = tasks[place]
        task.key = 0
        if task.length and task.latest - task.length <= started_by and task is not own:
            task.key = work = work + task.length
            if task.earliest + work >= target:
                return place
    return -1


def cite_overrun(
    reason: Reason, tasks: vec[Activity], own: Activity, by: i64, target: i64, forwards: bool
) -> bool:
    """Cite other tasks that must all start by time `by`, and cannot be done before `target`."""
    first = overrun_from(tasks, own, by, target)
    if first < 0:
        return False
    for place in range(first, len(tasks)):
        task = tasks[place]
        if task.key:
            task.cite_window(reason, forwards, target - tasks[first].key, by + task.length)
    return own.cite_size(reason)


def explain_precedences(
    reason: Reason, tasks: vec[Activity], own: Activity, forwards: bool
) -> bool:
    by = own.earliest + own.length - 1
    return cite_overrun(reason, tasks, own, by, own.claimed_start(reason), forwards) and (
        own.cite_start(reason, forwards, own.earliest)
    )


def explain_not_last(reason: Reason, tasks: vec[Activity], own: Activity, forwards: bool) -> bool:
    by, target = -own.claimed_start(reason), own.latest - own.length + 1
    return cite_overrun(reason, tasks, own, by, target, forwards) and (
        own.cite_start(reason, not forwards, -own.latest)
    )


def explain_edge(
    reason: Reason, tasks: vec[Activity], pushed: Activity, deadline: i64, forwards: bool
) -> bool:
    """Explain edge finding by two sets of tasks that must end by the deadline. Those from place
    `overloaded` on leave `pushed` no room before it, so it follows them. Those from `late` on
    cannot be done before its claimed start. For a failure, `pushed` must end by it too."""
    is_failure = reason.var is None
    if is_failure and pushed.latest != deadline:
        return False
    target = LONG_AGO if is_failure else pushed.claimed_start(reason)
    overloaded = late = opening = closing = release = LONG_AGO
    work: i64 = 0
    for place in range(len(tasks) - 1, -1, -1):
        task = tasks[place]
        if task.length and task.latest <= deadline and task is not pushed:
            work += task.length
            earliest = min(task.earliest, pushed.earliest)
            if overloaded < 0 and earliest + work + pushed.length > deadline:
                overloaded, opening, closing = place, earliest, earliest + work + pushed.length - 1
            if late < 0 and task.earliest + work >= target:
                late, release = place, target - work
    if overloaded < 0 or late < 0:
        return False
    for place in range(min(overloaded, late), len(tasks)):
        task = tasks[place]
        if task.length and task.latest <= deadline and task is not pushed:
            earliest = max(
                opening if place >= overloaded else release, release if place >= late else opening
            )
            task.cite_window(reason, forwards, earliest, closing)
    if is_failure:
        return pushed.cite_window(reason, forwards, opening, closing)
    return pushed.cite_size(reason) and pushed.cite_start(reason, forwards, opening)
