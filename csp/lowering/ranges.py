"""The engine's limits on the size of numbers."""

from csp.engine.errors import OutOfRange
from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import INFINITY, FlatVar


class TooLarge(OutOfRange):
    """A variable or a sum passes a limit. Only the front end knows what to call it."""

    def __init__(self, variable: FlatVar | None, origin: int) -> None:
        super().__init__("a number is too large")
        self.variable = variable  # None for the terms of a sum
        self.origin = origin

    def about(self, subject: object) -> OutOfRange:
        if self.variable is None:
            return OutOfRange(f"the terms of {subject} can add up to 2**62 or more in size")
        if max(-self.variable.least(), self.variable.most()) >= INFINITY - 1:
            return OutOfRange(
                f"{subject} can pass 2**61, but integers are limited to 2**60 in size"
            )
        return out_of_range(self.variable.least(), self.variable.most(), subject)


def out_of_range(low: int, high: int, subject: object) -> OutOfRange:
    extreme = low if low < -INTEGER_LIMIT else high
    size = extreme if extreme.bit_length() < 200 else f"2**{extreme.bit_length() - 1}"
    return OutOfRange(f"{subject} can reach {size}, but integers are limited to 2**60 in size")


def check_range(low: int, high: int, subject: object) -> None:
    if low < -INTEGER_LIMIT or high > INTEGER_LIMIT:
        raise out_of_range(low, high, subject)


def is_too_wide(x: FlatVar) -> bool:
    return x.parent is None and (x.low < -INTEGER_LIMIT or x.high > INTEGER_LIMIT)
