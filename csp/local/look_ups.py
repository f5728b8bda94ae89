"""Turns constraints into look-ups, where one variable follows from others and so need not move."""

from collections import Counter
from typing import TYPE_CHECKING, Final, final

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Function, Item, Linear
from csp.local.cells import Cell, Form
from csp.local.functions import Lookup

if TYPE_CHECKING:
    from csp.local.network import Network

SPARSEST: Final = 8  # combinations of the other columns for each row
WIDEST_TRANSLATED: Final = 4096  # span of values


@final
class Column:
    """The kind of `Call` whose result is the entry at `shift` plus a weighted sum of the rest."""

    @staticmethod
    def evaluate(
        network: "Network", xs: list[FlatVar], weights: list[int], shift: int, entries: list[int]
    ) -> Cell:
        index = Form()
        for x, weight in zip(xs, weights, strict=True):
            network.add_to(index, weight, x)
        return network.add(Lookup(entries, network.plain(index), shift))


def with_columns(items: list[Item], pinned: set[FlatVar], store: Store) -> list[Item]:
    """Where a table's column, such as a cost, follows from the others. No other global constraint
    may have that column, nor any neighbourhood."""
    uses = Counter([x.root() for item in items if isinstance(item, Call) for x in item.variables])
    found = list(items)
    for place, item in enumerate(items):
        is_plain = isinstance(item, Call) and item.condition is None
        if is_plain and isinstance(item, Call) and getattr(item.kind, "role", "") == "table":
            for column, x in enumerate(item.variables):
                is_own = uses[x.root()] == 1 and x.root() not in pinned and not x.is_fixed()
                if is_own and item.data[1] and found[place] is item:
                    found[place] = look_up(item, column, store) or item
    return found


def look_up(table: Call, column: int, store: Store) -> Call | None:
    """Where the table has no row, the entry is below the result's bounds, which is a violation."""
    rows: list[tuple[int, ...]] = table.data[0]
    result = table.variables[column]
    places = [place for place in range(len(table.variables)) if place != column]
    xs = [table.variables[place] for place in places]
    lows, highs = [x.least() for x in xs], [x.most() for x in xs]
    weights, size, shift = [0] * len(xs), 1, 0
    for k in range(len(xs)):
        weights[k], shift, size = size, shift - size * lows[k], size * (highs[k] - lows[k] + 1)
    if not xs or size > SPARSEST * len(rows):
        return None
    store.spend(size + 3 * len(rows) * len(xs))
    missing = result.least() - 1
    entries = [missing] * size
    for row in rows:
        index, is_possible = shift, result.contains(row[column])
        for k, place in enumerate(places):
            index += weights[k] * row[place]
            is_possible = is_possible and lows[k] <= row[place] <= highs[k]
        if is_possible:
            if entries[index] != missing and entries[index] != row[column]:
                return None
            entries[index] = row[column]
    return Call(Column, [*xs, result], (weights, shift, entries), True)


def with_translations(items: list[Item], pinned: set[FlatVar], store: Store) -> list[Item]:
    """Where `x == a` and `y == b` are one literal for each value of `x`, as when `x` is a label and
    `y` its place among a dictionary's keys."""
    atoms: dict[int, list[Linear]] = {}
    for item in items:
        store.spend(10)
        if isinstance(item, Linear) and item.is_reified and item.relation == Relation.EQ:
            item.normalise()
            if item.weights == [1] and item.condition is not None and not item.condition.is_fixed():
                atoms.setdefault(item.condition.literal_key(), []).append(item)

    def rank(atom: Linear) -> list[int]:
        x = atom.variables[0]
        return [int(x not in pinned), int(not x.is_decision), x.index]

    pairs: dict[tuple[FlatVar, FlatVar], dict[int, Linear]] = {}  # y's atoms, by the value of x
    for twins in atoms.values():
        store.spend(30 * len(twins))
        twins.sort(key=rank)
        for twin in twins[1:]:
            pairs.setdefault((twins[0].variables[0], twin.variables[0]), {})[twins[0].total] = twin
    replaced: set[Item] = set()
    functions: list[Item] = []
    for (x, y), known in pairs.items():
        images = {twin.total for twin in known.values()}
        is_whole = x.size() == len(images) == len(known) and all(map(x.contains, known))
        if is_whole and y not in pinned and x is not y and x.high - x.low < WIDEST_TRANSLATED:
            store.spend(10 * (x.high - x.low))
            codes = [known.get(value, known[x.low]).total for value in range(x.low, x.high + 1)]
            index = FlatVar(-1, 0, 0)
            index.parent, index.offset = x, -x.low
            functions.append(Function("element", [*[FlatVar(-1, c, c) for c in codes], index, y]))
            replaced.update(known.values())
    return [item for item in items if item not in replaced] + functions
