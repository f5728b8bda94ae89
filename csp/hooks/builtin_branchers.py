"""The built-in branchers. Each takes `value=`, which says how a variable's values are tried."""

from collections.abc import Callable
from typing import Any

from csp._override import override
from csp.build.builder import Builder
from csp.expressions.expression import Expression, compound_parts
from csp.expressions.operands import expressions
from csp.expressions.variables import leaves
from csp.hooks.brancher import Brancher, strategy_of
from csp.hooks.view import View
from csp.search.branching import selection
from csp.search.branching import value_rules as values
from csp.search.branching.adaptive import DomWdeg
from csp.search.strategy import InSequence, Strategy

VALUE_RULES: dict[str, Callable[..., values.ValueRule]] = {
    "min": values.ValueRule,
    "max": values.Largest,
    "split": values.Split,
    "each": values.EachValue,
    "best": values.BestKnown,
    "random": values.RandomValue,
}
SELECTIONS: dict[str, Callable[..., Strategy]] = {
    "in_order": selection.InputOrder,
    "smallest_domain": selection.SmallestDomain,
    "smallest_bound": selection.SmallestBound,
    "largest_bound": selection.LargestBound,
    "dom_wdeg": DomWdeg,
    "random_order": selection.RandomOrder,
}


class Builtin(Brancher):
    def __init__(self, name: str, variables: Any, value: str) -> None:
        if value not in VALUE_RULES:
            raise ValueError(f"value must be one of {', '.join(VALUE_RULES)}, not {value!r}")
        self.name = name
        chosen = list(leaves(expressions(variables)))
        self.parts = compound_parts(chosen)  # pickled first, so that pickle does not recurse
        self.variables = chosen
        self.value = value
        self.keeps_order = name == "in_order" and value in ("min", "max", "split", "each")

    @override
    def strategy(self, builder: Builder, view: View) -> Strategy:
        random = builder._built.random
        rule = VALUE_RULES[self.value](*[random] * (self.value == "random"))
        chance = [random] * (self.name == "random_order")
        return SELECTIONS[self.name](builder.vars(self.variables), rule, *chance)

    @override
    def _expressions(self) -> list[Expression]:
        return self.variables


def in_order(variables: Any, *, value: str = "min") -> Brancher:
    """The first open variable.

    `value` is "min", "max", "random" or "best" (that of the best solution or the hint) for one
    value and then all others; "split" for the lower half first; "each" for one choice a value.
    """
    return Builtin("in_order", variables, value)


def smallest_domain(variables: Any, *, value: str = "min") -> Brancher:
    """The variable with the fewest values left."""
    return Builtin("smallest_domain", variables, value)


def smallest_bound(variables: Any, *, value: str = "min") -> Brancher:
    """The open variable with the smallest lower bound."""
    return Builtin("smallest_bound", variables, value)


def largest_bound(variables: Any, *, value: str = "min") -> Brancher:
    """The open variable with the largest upper bound."""
    return Builtin("largest_bound", variables, value)


def dom_wdeg(variables: Any, *, value: str = "min") -> Brancher:
    """The variable whose choice failed last; else the one with the fewest values per failure."""
    return Builtin("dom_wdeg", variables, value)


def random_order(variables: Any, *, value: str = "min") -> Brancher:
    """An open variable drawn by the search's `seed`."""
    return Builtin("random_order", variables, value)


class Sequential(Brancher):
    def __init__(self, branchers: tuple[Brancher, ...]) -> None:
        self.branchers = branchers
        self.keeps_order = all(brancher.keeps_order for brancher in branchers)

    @override
    def strategy(self, builder: Builder, view: View) -> Strategy:
        return InSequence([strategy_of(brancher, builder, view) for brancher in self.branchers])

    @override
    def _expressions(self) -> list[Expression] | None:
        named = [brancher._expressions() for brancher in self.branchers]
        return None if None in named else [x for each in named for x in each or ()]


def in_sequence(*branchers: Brancher) -> Brancher:
    """Each brancher takes over when those before it have nothing left to decide."""
    for brancher in branchers:
        if not isinstance(brancher, Brancher):
            raise TypeError(f"in_sequence takes branchers as separate arguments, not {brancher!r}")
    return Sequential(branchers)
