"""A model as the textbooks see it: variables with listed domains, and relations among them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations
from math import comb
from typing import Any

import csp
from csp.constraints.all_different import AllDifferent
from csp.expressions.expression import Undefined, inside_out
from csp.expressions.logic import And, Not, Or
from csp.expressions.values import ValueSet
from csp.expressions.variables import Var, variables_in
from csp.study.scopes import TOGETHER

MOST_VALUES = 10_000  # in one domain
MOST_RELATIONS = 200_000
MOST_REMEMBERED = 1024  # answers of one relation
Values = tuple[Any, ...]


class Network:
    """The hard rules of a model, as it stood. A variable is known by its place in the model."""

    def __init__(self, model: csp.Model) -> None:
        if not isinstance(model, csp.Model):
            raise TypeError(f"expected a csp.Model, not {type(model).__name__}")
        self.problem = model._snapshot_to_list()
        self.variables = self.problem.variables
        for x in self.variables:
            if x.domain.most_values() > MOST_VALUES:
                raise csp.ModelError(
                    f"{x} has over {MOST_VALUES:,} values, and the textbook's searches try each "
                    "one; narrow its domain, or use model.solve()"
                )
        listed = cache(_listed)  # variables that are declared together share a domain
        self.domains = [listed(x.domain) for x in self.variables]
        self.parts = [
            (rule, part) for rule in self.problem.rules for part in _conjuncts(rule.constraint)
        ]

    def places(self, formula: csp.Expression) -> list[int]:
        return [x.place_in(self.variables) for x in variables_in(formula)]

    def relations(self, parts: Sequence[tuple[csp.Rule, csp.Constraint]]) -> list["Relation"]:
        """One for each part; for an `all_different`, one for each pair of its members."""
        sizes = (comb(len(part.scope), 2) if _has_pairs(part) else 1 for _, part in parts)
        if (count := sum(sizes)) > MOST_RELATIONS:
            raise csp.ModelError(
                f"the textbook's searches take at most {MOST_RELATIONS:,} constraints, and this "
                f"model has {count:,}, with each all_different as its pairs; use model.solve()"
            )
        return [Relation(rule, each, self) for rule, part in parts for each in _pairs(part)]


class Relation:
    """A constraint in the textbooks' sense: a test of the values of the variables in `scope`."""

    def __init__(self, rule: csp.Rule, formula: csp.Constraint, network: Network) -> None:
        self.rule, self.formula, self.network = rule, formula, network
        self.scope = network.places(formula)
        self._answers: dict[Values, bool | None] = {}

    @cached_property
    def holds(self) -> Callable[[Sequence[Any]], Any]:
        return evaluator(self.formula)

    def answer(self, values: Sequence[Any]) -> bool | None:
        """Whether it holds, or None if a user's function raises. Another rule may exclude those
        values, as `y != 0` does before a division, so the error may never matter."""
        try:
            return bool(self.holds(values))
        except Exception:
            try:
                self.holds(values)
            except Exception:
                return None
            raise  # it did not come from the values, but from something like an alarm

    def allows(self, values: Values) -> bool:
        """Whether it does not rule these values out."""
        if values not in self._answers:
            if len(self._answers) == MOST_REMEMBERED:
                self._answers.clear()
            self._answers[values] = self.answer(values)
        return self._answers[values] is not False

    def raise_any_error(self, values: Values) -> None:
        """For values that no rule has excluded, so that an error does matter."""
        if self._answers.get(values) is None:
            self.holds(values)


def joined(relations: Iterable[Relation]) -> Iterator[Relation]:
    """Wherever several relations have the same variables, one that says all that they do."""
    by_scope = defaultdict(list)
    for relation in relations:
        by_scope[frozenset(relation.scope)].append(relation)
    for scope, alike in by_scope.items():
        if len(scope) > 1 and len(alike) > 1:
            formula = And.of(each.formula for each in alike)
            rule, *others = rules = dict.fromkeys(each.rule for each in alike)
            if others:
                names = dict.fromkeys(each.name or repr(each.constraint) for each in rules)
                rule = csp.Rule(TOGETHER.join(names), formula)
            yield Relation(rule, formula, alike[0].network)


def evaluator(formula: csp.Expression) -> Callable[[Sequence[Any]], Any]:
    """The formula as a function of its variables' values. It walks the tree once, and not for each
    of the millions of calls."""
    variables = variables_in(formula)
    parts = [part for part in inside_out([formula]) if not isinstance(part, Var)]
    places = {id(part): place for place, part in enumerate([*variables, *parts])}
    steps = [(part._apply, [places[id(each)] for each in part._operands]) for part in parts]

    def evaluate(values: Sequence[Any]) -> Any:
        known = list(values)
        try:
            for apply, operands in steps:
                known.append(apply([known[place] for place in operands]))
        except Undefined:
            return formula._evaluate(dict(zip(variables, values, strict=True)).__getitem__)
        return known[-1]

    return evaluate


def _listed(domain: ValueSet) -> Values:
    if not isinstance(domain.members, csp.Domain):
        return tuple(domain.members)
    low, high = domain.members.bounds()
    return tuple(value for value in range(low, high + 1) if value in domain)


def _conjuncts(constraint: csp.Constraint) -> Iterator[csp.Constraint]:
    pending = [constraint]
    while pending:
        part = pending.pop()
        if isinstance(part, And):
            pending += part.members[::-1]
        elif isinstance(part, Not) and isinstance(part.inner, Or):
            pending += [~member for member in part.inner.members[::-1]]
        else:
            yield part


def _has_pairs(part: csp.Constraint) -> bool:
    return isinstance(part, AllDifferent) and len(part.scope) > 2


def _pairs(part: csp.Constraint) -> list[csp.Constraint]:
    if not isinstance(part, AllDifferent) or not _has_pairs(part):
        return [part]
    return [AllDifferent(pair, part.strength, part.exempt) for pair in combinations(part.scope, 2)]
