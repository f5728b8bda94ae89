"""Counting a domain's values, where `IntVar.size` may count too many."""

from mypy_extensions import i64

from csp.engine.holes import SparseHoles
from csp.engine.intvar import IntVar


def size_up_to(x: IntVar, limit: i64) -> i64:
    """How many values are left: exactly if that is at most `limit`, and otherwise at most."""
    if not isinstance(x.holes, SparseHoles):
        return x.size()
    count: i64 = 1
    value = x.min
    while value < x.max and count <= limit:
        value = x.after(value)
        count += 1
    return count if value == x.max else x.size()
