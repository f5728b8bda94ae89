"""One way to read and assign a value, whether an integer or a row of Booleans holds it."""

from typing import Final, final

from mypy_extensions import i64

from csp._override import override
from csp.flat.flat_var import FlatVar
from csp.local.cells import ANY_VALUE, Decision
from csp.local.evaluator import Evaluator
from csp.local.network import Network

NOTHING: Final[i64] = ANY_VALUE  # the value of a row of Booleans that are all false


class Selector:
    def __init__(self, variables: list[FlatVar]) -> None:
        self.variables: Final = variables

    def attach(self, network: Network) -> None:
        raise NotImplementedError

    def allows(self, value: i64) -> bool:
        raise NotImplementedError

    def value(self) -> i64:
        raise NotImplementedError

    def change(self, evaluator: Evaluator, old: i64, new: i64) -> None:
        """From the value that it has to one that it allows."""
        raise NotImplementedError

    def reset(self, evaluator: Evaluator, new: i64) -> None:
        """Like `change`, from any state."""
        self.change(evaluator, NOTHING, new)


@final
class Integer(Selector):
    """A constant, or a view of a decision."""

    def __init__(self, x: FlatVar) -> None:
        super().__init__([] if x.is_fixed() else [x])
        self.scale: Final[i64] = 1 if x.is_fixed() else x.scale
        self.offset: Final[i64] = x.least() if x.is_fixed() else x.offset
        self.decision = Decision(0, 0, [])

    @override
    def attach(self, network: Network) -> None:
        for x in self.variables:
            self.decision = network.decision(x)

    @override
    def allows(self, value: i64) -> bool:
        shifted = value - self.offset
        if self.scale == 1:
            return self.decision.contains(shifted)
        return not shifted % self.scale and self.decision.contains(shifted // self.scale)

    @override
    def value(self) -> i64:
        return self.scale * self.decision.value + self.offset

    @override
    def change(self, evaluator: Evaluator, old: i64, new: i64) -> None:
        shifted = new - self.offset
        evaluator.assign(self.decision, shifted if self.scale == 1 else shifted // self.scale)


@final
class OneHot(Selector):
    """A Boolean for each value. A value in `silent` is allowed too, and makes none of them true."""

    def __init__(self, roots: dict[int, FlatVar], silent: set[int]) -> None:
        super().__init__(list(roots.values()))
        self.roots: Final = roots
        self.silent: Final = silent
        self.decisions: Final[dict[int, Decision]] = {}

    @override
    def attach(self, network: Network) -> None:
        for value, x in self.roots.items():
            self.decisions[value] = network.decision(x)

    @override
    def allows(self, value: i64) -> bool:
        return value in self.decisions or value in self.silent

    @override
    def value(self) -> i64:
        for value, decision in self.decisions.items():
            if decision.value:
                return value
        return NOTHING

    @override
    def change(self, evaluator: Evaluator, old: i64, new: i64) -> None:
        evaluator.work += 4
        if (decision := self.decisions.get(old)) is not None:
            evaluator.assign(decision, 0)
        if (decision := self.decisions.get(new)) is not None:
            evaluator.assign(decision, 1)

    @override
    def reset(self, evaluator: Evaluator, new: i64) -> None:
        for value, decision in self.decisions.items():
            evaluator.assign(decision, i64(value == new))
        evaluator.work += len(self.decisions)


def attach_all(selectors: list[Selector], network: Network) -> dict[Decision, int]:
    """Returns the place in the list of each decision."""
    places: dict[Decision, int] = {}
    for place, selector in enumerate(selectors):
        selector.attach(network)
        for x in selector.variables:
            places[network.decision(x)] = place
    return places
