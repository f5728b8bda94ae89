"""The relative gap between an objective and its proved bound."""

from typing import Any

from csp.build.objectives import NEGLIGIBLE
from csp.expressions.limits import check_exponent


def gap_between(objective: Any, bound: Any) -> float | None:
    """With several objectives, it is the gap of the first one that is not proved optimal."""
    if isinstance(objective, tuple) and isinstance(bound, tuple):
        largest = 0.0
        for value, gap in zip(objective, map(gap_between, objective, bound), strict=True):
            if gap is None or gap > (0 if isinstance(value, int) else NEGLIGIBLE):
                return gap
            largest = max(largest, gap)  # all that rounding has left of a proved one
        return largest
    if objective is None or bound is None or abs(bound) == float("inf"):
        return None
    return float(abs(objective - bound) / max(1, abs(objective)))


class GapLimit:
    """The gap at which `solve` may stop: a fraction, as floats cannot tell large costs apart."""

    def __init__(self, gap: float) -> None:
        from fractions import Fraction

        if isinstance(gap, bool) or not hasattr(gap, "__float__"):
            raise TypeError(f"gap must be a number, such as 0.01 for 1%, not {gap!r}")
        check_exponent(gap)
        try:
            self.most = Fraction(str(gap))  # as it was typed: the float 0.3 is below 3/10
        except ValueError:
            raise ValueError(f"gap must be a finite number, not {gap!r}") from None
        if self.most < 0:
            raise ValueError(f"gap must be at least 0, not {gap}")

    def is_met(self, objective: Any, bound: Any) -> bool:
        return bool(abs(objective - bound) <= self.most * max(1, abs(objective)))
