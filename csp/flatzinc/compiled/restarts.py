"""The schedules of MiniZinc's restart annotations that the default search has no use for."""

from typing import Final, final

from mypy_extensions import i64

from csp.search.optimising.optimiser import Schedule

MOST_FAILURES: Final = 1e18


@final
class LinearGrowth(Schedule):
    def limit(self, restarts: i64) -> i64:
        return i64(min(float(self.unit) * float(restarts + 1), MOST_FAILURES))


@final
class GeometricGrowth(Schedule):
    def __init__(self, base: float, unit: i64) -> None:
        super().__init__(unit)
        self.base: Final = base

    def limit(self, restarts: i64) -> i64:
        try:
            return i64(min(float(self.unit) * self.base ** float(restarts), MOST_FAILURES))
        except OverflowError:
            return i64(MOST_FAILURES)
