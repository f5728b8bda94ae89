"""Products, quotients, remainders, powers and magnitudes."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT
from csp.model.constraint import Constraint
from csp.model.expression import Constant, Expression, Undefined, as_number, operand_text
from csp.model.values import check_range
from csp.propagators import nonlinear as ranges

if TYPE_CHECKING:
    from csp.engine.intvar import IntVar
    from csp.model.builder import Builder

OPERATIONS = {
    "*": (operator.mul, ranges.Multiply),
    "//": (operator.floordiv, ranges.FloorDivide),
    "%": (operator.mod, ranges.Modulo),
    "**": (operator.pow, ranges.Exponentiate),
    "abs": (lambda value, _: abs(value), ranges.Magnitude),
}


class Formula(Expression):
    __slots__ = ("left", "right", "symbol")

    def __init__(self, left: Any, symbol: str, right: Any) -> None:
        self.left, self.symbol, self.right = as_number(left), symbol, as_number(right)

    def _text(self) -> str:
        if self.symbol == "abs":
            return f"abs({self.left})"
        left = operand_text(self.left, 9 if self.symbol == "**" else 6)
        return f"{left} {self.symbol} {operand_text(self.right, 8)}"

    @property
    def _binding(self) -> int:  # type: ignore[override]
        return {"abs": 9, "**": 8}.get(self.symbol, 6)

    @property
    def _operands(self) -> tuple[Expression, ...]:
        return self.left, self.right

    def _is_defined_for(self, right: Any) -> Any:
        if self.symbol == "**":
            return right >= 0
        return self.symbol in ("*", "abs") or right != 0

    def _requirements(self) -> Iterable[Constraint]:
        right = self.right
        if self._is_defined_for(right.value if isinstance(right, Constant) else right) is not True:
            yield self._is_defined_for(right)

    def _apply(self, values: list[Any]) -> Any:
        left, right = map(int, values)
        if not self._is_defined_for(right):
            raise Undefined
        return OPERATIONS[self.symbol][0](left, right)

    def _lower(self, builder: Builder) -> IntVar:
        for operand in self._operands:
            if isinstance(operand, Constant) and abs(operand.value) > INTEGER_LIMIT:
                raise ModelError(f"{self} has a constant past 2**60, the limit of integers")
        x, y = builder.number(self.left), builder.number(self.right)
        operation = OPERATIONS[self.symbol][1]()
        if self.symbol == "*" and x is y:
            operation, y = ranges.Exponentiate(), builder.constant(2)
        if self.symbol == "**" and y.max > 64 and max(-x.min, x.max) > 1:
            raise ModelError(f"{self} can pass 2**64, but integers are limited to 2**60 in size")
        low, high = operation.image(x.min, x.max, y.min, y.max)
        check_range(low, high, self)
        if low == high:
            return builder.constant(low)
        result = builder.new_var(low, high)
        builder.post(ranges.Arithmetic(operation, x, y, result))
        return result
