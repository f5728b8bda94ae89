"""One example of `csp.testing`: a random search that checks each step."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from csp.build.built import Built
from csp.engine.atom import SYMBOLS, Atom, Relation
from csp.engine.clock import Clock
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.testing.case import UNDO, BareBuilt, Case, Choice, open_level
from csp.testing.reason_check import ReasonCheck

MOST_CHOICES = 24  # in the search of one example
MOST_TRIED = 128  # assignments for one propagation; where there are more, a sample


class Fault(Exception):
    def __init__(self, text: str, trial: Trial) -> None:
        super().__init__(text)
        self.trial = trial


class _Level(NamedTuple):
    choice: Choice
    before: list[tuple[int, int, int]]  # every engine variable's state


class Trial:
    """A store with the case posted, which checks every step that it is asked to take."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.random = Random(case.seed)
        self.history: list[Choice] = []
        self.path: list[_Level] = []
        self.answers: dict[tuple[int, ...], bool] = {}
        self.built, free = (
            BareBuilt.unconstrained(case.declared, Clock()),
            Built.unconstrained(case.declared, Clock()),
        )
        self.store, self.xs = self.built.store, list(map(self.built.var, case.variables))
        # The same variables, narrowed by the choices alone.
        self.free_store, self.free_xs = free.store, list(map(free.var, case.variables))
        before = [self.some_values(x) for x in self.xs]
        case.post(self.built)
        self.store.explains = True
        self.reasons = ReasonCheck(self)
        self.alive: bool = self.propagate(self.store)
        self.check(before)

    def explore(self) -> None:
        """Dive and back out at random."""
        for _ in range(MOST_CHOICES):
            if not self.is_open():
                for _ in range(self.random.randint(1, len(self.path)) if self.path else 0):
                    self.undo()
            if not self.is_open():
                return
            self.choose(self.random_choice())

    def is_open(self) -> bool:
        return self.alive and not all(x.is_fixed() for x in self.xs)

    def random_choice(self) -> Choice:
        """Other constraints can change several variables at once, so a choice may too."""
        random = self.random
        places = [place for place, x in enumerate(self.xs) if not x.is_fixed()]
        count = random.choice([1, 1, 1, 2, len(places)])
        atoms = []
        for place in random.sample(places, min(count, len(places))):
            x = self.xs[place]
            value = random.choice(self.some_values(x))
            relations = [Relation.EQ] if count > 2 else [Relation.EQ, Relation.EQ, Relation.NE]
            if count <= 2 and not self.case.variables[place].domain.labels:
                relations += [Relation.LE] * (value < x.max) + [Relation.GE] * (value > x.min)
            atoms.append((place, random.choice(relations), value))
        return tuple(atoms)

    def choose(self, choice: Choice) -> None:
        self.history.append(choice)
        self.path.append(_Level(choice, self.state()))
        open_level(self.store)
        self.free_store.trail.push()
        for place, relation, value in choice:
            self.free_store.apply(self.free_xs[place], relation, value)
            self.alive = self.alive and self.store.apply(self.xs[place], relation, value)
        if self.alive:
            before = [self.some_values(x) for x in self.xs]
            self.alive = self.propagate(self.store)
            self.check(before)

    def undo(self) -> None:
        self.history.append(UNDO)
        self.reasons.reason.history.forget_level()
        self.store.undo()
        self.free_store.undo()
        self.alive = True
        if self.path.pop().before != self.state():
            raise Fault("a domain is not restored on undo: prune only through the store", self)

    def state(self) -> list[tuple[int, int, int]]:
        return [(x.min, x.max, x.bits) for x in self.store.vars]

    def propagate(self, store: Store) -> bool:
        try:
            return store.propagate()
        except Exception as error:
            raise Fault(f"propagation raised {error!r}", self) from error

    def check(self, before: list[list[int]]) -> None:
        """Check one propagation, given the values that the variables had before it."""
        for codes in self.discarded(before):
            if self.holds(codes):
                how = "its values are not all left" if self.alive else "propagation failed"
                raise Fault(f"a solution is lost: {self.spelled(codes)} holds, but {how}", self)
        if self.path and not self.store.trail.unexplained and (flaw := self.reasons.flaw()):
            raise Fault(flaw, self) from self.reasons.error
        if self.alive and not self.is_open():
            codes = tuple(x.min for x in self.xs)
            if (self.completion(self.store) is not None) != self.holds(codes):
                text = "a solution is lost" if self.holds(codes) else "a non-solution is accepted"
                raise Fault(f"{text}: {self.spelled(codes)}", self)

    def discarded(self, before: list[list[int]]) -> Iterator[tuple[int, ...]]:
        """Assignments that propagation has just ruled out."""
        earlier: list[list[int]] = []
        for place, (x, free) in enumerate(zip(self.xs, self.free_xs, strict=True)):
            values = before[place]
            if len(values) < free.size() > MOST_TRIED:  # a sample, which may miss the new bounds
                edges = (free.before(x.min), free.after(x.max))
                values = sorted({*values, *filter(free.contains, edges)})
            gone = [v for v in values if not (self.alive and x.contains(v))]
            box = [*earlier, gone, *before[place + 1 :]]
            if math.prod(map(len, box)) <= MOST_TRIED:
                yield from itertools.product(*box)
            else:
                yield from zip(*(self.random.choices(v, k=MOST_TRIED) for v in box), strict=True)
            earlier.append([v for v in values if self.alive and x.contains(v)])
        if not self.xs and not self.alive:
            yield ()

    def completion(self, store: Store, steps: float = math.inf) -> list[int] | None:
        """Values for all of a store's variables that propagation accepts, by trying them all."""
        depth = store.depth()
        untried: list[Atom | None] = []
        alive = True
        while True:
            if alive:
                x = next((x for x in store.vars if not x.is_fixed()), None)
                if x is None:
                    break
                atom = Atom(x, Relation.LE, (x.min + x.max) // 2)
                untried.append(~atom)
            elif not untried or steps < 0:
                break
            else:
                store.undo()
                if (other := untried.pop()) is None:
                    continue
                atom = other
                untried.append(None)
            open_level(store)
            alive = store.enforce(atom) and self.propagate(store)
            steps -= 1
        found = [x.min for x in store.vars] if alive else None
        while store.depth() > depth:
            store.undo()
        return found

    def some_values(self, x: IntVar) -> list[int]:
        if x.size() <= MOST_TRIED:
            return x.values()
        inner = (x.after(self.random.randrange(x.min, x.max)) for _ in range(4))
        return sorted({x.min, x.after(x.min), *inner, x.before(x.max), x.max})

    def holds(self, codes: tuple[int, ...]) -> bool:
        if codes not in self.answers:
            decode = self.built.codes.decode
            values = {
                x.index: decode(c, x) for x, c in zip(self.case.variables, codes, strict=True)
            }
            self.answers[codes] = self.case.posted._evaluate(lambda x: values[x.index])
        return self.answers[codes]

    def spelled(self, codes: tuple[int, ...]) -> str:
        return self.text(tuple((i, Relation.EQ, c) for i, c in enumerate(codes))) or "(no variable)"

    def text(self, choice: Choice) -> str:
        variables, decode = self.case.variables, self.built.codes.decode
        return ", ".join(
            f"{variables[place]} {SYMBOLS[relation]} {decode(code, variables[place])!r}"
            for place, relation, code in choice
        )
