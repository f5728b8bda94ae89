"""Products, quotients, remainders, powers and magnitudes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.engine.errors import OutOfRange
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.expression import Constant, Expression, Undefined, operand_text
from csp.expressions.operands import as_number

if TYPE_CHECKING:
    from csp.expressions.constraint import Constraint
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "abs": lambda value, _: abs(value),
}


class Formula(Expression):
    __slots__ = ("left", "right", "symbol")

    def __init__(self, symbol: str, left: Any, right: Any) -> None:
        self.left, self.symbol, self.right = as_number(left), symbol, as_number(right)

    @override
    def _text(self) -> str:
        if self.symbol == "abs":
            return f"abs({self.left})"
        left = operand_text(self.left, 9 if self.symbol == "**" else 6)
        return f"{left} {self.symbol} {operand_text(self.right, 8)}"

    @property
    @override
    def _binding(self) -> int:  # type: ignore[override]
        return {"abs": 9, "**": 8}.get(self.symbol, 6)

    @property
    @override
    def _operands(self) -> tuple[Expression, ...]:
        return self.left, self.right

    def _is_defined_for(self, right: Any) -> Any:
        if self.symbol == "**":
            return right >= 0
        return self.symbol in ("*", "abs") or right != 0

    @override
    def _requirements(self) -> Iterable[Constraint]:
        right = self.right
        if self._is_defined_for(right.value if isinstance(right, Constant) else right) is not True:
            yield self._is_defined_for(right)

    @override
    def _apply(self, values: list[Any]) -> Any:
        left, right = map(int, values)
        if not self._is_defined_for(right):
            raise Undefined
        return OPERATIONS[self.symbol](left, right)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        for operand in self._operands:
            if isinstance(operand, Constant) and abs(operand.value) > INTEGER_LIMIT:
                raise OutOfRange(f"{self} has a constant past 2**60, the limit of integers")
        return flat.program.function(self.symbol, [flat.number(x) for x in self._operands])

    def _fingerprint(self) -> Sequence[object]:
        return self.symbol, self.left, self.right
