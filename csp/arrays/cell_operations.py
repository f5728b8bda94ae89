"""What NumPy's operations mean for one cell of an array, or for one row.

A cell holds an expression or a constant: `np.triu` and `np.pad` fill in zeros, for example.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from csp.arrays.booleans import CountedBoolean, MaskedBoolean, are_bool
from csp.constraints.extrema import maximum, minimum
from csp.constraints.if_then_else import if_then_else
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.logic import And, Or, Xor
from csp.expressions.numerators import Terms
from csp.expressions.operands import as_number
from csp.expressions.origins import Origin, merged, totalled
from csp.expressions.rationals import mixture
from csp.expressions.sums import Sum, as_sum, of_kind
from csp.expressions.truths import as_constraint
from csp.expressions.variables import Var


def times(left: Any, right: Any) -> Any:
    """`left * right`, with a short cut for the usual case of an integer and a variable."""
    if type(left) is int and type(right) is Var and not right.domain.labels:
        return Sum([(left, right)], 1, 0)
    if type(right) is int and type(left) is Var and not left.domain.labels:
        return Sum([(right, left)], 1, 0)
    product = left * right
    if bool in (type(left), type(right)) and are_bool([left, right]):
        return (
            MaskedBoolean(product.terms, product.count, product.constant)
            if isinstance(product, Sum)
            else bool(product)
        )
    return product


def total(cells: list[Any]) -> Expression:
    """`sum(cells)` in one pass, with each term once, so that sums of sums stay small."""
    terms: Terms = []
    constant: Any = 0
    kinds: set[type] = set()
    hidden = 0  # terms of inner sums
    for cell in cells:
        if type(cell) is Var and not cell.domain.labels:
            terms.append((1, cell))
            continue
        part = as_sum(cell)
        kinds.add(part.kind)
        constant += part.constant
        terms += part.terms
        hidden += part.length - part.count
    terms = merged(terms)
    origin = Origin(totalled, tuple(map(as_sum, cells)), len(terms), True) if hidden else None
    kind = int if kinds <= {int} else mixture(kinds)
    return of_kind(kind, terms, len(terms), constant, len(terms) + hidden, origin)


def inner_product(left: list[Any], right: list[Any]) -> Expression:
    """Zero times a variable is left out. Zero times a formula is not, as that may be undefined."""
    return total(
        [
            times(a, b)
            for a, b in zip(left, right, strict=True)
            if not (_vanishes(a, b) or _vanishes(b, a))
        ]
    )


def _vanishes(factor: Any, x: Any) -> bool:
    return type(factor) is int and factor == 0 and type(x) is Var and not x.domain.labels


def is_nonzero(cell: Any) -> Any:
    """NumPy's idea of truth, as a constraint or a `bool`."""
    if isinstance(cell, Expression):
        return cell if cell._is_boolean() else as_sum(cell) != 0
    return bool(cell)


def differs(left: Any, right: Any) -> Any:
    """Whether two Booleans differ."""
    return is_nonzero(left) ^ is_nonzero(right)


def as_int(cell: Any) -> Expression:
    """`astype(int)`."""
    if not are_bool([cell]):
        return as_number(cell)
    number = as_sum(cell)
    return CountedBoolean(number.terms, number.count, number.constant)


def as_bool(cell: Any) -> Any:
    """`astype(bool)`."""
    truth = is_nonzero(cell)
    return truth if are_bool([truth]) else as_constraint(truth)


def either(condition: Any, then: Any, otherwise: Any) -> Any:
    """`np.where`."""
    if isinstance(condition, Expression):
        return if_then_else(is_nonzero(condition), then, otherwise)
    return then if condition else otherwise


def _as_boolean(cell: Any) -> Any:
    if isinstance(cell, Var | Constraint):
        return cell
    if isinstance(cell, Expression):
        return is_nonzero(cell) if are_bool([cell]) else cell
    if cell not in (0, 1):
        raise TypeError(f"`&`, `|`, `^` and `~` take constraints and Booleans, not {cell!r}")
    return bool(cell)


def _negation(cell: Any) -> Any:
    return not cell if isinstance(cell, bool) else ~cell  # in Python, ~True is -2


def _product(cells: list[Any]) -> Expression:
    return as_sum(math.prod(cells))


COMPARISONS: dict[str, Callable[..., Any]] = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}
LOGIC: dict[str, Callable[..., Any]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
# The tables below are keyed by the names of NumPy's universal functions.
ON_CELLS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": times,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power": operator.pow,
    "square": lambda cell: cell**2,
    "negative": operator.neg,
    "positive": operator.pos,
    "conjugate": operator.pos,
    "absolute": abs,
    "maximum": maximum,
    "minimum": minimum,
    "clip": lambda cell, low, high: minimum(maximum(cell, low), high),
    "invert": _negation,
    "logical_not": _negation,
    **COMPARISONS,
    **{f"{kind}_{name}": LOGIC[name] for kind in ("bitwise", "logical") for name in LOGIC},
}
ON_ROWS: dict[str, Callable[[list[Any]], Expression]] = {
    "add": total,
    "multiply": _product,
    "maximum": maximum,
    "minimum": minimum,
    **{f"{kind}_{name}": chain.of
       for kind in ("bitwise", "logical")
       for name, chain in (("and", And), ("or", Or), ("xor", Xor))},
}  # fmt: skip
# The conversion that an operation first applies to each cell of its operands.
PREPARATIONS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["invert", *(f"bitwise_{name}" for name in LOGIC)], _as_boolean),
    **dict.fromkeys(["logical_not", *(f"logical_{name}" for name in LOGIC)], as_bool),
}
