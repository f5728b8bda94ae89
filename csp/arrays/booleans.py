"""Which cells NumPy would hold as `bool`. An array of objects has no dtype that would tell."""

from collections.abc import Iterable, Sequence
from typing import Any

from csp._override import override
from csp.constraints.element import ArrayElement
from csp.constraints.extrema import Maximum
from csp.constraints.if_then_else import IfThenElse
from csp.expressions.arithmetic import Formula
from csp.expressions.comparison import Comparison
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant
from csp.expressions.sums import Sum
from csp.expressions.values import plain
from csp.expressions.variables import Var


class ZeroOrOne(Sum):
    """A sum of one Boolean at most, so that it can still stand for a constraint."""

    __slots__ = ()

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.terms, self.count, self.constant)

    @override
    def _is_boolean(self) -> bool:
        return True


class CountedBoolean(ZeroOrOne):
    """A Boolean as an integer."""

    __slots__ = ()

    @override
    def _fingerprint(self) -> Sequence[object]:
        """The Boolean's own fingerprint, since the conversion changes no solution."""
        match self.terms:
            case [(1, Var() | Comparison() as boolean)]:
                return boolean._fingerprint()
        return super()._fingerprint()


class MaskedBoolean(ZeroOrOne):
    """A Boolean times `True` or `False`, which in NumPy is a Boolean again."""

    __slots__ = ()


def are_bool(cells: Iterable[Any]) -> bool:
    """Whether their values are `False` and `True`, and not just the integers 0 and 1."""
    waiting, seen = list(cells), set()
    while waiting:
        part = waiting.pop()
        if id(part) in seen or isinstance(part, Constraint | MaskedBoolean):
            continue
        seen.add(id(part))
        if sources := _sources(part):
            waiting += sources
        elif not _is_plainly_bool(part):
            return False
    return True


def _sources(cell: Any) -> tuple[Any, ...]:
    """The operands that NumPy would take the cell's type from."""
    if isinstance(cell, IfThenElse):
        return cell.sides
    if isinstance(cell, ArrayElement):
        return cell.arguments[:-1]
    if isinstance(cell, Maximum):
        return cell.arguments
    if isinstance(cell, Formula):
        return {"*": (cell.left, cell.right), "abs": (cell.left,)}.get(cell.symbol, ())
    return ()


def _is_plainly_bool(cell: Any) -> bool:
    if isinstance(cell, Var):
        values = cell.domain.members
        return isinstance(values, tuple) and all(type(value) is bool for value in values)
    return type(cell.value if isinstance(cell, Constant) else plain(cell)) is bool


def is_bit(cell: Any) -> bool:
    """Whether it is the constant 0 or 1, which an array of `bool` would store as a truth value."""
    return type(plain(cell)) is int and cell in (0, 1)
