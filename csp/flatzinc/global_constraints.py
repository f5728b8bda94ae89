"""States MiniZinc's global constraints as those of the Python interface."""

from collections.abc import Callable
from functools import partial
from typing import Any

from csp.constraints import home_of
from csp.constraints.bases import PREFIX
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.variables import FlatTerm
from csp.flat.flat_var import FlatVar
from csp.flatzinc.syntax.poster import Poster
from csp.flatzinc.syntax.predicates import Declaration


def find_global(flat: Flattener, name: str) -> Declaration | None:
    """Its entry in the `FLATZINC` of a module in `csp.constraints`, if it has one."""
    if not name.startswith(PREFIX):
        return None
    name = name.removeprefix(PREFIX)
    try:
        signature, make = home_of(name).FLATZINC[name]
    except (ModuleNotFoundError, AttributeError, KeyError):
        return None
    return signature.removesuffix(" strength"), partial(post, flat, signature.split(), make)


def post(
    flat: Flattener,
    kinds: list[str],
    make: Callable[..., Constraint],
    poster: Poster,
    given: list[Any],
) -> None:
    constraint = make(*map(argument, kinds, [*given, poster.strength]))
    control = poster.control
    if control is None or not poster.is_reified:
        flat.require(constraint, control)
    elif (opposite := constraint._opposite()) is not None:
        flat.require(constraint, control)
        flat.require(opposite, flat.program.negation(control))
    else:
        flat.program.add_equal(control, flat.literal(constraint))
    flat.known.clear()  # no later constraint can share these expressions


def argument(kind: str, value: Any) -> Any:
    if not kind.startswith("$"):
        return value
    return tuple(map(expression, value)) if kind.endswith("[]") else expression(value)


def expression(x: FlatVar) -> Expression:
    return Constant(x.least()) if x.is_fixed() else FlatTerm(x)
