"""A marker left set loses solutions without a sound. The audit says which marker, and where:
first in a plain recursive function, then in a propagator.
"""

from collections.abc import Iterable, Sequence

from typing_extensions import override

import csp
from csp import study


def by_hand(n: int, *, forget: bool) -> int:
    """In how many ways n rooks stand on an n by n board without attacking each other."""
    taken: set[int] = set()
    boards = 0

    @study.mirrored
    def place(row: int) -> None:
        nonlocal boards
        if row == n:
            boards += 1
        for column in range(n):
            if column not in taken:
                taken.add(column)  # choose
                place(row + 1)  # explore
                if not forget:
                    taken.remove(column)  # un-choose

    place(0)
    return boards


class Forgetful(csp.Propagator):
    """Keeps each value for one variable. Nothing ever takes a value out of `taken` again."""

    def __init__(self, xs: list[csp.IntVar]) -> None:
        super().__init__(xs, wake_on=csp.Event.FIX)
        self.xs = xs
        self.done = csp.Cell(0)
        self.taken: set[int] = set()

    @override
    def propagate(self, store: csp.Store) -> bool:
        for x in self.xs[self.done.value :]:
            if not x.is_fixed():
                break
            if not self.take(store, x.min):
                return False
            store.set(self.done, self.done.value + 1)
        return True

    def take(self, store: csp.Store, value: int) -> bool:
        if value in self.taken:
            return False
        self.taken.add(value)  # the slip: a choose with no un-choose
        return True


class Mended(Forgetful):
    def __init__(self, xs: list[csp.IntVar]) -> None:
        super().__init__(xs)
        self.held = csp.ReversibleSet()  # un-choosing takes values out of this one

    @override
    def take(self, store: csp.Store, value: int) -> bool:
        if value in self.held:
            return False
        self.held.add(store, value)
        return True


class Distinct(csp.Constraint):
    def __init__(self, xs: Sequence[csp.Var], propagator: type[Forgetful]) -> None:
        super().__init__(xs)
        self.propagator = propagator

    @override
    def holds(self, values: Sequence[int]) -> bool:
        return len(set(values)) == len(values)

    @override
    def propagators(self, builder: csp.Builder) -> Iterable[csp.Propagator]:
        yield self.propagator(builder.vars(self.scope))


def rook_boards(n: int, propagator: type[Forgetful], *hooks: csp.Hooks) -> int:
    """The same count, on the engine."""
    model = csp.Model()
    rooks = model.vars(n, range(n), "rook")
    model.add(Distinct(rooks, propagator))
    return model.count(brancher=csp.in_order(rooks, value="each"), hooks=hooks)


if __name__ == "__main__":
    try:
        by_hand(4, forget=True)
    except study.AuditError as error:
        print("By hand:", error)
    print("With its mirror line, it finds", by_hand(4, forget=False), end="\n\n")

    print("Forgetful finds", rook_boards(4, Forgetful), "of the boards for 4 rooks")
    try:
        rook_boards(4, Forgetful, study.Audit())
    except study.AuditError as error:
        print("Audit:", error)

    print("Mended finds", rook_boards(4, Mended, audit := study.Audit()))
    print(f"Audit: {audit.made} changes made, {audit.undone} undone")
