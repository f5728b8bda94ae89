"""`all_different`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Global, Predicates
from csp.engine.atom import Atom, Relation
from csp.engine.propagator import Event
from csp.expressions.comparison import check_comparable
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.operands import as_expression, expressions
from csp.propagators.distinct.hall_intervals import HallIntervals
from csp.propagators.distinct.matching import Matching
from csp.propagators.distinct.value_removal import NOTHING_EXEMPT, value_propagators
from csp.propagators.wrappers.back_off import BackOff

if TYPE_CHECKING:
    from csp.expressions.flattener import Flattener
    from csp.flat.flat_var import FlatVar
    from csp.lowering.encoder import Part
    from csp.lowering.terms import Terms


STRENGTHS = ("auto", "value", "bounds", "domain")
LARGEST_MATCHED = 300  # above it, "auto" reasons on bounds: matching is quadratic
UNSET: Any = Ellipsis  # since None can be a label


class AllDifferent(Global):
    def __init__(self, xs: tuple[Expression, ...], strength: str, exempt: Constant | None) -> None:
        super().__init__(
            xs, "all_different", xs, *([f"exempt={exempt}"] if exempt is not None else [])
        )
        self.strength = strength
        self.exempt = exempt

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        if self.exempt is not None:
            values = [value for value in values if value != self.exempt.value]
        return len(set(values)) == len(values)

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        xs = flat.integers(self.scope)
        exempt = NOTHING_EXEMPT if self.exempt is None else flat.codes.encode(self.exempt.value)
        flat.program.add_call(AllDifferent, xs, (self.strength, exempt), condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], strength: str, exempt: int) -> Iterable[Part]:
        members = terms.shifts(xs)
        if len({each.var for each in members}) < len(members):  # a repeated one must be exempt
            for (x, offset), times in Counter((each.var, each.offset) for each in members).items():
                if times > 1:
                    yield Atom(x, Relation.EQ, exempt - offset)
        yield from value_propagators(members, exempt)
        if strength == "bounds":
            yield HallIntervals(members, exempt, Event.BOUNDS)
        elif strength == "domain":
            yield Matching(members, exempt, Event.DOMAIN)
        elif strength == "auto" and len(members) > 3:
            stronger = Matching if len(members) <= LARGEST_MATCHED else HallIntervals
            yield BackOff(stronger(members, exempt, Event.FIX))

    def _fingerprint(self) -> Sequence[object]:
        return "all_different", self.exempt, *self.scope


def all_different(xs: Any, *, strength: str = "auto", exempt: Any = UNSET) -> Constraint:
    """No two of `xs` are equal, unless their value is `exempt`. `q[r] + r` costs no variable.

    `strength` is "value", "bounds" or "domain": each prunes more, and costs more, than the one
    before. "auto" is "value", with a stronger check as often as that pays.
    """
    if strength not in STRENGTHS:
        raise ValueError(f"strength must be one of {', '.join(STRENGTHS)}, not {strength!r}")
    members = expressions(xs)
    if exempt is UNSET:
        return AllDifferent(members, strength, None)
    value = as_expression(exempt)
    if not isinstance(value, Constant):
        raise TypeError(f"exempt must be a value, not the expression {value}")
    check_comparable(members, value)
    return AllDifferent(members, strength, value)


FLATZINC: Predicates = {
    "all_different": ("$int[] strength", lambda xs, how: all_different(xs, strength=how)),
    "all_different_except": (
        "$int[] int strength",
        lambda xs, exempt, how: all_different(xs, strength=how, exempt=exempt),
    ),
}
