"""What the members that work on a store of their own are given by the layers above."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from csp.engine.intvar import IntVar
from csp.engine.propagator import Propagator

if TYPE_CHECKING:
    from csp.search.portfolio.optimiser import Optimiser

# Makes a propagator for: these variables, each times its weight, add up to 0.
ZeroSum = Callable[[list[tuple[int, IntVar]]], Propagator]


class SecondStore(NamedTuple):
    """A way to build another optimiser for the same problem, and to add equations to its store.
    The search may import no propagator class, so it is given `zero_sum`."""

    build: Callable[[], "Optimiser"]
    work: int  # that building takes
    zero_sum: ZeroSum
