"""One example of `csp.testing`: a random search that checks each step, and its report."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from csp.engine.atom import SYMBOLS, Atom, Relation
from csp.engine.clock import Clock
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.engine.trail import DECISION
from csp.model.builder import Builder
from csp.model.constraint import Constraint
from csp.model.expression import Expression
from csp.model.logic import Not, implies
from csp.model.values import ValueSet
from csp.model.variables import Var
from csp.propagators.meaning import FILTER_LIMIT, Meaning

MOST_CHOICES = 24  # in the search of one example
MOST_REASONS = 12  # that are checked after one propagation
MOST_STEPS = 2000  # in the search for a solution that a reason rules out
MOST_TRIED = 128  # assignments for one propagation; where there are more, a sample

Choice = tuple[tuple[int, int, int], ...]  # atoms as (variable's place, relation, code)
UNDO: Choice = ()


class Case:
    """A constraint in one of its forms, the variables, and the seed of its search."""

    def __init__(self, constraint: Constraint, form: str, seed: int) -> None:
        self.constraint, self.form, self.seed = constraint, form, seed
        found = {x.index: x for x in _variables_of(constraint)}
        size = max(found, default=-1) + 1
        self.condition = Var(ValueSet([False, True]), "condition", size)
        self.posted = constraint
        if form == "negated":
            self.posted = Not(constraint)
        elif form != "plain":
            found[size] = b = self.condition
            self.posted = implies(b, constraint) if form == "conditional" else b == constraint
        self.variables = [found[index] for index in sorted(found)]
        unused = Var(ValueSet([0]), None, 0)  # a builder finds variables by their index
        self.declared = [found.get(index, unused) for index in range(size + 1)]


def _variables_of(root: Expression) -> Iterator[Var]:
    pending, seen = [root], set()
    while pending:
        if (expression := pending.pop()) not in seen:
            seen.add(expression)
            pending += expression._operands
            if isinstance(expression, Var):
                yield expression


class _BareBuilder(Builder):
    """Leaves out the last check of each solution against `holds`, which would hide faults."""

    def meaning(
        self, constraint: Constraint, wanted: bool = True, filter_limit: int = FILTER_LIMIT
    ) -> Propagator:
        if filter_limit:
            return super().meaning(constraint, wanted, filter_limit)
        return Meaning([], lambda codes: True, True)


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
        self.builder, free = _BareBuilder(case.declared, Clock()), Builder(case.declared, Clock())
        self.store, self.xs = self.builder.store, self.builder.vars(case.variables)
        # The same variables, narrowed by the choices alone.
        self.free_store, self.free_xs = free.store, free.vars(case.variables)
        before = [self.some_values(x) for x in self.xs]
        self.post(self.builder)
        self.store.explains = True
        self.reason = Reason(self.store)
        self.twin: Builder | None = None  # the same again, to search for what a reason rules out
        self.alive = self.propagate(self.store)
        self.check(before)

    def post(self, builder: Builder) -> None:
        case = self.case
        if case.form == "conditional":
            builder.require(case.constraint, Atom(builder.var(case.condition), Relation.GE, 1))
        else:
            builder.require(case.posted)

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
        self.reason.history.forget_level()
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
        """All that is asked of one propagation, given values that the variables had before it."""
        for codes in self.discarded(before):
            if self.holds(codes):
                how = "its values are not all left" if self.alive else "propagation failed"
                raise Fault(f"a solution is lost: {self.spelled(codes)} holds, but {how}", self)
        if self.path and not self.store.trail.coarse:
            self.check_reasons()
        if self.alive and not self.is_open():
            codes = tuple(x.min for x in self.xs)
            if (self.completion(self.store) is not None) != self.holds(codes):
                text = "a solution is lost" if self.holds(codes) else "a non-solution is accepted"
                raise Fault(f"{text}: {self.spelled(codes)}", self)

    def check_reasons(self) -> None:
        """Those of the failure, if there is one, and of a sample of the prunings."""
        trail = self.store.trail
        self.reason.history.catch_up()
        pruned = range(trail.level_start(), trail.size)
        places = [place for place in pruned if trail.changes[place].cause != DECISION]
        if not self.alive:
            self.check_reason(trail.size, None)
        for place in self.random.sample(places, min(len(places), MOST_REASONS)):
            self.check_reason(place, self.random.choice(self.made_true(place)))

    def made_true(self, place: int) -> list[Atom]:
        """Some atoms that became true by a change."""
        change, history = self.store.trail.changes[place], self.reason.history
        x = self.store.vars[change.var]
        low, high = history.min_at(x, place + 1), history.max_at(x, place + 1)
        inner = self.random.randint(change.old_min, change.old_max)
        values = {change.old_min, low, inner, change.value, high, change.old_max}
        atoms = (Atom(x, relation, v) for v in sorted(values) for relation in range(len(SYMBOLS)))
        return [
            a for a in atoms if a.is_true() and history.position(x, a.relation, a.value) == place
        ]

    def check_reason(self, place: int, claim: Atom | None) -> None:
        reason, subject = self.reason, "the failure" if claim is None else self.named(claim)
        reason.size = 0
        try:
            if claim is None:
                reason.of_failure()
            else:
                reason.of_atom(place, claim.relation, claim.value)
        except ModelError as error:
            raise Fault(f"the reason for {subject} is wrong: {error}", self) from error
        except Exception as error:
            raise Fault(f"explaining {subject} raised {error!r}", self) from error
        parts, changes = reason.atoms, self.store.trail.changes
        atoms = [
            Atom(self.store.vars[changes[parts[k]].var], parts[k + 1], parts[k + 2])
            for k in range(0, reason.size, 3)
        ]
        codes = self.solution_with(atoms if claim is None else [*atoms, ~claim])
        if codes is not None and self.holds(codes):
            given = " and ".join(map(self.named, atoms)) or "nothing"
            text = f"{given} does not imply {subject}, since {self.spelled(codes)} holds"
            raise Fault(f"a reason is too weak: {text}", self)

    def solution_with(self, atoms: list[Atom]) -> tuple[int, ...] | None:
        if self.twin is None:
            self.twin = _BareBuilder(self.case.declared, Clock())
            self.post(self.twin)
            self.twin.store.propagate()
        store = self.twin.store
        open_level(store)
        is_open = all(store.apply(store.vars[a.var.index], a.relation, a.value) for a in atoms)
        found = self.completion(store, MOST_STEPS) if is_open and self.propagate(store) else None
        store.undo()
        return None if found is None else tuple(found[x.index] for x in self.xs)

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
            decode = self.builder.codes.decode
            values = {
                x.index: decode(c, x) for x, c in zip(self.case.variables, codes, strict=True)
            }
            self.answers[codes] = self.case.posted._evaluate(lambda x: values[x.index])
        return self.answers[codes]

    def spelled(self, codes: tuple[int, ...]) -> str:
        return self.text(tuple((i, Relation.EQ, c) for i, c in enumerate(codes))) or "(no variable)"

    def named(self, atom: Atom) -> str:
        if atom.var in self.xs and atom.value <= INTEGER_LIMIT:
            return self.text(((self.xs.index(atom.var), atom.relation, atom.value),))
        return repr(atom)

    def text(self, choice: Choice) -> str:
        variables, decode = self.case.variables, self.builder.codes.decode
        return ", ".join(
            f"{variables[place]} {SYMBOLS[relation]} {decode(code, variables[place])!r}"
            for place, relation, code in choice
        )


def open_level(store: Store) -> None:
    store.trail.push()
    store.cause = DECISION


def _replayed(case: Case, steps: Iterable[Choice]) -> Fault | None:
    """The fault that a fresh store shows on those of the steps that it can take."""
    try:
        trial = Trial(case)
        for step in steps:
            if step and trial.alive:
                trial.choose(step)
            elif not step and trial.path:
                trial.undo()
    except Fault as fault:
        return fault
    return None


def _shortened(fault: Fault) -> Fault:
    case, steps = fault.trial.case, fault.trial.history
    for start, end in itertools.combinations(range(len(steps) + 1), 2):
        if shorter := _replayed(case, steps[:start] + steps[end:]):
            return _shortened(shorter)
    return fault


def report(fault: Fault) -> str:
    fault = _shortened(fault)
    trial, case = fault.trial, fault.trial.case
    lines = [str(fault), f"  constraint: {case.posted}"]
    lines += (f"  {x} in {x.domain}" for x in case.variables)
    lines += (f"  choose {trial.text(step)}" if step else "  undo" for step in trial.history)
    if any(trial.history[-1:]) and not _replayed(case, (level.choice for level in trial.path)):
        lines.append(
            "A fresh search gets the same choices right, so state is not restored on undo: "
            "keep it in a csp.Cell or a csp.ReversibleSet."
        )
    return "\n".join(lines)
