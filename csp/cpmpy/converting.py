"""From CPMpy's expressions to ours, whole: both nest freely, so nothing is flattened here.

Both also have the relational semantics (Frisch and Stuckey, 2009): where a function is undefined,
the nearest constraint around it is false.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.core import BoolVal, Expression
from cpmpy.expressions.globalconstraints import DirectConstraint
from cpmpy.expressions.variables import NegBoolView, _NumVarImpl
from cpmpy.transformations.decompose_global import decompose_in_tree, decompose_objective
from cpmpy.transformations.get_variables import get_variables
from cpmpy.transformations.normalize import toplevel_list
from cpmpy.transformations.safening import no_partial_functions, safen_objective

import csp
from csp.cpmpy.counterparts import CONSTRAINTS, COUNTERPARTS, GLOBALS, NoCounterpart
from csp.expressions.flattener import requirements
from csp.expressions.nesting import flatten
from csp.expressions.rationals import exact

PARTIAL = frozenset(["div", "mod", "element", "nd_element"])


class Conversion:
    """Converts the expressions of one call. It declares variables, but adds no constraint."""

    def __init__(self, variable: Callable[[Any], Any]) -> None:
        self.variable = variable  # gives our variable for one of CPMpy's
        self.met: dict[str, Any] = {}  # the user's variables by name, without the auxiliary ones
        # By identity, since CPMpy hashes an expression by printing it. Holding the expression
        # keeps its `id` from being used again.
        self.known: dict[int, tuple[Any, Any]] = {}

    def constraints(self, given: Any) -> list[Any]:
        return [self.whole(each, _decomposed)[0] for each in toplevel_list(given)]

    def objective(self, given: Any) -> tuple[Any, list[Any]]:
        """The objective, and the constraints that define the variables of its decomposition."""
        if getattr(given, "name", None) == "floatsum" and not isinstance(given, Expression):
            return self.float_sum(*given.components()), []
        objective, *needs = self.whole(given, _decomposed_objective)
        guards, definitions = needs or ([], [])
        if guards:
            # Added as constraints, the guards would outlive this objective. So the objective gets a
            # term that is 0 where they hold, and undefined (an index out of range) elsewhere.
            objective += csp.element([0], 1 - csp.all_of(guards))
        return objective, definitions

    def float_sum(self, weights: Any, xs: Any, constant: float) -> Any:
        """As fractions, its weights are taken even if they were widened from `float32`."""
        numbers = [exact(float(each)) for each in (*weights, constant)]
        return COUNTERPARTS["wsum"](numbers, [*self.convert(xs), 1])

    def whole(self, given: Any, decompose: Callable[[Any, frozenset[str]], list[Any]]) -> list[Any]:
        """CPMpy decomposes the globals that turn out to have no counterpart, and only those."""
        conversion, parts, native = self, [given], GLOBALS
        while True:
            try:
                return [conversion.convert(part) for part in parts]
            except NoCounterpart as missing:
                [name] = missing.args
                if conversion is not self and name not in native:
                    raise NotSupportedError(f"{name} has no decomposition, in {given}") from None
                self.met.update((x.name, x) for x in get_variables(given))
                native -= {name}
                conversion, parts = Conversion(self.variable), decompose(given, native)

    def convert(self, thing: Any) -> Any:
        """An expression, a constant, or nested collections of them, which become lists."""
        if isinstance(thing, _NumVarImpl):
            plain = thing._bv if isinstance(thing, NegBoolView) else thing
            self.met[plain.name] = plain
            return self.variable(thing)
        if isinstance(thing, Expression):
            if id(thing) not in self.known:
                self.known[id(thing)] = (thing, self.compound(thing))
            return self.known[id(thing)][1]
        if isinstance(thing, np.ndarray | np.generic):
            return self.convert(thing.tolist()) if thing.dtype == object else thing.tolist()
        if isinstance(thing, list | tuple | range | np.flatiter):
            return [each if type(each) is int else self.convert(each) for each in thing]
        return thing

    def compound(self, expression: Any) -> Any:
        name = expression.name
        if isinstance(expression, BoolVal):
            return expression.value()
        if isinstance(expression, DirectConstraint):
            if name not in csp.__all__:
                raise NotSupportedError(f"DirectConstraint: csp has no function {name!r}")
            return getattr(csp, name)(*self.convert(expression.args))
        if name not in COUNTERPARTS:
            raise NoCounterpart(name)
        arguments = self.convert(expression.args)
        made = COUNTERPARTS[name](*_completed(expression, arguments))
        if name in CONSTRAINTS and expression.has_subexpr():
            # A counterpart in several parts may leave an argument out, or put it under a condition.
            operands = (x for x in flatten(arguments) if isinstance(x, csp.Expression))
            needs = [need for x in operands if x._can_be_undefined for need in requirements(x)]
            return csp.all_of(needs, made) if needs else made
        return made


def _completed(expression: Any, arguments: list[Any]) -> list[Any]:
    """Some globals keep a part of their meaning in attributes."""
    if expression.name == "gcc":
        return [*arguments, expression.closed]
    if expression.name == "regular":
        return [arguments[0], expression.trans_dict, *expression.args[2:]]
    if expression.name == "mdd":
        return [*arguments, expression.mapping, expression.root_node, [expression.sink_node]]
    return arguments


def _decomposed(constraint: Any, native: frozenset[str]) -> list[Any]:
    """A decomposition's definitions always hold, so its partial functions are made total first."""
    total = no_partial_functions([constraint], safen_toplevel=PARTIAL)
    return [decompose_in_tree(total, native, native)]


def _decomposed_objective(objective: Any, native: frozenset[str]) -> list[Any]:
    total, guards = safen_objective(objective)
    objective, definitions = decompose_objective(total, native, native)
    needs = (toplevel_list(each) for each in (guards, definitions))
    return [objective, *(decompose_in_tree(each, native, native) for each in needs)]
