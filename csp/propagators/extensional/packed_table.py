"""A small table of allowed rows over small domains, which needs no state."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.atom import Relation
from csp.engine.bits import WORD, between, lowest, popcount
from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.propagators.extensional.compact_table import AllowedRows
from csp.propagators.extensional.pair_table import PairRows
from csp.relaxation.linear_model import LinearModel

MOST_ROWS: Final = 400


@final
class PackedColumn:
    """The bits that one variable's domain takes up in the packed word."""

    def __init__(self, var: IntVar, shift: i64) -> None:
        self.var: Final = var
        self.shift: Final = shift
        self.mask: Final = between(shift, shift + var.top - var.base)


@final
class PackedRows(Propagator):
    """The variables spell one of the rows. Domain consistent.

    The domains stand side by side in one word, and a row is a word with one bit for each.
    """

    def __init__(self, xs: list[IntVar], rows: list[tuple[int, ...]]) -> None:
        super().__init__(xs, idempotent=True)
        self.columns = vec[PackedColumn]()
        width: i64 = 0
        for x in xs:
            self.columns = append(self.columns, PackedColumn(x, width))
            width += x.top - x.base + 1
        by_bit: list[list[int]] = [[] for _bit in range(int(width))]
        for row in rows:
            bits: list[int] = [
                self.columns[place].shift + value - xs[place].base
                for place, value in enumerate(row)
            ]
            word = sum([1 << bit for bit in bits])
            for bit in bits:
                by_bit[bit].append(word)
        self.rows: Final = vec[i64]([word for words in by_bit for word in words])
        self.starts = vec[i64]([0])  # where the rows that have each bit begin
        for words in by_bit:
            self.starts = append(self.starts, self.starts[-1] + len(words))

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        rows: list[list[int]] = []
        for index in range(self.starts[popcount(self.columns[0].mask)]):
            word = self.rows[index]
            if all(word & each.var.bits << each.shift for each in self.columns):
                rows.append([each.var.base + lowest(word >> each.shift) for each in self.columns])
        model.add_table([each.var for each in self.columns], rows)

    @override
    def propagate(self, store: Store) -> bool:
        domains: i64 = 0
        fewest, rest = WORD + 1, domains
        undecided: i64 = 0
        for column in self.columns:
            bits, size = column.var.bits << column.shift, popcount(column.var.bits)
            domains |= bits
            undecided += i64(size > 1)
            rest ^= (rest ^ bits) * i64(size < fewest)
            fewest = min(fewest, size)
        rows, starts = self.rows, self.starts
        reached: i64 = 0
        while rest:  # the values of the smallest domain
            bit = lowest(rest)
            store.spend((starts[bit + 1] - starts[bit]) >> 2)
            for index in range(starts[bit], starts[bit + 1]):
                reached |= rows[index] * i64(rows[index] & ~domains == 0)
            rest &= rest - 1
        if not reached:
            return False
        if reached != domains:
            for column in self.columns:
                store.keep_bits(column.var, reached >> column.shift)
        return undecided > 1 or store.retire()

    @override
    def explain(self, reason: Reason) -> bool:
        """Each row that contradicts the claim had lost a value. Cite one loss for each row."""
        history = reason.history
        first, end = self.starts[0], self.starts[popcount(self.columns[0].mask)]
        known: i64 = 0
        lost: i64 = 0
        for column in self.columns:
            known |= column.mask ^ history.bits_at(column.var, history.start) << column.shift
            lost |= column.mask ^ history.bits_at(column.var, reason.now) << column.shift
            if column.var is reason.var:
                bit = column.shift + reason.value - column.var.base
                first, end = self.starts[bit], self.starts[bit + 1]
        reason.store.spend(end - first)
        for index in range(first, end):
            if not self.rows[index] & known:
                known |= self.cite_loss(reason, self.rows[index] & lost)
        return True

    def cite_loss(self, reason: Reason, missing: i64) -> i64:
        """Cite an atom that rules out one of the missing values. Returns all that it rules out."""
        bit = lowest(missing)
        for column in self.columns:
            if column.mask & missing and reason.is_fixed(column.var):
                reason.add(column.var, Relation.EQ, column.var.min)
                return column.mask ^ column.var.bits << column.shift
        for column in self.columns:
            if column.mask >> bit & 1:
                reason.add(column.var, Relation.NE, column.var.base + bit - column.shift)
        return missing & -missing


def allowed_rows(store: Store, xs: list[IntVar], rows: list[tuple[int, ...]]) -> Propagator:
    """No variable and no row is repeated, and each value lies in its variable's domain."""
    if len(xs) == 2 and xs[0].bits and xs[1].bits:
        return PairRows(xs[0], xs[1], rows)
    width = sum([int(x.top - x.base) + 1 for x in xs])
    return (
        PackedRows(xs, rows)
        if width <= WORD and len(rows) <= MOST_ROWS
        else AllowedRows(store, xs, rows)
    )
