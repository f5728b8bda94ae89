"""Keeps every cell up to date while moves are tried, at a cost that follows what they change."""

from typing import Final, final

from librt.random import Random
from librt.vecs import append, extend, pop, vec
from mypy_extensions import i64

from csp.engine.store import Store
from csp.local.cells import Cell, Decision, Link

ENTRY: Final[i64] = 4  # the numbers in one entry of the trail


@final
class Evaluator:
    """A *trial* is: `assign` some decisions, `settle`, read any cells, and then `keep` or `undo`.

    A trial may settle several times, and `undo_to` takes back all that came after a `mark`.
    """

    def __init__(self, store: Store) -> None:
        self.store: Final = store  # only to count the work, and to stop in time
        self.cells = vec[Cell]()  # each comes after its inputs
        self.change = 0.0  # of the weighted violation, in this trial
        self.broken_count: i64 = 0  # the cells with an excess, as of the last `settle`
        self.broken = vec[Cell]()  # those cells, as of the last `keep`
        self.trial: i64 = 0
        self.work: i64 = 0  # not yet reported to the store
        # An entry is a cell's index, value, excess and total; or `~index`, a slot and its content.
        self.trail = vec[i64]([0] * 1024)
        self.top: i64 = 0
        self.queues = vec[i64]([-1])  # by level: the index of the first cell that waits
        self.waiting: i64 = 0

    def add(self, cell: Cell) -> Cell:
        """Take in a new cell, between two trials."""
        cell.index = len(self.cells)
        self.cells = append(self.cells, cell)
        for source in cell.inputs:
            cell.level = max(cell.level, source.level + 1)
        cell.subject = cell if isinstance(cell, Decision) else only_subject(cell.inputs)
        if cell.level == len(self.queues):
            self.queues = append(self.queues, -1)
        cell.connect()
        self.store.spend(100 + 20 * len(cell.inputs))
        self.bound(cell, cell.low, cell.high)
        return cell

    def bound(self, cell: Cell, low: i64, high: i64) -> None:
        """Change the bounds of a cell that no other reads, between two trials."""
        cell.low, cell.high = low, high
        raw = cell.compute(self)
        cell.value = min(max(raw, low), high)
        self.broken_count += i64(raw != cell.value) - i64(cell.excess != 0)
        cell.excess = raw - cell.value
        self._list(cell)
        self.top = 0

    # Trials

    def assign(self, decision: Decision, value: i64) -> None:
        """The value must be one of the decision's own."""
        old = decision.value
        if value != old:
            self._log(decision.index, old, 0, 0)
            decision.value = value
            self._announce(decision, old, value)

    def settle(self) -> float:
        """Bring all cells up to date. Returns the change of the weighted violation in the trial."""
        level: i64 = 0
        while self.waiting:
            level += 1
            index = self.queues[level]
            self.queues[level] = -1
            while index >= 0:
                cell = self.cells[index]
                index = cell.next_queued
                self._update(cell)
        work, self.work = self.work, 0
        self.store.spend(work + (level >> 2) + 1)
        return self.change

    def mark(self) -> i64:
        """A point to come back to. The cells must be settled."""
        return self.top

    def undo_to(self, mark: i64) -> None:
        if self.waiting:
            self.settle()
        trail, top = self.trail, self.top
        while top > mark:
            top -= ENTRY
            index = trail[top]
            if index < 0:
                self.cells[~index].table[trail[top + 1]] = trail[top + 2]
                continue
            cell = self.cells[index]
            cell.value, cell.total = trail[top + 1], trail[top + 3]
            if cell.excess != trail[top + 2]:
                self._set_excess(cell, trail[top + 2])
        self.top = top

    def undo(self) -> None:
        self.undo_to(0)
        self.keep()

    def keep(self) -> None:
        if self.waiting:
            self.settle()
        for place in range(0, self.top, ENTRY):
            if self.trail[place] >= 0:
                self._list(self.cells[self.trail[place]])
        self.top, self.change = 0, 0.0
        self.trial += 1

    def harmed(self, random: Random) -> Cell | None:
        """A random one of the cells whose excess this trial has raised."""
        found: Cell | None = None
        count: i64 = 0
        for place in range(0, self.top, ENTRY):
            if self.trail[place] >= 0:
                cell, old = self.cells[self.trail[place]], self.trail[place + 2]
                if max(cell.excess, -cell.excess) > max(old, -old):
                    count += 1
                    found = found if random.randrange(count) else cell
        self.work += self.top >> 3
        return found

    def first_old_value(self) -> i64:
        """The value that the first decision of this trial had before it."""
        return self.trail[1]

    # For cells

    def write(self, cell: Cell, slot: i64, content: i64) -> None:
        """Change a cell's table, in a way that can be undone."""
        self._log(~cell.index, slot, cell.table[slot], 0)
        cell.table[slot] = content

    # Propagation

    def _update(self, cell: Cell) -> None:
        cell.is_queued, cell.trial = False, self.trial
        self.waiting -= 1
        raw = cell.compute(self)
        old, new = cell.value, min(max(raw, cell.low), cell.high)
        if raw - new != cell.excess:
            self._set_excess(cell, raw - new)
        if new != old:
            cell.value = new
            self._announce(cell, old, new)

    def _set_excess(self, cell: Cell, excess: i64) -> None:
        old = cell.excess
        self.change += cell.weight * float(max(excess, -excess) - max(old, -old))
        self.broken_count += i64(excess != 0) - i64(old != 0)
        cell.excess = excess

    def _announce(self, cell: Cell, old: i64, new: i64) -> None:
        self._add_to_sums(cell.sums, new - old)
        if len(cell.sums_by_value):
            self._add_to_sums(cell.sums_by_value[old - cell.low], -1)
            self._add_to_sums(cell.sums_by_value[new - cell.low], 1)
        place: i64 = len(cell.links)
        while place:
            place -= 1
            link = cell.links[place]
            reader = self.cells[link.reader]
            total = reader.total
            if reader.notice(self, link.slot, old, new):
                self._enqueue(reader, total)
            elif reader.trial != self.trial:  # so no undoing can make the input matter again
                link.is_attached = False
                cell.links[place] = cell.links[len(cell.links) - 1]
                cell.links, _ = pop(cell.links)

    def _add_to_sums(self, sums: vec[i64], step: i64) -> None:
        for place in range(0, len(sums), 2):
            reader = self.cells[sums[place]]
            self._enqueue(reader, reader.total)
            reader.total += sums[place + 1] * step

    def _enqueue(self, cell: Cell, old_total: i64) -> None:
        self.work += 1
        if not cell.is_queued:
            self._log(cell.index, cell.value, cell.excess, old_total)
            cell.is_queued, cell.next_queued = True, self.queues[cell.level]
            self.queues[cell.level] = cell.index
            self.waiting += 1
            self.work += 3

    def _log(self, index: i64, first: i64, second: i64, third: i64) -> None:
        top = self.top
        if top == len(self.trail):
            self.trail = extend(self.trail, [0] * top)
        self.trail[top] = index
        self.trail[top + 1] = first
        self.trail[top + 2] = second
        self.trail[top + 3] = third
        self.top = top + ENTRY

    def _list(self, cell: Cell) -> None:
        """Have `broken` hold the cell exactly if it has an excess."""
        if cell.excess and cell.broken_place < 0:
            cell.broken_place = len(self.broken)
            self.broken = append(self.broken, cell)
        elif not cell.excess and cell.broken_place >= 0:
            self.broken, last = pop(self.broken)
            if last is not cell:
                last.broken_place = cell.broken_place
                self.broken[cell.broken_place] = last
            cell.broken_place = -1


