"""Lowers a constraint that lists its rows, or the steps of an automaton."""

from typing import TYPE_CHECKING, ClassVar, Final, final

from csp.engine.intvar import IntVar
from csp.engine.shifted import Shifted
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.extensional.automaton import Automaton
from csp.propagators.extensional.compact_table import ForbiddenRows
from csp.propagators.extensional.diagram import Diagram
from csp.propagators.extensional.layered_graph import LayeredGraph
from csp.propagators.extensional.packed_table import allowed_rows

if TYPE_CHECKING:
    from csp.local.cells import Cell
    from csp.local.network import Network
    from csp.symmetry.drawing import Drawing

Rows = list[tuple[int, ...]]
MOST_SCANNED: Final = 400  # with more rows, local search does not look for the nearest
MOST_DRAWN: Final = 400  # with more cells, no symmetry is looked for within a table


@final
class ListedRows:
    """The kind of `Call` that says: the variables spell one of these rows, or none of them."""

    role: ClassVar[str] = "table"  # by which local search knows it

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], rows: Rows, is_allowed: bool) -> list[Part]:
        if not xs:
            return [terms.encoder.truth(bool(rows) == is_allowed)]
        return [table_propagator(terms.store, terms.shifts(xs), rows, is_allowed)]

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar], rows: Rows, is_allowed: bool) -> "Cell":
        from csp.local.violations import Mismatches

        if is_allowed and len(rows) <= MOST_SCANNED:
            return network.add(Mismatches(network.cells(xs), rows))
        network.evaluator.store.spend(20 * len(rows))
        listed = set(rows)
        return network.check(xs, lambda row: (tuple(row) in listed) == is_allowed)

    @staticmethod
    def draw(
        drawing: "Drawing", node: int, xs: list[FlatVar], rows: Rows, is_allowed: bool
    ) -> None:
        drawing.constant(node, "is allowed", is_allowed)
        if len(rows) * len(xs) > MOST_DRAWN:
            drawing.graph.spend(len(rows) * len(xs))
            drawing.constant(node, "rows", tuple(rows))
            drawing.in_order(node, xs)
            return
        for row in rows:
            part = drawing.part(node)
            for place, x in enumerate(xs):
                drawing.equals(part, "cell", x, row[place])


@final
class ListedSteps:
    """The kind of `Call` that says: an automaton accepts the variables, of which there are some.

    A step is a state, a symbol and the next state. States are small numbers, from 0.
    """

    @staticmethod
    def lower(
        terms: Terms, xs: list[FlatVar], steps: Rows, start: int, accepting: list[int]
    ) -> list[Part]:
        states = 1 + max([start, *accepting, *[max(step[0], step[2]) for step in steps]])
        automaton, members = Automaton(terms.store, steps, states), terms.shifts(xs)
        edges = automaton.unrolled(terms.store, members, start, accepting)
        return [LayeredGraph(members, automaton, Diagram(terms.store, automaton, edges))]

    @staticmethod
    def violation(
        network: "Network", xs: list[FlatVar], steps: Rows, start: int, accepting: list[int]
    ) -> "Cell":
        return network.word(xs, steps, start, accepting)


@final
class ShortRows:
    """The kind of `Call` that says: the variables match one of these rows, which have wildcards."""

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], rows: Rows) -> list[Part]:
        """A decision diagram: the tree of the rows, with equal subtrees merged from the end."""
        states: dict[tuple[int, ...], int] = dict.fromkeys(rows, 0)  # by the prefix read so far
        merged: dict[frozenset[tuple[int, int]], int] = {}
        for _x in xs:
            ways: dict[tuple[int, ...], list[tuple[int, int]]] = {}
            for prefix, state in states.items():
                terms.store.spend(20 + len(prefix))
                ways.setdefault(prefix[:-1], []).append((prefix[-1], state))
            states = {
                prefix: merged.setdefault(frozenset(onward), len(merged) + 1)
                for prefix, onward in ways.items()
            }
        steps: Rows = [(state, *way) for onward, state in merged.items() for way in sorted(onward)]
        return ListedSteps.lower(terms, xs, steps, states[()], [0])

    @staticmethod
    def violation(network: "Network", xs: list[FlatVar], rows: Rows) -> "Cell":
        from csp.local.violations import Mismatches

        return network.add(Mismatches(network.cells(xs), rows))


def table_propagator(store: Store, views: list[Shifted], rows: Rows, is_allowed: bool) -> Part:
    """The propagator for a table, without repeated variables and impossible rows."""
    first_places: dict[IntVar, int] = {}
    twins = [first_places.setdefault(view.var, place) for place, view in enumerate(views)]
    offsets: list[int] = [view.offset for view in views]
    is_plain = len(first_places) == len(views) and not any(offsets)
    live: Rows = []
    for row in rows:
        store.spend(20 * len(row))
        for place, view in enumerate(views):
            twin = twins[place]
            if (
                not view.contains(row[place])
                or row[place] - offsets[place] != row[twin] - offsets[twin]
            ):
                break
        else:
            live.append(
                row if is_plain else tuple([row[k] - offsets[k] for k in first_places.values()])
            )
    xs = list(first_places)
    return allowed_rows(store, xs, live) if is_allowed else ForbiddenRows(store, xs, live)
