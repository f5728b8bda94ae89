"""Expressions: immutable trees over variables, built with Python's operators."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from csp._override import override
from csp.expressions.hashing import watched_hash
from csp.expressions.values import NO_LABELS, abridged, as_integer, check_not_widened

if TYPE_CHECKING:
    from csp.expressions.constraint import Constraint
    from csp.expressions.flattener import Flattener
    from csp.expressions.variables import Var
    from csp.flat.flat_var import FlatVar
    from csp.flat.linear_sum import LinearSum


Item = TypeVar("Item")
Operator = TypeVar("Operator", bound=Callable[[Any, Any], Any])
Lookup = Callable[["Var"], Any]
Values = dict[int, tuple["Expression", Any]]  # by `id`, which holding the expression keeps valid
WORTH_REMEMBERING = 40  # parts of one expression

# The constructors behind the operators, by symbol. `operators.py` fills them in.
ARITHMETIC: dict[str, Callable[[Any, Any], Expression]] = {}
CONDITIONS: dict[str, Callable[..., Constraint]] = {}
# Functions of `csp.arrays`, which this lower layer cannot import. That package fills them in.
ARRAYS: dict[str, Callable[..., Any]] = {}
# For each of NumPy's operators, the method that Python would ask the right operand for.
REFLECTED = {
    **{"add": "__radd__", "subtract": "__rsub__", "multiply": "__rmul__", "power": "__rpow__"},
    **{"divide": "__rtruediv__", "floor_divide": "__rfloordiv__", "remainder": "__rmod__"},
    **{"bitwise_and": "__rand__", "bitwise_or": "__ror__", "bitwise_xor": "__rxor__"},
    **{"left_shift": "__rlshift__", "right_shift": "__rrshift__", "matmul": "__rmatmul__"},
    **{"equal": "__eq__", "less": "__gt__", "less_equal": "__ge__", "divmod": "__rdivmod__"},
    **{"not_equal": "__ne__", "greater": "__lt__", "greater_equal": "__le__"},
}
COMPARING = frozenset(["__eq__", "__ne__", "__le__", "__lt__", "__ge__", "__gt__"])
PLAIN_ARRAY = (
    "A plain NumPy array of variables cannot be compared as a whole: make it with "
    "`model.array(shape, values)`, or wrap it in `csp.VarArray(...)`."
)

# Printing gives up past these, since a tree that reuses its parts can be exponentially large.
PRINTED_DEPTH = 12
PRINTED_PARTS = 200
_printing: ContextVar[tuple[int, Iterator[int]] | None] = ContextVar("printing", default=None)


class Undefined(Exception):
    """An expression has no value: a division by zero, say."""


def broadcasting(method: Operator) -> Operator:
    """Let an operator take an array as its other operand, and then apply to each cell."""

    @wraps(method)
    def operator(self: Expression, other: Any) -> Any:
        if not getattr(other, "ndim", 0) or isinstance(other, Expression):
            if type(other) is float and method.__name__ not in COMPARING:
                check_not_widened(other)
            return method(self, other)
        is_plain = type(other).__name__ == "ndarray" and method.__name__ in COMPARING
        if is_plain and any(isinstance(cell, Expression) for cell in other.flat):
            raise TypeError(PLAIN_ARRAY)  # for one rule: `array <= 3` cannot be made to work
        return ARRAYS["broadcast"](method, self, other)

    return cast(Operator, operator)


class Expression:
    """Anything that has a value in a solution: a variable, a formula or a constraint.

    Internal names start with an underscore, to keep clear of those of users' subclasses.
    Hashing one runs Python code, so busy loops key their tables by `id`.
    """

    __slots__ = ()
    __pandas_priority__ = 5000  # so that `series <= x` comes here
    __hash__ = watched_hash

    _binding = 9  # operator precedence, for printing
    _can_be_undefined = True  # not so a constraint, which is false if an operand is undefined
    _is_fractional = False  # a sum that has to be scaled before the engine can hold it

    @override
    def __repr__(self) -> str:
        depth, allowance = _printing.get() or (0, iter(range(PRINTED_PARTS)))
        if depth == PRINTED_DEPTH or next(allowance, None) is None:
            return "..."
        token = _printing.set((depth + 1, allowance))
        try:
            return self._text()
        finally:
            _printing.reset(token)

    def _text(self) -> str:
        return f"{type(self).__name__}({abridged(self._operands)})"

    @property
    def _operands(self) -> tuple[Expression, ...]:
        return ()

    @property
    def _labels(self) -> frozenset[Hashable] | None:
        """The non-integer values that it can take; None if that is not known."""
        return NO_LABELS

    def _is_boolean(self) -> bool:
        """Whether it can only be 0 or 1, and so may stand for a constraint."""
        return False

    def _requirements(self) -> Iterable[Constraint]:
        """What must hold for it to be defined, given that its operands are."""
        return ()

    def _apply(self, values: list[Any]) -> Any:
        """Its value, given those of its operands. Raises `Undefined` if it has none."""
        raise NotImplementedError

    def _evaluate(self, lookup: Lookup, memory: Values | None = None) -> Any:
        """Its value, given those of the variables. Raises `Undefined` if it has none.

        The parts of a large expression go into the `memory` for that `lookup`, so that reading each
        link of a chain does not walk the whole chain.
        """
        known: dict[int, Any] = {}
        memory = {} if memory is None else memory

        def recall(part: Expression) -> bool:
            if (entry := memory.get(id(part))) is not None:
                known[id(part)] = entry[1]
            return entry is not None

        formulas: list[Expression] = []
        for part in inside_out([self], recall):
            try:
                values = [known[id(operand)] for operand in part._operands]
            except KeyError:
                if not part._can_be_undefined:
                    known[id(part)] = False
                continue
            with suppress(Undefined):
                known[id(part)] = part._apply(values) if values else part._alone(lookup)
                if values and part is not self:
                    formulas.append(part)
        if len(known) > WORTH_REMEMBERING:
            memory.update((id(part), (part, known[id(part)])) for part in formulas)
        if id(self) not in known:
            raise Undefined
        return known[id(self)]

    def _alone(self, lookup: Lookup) -> Any:
        """The value of an expression without operands."""
        return self._apply([])

    def _flatten(self, flat: Flattener) -> FlatVar:
        """A flat variable with its value wherever it is defined, and some value elsewhere."""
        raise NotImplementedError

    def _add_to(self, terms: LinearSum, weight: int, flat: Flattener) -> None:
        """Add `weight` times its value to a sum."""
        terms.add(weight, flat.number(self))

    def is_in(self, values: Any) -> Constraint:
        """The constraint that its value is among `values`."""
        return CONDITIONS["in"](self, values)

    def __bool__(self) -> bool:
        ARRAYS["asked"](sys._getframe(1))
        raise TypeError(
            f"`{self}` has no truth value until the model is solved. Write `a & b` for `a and b`, "
            "`a | b` for `a or b`, `~a` for `not a`, `(1 <= x) & (x <= 3)` for `1 <= x <= 3`, "
            "`csp.implies(a, b)` for `if a: b`, `x.is_in(values)` for `x in values`, "
            "`csp.all_of(cs)` for `all(cs)`, `csp.any_of(cs)` for `any(cs)`, and "
            "`csp.maximum(xs)` for `max(xs)`. Put each comparison in parentheses."
            + (f" {PLAIN_ARRAY}" if "numpy" in sys.modules else "")
        )

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy calls this for `numpy_integer <= x`, as well as for `np.maximum(x, 0)`."""
        name, first = REFLECTED.get(ufunc.__name__, ""), inputs[0]
        is_operator = method == "__call__" and not options and hasattr(self, name)
        if is_operator and hasattr(first, "dtype") and first is not self:
            if not first.ndim:  # a float32 stays one, to count as the decimal that it prints as
                first = int(first) if first.dtype.kind == "i" else first[()]
            return getattr(self, name)(first)
        return ARRAYS["ufunc"](ufunc, method, *inputs, **options)

    @broadcasting
    def __add__(self, other: Any) -> Expression:
        return ARITHMETIC["+"](self, other)

    @broadcasting
    def __radd__(self, other: Any) -> Expression:
        return ARITHMETIC["+"](self, other)

    @broadcasting
    def __sub__(self, other: Any) -> Expression:
        if (caller := sys._getframe(2)).f_code.co_name == "diff":  # `np.diff` of a plain array
            ARRAYS["diff"](caller, self, other)
        return ARITHMETIC["+"](self, ARITHMETIC["scale"](other, -1))

    @broadcasting
    def __rsub__(self, other: Any) -> Expression:
        return ARITHMETIC["+"](other, -self)

    def __neg__(self) -> Expression:
        return ARITHMETIC["scale"](self, -1)

    def __pos__(self) -> Expression:
        return ARITHMETIC["scale"](self, 1)

    @broadcasting
    def __mul__(self, other: Any) -> Expression:
        return ARITHMETIC["*"](self, other)

    @broadcasting
    def __rmul__(self, other: Any) -> Expression:
        return ARITHMETIC["*"](other, self)

    @broadcasting
    def __floordiv__(self, other: Any) -> Expression:
        return ARITHMETIC["//"](self, other)

    @broadcasting
    def __rfloordiv__(self, other: Any) -> Expression:
        return ARITHMETIC["//"](other, self)

    @broadcasting
    def __mod__(self, other: Any) -> Expression:
        return ARITHMETIC["%"](self, other)

    @broadcasting
    def __rmod__(self, other: Any) -> Expression:
        return ARITHMETIC["%"](other, self)

    @broadcasting
    def __pow__(self, other: Any) -> Expression:
        return ARITHMETIC["**"](self, other)

    @broadcasting
    def __rpow__(self, other: Any) -> Expression:
        return ARITHMETIC["**"](other, self)

    @broadcasting
    def __truediv__(self, other: Any) -> Expression:
        return ARITHMETIC["/"](self, other)

    @broadcasting
    def __rtruediv__(self, other: Any) -> Expression:
        return ARITHMETIC["/"](other, self)

    def __abs__(self) -> Expression:
        return ARITHMETIC["abs"](self, 0)

    def __index__(self) -> int:
        ARRAYS["asked"](sys._getframe(1))
        raise TypeError(
            f"`{self}` has no value yet; for `array[x]`, write `csp.element(array, x)`. After "
            "solving, its value is `result.solution[x]`"
        )

    def __invert__(self) -> Constraint:
        return CONDITIONS["~"](self)

    @broadcasting
    def __and__(self, other: Any) -> Constraint:
        return CONDITIONS["&"](self, other)

    @broadcasting
    def __rand__(self, other: Any) -> Constraint:
        return CONDITIONS["&"](other, self)

    @broadcasting
    def __or__(self, other: Any) -> Constraint:
        return CONDITIONS["|"](self, other)

    @broadcasting
    def __ror__(self, other: Any) -> Constraint:
        return CONDITIONS["|"](other, self)

    @broadcasting
    def __xor__(self, other: Any) -> Constraint:
        return CONDITIONS["^"](self, other)

    @broadcasting
    def __rxor__(self, other: Any) -> Constraint:
        return CONDITIONS["^"](other, self)

    @override
    @broadcasting
    def __eq__(self, other: Any) -> Constraint:  # type: ignore[override]
        return CONDITIONS["=="](self, other)

    @override
    @broadcasting
    def __ne__(self, other: Any) -> Constraint:  # type: ignore[override]
        return CONDITIONS["!="](self, other)

    @broadcasting
    def __le__(self, other: Any) -> Constraint:
        return CONDITIONS["<="](self, other)

    @broadcasting
    def __lt__(self, other: Any) -> Constraint:
        return CONDITIONS["<"](self, other)

    @broadcasting
    def __ge__(self, other: Any) -> Constraint:
        return CONDITIONS[">="](self, other)

    @broadcasting
    def __gt__(self, other: Any) -> Constraint:
        return CONDITIONS[">"](self, other)


