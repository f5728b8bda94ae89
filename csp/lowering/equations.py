"""Domain consistency for an equation over a few small domains: a table of its solutions."""

from typing import Final, final

from csp.engine.propagator import Propagator
from csp.engine.store import Store
from csp.lowering.form import Form
from csp.propagators.extensional.packed_table import allowed_rows

MOST_ROWS: Final = 10_000
MOST_ROWS_IN_ALL: Final = 1_000_000


@final
class Equations:
    def __init__(self, store: Store) -> None:
        self.store: Final = store
        self.rows_left = MOST_ROWS_IN_ALL

    def tabulated(self, form: Form) -> Propagator | None:
        """A table for `form == 0`, unless it would have too many rows or only one column."""
        xs = sorted(form.weights, key=lambda x: x.size())
        if len(xs) < 2:
            return None
        combinations = 1
        for x in xs[:-1]:
            size: int = x.size()
            combinations *= size
            if combinations > min(MOST_ROWS, self.rows_left):
                return None
        self.rows_left -= combinations
        self.store.spend(20 * combinations)
        starts: list[tuple[list[int], int]] = [([], -form.constant)]
        for x in xs[:-1]:
            weight, values = form.weights[x], x.values()
            starts = [([*row, v], rest - weight * v) for row, rest in starts for v in values]
        last, weight = xs[-1], form.weights[xs[-1]]
        low, high = last.bounds()
        rows: list[tuple[int, ...]] = []
        for row, rest in starts:
            value = rest // weight
            if value * weight == rest and low <= value <= high and last.contains(value):
                row.append(value)
                rows.append(tuple(row))
        return allowed_rows(self.store, xs, rows)
