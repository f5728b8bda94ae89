"""`circuit`."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from csp._override import override
from csp.constraints.all_different import all_different
from csp.constraints.bases import Expressions, Forms, Global, Predicates, from_zero
from csp.constraints.element import PlaceAmong
from csp.constraints.keyed import in_place_order
from csp.engine.errors import ModelError
from csp.engine.structure import Tour
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression
from csp.expressions.flattener import Flattener
from csp.expressions.nesting import by_label, is_pandas, rows_of
from csp.expressions.operands import as_expression, expressions, numbers
from csp.expressions.truths import Truth
from csp.expressions.values import plain
from csp.expressions.variables import Var
from csp.flat.flat_var import FlatVar
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.circuit import NoSubtour

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network


class Circuit(Global):
    role = "circuit"  # by which local search knows it

    def __init__(self, successors: Expressions, optional: bool) -> None:
        super().__init__(successors, "circuit", successors, *["optional=True"] * optional)
        self.optional = optional

    @override
    def holds(self, values: Sequence[Any]) -> bool:
        if Counter(values) != Counter(range(len(values))):
            return False
        visited = [node for node, to in enumerate(values) if to != node or not self.optional]
        node, seen = min(visited, default=0), set()
        while visited and node not in seen:
            seen.add(node)
            node = int(values[node])
        return len(seen) == len(visited)

    @override
    def _enforce(self, flat: Flattener, condition: FlatVar | None) -> None:
        xs = flat.numbers(self.scope)
        for x in xs:
            flat.program.add_within(x, 0, len(xs) - 1, condition)
        all_different(self.scope)._enforce(flat, condition)
        flat.program.add_call(Circuit, xs, (self.optional,), condition)

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], optional: bool) -> Iterable[Part]:
        successors = terms.shifts(xs)
        yield NoSubtour(successors, optional)
        if not optional:
            yield Tour(successors, -1, None)

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar], optional: bool) -> "Cell":
        from csp.local.violations import Strays

        return network.add(Strays(network.cells(xs), -1, optional))

    def _fingerprint(self) -> Sequence[object]:
        return "subcircuit" if self.optional else "circuit", *self.scope


def circuit(successors: Any, *, optional: bool = False) -> Constraint:
    """Going from each node `i` to `successors[i]` is one cycle through all the nodes.

    With `optional=True` a node that is its own successor is skipped, as all of them may be. The
    field calls that subcircuit. Nodes with labels take a dictionary of successors by label.
    """
    if not isinstance(plain(optional), int):
        raise TypeError(
            "optional is True or False, for all the nodes at once; to require node i, add "
            "`successors[i] != i`"
        )
    given = list(successors) if isinstance(successors, Iterator) else in_place_order(successors)
    if _is_arcs(given):
        raise ModelError(
            "circuit takes one successor for each node, not arcs with Booleans. Write "
            "`after = model.vars(n, range(n))` and `csp.circuit(after)`; the arc from i to j is "
            "then `after[i] == j`"
        )
    if _goes_by_label(given) and isinstance(table := by_label(given), Mapping):
        given = [PlaceAmong(list(table), as_expression(x)) for x in table.values()]
    return Circuit(numbers(given), bool(optional))


def _goes_by_label(successors: Any) -> bool:
    """Whether the nodes are named by keys. Integer keys are names if all successors are keys."""
    xs = expressions(successors)
    if any(x._labels for x in xs):
        return True
    is_mapping = isinstance(successors, Mapping)
    if not (is_mapping or is_pandas(successors)):
        return False
    keys = set(successors if is_mapping else successors.index)
    if len(keys) != len(xs):
        return False
    domains: list[Any] = [x.domain.members for x in xs if isinstance(x, Var)]
    return bool(domains) and all(value in keys for each in domains for value in each)


def _is_arcs(given: Any) -> bool:
    """Whether it is `[(tail, head, Boolean), ...]`, as CP-SAT has it, or a dictionary of those."""
    if isinstance(given, Mapping):
        return bool(given) and all(
            isinstance(ends, tuple) and _is_arc((*ends, used)) for ends, used in given.items()
        )
    arcs = list(rows_of(given)) if isinstance(given, Iterable) else []
    return bool(arcs) and all(map(_is_arc, arcs))


def _is_arc(arc: Any) -> bool:
    if not isinstance(plain(arc), Collection) or len(arc) != 3:
        return False
    *ends, used = arc
    is_switch = used._is_boolean() if isinstance(used, Expression) else isinstance(used, bool)
    return is_switch and not any(isinstance(end, Expression) for end in ends)


def _from_minizinc(successors: Expressions, first: int) -> Constraint:
    # In MiniZinc no node is its own successor, not even the only one.
    return Truth(False) if len(successors) == 1 else circuit(from_zero(successors, first))


FLATZINC: Predicates = {
    "circuit": ("$int[] int", _from_minizinc),
    "subcircuit": ("$int[] int", lambda xs, first: circuit(from_zero(xs, first), optional=True)),
}
WRITTEN: Forms = {
    # MiniZinc's circuit has no tour of one node.
    Circuit: lambda _, xs, optional: (
        "subcircuit" if optional or len(xs) == 1 else "circuit",
        xs,
        0,
    )
}
