"""States MiniZinc's global constraints as those of the Python interface."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints import home_of
from csp.expressions.expression import Constant, Expression
from csp.flat.flat_var import FlatVar

if TYPE_CHECKING:
    from csp.expressions.constraint import Constraint
    from csp.expressions.flattener import Flattener
    from csp.flatzinc.syntax.poster import Poster
    from csp.flatzinc.syntax.predicates import Declaration

PREFIX = "unchoose_"  # of the predicates that mznlib/ declares


class FlatTerm(Expression):
    """A variable of the file, as an expression."""

    __slots__ = ("x",)
    _can_be_undefined = False

    def __init__(self, x: FlatVar) -> None:
        self.x = x

    @override
    def _text(self) -> str:
        return self.x.name

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return self.x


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
