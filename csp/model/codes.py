"""The translation between users' values and the engine's integers."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from csp.engine.intvar import INTEGER_LIMIT
from csp.model.constraint import Constraint
from csp.model.expression import Expression
from csp.model.sums import Sum
from csp.model.values import as_integer, check_range
from csp.model.variables import Var

FIRST_LABEL = INTEGER_LIMIT + 1


class Codes:
    """An integer is its own code. Labels are numbered, as they are met, past all the integers."""

    def __init__(self, variables: Sequence[Var]) -> None:
        self.variables = variables
        self.all_plain = all(map(self.is_plain, variables))
        self.labels: list[Hashable] = []
        self._codes: dict[Hashable, int] = {}

    def encode(self, value: Hashable) -> int:
        number = as_integer(value)
        if number is not None:
            check_range(number, number, "a constant")
            return number
        if value not in self._codes:
            self._codes[value] = FIRST_LABEL + len(self.labels)
            self.labels.append(value)
        return self._codes[value]

    def decode(self, code: int, expression: Expression) -> Any:
        if code >= FIRST_LABEL:
            return self.labels[code - FIRST_LABEL]
        if isinstance(expression, Var):
            return expression.domain.originals.get(code, code)
        return bool(code) if isinstance(expression, Constraint) else code

    @staticmethod
    def is_plain(expression: Expression) -> bool:
        """Whether its values are their own codes."""
        if isinstance(expression, Var):
            return not expression.domain.labels and not expression.domain.originals
        return isinstance(expression, Sum)
