"""A domain, a variable and a brancher of your own, in search of right triangles."""

from collections.abc import Sequence
from math import isqrt

from typing_extensions import override

import csp


class Squares(csp.Domain):
    """1, 4, 9, ... up to 10**12: described, and never listed."""

    @override
    def bounds(self) -> tuple[int, int]:
        return 1, 10**12

    @override
    def __contains__(self, value: int) -> bool:
        return isqrt(value) ** 2 == value

    @override
    def after(self, value: int) -> int:
        return (isqrt(value) + 1) ** 2

    @override
    def before(self, value: int) -> int:
        return isqrt(value - 1) ** 2


class Triangle(csp.Variable):
    """Three whole sides. Its parts are their squares, so Pythagoras' theorem is a plain sum."""

    def __init__(self, model: csp.Model) -> None:
        self.a2, self.b2, self.c2 = (model.var(Squares(), name) for name in ("a2", "b2", "c2"))
        super().__init__([self.a2, self.b2, self.c2])

    @override
    def decode(self, values: Sequence[int]) -> tuple[int, ...]:
        return tuple(map(isqrt, values))


class LargestFirst(csp.Brancher):
    """Tries the largest value of the first open variable, and then all the others."""

    def __init__(self, *xs: csp.Var) -> None:
        self.xs = xs

    @override
    def branch(self, view: csp.View) -> csp.Constraint | None:
        for x in self.xs:
            if not view.is_fixed(x):
                return x >= int(view.max(x))
        return None


if __name__ == "__main__":
    model = csp.Model()
    t = Triangle(model)
    model.add(t.a2 + t.b2 == t.c2, t.a2 < t.b2, t.c2 <= 25**2)
    print("Right triangles with whole sides up to 25, longest first:")
    for solution in model.solutions(brancher=LargestFirst(t.c2, t.b2)):
        print(solution[t])
