"""What a user's constraint or brancher may ask of the store that is being built."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from csp.engine.atom import Atom
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.nesting import flatten
from csp.expressions.values import whole
from csp.expressions.variables import Auxiliary

if TYPE_CHECKING:
    from csp.build.built import Built


class Builder:
    """Gives a constraint or a brancher the engine's variables for the model's expressions."""

    def __init__(self, built: Built) -> None:
        self._built = built

    def var(self, expression: Any) -> IntVar:
        """The engine variable that holds an expression's value, or a label's code."""
        return self._built.var(expression)

    def vars(self, expressions: Any) -> list[IntVar]:
        """`var` of each expression, in a flat list."""
        return list(map(self._built.var, flatten(expressions)))

    def code(self, value: Hashable) -> int:
        """The integer that stands for a value inside the engine. An integer stands for itself."""
        return self._built.codes.encode(value)

    def label(self, code: int) -> Any:
        """The value that one of the engine's integers stands for: the inverse of `code`."""
        return self._built.codes.label(whole(code, "a code"))

    def new_var(self, low: int, high: int) -> IntVar:
        """An auxiliary variable over `low..high`. Solutions that differ only in such count once."""
        if not -INTEGER_LIMIT <= low <= high <= 2 * INTEGER_LIMIT:
            raise ModelError(f"an auxiliary variable cannot range over {low}..{high}")
        return self._built.store.new_var(low, high)

    def helper(self, x: IntVar) -> Expression:
        """An engine variable as an expression, for the constraints that `propagators` yields."""
        return Auxiliary(x)

    def literal(self, constraint: Constraint) -> Atom:
        """An atom that is true exactly when the constraint holds: its *reification*."""
        return self._built.literal(constraint)
