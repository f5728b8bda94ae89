"""The base class of propagators, and the engine's record of each one."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Final, final

from mypy_extensions import i64, mypyc_attr

if TYPE_CHECKING:
    from csp.engine.atom import Atom
    from csp.engine.inequality import Inequality
    from csp.engine.intvar import IntVar
    from csp.engine.reason import Reason
    from csp.engine.store import Store
    from csp.relaxation.linear_model import LinearModel


@final
class Event:
    """What can happen to a domain. Combine events with `|`."""

    MIN: Final[i64] = 1
    MAX: Final[i64] = 2
    HOLE: Final[i64] = 4
    FIX: Final[i64] = 8
    BOUNDS: Final[i64] = 3
    DOMAIN: Final[i64] = 7


@final
class Priority:
    """Cheaper propagators run first. An `IMMEDIATE` one skips the queue."""

    IMMEDIATE: Final[i64] = 0
    FAST: Final[i64] = 1
    NORMAL: Final[i64] = 2
    SLOW: Final[i64] = 3


@final
class Slot:
    """What the engine keeps about a propagator, out of the way of a subclass's own attributes."""

    def __init__(self, propagator: "Propagator", priority: i64, idempotent: bool) -> None:
        self.awake = True  # it is queued, entailed or not yet posted, and so cannot be woken
        self.idempotent: Final = idempotent
        self.is_learned = False  # the search derived it, so it is no part of the model
        self.priority: Final = priority
        self.index: i64 = -1
        self.cost: i64 = 1
        self.propagator = propagator  # what the store runs, which may be a wrapper
        self.unwrapped: Final = propagator
        self.condition: Atom | None = None  # if it is half-reified
        self.scope: Final[list[IntVar]] = []

    def needs_waking(self, cause: i64) -> bool:
        return not self.awake and not (self.index == cause and self.idempotent)


@mypyc_attr(allow_interpreted_subclasses=True)
class Propagator:
    """Removes values that cannot be part of a solution.

    It runs once at the start, and again after each `wake_on` event of a variable in its scope.
    Its own prunings wake it too, unless it is `idempotent`.

    It reads only its constraint's variables, and removes only what that constraint alone rules out.
    It changes domains only through the store, and keeps whatever depends on the choices in a `Cell`
    or a `ReversibleSet` of its own. `csp.testing.check_constraint` tests all this.
    """

    def __init__(
        self,
        scope: Iterable["IntVar"],
        *,
        wake_on: i64 = Event.DOMAIN,
        priority: i64 = Priority.NORMAL,
        idempotent: bool = False,
    ) -> None:
        if not Priority.IMMEDIATE <= priority <= Priority.SLOW:
            raise ValueError(f"priority must be one of csp.Priority, not {priority}")
        self._engine_slot = Slot(self, priority, idempotent)
        given: Iterable[Any] = scope
        for x in given:
            if not hasattr(x, "on_fix"):
                raise TypeError(f"a propagator's scope holds what builder.var() returns, not {x}")
            self.subscribe(x, wake_on)

    def subscribe(self, x: "IntVar", events: i64) -> None:
        """Add `x` to the scope, with events of its own. Call it only from the constructor."""
        self._engine_slot.scope.append(x)
        self._engine_slot.cost += 1
        x.subscribe(self._engine_slot, events)

    def propagate(self, store: "Store") -> bool:
        """Prune through `store`. Return False if the constraint cannot hold any more."""
        raise NotImplementedError(f"{type(self).__name__} must define propagate()")

    def is_refuted(self) -> bool:
        """Whether the constraint plainly cannot hold. It lets a condition on it be set false."""
        return False

    def explain(self, reason: "Reason") -> bool:
        """Add atoms that held and imply the claim, and return True.

        After False, the domains of the whole scope are the reason.
        """
        return False

    # The solver's own propagators answer the questions below too. The prefix keeps these names
    # clear of the attributes of users' subclasses.

    def _engine_linear(self) -> "Inequality | None":
        """The constraint itself, if it is one linear inequality or equation."""
        return None

    def _engine_inequality(self, x: "IntVar", is_min: bool) -> "Inequality | None":
        """The linear inequality by which it moves this bound of `x`, if there is one.

        The cycle detector asks. The answer must follow from the constraint and its own conditions.
        """
        return self._engine_linear()

    def _engine_relax(self, model: "LinearModel") -> None:
        """Add linear rows that every solution satisfies. The store is at its root's fixpoint,
        but under a `model.condition` this propagator has not pruned."""
        if (linear := self._engine_linear()) is not None:
            model.add_linear(linear)

    def _engine_variables(self) -> "list[IntVar]":
        """The variables that the constraint relates, which may be more than it subscribes to."""
        return self._engine_slot.scope
