"""Calls a user's Python function from compiled code, with the engine's codes as users' values."""

from collections.abc import Callable, Hashable
from time import monotonic
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.errors import LimitReached
from csp.engine.intvar import INTEGER_LIMIT, IntVar
from csp.engine.store import Store

# What is known of an assignment:
UNASKED: Final[i64] = 0
ACCEPTED: Final[i64] = 1
REJECTED: Final[i64] = 2
RAISES: Final[i64] = 3

CALL_WORK: Final[i64] = 15
CALLS_BETWEEN_LOOKS: Final[i64] = 4  # at the time
SECONDS_BETWEEN_CHECKS: Final = 0.001  # of the clock, which costs more than a look at the time


@final
class Caller:
    """Counts the calls of all the functions of one store. A call may take any time, so its work
    cannot tell when the clock is due."""

    def __init__(self, store: Store, labels: list[Hashable]) -> None:
        self.store: Final = store
        self.labels: Final = labels  # in the order of their codes
        self.calls: i64 = 0
        self.checked_at = 0.0

    def count_call(self) -> None:
        self.store.spend(CALL_WORK)
        self.calls += 1
        if self.calls % CALLS_BETWEEN_LOOKS == 0:
            now = monotonic()
            if now - self.checked_at > SECONDS_BETWEEN_CHECKS:
                self.checked_at = now
                self.store.clock.check()


@final
class Meaning:
    """Says whether `function` answers `wanted` for `codes`, which has one for each of `variables`.

    The function gets a value for each of the `scope`, where a variable may stand more than once.
    `originals` has, for each, the values such as True that an integer stands for, or None if the
    function wants the codes themselves. With a `truth_of`, which judges an answer that is no bool,
    the values are separate arguments; without one they are a list.
    """

    def __init__(
        self,
        caller: Caller,
        function: Callable[..., object],
        truth_of: Callable[[object], bool] | None,
        scope: list[IntVar],
        originals: list[dict[int, Hashable]] | None,
        wanted: bool,
    ) -> None:
        self.caller: Final = caller
        self.function: Final[Any] = function
        self.truth_of: Final = truth_of
        self.originals: Final = originals
        self.wanted: Final = wanted
        distinct: dict[IntVar, int] = {}
        self.places: Final = vec[i64]([distinct.setdefault(x, len(distinct)) for x in scope])
        self.variables: Final = vec[IntVar](list(distinct))
        self.codes: Final = vec[i64]([0] * len(distinct))
        # The latest call's values and their codes. Most of them are the same in the next call.
        self.values: Final[list[object]] = [None] * len(scope)
        self.decoded: Final = vec[i64]([-INTEGER_LIMIT - 1] * len(scope))

    def accepts(self) -> bool:
        self.caller.count_call()
        values = self.values
        for argument in range(len(self.places)):
            code = self.codes[self.places[argument]]
            if code != self.decoded[argument]:
                values[argument] = self.decode(argument, code)
                self.decoded[argument] = code
        if self.truth_of is None:
            return bool(self.function(values.copy())) == self.wanted
        if len(values) == 1:  # the most common calls are much quicker without a tuple
            answer = self.function(values[0])
        elif len(values) == 2:
            answer = self.function(values[0], values[1])
        else:
            answer = self.function(*values)
        return (answer if isinstance(answer, bool) else self.truth_of(answer)) == self.wanted

    def verdict(self) -> i64:
        """Ask about values that the search has not chosen. Another rule may yet exclude them, as
        `y != 0` does before a division, so an error that they cause is only noted."""
        try:
            return ACCEPTED if self.accepts() else REJECTED
        except LimitReached:
            raise
        except Exception:
            if self.raises():
                return RAISES
            raise  # it did not come from the values, but from something like an alarm

    def raises(self) -> bool:
        try:
            self.accepts()
        except LimitReached:
            raise
        except Exception:
            return True
        return False

    def decode(self, argument: i64, code: i64) -> object:
        if self.originals is None:
            return code
        if code > INTEGER_LIMIT:
            return self.caller.labels[code - INTEGER_LIMIT - 1]
        originals = self.originals[argument]
        return originals.get(code, code) if len(originals) else code
