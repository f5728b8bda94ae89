"""Citing the values that a small domain has lost, in few atoms."""

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.bits import ONE, highest, lowest
from csp.engine.intvar import IntVar
from csp.engine.reason import Reason


def cite_bits(reason: Reason, x: IntVar, allowed: i64) -> None:
    """Cite what confined a variable to some of its bits, with a bound for several values."""
    possible = reason.history.bits_at(x, reason.history.start)
    lost, allowed = possible & ~allowed, possible & allowed
    if lost & (lost - 1) and reason.is_fixed(x):
        reason.add(x, Relation.EQ, x.min)
        return
    below, above = lost & ((allowed & -allowed) - 1), lost & -(ONE << highest(allowed))
    if below & (below - 1):
        reason.add(x, Relation.GE, x.base + highest(below) + 1)
        lost ^= below
    if above & (above - 1):
        reason.add(x, Relation.LE, x.base + lowest(above) - 1)
        lost ^= above
    while lost:
        reason.add(x, Relation.NE, x.base + lowest(lost))
        lost &= lost - 1
