"""What may stand for a constraint: `True`, `False` and Boolean expressions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from csp._override import override
from csp.expressions.comparison import Comparison
from csp.expressions.constraint import BuiltIn, Constraint
from csp.expressions.expression import Constant, Expression, Logical, operand_text
from csp.expressions.nesting import flatten
from csp.expressions.suspects import refuse_suspects

if TYPE_CHECKING:
    import numpy as np

    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar

Constraints: TypeAlias = (
    "Logical | bool | np.bool_ | Iterable[Constraints] | Mapping[Any, Constraints]"
)

ONE = Constant(1)


class Truth(BuiltIn):
    """Plain `True` or `False`, as a constraint."""

    __slots__ = ("value",)

    def __init__(self, value: bool) -> None:
        self.scope = ()
        self.value = value

    @override
    def _text(self) -> str:
        return str(self.value)

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        return self.value

    @override
    def _literal(self, flat: Flattener) -> FlatVar:
        return flat.program.constant(int(self.value))

    def _fingerprint(self) -> Sequence[object]:
        return "truth", self.value


class IsTrue(Comparison):
    """A Boolean expression as a constraint."""

    __slots__ = ()
    _binding = 9

    def __init__(self, boolean: Expression) -> None:
        self.symbol, self.scope = "==", (boolean, ONE)

    @override
    def _text(self) -> str:
        return operand_text(self.scope[0], 9)


def as_constraints(things: Any) -> list[Constraint]:
    constraints = list(map(as_constraint, flatten(things, labels=False)))
    refuse_suspects(is_plain=False)
    return constraints


def as_constraint(thing: Any) -> Constraint:
    """A constraint, a truth value or an expression over 0 and 1, as a constraint."""
    if isinstance(thing, Constraint):
        thing._operands  # noqa: B018 (reports a forgotten super().__init__)
        return thing
    if isinstance(thing, Expression):
        if thing._is_boolean():
            return IsTrue(thing)
    elif type(thing).__name__ in ("bool", "bool_"):
        refuse_suspects(is_plain=True)
        return Truth(bool(thing))
    elif isinstance(thing, str):
        raise TypeError(f"the text {thing!r} is not a constraint; to name one, pass it as `name=`")
    elif callable(thing):
        raise TypeError(
            f"{thing!r} is not a constraint yet; for a function of some variables, write "
            "`csp.predicate(function, [x, y])`"
        )
    raise TypeError(
        f"`{thing!r}` is not a constraint or a Boolean variable; compare it with something. If it "
        "stands beside `&`, `|` or `^`, put each comparison in parentheses: "
        "`(x == 1) | (y == 2)`."
    )
