"""A first schedule for a flexible shop, by list scheduling."""

from collections import Counter
from heapq import heapify, heappop, heappush
from typing import Final, final

from csp._override import override
from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.structure import Precedence, Structure
from csp.search.portfolio.precedences import Precedences
from csp.search.strategy import Node, Strategy
from csp.tuning import TUNING


@final
class Mode:
    """A way to do a task: its start on one machine, unless it is absent from that."""

    def __init__(self, start: IntVar, absence: Atom | None) -> None:
        self.start: Final = start
        self.presence: Final = Atom(start, Relation.GE, start.min) if absence is None else ~absence
        self.ready = start.min  # when the machine is free, and set up for it
        self.rivals: Final[list[tuple[int, Mode]]] = []  # on its machine, with the gap to each
        self.length = 0  # the least of those gaps

    def is_open(self) -> bool:
        return not self.presence.is_true() and not self.presence.is_false()


@final
class ListScheduling(Strategy):
    """Takes the task that can start first, and appends it to the machine that serves it best. If
    that is still busy, the task is only put off, and propagation delays what must follow it.

    It gives up at the first failure.
    """

    def __init__(self, tasks: dict[IntVar, list[Mode]]) -> None:
        self.tasks: Final = tasks  # the modes of each, by its start
        # Earliest starts only rise, so an outdated entry comes up too early and is put back.
        self.queue: Final = [(x.min, x.max, x.index) for x in self.tasks]
        heapify(self.queue)
        self.choices: list[Atom] = []  # still to be made for the task at hand, last first

    @override
    def branch(self, store: Store, node: Node) -> bool:
        while self.choices or self.queue:
            if not self.choices:
                self.dispatch(store)
            elif not (atom := self.choices.pop()).is_true() and not atom.is_false():
                node.offer_both(atom.var, atom.relation, atom.value)
                return True
        return False

    def dispatch(self, store: Store) -> None:
        time, _, index = heappop(self.queue)
        x = store.vars[index]
        store.spend(100)
        modes = self.tasks[x]
        taken = [each for each in modes if each.presence.is_true()]
        start = max([x.min, *(each.ready for each in taken)])
        options = [each for each in modes if each.is_open() and each.ready <= x.max]
        if options:
            weight = TUNING.scheduling.length_weight
            best = min(options, key=lambda each: max(each.ready, start) + weight * each.length)
            taken.append(best)
            start = max(start, best.ready)
        if start > time:
            self.choices = [Atom(x, Relation.GE, start)]
            heappush(self.queue, (start, x.max, index))
            return
        self.choices = [Atom(x, Relation.LE, start), *(each.presence for each in taken)]
        for mode in taken:
            for gap, rival in mode.rivals:
                rival.ready = max(rival.ready, start + gap)

    @override
    def note_failure(self, store: Store, x: IntVar) -> None:
        self.queue.clear()
        self.choices.clear()


def list_scheduling(structure: Structure, precedences: Precedences) -> Strategy | None:
    """The strategy, or None unless some task has a choice of machines."""
    modes: dict[tuple[IntVar, Atom | None], Mode] = {}

    def mode_of(start: IntVar, absences: dict[IntVar | None, Atom]) -> Mode:
        key = start, absences.get(start)
        return modes.get(key) or modes.setdefault(key, Mode(*key))

    # A set-up between direct neighbours may be longer than the gap that holds between any two.
    widest = {(p.first, p.second): p.gap for p in sorted(precedences.all, key=lambda p: p.gap)}
    sharers = Counter(structure.start_of.values())  # how many modes share each start
    for pair in precedences.alternatives:
        absences: dict[IntVar | None, Atom] = {
            structure.start_of.get(atom.var): atom for atom in pair.escapes
        }
        for each in pair.precedences:
            first = mode_of(each.first, absences)
            first.length = min(first.length, each.gap) if first.rivals else each.gap
            is_own = sharers[each.first] <= 1
            gap = widest[each.first, each.second] if is_own else each.gap
            first.rivals.append((gap, mode_of(each.second, absences)))
    # While a mode is present, its start equals that of its task. `alternative` says so too.
    task_of: dict[tuple[IntVar, IntVar], IntVar] = {}
    for each in structure.of(Precedence):
        if each.is_exact and not each.gap:
            task_of.setdefault((each.condition.var, each.first), each.second)
            task_of.setdefault((each.condition.var, each.second), each.first)
    tasks: dict[IntVar, list[Mode]] = {}
    for mode in modes.values():
        tasks.setdefault(task_of.get((mode.presence.var, mode.start), mode.start), []).append(mode)
    return ListScheduling(tasks) if len(tasks) < len(modes) else None
