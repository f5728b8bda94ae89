"""Clauses over atoms, and propagators that hold under a condition."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Atom
from csp.engine.propagator import Priority, Propagator
from csp.engine.store import Store


@final
class Clause(Propagator):
    """At least one atom is true. Two atoms that are not false are kept at the front."""

    def __init__(self, atoms: list[Atom]) -> None:
        super().__init__([], priority=Priority.IMMEDIATE)
        self.atoms: Final = vec[Atom](atoms)
        self.resume: i64 = 2
        for atom in atoms:
            self.subscribe(atom.var, atom.falsified_by())

    def propagate(self, store: Store) -> bool:
        atoms = self.atoms
        if len(atoms) < 2:
            return len(atoms) == 1 and store.enforce(atoms[0])
        if atoms[0].is_true() or atoms[1].is_true():
            return True
        if atoms[0].is_false() and not self.replace(0):
            return store.enforce(atoms[1])
        if atoms[1].is_false() and not self.replace(1):
            return store.enforce(atoms[0])
        return True

    def replace(self, front: i64) -> bool:
        """Swap a false atom at the front for one that is not; False if the rest are all false."""
        atoms, place = self.atoms, self.resume
        for _step in range(len(atoms) - 2):
            if not atoms[place].is_false():
                atoms[front], atoms[place] = atoms[place], atoms[front]
                self.resume = place
                return True
            place = place + 1 if place + 1 < len(atoms) else 2
        return False


@final
class Implication(Propagator):
    """If one atom is true, so is another: a clause of two."""

    def __init__(self, premise: Atom, conclusion: Atom) -> None:
        super().__init__([], priority=Priority.IMMEDIATE)
        self.premise: Final = premise
        self.denial: Final = ~premise
        self.conclusion: Final = conclusion
        self.subscribe(premise.var, self.denial.falsified_by())
        self.subscribe(conclusion.var, conclusion.falsified_by())

    def propagate(self, store: Store) -> bool:
        if self.premise.is_true():
            return store.enforce(self.conclusion)
        return not self.conclusion.is_false() or store.enforce(self.denial)


class Wrapper(Propagator):
    """Takes over another propagator's slot, and so runs whenever that one would."""

    def __init__(self, inner: Propagator) -> None:
        super().__init__([])
        self.inner: Final = inner._engine_slot.propagator
        inner._engine_slot.propagator = self


@final
class Guard(Wrapper):
    """Lets a propagator prune only while `condition` is true."""

    def __init__(self, condition: Atom, inner: Propagator) -> None:
        super().__init__(inner)
        self.condition: Final = condition
        self.denial: Final = ~condition
        inner.subscribe(condition.var, self.denial.falsified_by())

    def propagate(self, store: Store) -> bool:
        if self.condition.is_true():
            return self.inner.propagate(store)
        if self.condition.is_false():
            return store.retire()
        return not self.inner.is_refuted() or (store.enforce(self.denial) and store.retire())


def clause(atoms: list[Atom]) -> Propagator:
    return Implication(~atoms[0], atoms[1]) if len(atoms) == 2 else Clause(atoms)
