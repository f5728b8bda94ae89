"""`arg_max` and `arg_min`."""

from collections.abc import Mapping
from typing import Any

from csp._override import override
from csp.constraints.bases import Aggregate, Expressions, Predicates, check_ordered
from csp.engine.atom import Relation
from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import flatten
from csp.expressions.scaling import Scaled
from csp.flat.flat_var import FlatVar
from csp.flat.items import Linear


class ArgMax(Aggregate):
    __slots__ = ()
    _name, _sign = "arg_max", 1

    @override
    def _apply(self, values: list[Any]) -> int:
        signed = [self._sign * int(value) for value in values]
        return signed.index(max(signed))

    @override
    def _flatten(self, flat: Flattener) -> FlatVar:
        """The operand at the result's place equals the extremum, and all earlier ones do not."""
        program, xs, sign = flat.program, flat.numbers(self.arguments), self._sign
        best, place = program.function(self._name[4:], xs), program.new_var(0, len(xs) - 1)
        for k, x in enumerate(xs):
            flat.spend(1)
            is_here = program.reified(Linear([1], [place], Relation.EQ, k))
            is_later = program.reified(Linear([-1], [place], Relation.LE, -k - 1))
            program.add(Linear([sign, -sign], [best, x], Relation.LE, 0), is_here)
            program.add(Linear([-sign, sign], [best, x], Relation.LE, -1), is_later)
        return place


class ArgMin(ArgMax):
    __slots__ = ()
    _name, _sign = "arg_min", -1


def arg_max(*xs: Any) -> Expression:
    """The place of the largest of a list of expressions, or of the arguments: the first if tied.

    Nested lists are counted through row by row, as in NumPy.
    """
    return ArgMax(_some(xs, "arg_max"))


def arg_min(*xs: Any) -> Expression:
    """The place of the smallest, as for `arg_max`."""
    return ArgMin(_some(xs, "arg_min"))


def _some(given: tuple[Any, ...], name: str) -> Expressions:
    for each in given:
        check_ordered(each, name)
        if isinstance(each, Mapping):
            raise TypeError(f"{name} gives a place, not a key; pass a list of the values")
    if not (xs := Scaled(flatten(given, labels=False)).numerators):
        raise ModelError(f"an empty list has no {name}")
    return xs


FLATZINC: Predicates = {
    "arg_max": ("$int[] $int int", lambda xs, place, first: place == arg_max(xs) + first),
    "arg_min": ("$int[] $int int", lambda xs, place, first: place == arg_min(xs) + first),
}
