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
        if model.has_room(2 * self.x.size() * self.y.size()):
            _relax_supports(model, self.x, self.for_x, self.y)
            _relax_supports(model, self.y, self.for_y, self.x)


def _relax_supports(model: LinearModel, x: IntVar, supports: vec[i64], y: IntVar) -> None:
    """If x takes a value whose supports all lie in some set, y takes a value of that set."""
    words = {value: int(supports[value - x.base] & y.bits) for value in x.values()}
    for word in dict.fromkeys(words.values()):
        model.store.spend(10 * (x.size() + y.size()))
        if word != y.bits:
            total = model.total([], -1)
            for value in [value for value, own in words.items() if not own & ~word]:
                total.add(1, model.columns.equals(x, value))
            for value in [value for value in y.values() if not word >> (value - y.base) & 1]:
                total.add(1, model.columns.equals(y, value))
            model.at_most_zero(total)