@final
class Muted:
    """Until `restore`, only the cells that a goal depends on hear of changes. So a trial does not
    pay for the constraints, however many read the goal. Each such trial must be undone."""

    def __init__(self, evaluator: Evaluator, goal: Cell | None) -> None:
        self.cells: Final = evaluator.cells
        self.sums: Final = vec[vec[i64]]([cell.sums for cell in self.cells])  # as they were
        self.links: Final[list[Link]] = []  # those that were taken away
        is_needed = [cell is goal for cell in self.cells]
        for index in range(len(self.cells) - 1, -1, -1):
            cell = self.cells[index]
            for source in cell.inputs:
                is_needed[source.index] = is_needed[source.index] or is_needed[index]
            sums, links = cell.sums, cell.links
            cell.sums, cell.links = vec[i64](), vec[Link]()
            for place in range(0, len(sums), 2):
                if is_needed[sums[place]]:
                    cell.sums = append(append(cell.sums, sums[place]), sums[place + 1])
            for link in links:
                if is_needed[link.reader]:
                    cell.links = append(cell.links, link)
                else:
                    self.links.append(link)
            evaluator.store.spend(20 + len(sums) + len(links))

    def restore(self) -> None:
        for cell in self.cells:
            cell.sums = self.sums[cell.index]
        for link in self.links:
            link.is_attached = False
            self.cells[link.reader].attach(link)


def only_subject(inputs: vec[Cell]) -> Decision | None:
    subject: Decision | None = None
    for x in inputs:
        if x.low < x.high:
            if x.subject is None or (subject is not None and x.subject is not subject):
                return None
            subject = x.subject
    return subject
