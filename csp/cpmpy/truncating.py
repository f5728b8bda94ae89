"""Division that rounds towards zero, as CPMpy's does. Our own `//` and `%` floor."""

from typing import Any

from csp._override import override
from csp.expressions.arithmetic import Formula
from csp.expressions.expression import Undefined


class Truncated(Formula):
    """With the symbol "div" or "mod", which the flat program knows from FlatZinc."""

    __slots__ = ()

    @override
    def _apply(self, values: list[Any]) -> Any:
        left, right = map(int, values)
        if right == 0:
            raise Undefined
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        return quotient if self.symbol == "div" else left - quotient * right
