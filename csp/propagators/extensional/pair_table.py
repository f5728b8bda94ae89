"""A table of allowed pairs over two small domains, which needs no state."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp._override import override
from csp.engine.bits import ONE, lowest
from csp.engine.intvar import IntVar
from csp.engine.propagator import Priority, Propagator
from csp.engine.reason import Reason
from csp.engine.store import Store
from csp.relaxation.linear_model import LinearModel


@final
class PairRows(Propagator):
    """`x` and `y` spell one of the rows. Domain consistent.

    For each bit of one variable, a word holds the bits of the other that support it.
    """

    def __init__(self, x: IntVar, y: IntVar, rows: list[tuple[int, ...]]) -> None:
        super().__init__([x, y], priority=Priority.FAST, idempotent=True)
        self.x: Final = x
        self.y: Final = y
        self.for_x: Final = vec[i64]([0] * (x.top - x.base + 1))
        self.for_y: Final = vec[i64]([0] * (y.top - y.base + 1))
        for row in rows:
            first, second = row[0] - x.base, row[1] - y.base
            self.for_x[first] |= ONE << second
            self.for_y[second] |= ONE << first

    @override
    def propagate(self, store: Store) -> bool:
        is_x_smaller = self.x.size() <= self.y.size()
        x, y = (self.x, self.y) if is_x_smaller else (self.y, self.x)
        supports = self.for_x if is_x_smaller else self.for_y
        kept: i64 = 0
        reached: i64 = 0
        rest = x.bits
        while rest:
            support = supports[lowest(rest)] & y.bits
            kept |= rest & -rest & -i64(support != 0)
            reached |= support
            rest &= rest - 1
        if not (store.keep_bits(x, kept) and store.keep_bits(y, reached)):
            return False
        return not (x.is_fixed() or y.is_fixed()) or store.retire()

    @override
    def explain(self, reason: Reason) -> bool:
        """The other variable had lost each support of the value."""
        if reason.var is self.x:
            reason.add_confinement(self.y, ~self.for_x[reason.value - self.x.base])
        else:
            reason.add_confinement(self.x, ~self.for_y[reason.value - self.y.base])
        return True

    @override
    def _engine_relax(self, model: LinearModel) -> None:
        x, y = self.x, self.y
        pairs = [[a, b] for a in x.values() for b in y.values()]
        live = [[a, b] for a, b in pairs if self.for_x[a - x.base] >> (b - y.base) & 1]
        model.add_table([x, y], live)