class Logical(Expression):
    """The type that annotations accept as a constraint: a constraint, or a plain variable."""

    __slots__ = ()


class Constant(Expression):
    """An integer or a label among expressions."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    @override
    def __repr__(self) -> str:
        return repr(self.value)

    @property
    @override
    def _binding(self) -> int:  # type: ignore[override]
        return 8 if repr(self.value).startswith("-") else 9

    @property
    @override
    def _labels(self) -> frozenset[Hashable]:
        return NO_LABELS if as_integer(self.value) is not None else frozenset([self.value])

    @override
    def _apply(self, values: list[Any]) -> Any:
        return self.value

    @override
    def _is_boolean(self) -> bool:
        return as_integer(self.value) in (0, 1)

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        return flat.constant(self.value)

    @override
    def _add_to(self, terms: LinearSum, weight: int, flat: Flattener) -> None:
        terms.constant += weight * int(self.value)

    def _fingerprint(self) -> Sequence[object]:
        return "constant", self.value


def inside_out(
    roots: Iterable[Expression], is_done: Callable[[Expression], bool] = lambda part: False
) -> Iterator[Expression]:
    """Each part of the roots once, after its operands, without recursion."""
    seen: dict[int, Expression] = {}
    for root in roots:
        path = [] if id(root) in seen else [(root, iter(root._operands))]
        seen[id(root)] = root
        while path:
            for operand in path[-1][1]:
                if id(operand) not in seen and not is_done(operand):
                    seen[id(operand)] = operand
                    path.append((operand, iter(operand._operands)))
                    break
            else:
                yield path.pop()[0]


def compound_parts(roots: Iterable[Expression | None]) -> list[Expression]:
    """The parts of the roots that have operands, innermost first.

    If these are pickled before the roots, pickle has already seen the operands of each part that it
    meets, and so never recurses deeply.
    """
    return [part for part in inside_out(x for x in roots if x is not None) if part._operands]


def extended(items: list[Item], count: int, more: list[Item]) -> list[Item]:
    """A list that starts with `items[:count] + more`: `items` itself, if nobody extended it yet.

    A sum that owns only a prefix of its list is immutable, and still takes one more term in
    constant time. That is what keeps Python's `sum` linear.
    """
    if len(items) == count:
        items.extend(more)
        if len(items) == count + len(more):  # unless another thread has extended it too
            return items
    return items[:count] + more


def operand_text(operand: Expression, binding: int) -> str:
    """An operand for printing, in parentheses unless it binds at least this tightly."""
    return repr(operand) if operand._binding >= binding else f"({operand!r})"
