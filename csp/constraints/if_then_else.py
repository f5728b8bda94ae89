"""`if_then_else`."""

from collections.abc import Hashable, Iterable
from typing import Any

from csp._override import override
from csp.constraints.bases import Aggregate
from csp.expressions.constraint import Constraint
from csp.expressions.expression import ARRAYS, Constant, Expression, Undefined
from csp.expressions.flattener import Flattener, requirements
from csp.expressions.logic import all_of, implies
from csp.expressions.nesting import is_var_array
from csp.expressions.operands import as_expression
from csp.expressions.scaling import Scaled, numerator
from csp.expressions.truths import as_constraint
from csp.expressions.values import NO_LABELS
from csp.flat.flat_var import FlatVar


class Branch(Aggregate):
    """Its one argument, except that where that is undefined, it has an arbitrary value."""

    __slots__ = ()
    _name = "branch"
    _can_be_undefined = False

    @override
    def _apply(self, values: list[Any]) -> Any:
        return values[0]

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return flat.integer(self.arguments[0])


class IfThenElse(Aggregate):
    """The arguments are the condition, the branches, and what makes the chosen one defined."""

    __slots__ = ("_labels", "is_boolean", "sides")
    _name = "if_then_else"

    def __init__(self, condition: Constraint, then: Expression, otherwise: Expression) -> None:
        self.sides = (then, otherwise)
        cases = zip((condition, ~condition), map(requirements, self.sides), strict=True)
        guards = [implies(case, needs) for case, needs in cases if needs]
        super().__init__((condition, Branch((then,)), Branch((otherwise,)), *guards))
        first, second = then._labels, otherwise._labels
        self._labels: frozenset[Hashable] | None = (
            None if first is None or second is None else first | second or NO_LABELS
        )
        self.is_boolean = then._is_boolean() and otherwise._is_boolean()

    @override
    def _text(self) -> str:
        return f"if_then_else({self.arguments[0]}, {self.sides[0]}, {self.sides[1]})"

    @override
    def _is_boolean(self) -> bool:
        return self.is_boolean

    @override
    def _requirements(self) -> Iterable[Constraint]:
        return map(as_constraint, self.arguments[3:])

    @override
    def _apply(self, values: list[Any]) -> Any:
        if not all(values[3:]):
            raise Undefined
        return values[1] if values[0] else values[2]

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        condition, then, otherwise = flat.integers(self.arguments[:3])
        if condition.is_fixed():
            return then if condition.least() else otherwise
        if then.is_fixed() and otherwise.is_fixed() and self._labels == NO_LABELS:
            step = then.least() - otherwise.least()
            return flat.program.view(condition, step, otherwise.least()) if step else then
        return flat.program.function("element", [otherwise, then, condition])

    def _numerator(self, denominator: int) -> Expression:
        then, otherwise = (numerator(side, denominator) for side in self.sides)
        return IfThenElse(as_constraint(self.arguments[0]), then, otherwise)


def if_then_else(condition: Any, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, for numbers, labels or constraints.

    Only the chosen side has to be defined, as in `if_then_else(y != 0, x // y, 0)`.
    """
    if any(map(is_var_array, (condition, then, otherwise))):
        return ARRAYS["broadcast"](if_then_else, condition, then, otherwise)
    test, sides = as_constraint(condition), [as_expression(then), as_expression(otherwise)]
    if any(isinstance(x, Constraint) for x in sides) and all(x._is_boolean() for x in sides):
        first, second = (bool(x.value) if isinstance(x, Constant) else x for x in sides)
        return all_of(implies(test, first), implies(~test, second))
    if any(side._is_fractional for side in sides):
        scaled = Scaled(sides)
        return scaled.restored(IfThenElse(test, *scaled.numerators))
    return IfThenElse(test, *sides)
