"""The translation between users' values and the engine's integers."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

from csp._override import override
from csp.engine.errors import ModelError
from csp.engine.intvar import INTEGER_LIMIT
from csp.expressions.constraint import Constraint, Predicate
from csp.expressions.expression import Constant, Expression, Values, inside_out
from csp.expressions.sums import Sum
from csp.expressions.values import are_integers, as_integer
from csp.expressions.variables import Var, Variable
from csp.lowering.ranges import check_range

FIRST_LABEL = INTEGER_LIMIT + 1


class Codes:
    """An integer is its own code. Labels are numbered, as they are met, past all the integers."""

    soft: Sequence[Any] | None = ()  # the model's soft rules, for its solutions to list
    _last_read: tuple[object, Values] = (None, {})

    def __init__(self, variables: Sequence[Var]) -> None:
        self.variables = variables
        self.all_plain = all(map(self.is_plain, variables))
        self.labels: list[Hashable] = []
        self._codes: dict[Hashable, int] = {}

    @cached_property
    def soft_holds_code(self) -> bool:
        """Whether a soft rule holds a user's code, which may not pickle or load."""
        parts = inside_out(rule.constraint for rule in self.soft or ())
        return any(isinstance(x, Predicate) or type(x).__module__[:4] != "csp." for x in parts)

    def memory_for(self, assignment: tuple[int, ...]) -> Values:
        """The values of formulas in a solution. Only the one that was read last has any kept."""
        last = self._last_read
        if last[0] is not assignment:
            last = self._last_read = (assignment, {})
        return last[1]

    @override
    def __getstate__(self) -> dict[str, Any]:
        vars(self).pop("_last_read", None)
        if self.soft is None or self.soft_holds_code:
            return {**vars(self), "soft": None}
        parts = list(inside_out(rule.constraint for rule in self.soft))
        return {"_parts": parts, **vars(self)}  # operands first, so that pickle does not recurse

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in state.items() if name != "_parts"})

    def encode(self, value: Hashable) -> int:
        number = as_integer(value)
        if number is not None:
            check_range(number, number, "a constant")
            return number
        if value not in self._codes:
            self._codes[value] = FIRST_LABEL + len(self.labels)
            self.labels.append(value)
        return self._codes[value]

    def encode_domain(self, values: Sequence[Any]) -> list[int]:
        """`encode` of each. It is quick for integers, and for labels that it has met before."""
        if are_integers(values):
            return list(values)
        known = map(self._codes.get, values)
        return [code or self.encode(value) for code, value in zip(known, values, strict=True)]

    def label(self, code: int) -> Hashable:
        if code >= FIRST_LABEL + len(self.labels):
            raise ModelError(f"{code} is not the code of any value")
        return self.labels[code - FIRST_LABEL] if code >= FIRST_LABEL else code

    def decode(self, code: int, expression: Expression) -> Any:
        if code >= FIRST_LABEL:
            return self.labels[code - FIRST_LABEL]
        if isinstance(expression, Var):
            return expression.domain.originals.get(code, code)
        return bool(code) if isinstance(expression, Constraint) else code

    def reader(
        self, scope: Sequence[Expression], named: list[Expression]
    ) -> Callable[[list[int]], list[Any]]:
        """A function from the engine's codes to the values of a scope.

        This adds to `named` the expressions whose codes the function must be given, in order.
        """
        if not named and all(map(self.is_plain, scope)):
            named.extend(scope)
            return lambda codes: codes[: len(scope)]
        readers = [self._one_reader(expression, named) for expression in scope]
        return lambda codes: [read(codes) for read in readers]

    def _one_reader(
        self, expression: Expression, named: list[Expression]
    ) -> Callable[[list[int]], Any]:
        if isinstance(expression, Constant):
            return lambda codes: expression.value
        if isinstance(expression, Variable) and not isinstance(expression, Var):
            read_parts = self.reader(expression._operands, named)
            return lambda codes: expression.decode(read_parts(codes))
        place = len(named)
        named.append(expression)
        return lambda codes: self.decode(codes[place], expression)

    @staticmethod
    def is_plain(expression: Expression) -> bool:
        """Whether its values are their own codes."""
        if isinstance(expression, Var):
            return not expression.domain.labels and not expression.domain.originals
        return isinstance(expression, Sum)


def has_one_code(expression: Expression) -> bool:
    """Whether one engine variable holds its value. A constant needs none, and a variable that is
    made of others needs several."""
    return type(expression) is Var or not isinstance(expression, Constant | Variable)
