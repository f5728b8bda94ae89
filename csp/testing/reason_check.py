"""Checks that a reason held at the time, and that no solution agrees with it but not its claim."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from csp.engine.atom import SYMBOLS, Atom, Relation
from csp.engine.clock import Clock
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.engine.trail import DECISION
from csp.testing.case import BareBuilt, open_level

if TYPE_CHECKING:
    from csp.testing.walk import Trial

MOST_REASONS = 12  # that are checked after one propagation
MOST_STEPS = 2000  # in the search for a solution that a reason rules out
ENGINE_NAME = r"IntVar#(\d+)\(.*?\)"


class ReasonCheck:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.store = trial, trial.store
        self.reason = Reason(trial.store)
        self.second_store: Store | None = None  # to search for what a reason rules out
        self.error: Exception | None = None  # what `explain` raised

    def flaw(self) -> str | None:
        """What is wrong with the reason of the failure, if any, or of some of the prunings."""
        trail, random = self.store.trail, self.trial.random
        self.reason.history.catch_up()
        pruned = range(trail.level_start(), trail.size)
        places = [place for place in pruned if trail.changes[place].cause != DECISION]
        if not self.trial.alive and (flaw := self.flaw_of(trail.size, None)):
            return flaw
        for place in sorted(random.sample(places, min(len(places), MOST_REASONS))):
            if flaw := self.flaw_of(place, random.choice(self.made_true(place))):
                return flaw
        return None

    def made_true(self, place: int) -> list[Atom]:
        """Some atoms that became true by a change."""
        change, history = self.store.trail.changes[place], self.reason.history
        x = self.store.vars[change.var]
        low, high = history.min_at(x, place + 1), history.max_at(x, place + 1)
        inner = self.trial.random.randint(change.old_min, change.old_max)
        values = {change.old_min, low, inner, change.value, high, change.old_max}
        atoms = (Atom(x, relation, v) for v in sorted(values) for relation in range(len(SYMBOLS)))
        return [
            a for a in atoms if a.is_true() and history.position(x, a.relation, a.value) == place
        ]

    def flaw_of(self, place: int, claim: Atom | None) -> str | None:
        subject = "the failure" if claim is None else self.named(claim)
        try:
            atoms = self.atoms_for(place, claim)
        except Exception as error:
            self.error = error
            if isinstance(error, ModelError):
                return f"the reason for {subject} is wrong: {self.in_users_names(str(error))}"
            return f"explaining {subject} raised {error!r}"
        codes = self.solution_with(atoms if claim is None else [*atoms, ~claim])
        if codes is None or not self.trial.holds(codes):
            return None
        given = " and ".join(dict.fromkeys(map(self.named, atoms))) or "an empty reason"
        owner = type(self.store.slots[self.reason.cause].unwrapped)
        return (
            f"a reason of {owner.__name__} is too weak: {given} does not imply {subject}, "
            f"since {self.trial.spelled(codes)} holds"
        )

    def atoms_for(self, place: int, claim: Atom | None) -> list[Atom]:
        reason, changes = self.reason, self.store.trail.changes
        reason.size = 0
        if claim is None:
            reason.of_failure()
        else:
            reason.of_atom(place, claim.relation, claim.value)
        parts = reason.atoms
        return [
            Atom(self.store.vars[changes[parts[k]].var], parts[k + 1], parts[k + 2])
            for k in range(0, reason.size, 3)
        ]

    def solution_with(self, atoms: list[Atom]) -> tuple[int, ...] | None:
        trial = self.trial
        if self.second_store is None:
            trial.case.post(built := BareBuilt.unconstrained(trial.case.declared, Clock()))
            self.second_store = built.store
            self.second_store.propagate()
        store = self.second_store
        open_level(store)
        is_open = all(store.apply(store.vars[a.var.index], a.relation, a.value) for a in atoms)
        found = trial.completion(store, MOST_STEPS) if is_open and trial.propagate(store) else None
        store.undo()
        return None if found is None else tuple(found[x.index] for x in trial.xs)

    def named(self, atom: Atom) -> str:
        xs = self.trial.xs
        if atom.var in xs and (atom.value <= INTEGER_LIMIT or atom.relation < Relation.LE):
            return self.trial.text(((xs.index(atom.var), atom.relation, atom.value),))
        return self.in_users_names(repr(atom))

    def in_users_names(self, text: str) -> str:
        """Put the user's names for the indexes by which the engine prints its variables."""
        pairs = zip(self.trial.xs, self.trial.case.variables, strict=True)
        names = {str(x.index): repr(variable) for x, variable in pairs}
        return re.sub(ENGINE_NAME, lambda found: names.get(found[1], f"auxiliary{found[1]}"), text)
