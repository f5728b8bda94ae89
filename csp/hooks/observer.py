"""Turns the loop's steps and the trail's entries into calls of the user's hooks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from csp.build.built import Built
from csp.build.problem import Problem
from csp.engine.atom import SYMBOLS, Atom, Relation, satisfies
from csp.engine.holes import Holes
from csp.engine.intvar import IntVar
from csp.engine.propagator import Event
from csp.engine.trail import BOTH_BOUNDS, Change
from csp.expressions.expression import Expression
from csp.expressions.variables import Auxiliary, Var
from csp.hooks.blame import BETWEEN_CHECKS, Blame
from csp.hooks.hooks import Cause, Choice, Hooks, Pruning, Statement
from csp.hooks.past import State

LISTED_VALUES = 1024
FIXING = (Relation.EQ, BOTH_BOUNDS)


class HookObserver:
    def __init__(self, problem: Problem, built: Built, hooks: Sequence[Hooks]) -> None:
        self.problem, self.built, self.store = problem, built, built.store
        self.hooks = hooks
        self.pruning_hooks = [hook for hook in hooks if _overrides(hook, "on_prune")]
        self.failure_hooks = [hook for hook in hooks if _overrides(hook, "on_fail", "on_conflict")]
        self.blame = Blame(problem, built, self._statement)
        self.open: list[tuple[Choice, list[Hooks]]] = []  # each with the hooks that were told of it
        self.awaits_verdict = False  # whether a choice is being propagated, and not a nogood
        self.subjects: dict[IntVar, Expression] = {}

    def choosing(self, atom: Atom) -> None:
        choice = Choice(*self._parts(atom), self.store.trail.depth)
        self.awaits_verdict = True
        told: list[Hooks] = []
        self.open.append((choice, told))
        for hook in self.hooks:
            told.append(hook)
            hook.on_choose(choice)

    def propagated(self, survived: bool) -> None:
        causes = self.blame.follow() if self.pruning_hooks or self.failure_hooks else {}
        if self.pruning_hooks:
            for pruning, cause in reversed(list(self._prunings_newest_first(causes))):
                self.store.clock.check()
                for hook in self.pruning_hooks:
                    hook.on_prune(pruning, cause)
        follows_choice, self.awaits_verdict = self.awaits_verdict, False
        if survived:
            for hook in self.hooks if follows_choice else ():
                hook.on_explore(self.open[-1][0])
        elif self.failure_hooks:
            cause = self.blame.of_failure()
            for hook in self.failure_hooks:
                if follows_choice:
                    hook.on_fail(self.open[-1][0], cause)
                else:
                    hook.on_conflict(cause)

    def learned(self, nogood: list[Atom]) -> None:
        statements = tuple(map(self._statement, nogood))
        for hook in self.hooks:
            hook.on_learn(statements)

    def unchosen(self) -> None:
        self.blame.undo()
        # Ctrl-C can come between any two steps, so this goes by depth instead of counting calls.
        while len(self.open) > self.store.trail.depth:
            choice, told = self.open[-1]
            while told:
                told.pop().on_unchoose(choice)
            self.open.pop()

    def _statement(self, atom: Atom) -> Statement:
        return Statement(*self._parts(atom, at_root=True))

    def _parts(self, atom: Atom, *, at_root: bool = False) -> tuple[Expression, str, Any]:
        x = atom.var
        subject = self._subject(x)
        if subject._labels and atom.relation in (Relation.LE, Relation.GE):
            # A nogood outlives the branch, so it speaks of the labels that this has removed too.
            codes = x.values()
            members = subject.domain.members if at_root and isinstance(subject, Var) else None
            if isinstance(members, Iterable):
                codes = sorted(map(self.built.codes.encode, members))
            kept = [v for v in codes if satisfies(v, atom.relation, atom.value)]
            return subject, "in", self._decoded(kept, subject)
        return subject, SYMBOLS[atom.relation], self.built.codes.decode(atom.value, subject)

    def _subject(self, x: IntVar) -> Expression:
        variables = self.built.variables
        if x.index < len(variables):
            return variables[x.index]
        if not self.subjects:
            self.subjects = {var: source for source, var in self.built.lowered.items()}
        return self.subjects.setdefault(x, Auxiliary(x))

    def _prunings_newest_first(self, causes: dict[int, Cause]) -> Iterator[tuple[Pruning, Cause]]:
        trail = self.store.trail
        start = min(causes, default=trail.size)
        later: dict[IntVar, State] = {}
        for index in range(trail.size - 1, start - 1, -1):
            change = trail.changes[index]
            x = self.store.vars[change.var]
            if index % BETWEEN_CHECKS == 0:  # `store.spend` would count, and so change the search
                self.store.clock.check()
            after = later.get(x, (x.min, x.max, x.bits))
            later[x] = (change.old_min, change.old_max, change.old_bits)
            if index in causes:
                yield self._pruning(change, after), causes[index]

    def _pruning(self, change: Change, after: State) -> Pruning:
        x = self.store.vars[change.var]
        subject = self._subject(x)
        codes = _removed(x, change, after)
        removed = None if codes is None else self._decoded(codes, subject)
        low, high, _ = after
        if removed is not None and len(removed) == 1 and change.relation not in FIXING:
            return Pruning(subject, "!=", removed[0], removed)
        if low == high:
            return Pruning(subject, "==", self.built.codes.decode(low, subject), removed)
        if removed is not None and (subject._labels or change.relation < Relation.LE):
            return Pruning(subject, "not in", removed, removed)
        relation, bound = (">=", low) if low != change.old_min else ("<=", high)
        return Pruning(subject, relation, self.built.codes.decode(bound, subject), removed)

    def _decoded(self, codes: list[int], subject: Expression) -> tuple[Any, ...]:
        return tuple(self.built.codes.decode(code, subject) for code in codes)


def _overrides(hook: Hooks, *methods: str) -> bool:
    own = (getattr(getattr(hook, name), "__func__", None) for name in methods)
    return any(each is not getattr(Hooks, name) for each, name in zip(own, methods, strict=True))


def _removed(x: IntVar, change: Change, after: State) -> list[int] | None:
    low, high, bits = after
    if bits:
        gone = int(change.old_bits) & ~bits
        return [x.base + bit for bit in range(gone.bit_length()) if gone >> bit & 1]
    if change.events == Event.HOLE:
        return [change.value]
    if change.relation == Relation.NE:
        return [change.value]
    # Holes are made only between the bounds, so those outside are as they were at the time.
    holes, removed = x.holes or Holes(), list[int]()
    for first, last in ((change.old_min, low - 1), (high + 1, change.old_max)):
        if first <= last and holes.count(first, last) > LISTED_VALUES:
            return None
        while first <= last and (first := holes.ceiling(first, last + 1)) <= last:
            removed.append(first)
            first += 1
    return removed
