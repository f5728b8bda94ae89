"""The linear form in which a propagator describes itself."""

from typing import Final, final

from csp.engine.atom import Atom
from csp.engine.intvar import IntVar


@final
class Inequality:
    """The sum of `weight * var` over the terms is at most `limit`, or with `is_equation` exactly
    that, in every solution that satisfies the `conditions`. Those are true now."""

    def __init__(self, terms: list[tuple[int, IntVar]], limit: int, is_equation: bool) -> None:
        self.terms: Final = terms
        self.limit: Final = limit
        self.is_equation: Final = is_equation
        self.conditions: Final[list[Atom]] = []

    def given(self, condition: Atom) -> "Inequality":
        self.conditions.append(condition)
        return self


def difference(x: IntVar, gap: int, y: IntVar, is_equation: bool = False) -> Inequality:
    """`x + gap <= y`, or `x + gap == y`."""
    return Inequality([(1, x), (-1, y)], -gap, is_equation)
