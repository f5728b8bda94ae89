"""What a FlatZinc file says. Its hundred or so builtins come down to three kinds of item."""

from typing import Any, Final, final

from mypy_extensions import i64

from csp.flatzinc.compiled.variables import Variable
from csp.flatzinc.source import Source

ANY: Final[i64] = 0
ALL: Final[i64] = 1
ODD: Final[i64] = 2


class Item:
    """A constraint. It holds if `control` is true, and with `is_reified` only then."""

    def __init__(self) -> None:
        self.position: i64 = 0
        self.control: Variable | None = None
        self.is_reified = False
        self.strength = "auto"


@final
class Comparison(Item):
    """The weighted terms add up to `total`, or do not, or to at most that."""

    def __init__(
        self, weights: list[int], terms: list[Variable], relation: i64, total: int
    ) -> None:
        super().__init__()
        self.weights: Final = weights
        self.terms: Final = terms
        self.relation: Final = relation
        self.total: Final = total


@final
class Logic(Item):
    """ANY, ALL or an ODD number are true, among `positive` and the opposites of `negative`."""

    def __init__(self, quantity: i64, positive: list[Variable], negative: list[Variable]) -> None:
        super().__init__()
        self.quantity: Final = quantity
        self.positive: Final = positive
        self.negative: Final = negative


@final
class Call(Item):
    """A function, whose result is the last argument, or a global constraint."""

    def __init__(self, name: str, arguments: list[Any]) -> None:
        super().__init__()
        self.name: Final = name
        self.arguments: Final = arguments


@final
class Annotation:
    def __init__(self, name: str, arguments: list[object], position: int) -> None:
        self.name: Final = name
        self.arguments: Final = arguments
        self.position: Final = position


@final
class Output:
    """A variable to print, or with `ranges` an array."""

    def __init__(self, name: str, terms: list[Variable], ranges: list[range] | None) -> None:
        self.name: Final = name
        self.terms: Final = terms
        self.ranges: Final = ranges


@final
class Definition:
    """A root with two values, which takes the larger exactly when `subject` relates to `value`."""

    def __init__(self, root: Variable, subject: Variable, relation: i64, value: int) -> None:
        self.root: Final = root
        self.subject: Final = subject
        self.relation: Final = relation
        self.value: Final = value


@final
class Program:
    def __init__(self, source: Source) -> None:
        self.source: Final = source
        self.variables: Final[list[Variable]] = []
        self.items: list[Item] = []
        self.outputs: Final[list[Output]] = []
        self.objective: Variable | None = None
        self.sign = 1  # -1 to maximise
        self.search: Final[list[Annotation]] = []
        self.ignored: Final[dict[str, int]] = {}  # unknown annotations, and where each first stands
        self.constants: Final[dict[int, Variable]] = {}
        self.truths: Final = [Variable("false", 0, 0, True), Variable("true", 1, 1, True)]
        # Unification fills in the rest.
        self.roots: Final[list[Variable]] = []
        self.decisions: Final[list[Variable]] = []
        self.definitions: Final[list[Definition]] = []  # each after those that it rests on
        self.is_impossible = False

    def constant(self, value: int) -> Variable:
        known = self.constants.get(value)
        if known is None:
            known = self.constants[value] = Variable(str(value), value, value, False)
        return known

    def term(self, value: object) -> Variable:
        if isinstance(value, Variable):
            return value
        if isinstance(value, bool):
            return self.truths[int(value)]
        assert isinstance(value, int)
        return self.constant(value)
