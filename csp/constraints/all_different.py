"""`all_different`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.bases import Forms, Global, Predicates
from csp.engine.atom import Atom, Relation
from csp.engine.propagator import Event, Propagator
from csp.engine.shifted import Shifted
from csp.expressions.comparison import check_comparable, check_one_spelling
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Constant, Expression
from csp.expressions.flattener import Flattener
from csp.expressions.operands import as_expression, expressions
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call
from csp.flat.program import Program
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.all_different.hall_intervals import HallIntervals
from csp.propagators.all_different.hidden_singles import HiddenSingles, permuted_values
from csp.propagators.all_different.matching import Matching
from csp.propagators.all_different.value_removal import NOTHING_EXEMPT, value_propagators
from csp.propagators.all_different.value_skipping import skipping_propagators
from csp.propagators.all_different.word_matching import WordMatching, fits_a_word
from csp.propagators.wrappers.back_off import BackOff

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.symmetry.drawing import Drawing

STRENGTHS = ("auto", "value", "bounds", "domain")
LARGEST_MATCHED = 300  # above it, "auto" reasons on bounds: matching is quadratic
MOST_EAGER = 1500  # above it, removing each value from all others would log millions of changes
LAZY = "lazy"  # the strength that "auto" becomes above that: it removes values only at bounds
UNSET: Any = Ellipsis  # since None can be a label


class AllDifferent(Global):
    role = "all different"  # by which local search knows it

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
        strength = self.strength
        if strength == "auto" and _is_large(xs) and _is_alone(flat, xs):
            strength = LAZY
        flat.program.add_call(AllDifferent, xs, (strength, exempt), condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], strength: str, exempt: int) -> Iterable[Part]:
        members = terms.shifts(xs)
        if len({each.var for each in members}) < len(members):  # a repeated member must be exempt
            for (x, offset), times in Counter((each.var, each.offset) for each in members).items():
                if times > 1:
                    yield Atom(x, Relation.EQ, exempt - offset)
        yield from (skipping_propagators if strength == LAZY else value_propagators)(
            members, exempt
        )
        if strength == "bounds":
            yield HallIntervals(members, exempt, Event.BOUNDS)
        elif strength == "domain":
            yield matching(members, exempt, Event.DOMAIN)
        elif strength != "value" and len(members) > LARGEST_MATCHED:
            yield BackOff(HallIntervals(members, exempt, Event.FIX))
        elif strength != "value" and len(members) > 3:
            yield BackOff(matching(members, exempt, Event.FIX))
            if (values := permuted_values(members)) and exempt not in values:
                yield HiddenSingles(members, values)

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar], strength: str, exempt: int) -> "Cell":
        from csp.local.violations import Repeats

        return network.add(Repeats(network.cells(xs), exempt))

    @staticmethod
    def draw(drawing: "Drawing", node: int, xs: list[FlatVar], strength: str, exempt: int) -> None:
        nodes = [node] * len(xs)
        if exempt != NOTHING_EXEMPT:
            nodes, xs = [*nodes, drawing.part(node)], [*xs, FlatVar(-1, exempt, exempt)]
        drawing.alike(nodes, xs)

    def _fingerprint(self) -> Sequence[object]:
        return "all_different", self.exempt, *self.scope


def matching(members: list[Shifted], exempt: int, wake_on: int) -> Propagator:
    if exempt == NOTHING_EXEMPT and members and fits_a_word(members):
        return WordMatching(members, wake_on)
    return Matching(members, exempt, wake_on)


def _is_large(xs: list[FlatVar]) -> bool:
    return len(xs) > MOST_EAGER and sum(min(x.size(), len(xs)) for x in xs) > MOST_EAGER**2


def _is_alone(flat: Flattener, xs: list[FlatVar]) -> bool:
    """Whether no other large all-different shares a variable. Any that does stops being lazy.

    Where several overlap, as for many queens, branching needs the true sizes of the domains.
    """
    roots, is_alone = {x.root() for x in xs}, True
    for item in flat.program.items:
        if isinstance(item, Call) and item.kind is AllDifferent and _is_large(item.variables):
            flat.spend(len(xs) >> 3)
            if any(x.root() in roots for x in item.variables):
                is_alone = False
                item.data = ("auto", item.data[1]) if item.data[0] == LAZY else item.data
    return is_alone


def all_different(xs: Any, *, strength: str = "auto", exempt: Any = UNSET) -> Constraint:
    """No two of `xs` are equal, unless their value is `exempt`. `q[r] + r` costs no variable.

    `strength` is "value", "bounds" or "domain": each prunes more, and costs more, than the one
    before. "auto" is "value", with a stronger check as often as that pays.
    """
    if strength not in STRENGTHS:
        raise ValueError(f"strength must be one of {', '.join(STRENGTHS)}, not {strength!r}")
    members = expressions(xs)
    check_one_spelling(members, "all_different")
    if exempt is UNSET:
        return AllDifferent(members, strength, None)
    value = as_expression(exempt)
    if not isinstance(value, Constant):
        raise TypeError(f"exempt must be a value, not the expression {value}")
    check_comparable(members, value)
    return AllDifferent(members, strength, value)


def _written(program: Program, xs: list[FlatVar], strength: str, exempt: int) -> tuple[Any, ...]:
    if exempt == NOTHING_EXEMPT:
        return "all_different", xs, strength
    return "all_different_except", xs, exempt, strength


FLATZINC: Predicates = {
    # MiniZinc 2.10 hands Booleans over as they are.
    "all_different": ("$int|bool[] strength", lambda xs, how: all_different(xs, strength=how)),
    "all_different_except": (
        "$int[] int strength",
        lambda xs, exempt, how: all_different(xs, strength=how, exempt=exempt),
    ),
}
WRITTEN: Forms = {AllDifferent: _written}
