"""Which of the model's variables take part in a failure, and what they have left."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import csp
from csp.constraints.all_different import AllDifferent
from csp.expressions.expression import Undefined
from csp.expressions.variables import Var, variables_in
from csp.flat.items import runs_of
from csp.hooks.blame import DEFINEDNESS, EARLIER_FAILURE, is_aim
from csp.study.naming import Names
from csp.study.reasons import Reasons
from csp.study.steps import Clash, plain, scalar

MOST_NAMED = 100  # variables
MOST_TRIED = 1024  # assignments of one expression's variables
MOST_LISTED = 6  # values


class OfPartOfRule(csp.Propagator):
    """A propagator that enforces just this `formula`, such as one pair of an `all_different`."""

    formula: csp.Constraint


class Clashes:
    """Describes failures. Call `of` before un-choosing, while the domains are as it failed."""

    def __init__(self, names: Names, reasons: Reasons) -> None:
        self.reasons = reasons
        self.names, self.view, self.store = names, names.view, names.store
        self.sizes = [self.view.size(x) for x in self.view.variables]
        self.scopes: dict[csp.Expression, list[Var]] = {}
        # Each formula's value, by the values of its variables. A search meets the same ones often.
        self.evaluated: dict[csp.Expression, dict[tuple[Any, ...], Any]] = defaultdict(dict)

    def of(self, cause: csp.Cause) -> Clash:
        """The bounds and choices that are to blame come first, and then the variables."""
        names, store = self.names, self.store
        if store.cause >= 0 and store.slots[store.cause].is_learned:
            return self._broken(cause.parts[0].statements)
        if isinstance(cause.propagator, OfPartOfRule):
            return self._described(self._culprits(cause.propagator.formula, is_alone=False))
        if cause.constraint is not None and not any(each.grounds for each in cause.parts):
            return self._described(self._culprits(cause.constraint))
        demands, culprits = [], []
        for part in cause.parts:
            if part.constraint is not None:
                culprits += self._culprits(part.constraint, is_alone=False)
            for said in part.statements:
                culprits += self._culprits(said.variable, is_alone=False)
            if part.statements and part.name != EARLIER_FAILURE:
                demands.append((None, self.reasons.of_part(part)))
        if names.cost is not None and any(
            is_aim(c) or c.name == DEFINEDNESS.name for c in cause.parts
        ):
            stage = names.stages[names.stage]
            culprits += self._narrowed(stage.cost)
            ends = sorted(map(stage.scale.shown, (names.cost.min, names.cost.max)))
            if store.cause < 0:  # a bound was refused, so the domain is what it can still reach
                demands.append((None, f"{names.objective} is {_between(*ends)}"))
            elif not demands:
                reach = f"{names.objective} must be {_between(*ends)}"
                return (*self._described(culprits), (None, reach))
        if not culprits:
            culprits = self._involved()
        return (*demands, *self._described(culprits))

    def _broken(self, nogood: Sequence[csp.Statement]) -> Clash:
        """All of a nogood, each part of which has come true. A variable goes with its first."""
        places = {self.names.of_statement(said): self.names.place_of(said) for said in nogood}
        unnamed = {place: place for place in places.values()}
        return tuple(
            (unnamed.pop(places[text], None), self.reasons.in_words(text))
            for text in self.reasons.parts_of(nogood)
        )

    def _involved(self) -> list[Var]:
        """The variables of the propagator that failed, or the one whose domain ran out."""
        store, sources = self.store, self.names.sources
        if store.cause >= 0:
            involved = store.slots[store.cause].propagator._engine_variables()
        else:
            involved = [store.vars[store.refused]] if store.refused >= 0 else []
        return [x for y in involved if y in sources for x in self._variables(sources[y])]

    def _culprits(self, formula: csp.Expression, is_alone: bool = True) -> list[Var]:
        if is_alone and isinstance(formula, AllDifferent):
            exempt = set() if formula.exempt is None else {formula.exempt.value}
            pools = [self._reach(each) for each in formula.scope]
            usable = {i: pool for i, pool in enumerate(pools) if pool and not pool & exempt}
            if crowd := crowded(usable):
                return [x for i in crowd for x in self._variables(formula.scope[i])]
        scope = self._variables(formula)
        # In a long constraint, a variable that has all its values is seldom to blame.
        return (len(scope) > 3 and self._narrowed(formula)) or scope

    def _narrowed(self, formula: csp.Expression) -> list[Var]:
        scope = self._variables(formula)
        return [x for x in scope if self.view.size(x) < max(self.sizes[x.index], 2)]

    def _variables(self, formula: csp.Expression) -> list[Var]:
        if formula not in self.scopes:
            self.scopes[formula] = variables_in(formula)
        return self.scopes[formula]

    def _reach(self, formula: csp.Expression) -> set[Any] | None:
        """The values that a formula can still take, or None if they are too many to work out."""
        scope = self._variables(formula)
        if math.prod(map(self.view.size, scope)) > MOST_TRIED:
            return None
        if isinstance(formula, Var):
            return set(self.view.values(formula))
        reach, known = set(), self.evaluated[formula]
        for values in itertools.product(*map(self.view.values, scope)):
            with suppress(Undefined):
                if values not in known:
                    value_of = dict(zip(scope, values, strict=True))
                    known[values] = formula._evaluate(value_of.__getitem__)
                reach.add(known[values])
        if len(known) > MOST_TRIED:
            known.clear()
        return reach

    def _described(self, variables: Iterable[Var]) -> Clash:
        distinct = list(dict.fromkeys(variables))[:MOST_NAMED]
        return tuple((x.index, f"{plain(repr(x))} {self._left(x)}") for x in distinct)

    def _left(self, x: Var) -> str:
        view = self.view
        if view.size(x) <= MOST_LISTED or x._labels:
            return f"is {one_of(list(map(scalar, view.values(x))))}"
        runs = runs_of(view.values(x)) if view.size(x) <= MOST_TRIED else []
        if not 1 < len(runs) <= MOST_LISTED:
            runs = [(view.min(x), view.max(x))]
        return f"is {one_of([_between(*run) for run in runs])}"


def one_of(values: Sequence[object]) -> str:
    *others, last = map(str, values)
    if len(others) >= MOST_LISTED:
        return (
            f"{', '.join(others[: MOST_LISTED - 1])} or one of {len(others) - MOST_LISTED + 2} more"
        )
    return f"{', '.join(others)} or {last}" if others else last


def _between(low: object, high: object) -> str:
    return str(low) if low == high else f"between {low} and {high}"


def crowded(pools: dict[int, set[Any]]) -> list[int]:
    """Some members that outnumber the values in their pools (a Hall violator), or [] if none do.

    It builds a matching. A failed search for an augmenting path visits just such members.
    """
    owners: dict[Any, int] = {}
    for member in sorted(pools, key=lambda each: len(pools[each])):
        # For each member that the path has reached: who wants its value, and that value.
        met: dict[int, tuple[int, Any] | None] = {member: None}
        queue, free = [member], None
        for each in queue:
            if free := [value for value in pools[each] if value not in owners]:
                move: tuple[int, Any] | None = each, free[0]
                while move is not None:
                    owners[move[1]] = move[0]
                    move = met[move[0]]
                break
            for value in pools[each]:
                if owners[value] not in met:
                    met[owners[value]] = each, value
                    queue.append(owners[value])
        if not free:
            return sorted(met)
    return []
