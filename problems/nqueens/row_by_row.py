"""The textbook order of search: one choice for each queen, from the top row down."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp import IntVar, Node, Relation, Store, Strategy
from csp._override import override
from problems.nqueens.propagators import Bitmask


@final
class RowByRow(Strategy):
    """Offers every column of the next row, or with `masks` only those that are not attacked.

    With `look_ahead` it also leaves out a square whose queen would leave a later row no room.
    """

    def __init__(self, rows: list[IntVar], masks: Bitmask | None, look_ahead: bool) -> None:
        self.rows: Final = vec[IntVar](rows)
        self.masks: Final = masks
        self.look_ahead: Final = look_ahead

    @override
    def branch(self, store: Store, node: Node) -> bool:
        if store.depth() == len(self.rows):
            return False
        row = self.rows[store.depth()]
        if self.masks is None or row.is_fixed():
            for value in row.values():
                node.offer(row, Relation.EQ, value)
            return True
        free = self.masks.free()
        ahead: i64 = len(self.rows) - store.depth() - 1 if self.look_ahead else i64(0)
        while free:
            queen = free & -free
            free ^= queen
            store.spend(ahead * (1 + (len(self.rows) >> 4)))
            column = queen.bit_length() - 1
            if self.masks.leaves_room(queen, ahead) and row.contains(column):
                node.offer(row, Relation.EQ, column)
        return True
