"""Cuts for tasks that share a resource. A task's *energy* is its duration times its demand."""

from typing import Final, final

from csp.engine.atom import Atom, Relation
from csp.engine.store import Store
from csp.engine.structure import Resource, Task
from csp.relaxation.algebra import Affine, LpColumn, LpRow, Total
from csp.relaxation.columns import Columns
from csp.relaxation.implications import Probe
from csp.relaxation.tails import Tails
from csp.tuning import TUNING

tuning: Final = TUNING.energy


@final
class Load:
    """What a task takes of a resource, and when. The times hold if it is present."""

    def __init__(self, task: Task, columns: Columns, energy: Total) -> None:
        self.task: Final = task
        self.energy: Final = energy  # the task has at least so much
        self.start: Final = columns.var(task.start.var).plus(task.start.offset)
        self.end: Final = columns.var(task.end.var).plus(task.end.offset)
        self.head = 0  # its earliest start
        self.tails: dict[LpColumn, int] = {}  # how long before each horizon it ends, at least

    def measure(self, tails: Tails) -> None:
        """Read the times from the store, in which the task is present."""
        self.head, self.tails = tails.earliest(self.start), tails.after(self.end)


@final
class Energies:
    """The loads on all resources. It is made at the root, where it also looks for cuts."""

    def __init__(self, store: Store, columns: Columns, resources: list[Resource]) -> None:
        self.store: Final = store
        self.columns: Final = columns
        self.deadline: Final = store.work() + tuning.probing_work
        self.horizons: Final = [columns.zero]
        self.are_times_costly = False  # the cost has many wide columns, such as completion times
        self.loads: Final[dict[Task, Load]] = {}
        self.resources: Final[list[tuple[list[Load], Affine]]] = []  # each with its capacity
        for resource in resources:
            store.spend(20 * len(resource.tasks))
            tasks = [task for task in resource.tasks if _may_take_some(task)]
            for task in tasks:
                if task not in self.loads:
                    self.loads[task] = Load(task, columns, self.energy(task))
            capacity = columns.var(resource.capacity)
            self.resources.append(([self.loads[task] for task in tasks], capacity))

    def energy(self, task: Task) -> Total:
        """A linear lower bound on the task's energy."""
        store, columns, x, y = self.store, self.columns, task.duration, task.demand
        store.spend(300)
        if not task.present.is_true():
            with Probe(store, task.present, by_clauses_alone=True):
                least = _least_energy(task)
            return Total().add(least, columns.atom(task.present))
        x, y = (x, y) if x.size() <= y.size() else (y, x)
        if 1 < x.size() <= tuning.most_modes and store.work() < self.deadline:
            # One choice often sets both factors, such as a mode or the turn of a rectangle.
            total = Total()
            for value in x.values():
                with Probe(store, Atom(x, Relation.EQ, value)):
                    least = _least_energy(task)
                total.add(least, columns.equals(x, value))
            return total
        a, b = max(int(x.min), 0), max(int(y.min), 0)
        return Total(-a * b).add(b, columns.var(x)).add(a, columns.var(y))  # McCormick's bound

    def needed_columns(self) -> list[LpColumn]:
        needed = [capacity.column for _, capacity in self.resources]
        for load in self.loads.values():
            needed += [load.start.column, *load.energy.terms]
        return needed

    def measure(self, rows: list[LpRow], cost: Total) -> None:
        """Find the heads and tails, once the rows and the cost are complete."""
        wide = [column for column in cost.terms if column.high > 1]
        self.are_times_costly = len(wide) >= tuning.many_times
        if len(wide) <= tuning.most_horizons:
            self.horizons.extend([column for column in wide if cost.terms[column] > 0])
        tails = Tails(self.store, rows, self.columns.zero, self.horizons[1:])
        for task, load in self.loads.items():
            with Probe(self.store, task.present, by_clauses_alone=True):
                load.measure(tails)

    def cuts(self) -> list[LpRow]:
        """For each of some times, the most broken cuts on the tasks that start no earlier."""
        cuts: list[LpRow | None] = []
        for loads, capacity in self.resources:
            heads = sorted({load.head for load in loads})
            for head in heads[:: len(heads) * len(loads) // tuning.most_pairs + 1]:
                later = [load for load in loads if load.head >= head]
                cuts += [self.energy_cut(later, capacity, head, each) for each in self.horizons]
                if self.are_times_costly:
                    cuts.append(self.completion_cut(later, capacity.most(), head))
        return [cut for cut in cuts if cut is not None]

    def energy_cut(
        self, loads: list[Load], capacity: Affine, head: int, horizon: LpColumn
    ) -> LpRow | None:
        """The tasks with a tail of at least t fit in between the head and the horizon less t."""
        self.store.spend(40 * len(loads))
        loads = sorted(loads, key=lambda load: -load.tails[horizon])
        most, earliest = capacity.most(), int(horizon.least())
        energy, worst, count, best_margin = 0.0, tuning.least_excess, 0, 0
        for place, load in enumerate(loads):
            energy += load.energy.point()
            # All these tasks may be absent, so the length of their window must not be negative.
            margin = min(head + load.tails[horizon], earliest)
            # McCormick's bound on the capacity times that length is exact if either is fixed.
            room = most * (horizon.point - earliest) + capacity.point() * (earliest - margin)
            if energy - room > worst:
                worst, count, best_margin = energy - room, place + 1, margin
        if not count:
            return None
        total = Total(most * earliest).add_column(-most, horizon)
        total.add(best_margin - earliest, capacity)
        for load in loads[:count]:
            self.store.spend(60 * (1 + len(load.energy.terms)))
            total.add_total(load.energy)
        return total.between(None, 0)

    def completion_cut(self, loads: list[Load], capacity: int, head: int) -> LpRow | None:
        """Not all tasks can start early (Queyranne, 1993): the mean time at which their energy is
        spent is least if they fill the resource from the head on."""
        self.store.spend(60 * len(loads))
        loads = [load for load in loads if load.task.present.is_true() and _least_energy(load.task)]
        loads.sort(key=lambda load: 2 * load.start.point() + int(load.task.duration.min))
        energy = moment = count = limit = 0
        waiting, worst = 0.0, 0.0
        for place, load in enumerate(loads):
            own = _least_energy(load.task)
            energy, moment = energy + own, moment + own * int(load.task.duration.min)
            waiting += own * (load.start.point() - head)
            least = -((capacity * moment - energy * energy) // max(2 * capacity, 1))
            excess = (least * (1 - tuning.least_excess) - waiting) / energy
            if excess > worst:
                worst, count, limit = excess, place + 1, least + energy * head
        self.store.spend(60 * count)
        total = Total()
        for load in loads[:count]:
            total.add(_least_energy(load.task), load.start)
        return total.between(limit, None)


def _may_take_some(task: Task) -> bool:
    return not task.present.is_false() and task.duration.max > 0 and task.demand.max > 0


def _least_energy(task: Task) -> int:
    return max(int(task.duration.min), 0) * max(int(task.demand.min), 0)
