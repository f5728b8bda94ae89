"""The things that a schedule puts in order."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.local.cells import Cell, Decision
from csp.local.schedules.resources import Use


@final
class Start:
    """A variable that equals its operation's time, while `present` is not 0."""

    def __init__(self, decision: Decision, present: Cell) -> None:
        self.decision: Final = decision
        self.present: Final = present


@final
class Arc:
    """Unless `escape` is positive, an operation starts at least `gap` after the `other`.

    Between rivals it may instead start at least `lead` before the other.
    """

    def __init__(self, other: i64, gap: Cell, lead: Cell, escape: Cell) -> None:
        self.other: Final = other  # an operation's index
        self.gap: Final = gap
        self.lead: Final = lead
        self.escape: Final = escape


@final
class Operation:
    """The tasks that start at one time, such as a step of a job on each of its machines."""

    def __init__(self, index: i64) -> None:
        self.index: Final = index
        self.starts = vec[Start]()  # without any, its time is 0
        self.uses = vec[Use]()
        self.arcs = vec[Arc]()  # from its predecessors
        self.successors = vec[i64]()
        self.rivals = vec[Arc]()  # in disjunctions that were written by hand
        self.is_timed = False  # some cells that the scheme reads depend on its time
        # A *mode* has a value for each of the decisions that belong to this operation alone.
        self.choices = vec[Decision]()
        self.modes = vec[vec[i64]]()
        self.own = vec[Cell]()  # the cells that depend on this operation and no other,
        self.rules = vec[Cell]()  # and of those the constraints on its time
        self.earliest: i64 = 0
        self.latest: i64 = 0
        self.ideal: i64 = 0  # the time that the objective likes best
        # What moves change, besides the order:
        self.mode: i64 = 0
        self.release: i64 = 0  # it starts no sooner
        self.is_marked = False  # scratch space for one move

    def is_pinned(self) -> bool:
        """Whether it has only one place, like a break. Such operations head every order."""
        return not len(self.starts) and all(use.across is None for use in self.uses)

    def is_blocked(self) -> bool:
        for use in self.uses:  # noqa: SIM110 (a generator would allocate)
            if use.resource.is_blocked(use):
                return True
        return False

    def length(self) -> i64:
        """From its time to the end of its last task, in the present mode."""
        length: i64 = 0
        for use in self.uses:
            if use.is_active():
                length = max(length, use.offset + use.length.value)
        return length


def excess_of(cells: vec[Cell]) -> i64:
    most: i64 = 0
    for cell in cells:
        most = max(most, max(cell.excess, -cell.excess))
    return most
