"""Dispatching rules, which give the first orders. They learn the objective by trying it."""

from bisect import insort
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.local.evaluator import Muted
from csp.local.schedules.generation import UNPLACED, Scheme, overrun_of
from csp.local.schedules.operations import Operation
from csp.tuning import TUNING


@final
class Urgency:
    """What the objective says about each operation, as if resources were unlimited."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme: Final = scheme
        operations = list(scheme.operations)
        for operation in operations:
            scheme.times[operation.index] = time = scheme.ready(operation)
            scheme.set_time(operation, time)
        scheme.evaluator.keep()
        self.heads: Final = [int(time) for time in scheme.times]  # the earliest starts
        muted = Muted(scheme.evaluator, scheme.objective)
        for operation in operations:
            ideal = self.last_within(operation, -1)
            operation.ideal = ideal if ideal > self.heads[operation.index] else operation.earliest
        self.dues: Final = [self.last_within(each, 0) for each in operations]
        self.weights: Final = [self.weight(each) for each in operations]
        self.bottleneck_weight: Final = max(self.weights) if self.is_bottleneck() else 0.0
        muted.restore()
        self.deadlines: Final = [int(each.latest) for each in operations]
        self.lengths: Final = [int(each.length()) for each in operations]
        # The same for its whole job, which is all that follows it:
        self.job_dues: Final = [due + self.lengths[k] for k, due in enumerate(self.dues)]
        self.job_lengths: Final = self.lengths[:]
        for operation in operations[::-1]:
            self.pass_back(operation)

    def cost_at(self, operation: Operation, time: int) -> int:
        scheme = self.scheme
        scheme.set_time(operation, time)
        scheme.evaluator.settle()
        cost: int = scheme.cost()
        scheme.evaluator.undo()
        return cost

    def last_within(self, operation: Operation, rise: int) -> int:
        """By bisection, the last time up to which no delay raises the cost by more than `rise`."""
        first, last = self.heads[operation.index], int(operation.latest)
        least = self.cost_at(operation, first)
        while first < last:
            middle = (first + last + 1) // 2
            cost = self.cost_at(operation, middle)
            if cost <= least and cost - self.cost_at(operation, middle - 1) <= rise:
                first, least = middle, cost
            else:
                last = middle - 1
        return first

    def weight(self, operation: Operation) -> float:
        """The cost of each unit of delay, once it is due."""
        due, last = self.dues[operation.index], int(operation.latest)
        return (self.cost_at(operation, last) - self.cost_at(operation, due)) / max(last - due, 1)

    def is_bottleneck(self) -> bool:
        """Whether delaying all operations costs little more than delaying one, as in a makespan."""
        scheme, least = self.scheme, int(self.scheme.cost())
        one = max([self.cost_at(each, each.latest) for each in scheme.operations])
        for each in scheme.operations:
            scheme.set_time(each, each.latest)
        first = scheme.operations[0]
        return self.cost_at(first, first.latest) - least < 2 * (one - least)

    def pass_back(self, operation: Operation) -> None:
        own: int = operation.index
        for arc in operation.arcs:
            other, gap = int(arc.other), int(arc.gap.value)
            self.dues[other] = min(self.dues[other], self.dues[own] - gap)
            self.deadlines[other] = min(self.deadlines[other], self.deadlines[own] - gap)
            self.job_dues[other] = min(self.job_dues[other], self.job_dues[own])
            self.weights[other] = max(self.weights[other], self.weights[own])
            length = self.lengths[other] + self.job_lengths[own]
            self.job_lengths[other] = max(self.job_lengths[other], length)

    def rules(self) -> list["Rule"]:
        places = range(len(self.heads))
        latest_start = [float(self.dues[k]) for k in places]  # for a makespan: most work remaining
        earliest_start = [float(self.heads[k]) for k in places]
        earliest_due_date = [float(self.job_dues[k]) for k in places]
        weighted_shortest = [-self.weights[k] / max(self.job_lengths[k], 1) for k in places]
        earliest_deadline = [float(self.deadlines[k] + self.lengths[k]) for k in places]
        orders = [
            latest_start,
            earliest_start,
            earliest_due_date,
            weighted_shortest,
            earliest_deadline,
        ]
        modes = sum([max(len(each.modes), 1) for each in self.scheme.operations])
        window = 1 + TUNING.scheduling.dispatch_looks // modes
        rules = [Rule(keys, looks) for looks in (1, window) for keys in orders]
        return [*rules, ModifiedDueDate(earliest_due_date, 8 * window, self)]


class Rule:
    """Among the operations whose predecessors are placed, it looks at the `window` with the lowest
    keys, and takes the one that can start first. With a window of 0 it keeps the modes."""

    def __init__(self, keys: list[float], window: int) -> None:
        self.keys: Final = keys
        self.window: Final = window

    def score(self, index: int, time: int, now: int) -> float:
        """For an operation that can start at `time`, where none can before `now`. Low is good."""
        return float(time)


@final
class ModifiedDueDate(Rule):
    """For weighted tardiness (Kanet and Li, 2004): by due date, but once late, by length."""

    def __init__(self, keys: list[float], window: int, urgency: Urgency) -> None:
        super().__init__(keys, window)
        self.urgency: Final = urgency

    @override
    def score(self, index: int, time: int, now: int) -> float:
        urgency = self.urgency
        due = max(time + urgency.job_lengths[index], urgency.job_dues[index])
        return (due - now) / max(urgency.weights[index], 1e-9)


def dispatch(scheme: Scheme, rule: Rule) -> vec[i64]:
    """Generate a schedule, and return its order."""
    keys, window = rule.keys, rule.window
    operations = scheme.operations
    waits = [len(each.arcs) for each in operations]

    def entry(index: int) -> tuple[bool, float, int]:
        return operations[index].is_pinned(), -keys[index], -index

    eligible = sorted([entry(index) for index, count in enumerate(waits) if not count])
    order: list[int] = []
    scheme.clear()
    for operation in operations:
        scheme.times[operation.index] = UNPLACED
    while eligible:
        place = len(eligible) - 1
        places = [] if eligible[place][0] else unblocked(scheme, eligible, max(window, 1))
        place = places[0] if places else place
        if window > 1 and places:
            indexes = [-eligible[k][2] for k in places]
            times = [int(fit_best_mode(scheme, operations[index])) for index in indexes]
            now = min(times)
            scores = [rule.score(index, times[k], now) for k, index in enumerate(indexes)]
            place = places[scores.index(min(scores))]
            scheme.evaluator.store.spend(10 * len(indexes))
        operation = operations[-eligible.pop(place)[2]]
        time = fit_best_mode(scheme, operation) if window else scheme.first_fit(operation)
        scheme.place(operation, time)
        scheme.book(operation)
        if operation.is_timed or len(operation.modes) > 1:  # trying it has filled the trail
            scheme.evaluator.keep()
        scheme.evaluator.store.spend(50)
        order.append(operation.index)
        for successor in operation.successors:
            waits[successor] -= 1
            if not waits[successor]:
                insort(eligible, entry(successor))
    return vec[i64](order)


def unblocked(scheme: Scheme, eligible: list[tuple[bool, float, int]], most: int) -> list[int]:
    """The last places in `eligible` of operations that need not wait for another's stock."""
    places: list[int] = []
    for place in range(len(eligible) - 1, -1, -1):
        if scheme.operations[-eligible[place][2]].is_blocked():
            scheme.evaluator.store.spend(5)
        else:
            places.append(place)
            if len(places) == most:
                break
    return places


def fit_best_mode(scheme: Scheme, operation: Operation) -> i64:
    """Set the mode in which it is done soonest, and return its time. It is absent only if it
    would be too late in every other mode."""
    if len(operation.modes) > 1:
        weight: float = TUNING.scheduling.length_weight
        ranks: list[tuple[int, bool, float, int]] = []
        for mode in range(len(operation.modes)):
            scheme.set_mode(operation, mode)
            scheme.evaluator.settle()
            time = scheme.first_fit(operation)
            length = operation.length()
            finish = float(time) + weight * float(length)
            ranks.append((overrun_of(operation, time), length == 0, finish, mode))
            scheme.evaluator.store.spend(20)
        scheme.set_mode(operation, min(ranks)[3])
        scheme.evaluator.settle()
    return scheme.first_fit(operation)
