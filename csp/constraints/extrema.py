"""`maximum` and `minimum`."""

from typing import Any

from csp._override import override
from csp.constraints.bases import Aggregate
from csp.engine.errors import ModelError
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import flatten
from csp.expressions.scaling import Scaled
from csp.expressions.variables import Var
from csp.flat.flat_var import FlatVar


class Maximum(Aggregate):
    __slots__ = ()
    _name, _sign = "maximum", 1

    @override
    def _apply(self, values: list[Any]) -> int:
        return self._sign * max(self._sign * int(value) for value in values)

    @override
    def _is_boolean(self) -> bool:
        return all(isinstance(x, Constraint | Var) and x._is_boolean() for x in self.arguments)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return flat.program.function(self._name[:3], flat.numbers(self.arguments))


class Minimum(Maximum):
    __slots__ = ()
    _name, _sign = "minimum", -1


def maximum(*xs: Any) -> Expression:
    """The largest of a list of expressions, or of the arguments."""
    return _extreme(Maximum, xs)


def minimum(*xs: Any) -> Expression:
    """The smallest of a list of expressions, or of the arguments."""
    return _extreme(Minimum, xs)


def _extreme(kind: type[Maximum], xs: Any) -> Expression:
    scaled = Scaled(flatten(xs, labels=False))
    if not scaled.numerators:
        raise ModelError(f"an empty list has no {kind._name}")
    return scaled.restored(kind(scaled.numerators))
