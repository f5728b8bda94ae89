"""The log of everything that changed, from which all undoing is done."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from csp.engine.cells import Cell
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event, Slot

# Causes other than a propagator, which is known by its slot's index.
DECISION: Final[i64] = -1
BOUND: Final[i64] = -2  # the demand for a better objective
PROOF: Final[i64] = -3  # a fact that the search has proved earlier
# In place of a relation, where one change stands for `!=` of several values, or for `<=` and `>=`.
SEVERAL: Final[i64] = -1
BOTH_BOUNDS: Final[i64] = -2


@final
@mypyc_attr(acyclic=True)  # it holds only numbers, so the garbage collector need not visit millions
class Change:
    """One narrowing of a domain: the atom that was asked for, its cause and the state before."""

    def __init__(self) -> None:
        self.var: i64 = 0  # its index in the store
        self.relation: i64 = 0
        self.value: i64 = 0
        self.cause: i64 = 0
        self.events: i64 = 0
        self.old_min: i64 = 0
        self.old_max: i64 = 0
        self.old_bits: i64 = 0


@final
class Overwrite:
    """The value that a cell had before a write."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.old_value = 0


@final
@mypyc_attr(acyclic=True)
class Level:
    """How long each log was when a choice was made."""

    def __init__(self) -> None:
        self.changes: i64 = 0
        self.overwrites: i64 = 0
        self.entailments: i64 = 0


@final
class Trail:
    """Domain changes in order of time, with cell writes and entailed propagators beside them.

    Entries are reused, so nothing is allocated once the logs have reached their greatest length.
    """

    def __init__(self) -> None:
        self.depth: i64 = 0
        self.size: i64 = 0
        self.overwritten: i64 = 0
        self.entailed: i64 = 0
        # The levels up to this depth are unexplained: their changes may have been merged, so they
        # have no reasons, and learning assumes them instead.
        self.unexplained: i64 = 0
        self.levels = vec[Level]()
        self.changes = vec[Change]()
        self.overwrites = vec[Overwrite]()
        self.entailments = vec[Slot]()

    def record(self, x: IntVar, relation: i64, value: i64, cause: i64) -> Change:
        """Log the state of `x`, which is about to change."""
        if self.size == len(self.changes):
            self._grow_changes()
        change = self.changes[self.size]
        self.size += 1
        change.relation = relation
        change.value = value
        change.cause = cause
        change.old_min = x.min
        change.old_max = x.max
        change.old_bits = x.bits
        change.var = x.index
        return change

    def record_cell(self, cell: Cell) -> None:
        if self.overwritten == len(self.overwrites):
            self._grow_overwrites(cell)
        overwrite = self.overwrites[self.overwritten]
        self.overwritten += 1
        overwrite.cell = cell
        overwrite.old_value = cell.value

    def record_entailment(self, slot: Slot) -> None:
        if self.entailed == len(self.entailments):
            self.entailments = append(self.entailments, slot)
        self.entailments[self.entailed] = slot
        self.entailed += 1

    def push(self) -> None:
        """Open a level."""
        if self.depth == len(self.levels):
            self._grow_levels()
        level = self.levels[self.depth]
        self.depth += 1
        level.changes = self.size
        level.overwrites = self.overwritten
        level.entailments = self.entailed

    def pop(self, variables: vec[IntVar]) -> None:
        """Undo the newest level, newest entry first."""
        self.depth -= 1
        level = self.levels[self.depth]
        for index in range(self.size - 1, level.changes - 1, -1):
            change = self.changes[index]
            x = variables[change.var]
            x.min = change.old_min
            x.max = change.old_max
            x.bits = change.old_bits
            if not x.bits and change.events == Event.HOLE and x.holes is not None:
                x.holes.toggle(change.value)
            if x.slacks is not None:
                x.slacks.of_min.move(x.min)
                x.slacks.of_max.move(-x.max)
        for index in range(self.overwritten - 1, level.overwrites - 1, -1):
            overwrite = self.overwrites[index]
            overwrite.cell.value = overwrite.old_value
        for index in range(level.entailments, self.entailed):
            self.entailments[index].awake = False
        self.size = level.changes
        self.overwritten = level.overwrites
        self.entailed = level.entailments

    def level_start(self) -> i64:
        """The index of the newest level's first change."""
        return self.levels[self.depth - 1].changes if self.depth else i64(0)

    def root_end(self) -> i64:
        """The index of the first change that rests on a choice."""
        return self.levels[0].changes if self.depth else self.size

    def root_min(self, x: IntVar) -> i64:
        """The minimum that `x` has when no choice is open."""
        for index in range(self.root_end(), self.size):
            if self.changes[index].var == x.index:
                return self.changes[index].old_min
        return x.min

    def compact(self, end: i64) -> i64:
        """Drop the newest level's changes before `end` that undoing can do without.

        Bounds that creep by one across a huge domain would otherwise fill the memory.
        Returns the index to which the change at `end` has moved.
        """
        seen: set[int] = set()
        kept = self.level_start()
        following = self.size - end
        for index in range(kept, self.size):
            change = self.changes[index]
            if index >= end or change.events == Event.HOLE or change.var not in seen:
                seen.add(change.var)
                self.changes[index] = self.changes[kept]
                self.changes[kept] = change
                kept += 1
        self.size = kept
        self.unexplained = self.depth
        return kept - following

    # Growing has methods of its own, which keeps the callers small enough for the C compiler to
    # inline them.

    def _grow_changes(self) -> None:
        self.changes = append(self.changes, Change())

    def _grow_overwrites(self, cell: Cell) -> None:
        self.overwrites = append(self.overwrites, Overwrite(cell))

    def _grow_levels(self) -> None:
        self.levels = append(self.levels, Level())
