"""What each 0/1 column implies, as found by *probing*: assume it, propagate, and look.

All propagators and clauses take part, so the result does not depend on how a rule was written.
"""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Atom
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.trail import DECISION
from csp.relaxation.algebra import LpColumn
from csp.relaxation.columns import Columns


@final
class Probe:
    """In a `with` block the atom is assumed, and the value is whether that survived. Either way,
    the domains follow from it. The store must be at its root's fixpoint."""

    def __init__(self, store: Store, atom: Atom, by_clauses_alone: bool = False) -> None:
        self.store: Final = store
        self.atom: Final = atom
        self.by_clauses_alone: Final = by_clauses_alone  # which is much cheaper
        self.at_fixpoint: Final = store.at_fixpoint
        self.unexplained: Final = store.trail.unexplained

    def __enter__(self) -> bool:
        store = self.store
        store.spend(100)
        store.at_fixpoint, store.cause = None, DECISION
        store.trail.push()
        try:
            if not store.enforce(self.atom):
                return False
            return self.follow_clauses() if self.by_clauses_alone else store.propagate()
        except BaseException:
            self.__exit__(None, None, None)
            raise

    def follow_clauses(self) -> bool:
        store, place = self.store, self.store.trail.level_start()
        while place < store.trail.size:
            change = store.trail.changes[place]
            x = store.vars[change.var]
            if x.literals is not None and not x.literals.alert(store, x, change):
                return False
            place += 1
        return True

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.store.undo()
        self.store.at_fixpoint, self.store.trail.unexplained = self.at_fixpoint, self.unexplained


@final
class Slack:
    """How far a column is from its lower bound, or else from its upper one. That of a 0/1 column
    is a *literal*: the column itself, or its negation."""

    def __init__(self, column: LpColumn, is_lower: bool) -> None:
        self.column: Final = column
        self.sign: Final[i64] = 1 if is_lower else -1
        self.bound: Final = column.low if is_lower else column.high
        self.is_literal: Final = column.high - column.low == 1
        self.is_probed = False
        # Of a literal, those that cannot be true with it. They are the edges of the *conflict
        # graph*, in a dictionary so that their order is the same in every run.
        self.conflicts: Final[dict[Slack, None]] = {}
        # Of a wider column, how large each literal makes the slack at least.
        self.implied: Final[dict[Slack, int]] = {}

    def point(self) -> float:
        return float(self.sign) * (self.column.point - float(self.bound))


@final
class Implications:
    """They hold under the root's bounds, which only tighten, so each literal is probed once."""

    def __init__(self, store: Store, columns: Columns) -> None:
        self.store: Final = store
        self.columns: Final = columns
        self.slacks: Final[dict[LpColumn, tuple[Slack, Slack]]] = {}
        self.facts: list[Atom] = []  # the opposites of failed probes, until they are applied
        self.rows_seen = 0  # by all rounds of cuts together

    def sides(self, column: LpColumn) -> tuple[Slack, Slack]:
        """The column's lower slack and its upper one."""
        if column not in self.slacks:
            self.slacks[column] = (Slack(column, True), Slack(column, False))
        return self.slacks[column]

    def probe(self, literal: Slack) -> bool:
        """Returns False if the probe has failed just now. The store is at its root's fixpoint."""
        store, own = self.store, literal.column
        if literal.is_probed or own.least() == own.most():
            return True
        bound = literal.bound + literal.sign
        atom = own.at_least(bound) if literal.sign > 0 else own.at_most(bound)
        with Probe(store, atom) as holds:
            literal.is_probed = True
            if not holds:
                self.facts.append(~atom)
            changes = range(store.trail.level_start(), store.trail.size if holds else 0)
            for index in dict.fromkeys([int(store.trail.changes[k].var) for k in changes]):
                store.spend(10)
                encoding = self.columns.encodings.get(store.vars[index])
                for column in [] if encoding is None else encoding.columns():
                    store.spend(3)
                    if column.place >= 0 and column is not own:
                        self.note(literal, column)
        return holds

    def shave(self, x: IntVar, deadline: int) -> None:
        """Probe all the values of a variable. Where one has failed, often many more do."""
        for column in self.columns.encodings[x].equal.values():
            if column.place >= 0 and self.store.work() < deadline:
                self.probe(self.sides(column)[0])

    def note(self, literal: Slack, column: LpColumn) -> None:
        """Record how the literal, which is assumed, has narrowed the column."""
        least, most = column.least(), column.most()
        if least == column.low and most == column.high:
            return
        self.store.spend(15)
        lower, upper = self.sides(column)
        if lower.is_literal:
            denied = lower if most == lower.bound else upper
            literal.conflicts[denied] = denied.conflicts[literal] = None
            return
        if least > column.low:
            lower.implied[literal] = least - lower.bound
        if most < column.high:
            upper.implied[literal] = upper.bound - most
