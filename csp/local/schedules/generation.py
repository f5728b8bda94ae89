"""The serial schedule generation scheme (Kelley, 1963): from an order of operations to times."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.local.cells import Cell, Decision
from csp.local.evaluator import Evaluator
from csp.local.schedules.operations import Operation, excess_of
from csp.local.schedules.resources import NEVER, Resource

MOST_STEPS: Final[i64] = 16  # of one operation, away from times that its own rules forbid
UNPLACED: Final[i64] = -NEVER


@final
class Scheme:
    """Each operation in turn gets the earliest time that its predecessors, its domain and the
    operations before it in the order allow. The evaluator then judges everything else."""

    def __init__(
        self,
        evaluator: Evaluator,
        objective: Cell | None,
        operations: list[Operation],
        resources: list[Resource],
    ) -> None:
        self.evaluator: Final = evaluator
        self.objective: Final = objective
        self.operations: Final = vec[Operation](operations)  # each after its predecessors
        self.resources: Final = vec[Resource](resources)
        self.others = vec[Decision]()  # the decisions that belong to no operation
        self.has_side_rules = False  # some constraints tie several times, and it may break them
        self.times: Final = vec[i64]([UNPLACED] * len(operations))  # maybe past the domain's end
        self.overrun = 0.0  # by how much operations pass those ends, or the capacities
        self.area = 0.0  # of all tasks,
        self.moment = 0.0  # and the sum of each one's area times its end
        self.excess = 0.0  # of all cells, as of the last `keep`

    def generate(self, order: vec[i64], unchanged: i64) -> None:
        """So many operations at the head of the order keep their times."""
        self.clear()
        for place in range(unchanged, len(order)):
            self.times[order[place]] = UNPLACED
        for place in range(len(order)):
            operation = self.operations[order[place]]
            if place >= unchanged:
                self.place(operation, self.first_fit(operation))
            self.book(operation)
        self.evaluator.settle()

    def clear(self) -> None:
        self.overrun = self.area = self.moment = 0.0
        for resource in self.resources:
            resource.clear()

    def violation(self) -> float:
        """After the evaluator has settled: 0 for a solution."""
        evaluator = self.evaluator
        return self.overrun + (self.excess + evaluator.change if evaluator.broken_count else 0.0)

    def keep(self) -> None:
        self.evaluator.keep()
        self.excess = 0.0
        for cell in self.evaluator.broken:
            self.excess += abs(float(cell.excess))

    def cost(self) -> i64:
        objective = self.objective
        return 0 if objective is None else objective.value

    def set_mode(self, operation: Operation, mode: i64) -> None:
        """The evaluator has yet to settle."""
        operation.mode = mode
        values = operation.modes[mode]
        for slot in range(len(operation.choices)):
            self.evaluator.assign(operation.choices[slot], values[slot])
        slot = len(operation.choices)
        for use in operation.uses:
            if use.across is not None:  # the mode ends with how far each may reach
                use.reach = values[slot]
                slot += 1

    def set_time(self, operation: Operation, time: i64) -> None:
        for start in operation.starts:
            self.evaluator.assign(start.decision, start.decision.nearest(time))
        if operation.is_timed:
            self.evaluator.settle()

    def ready(self, operation: Operation) -> i64:
        """When its release and its predecessors let it start."""
        time = operation.release
        for arc in operation.arcs:
            if arc.escape.value <= 0:
                time = max(time, self.times[arc.other] + arc.gap.value)
        return time

    def first_fit(self, operation: Operation) -> i64:
        """If its own rules are broken there, it steps on by their excess, in case that helps."""
        time = first = self.fit_from(operation, self.ready(operation))
        if not len(operation.rules):
            return time
        for _ in range(MOST_STEPS):
            excess = excess_of(operation.rules)
            if not excess:
                return time
            if time + excess > operation.latest:
                break
            time = self.fit_from(operation, time + excess)
        return self.fit_from(operation, first)

    def fit_from(self, operation: Operation, time: i64) -> i64:
        while True:
            self.evaluator.store.spend(
                3 + len(operation.uses) + len(operation.rivals) + len(operation.arcs)
            )
            later = in_domain(operation, time)
            if operation.is_timed:
                self.set_time(operation, later)
            time = later
            for use in operation.uses:
                if use.is_active():
                    later = use.resource.fit(use, later + use.offset) - use.offset
                    if later > time and operation.is_timed:
                        break
            for rival in operation.rivals:
                other = self.times[rival.other]
                if (
                    other != UNPLACED
                    and not rival.escape.value
                    and later + rival.lead.value > other
                ):
                    later = max(later, other + rival.gap.value)
            if later == time:
                return time
            time = later

    def place(self, operation: Operation, time: i64) -> None:
        """Assign what `first_fit` has just found."""
        self.times[operation.index] = time
        for use in operation.uses:
            across = use.across
            if across is not None and use.is_active():
                self.evaluator.assign(across, use.spot)
        self.set_time(operation, time)

    def book(self, operation: Operation) -> None:
        time = self.times[operation.index]
        self.overrun += float(overrun_of(operation, time))
        work: i64 = 3
        for use in operation.uses:
            if use.is_active():
                resource = use.resource
                self.overrun += float(resource.book(use, time + use.offset))
                area = float(use.length.value) * float(use.size.value)
                self.area += area
                self.moment += area * float(time + use.offset + use.length.value)
                work += 2 + resource.work
                resource.work = 0
        self.evaluator.store.spend(work)


def in_domain(operation: Operation, time: i64) -> i64:
    """The first time from this one on that lies in no hole of a start's domain."""
    while True:
        before = time
        for start in operation.starts:
            if start.present.value:
                time = max(time, start.decision.nearest(time))
        if time == before or len(operation.starts) == 1:
            return time


def overrun_of(operation: Operation, time: i64) -> i64:
    overrun: i64 = 0 if len(operation.starts) else time
    for start in operation.starts:
        if start.present.value:
            overrun = max(overrun, time - start.decision.high)
    return overrun
