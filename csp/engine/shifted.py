"""A view of a variable plus a constant."""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.intvar import IntVar
from csp.engine.reason import Reason


@final
class Shifted:
    """`var + offset`, without a variable of its own."""

    def __init__(self, var: IntVar, offset: i64) -> None:
        self.var: Final = var
        self.offset: Final = offset

    def min(self) -> i64:
        return self.var.min + self.offset

    def max(self) -> i64:
        return self.var.max + self.offset

    def contains(self, value: i64) -> bool:
        return self.var.contains(value - self.offset)

    def after(self, value: i64) -> i64:
        return self.var.after(value - self.offset) + self.offset

    def cite(self, reason: Reason, relation: i64, value: i64) -> bool:
        return reason.cite(self.var, relation, value - self.offset)
