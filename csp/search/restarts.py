"""Restart schedules: how many failures each round of a search may take."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.search.loop import UNLIMITED

MOST_FAILURES: Final = 1e18


class Restarts:
    """Always `unit` failures. By default there is no limit, and so no restart."""

    def __init__(self, unit: i64 = UNLIMITED >> 1) -> None:
        self.unit: Final = unit

    @override
    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.unit,)

    def limit(self, restarts: i64) -> i64:
        return self.unit


@final
class Arithmetical(Restarts):
    """`unit` times 1, 2, 3, ..."""

    @override
    def limit(self, restarts: i64) -> i64:
        return i64(min(float(self.unit) * float(restarts + 1), MOST_FAILURES))


@final
class Geometric(Restarts):
    """Grows fast enough that a proof wastes only a constant factor on the rounds before it."""

    def __init__(self, unit: i64, base: float = 1.5) -> None:
        super().__init__(unit)
        self.base: Final = base

    @override
    def __reduce__(self) -> tuple[object, ...]:
        return Geometric, (self.unit, self.base)

    @override
    def limit(self, restarts: i64) -> i64:
        try:
            return i64(min(float(self.unit) * self.base ** float(restarts), MOST_FAILURES))
        except OverflowError:
            return i64(MOST_FAILURES)


@final
class Luby(Restarts):
    """`unit` times 1, 1, 2, 1, 1, 2, 4, ... (Luby, Sinclair and Zuckerman, 1993)."""

    @override
    def limit(self, restarts: i64) -> i64:
        place: int = restarts + 1
        while place & (place + 1):
            place -= (1 << (place.bit_length() - 1)) - 1
        return self.unit * ((place + 1) >> 1)
