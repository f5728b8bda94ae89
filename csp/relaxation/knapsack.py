"""A relaxation of one row is a knapsack, which dynamic programming solves in integers.

It adds one item after another, and keeps only the packings that gain more than all lighter ones
(Nemhauser and Ullmann, 1969). That succeeds where gains follow weights and bounds prune nothing.
"""

from typing import Final

from csp.relaxation.algebra import LpColumn, LpRow, Total
from csp.relaxation.linear_model import LinearModel

MOST_PACKINGS: Final = 200_000  # to bound the memory


def best_packing(
    model: LinearModel, row: LpRow, deadline: int
) -> tuple[int, dict[LpColumn, int]] | None:
    """The least cost within one side of the row, and the columns' values for it. None if nothing
    fits, or the store's work reaches the deadline."""
    sign = 1 if row.is_high_binding else -1
    total = Total().add_row(sign, row)
    weights, costs = total.terms, model.cost.terms
    room = int(row.high if sign > 0 else -row.low) - total.constant
    values: dict[LpColumn, int] = {}
    items: list[tuple[LpColumn, int]] = []  # a change of a column, from its lightest value
    for column in weights | costs:
        weight, cost = weights.get(column, 0), costs.get(column, 0)
        is_rising = (weight or cost) > 0
        values[column] = column.least() if is_rising else column.most()
        room -= weight * values[column]
        left, size = int(column.most() - column.least()), 1
        while left and weight * cost < 0:  # changes of 1, 2, 4 and so on add up to any
            items.append((column, size if is_rising else -size))
            left -= size
            size = min(2 * size, left)
    if room < 0:
        return None
    packings = [(0, 0, 0)]  # the weight, the cost, and a bit for each item
    for place, (column, change) in enumerate(items):
        weight, cost, bit = weights[column] * change, costs[column] * change, 1 << place
        model.store.spend((25 + place // 64) * len(packings))
        if model.store.work() > deadline or len(packings) * (1 + place // 512) > MOST_PACKINGS:
            return None
        fuller = [
            (w + weight, c + cost, bits | bit) for w, c, bits in packings if w + weight <= room
        ]
        merged, packings = sorted(packings + fuller), []
        for packing in merged:
            if not packings or packing[1] < packings[-1][1]:
                packings.append(packing)
    for place, (column, change) in enumerate(items):
        values[column] += change * (packings[-1][2] >> place & 1)
    return model.cost.constant + sum([costs[x] * values[x] for x in costs]), values
