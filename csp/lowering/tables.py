"""Lowers a constraint that lists its rows."""

from typing import final

from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.lowering.encoder import Part
from csp.lowering.terms import Terms
from csp.propagators.extensional.compact_table import ForbiddenRows
from csp.propagators.extensional.packed_table import allowed_rows
from csp.propagators.shifted import Shifted

Rows = list[tuple[int, ...]]


@final
class ListedRows:
    """The kind of `Call` that says: the variables spell one of these rows, or none of them."""

    @staticmethod
    def lower(terms: Terms, xs: list[FlatVar], rows: Rows, is_allowed: bool) -> list[Part]:
        if not xs:
            return [terms.encoder.truth(bool(rows) == is_allowed)]
        return [table_propagator(terms.store, terms.shifts(xs), rows, is_allowed)]


def table_propagator(store: Store, views: list[Shifted], rows: Rows, is_allowed: bool) -> Part:
    """A table over each variable once, and the rows that can still occur."""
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
