"""What the constraints of a store are, beyond their propagators.

Branching, neighbourhoods and the relaxation read these records, and never look at the class of a
propagator. Every solution satisfies what a record says, but no record enforces anything.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Final, TypeVar, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Atom
from csp.engine.intvar import IntVar
from csp.engine.shifted import Shifted

if TYPE_CHECKING:
    from csp.search.strategy import Strategy

NO_GAIN: Final = -(1 << 61)  # the gain of an arc that says nothing about a dimension


class Record:
    """A constraint yields records beside its propagators. Under a condition they are dropped."""


R = TypeVar("R", bound=Record)


@final
class Precedence(Record):
    """While the condition holds, `first + gap <= second`; or with `is_exact`, they are equal."""

    def __init__(
        self, condition: Atom, first: IntVar, gap: int, second: IntVar, is_exact: bool = False
    ) -> None:
        self.condition: Final = condition
        self.first: Final = first
        self.gap: Final = gap
        self.second: Final = second
        self.is_exact: Final = is_exact


@final
class Alternatives(Record):
    """One of some precedences holds, or one of the `escapes`, such as that a task is absent."""

    def __init__(self, precedences: list[Precedence], escapes: list[Atom]) -> None:
        self.precedences: Final = precedences
        self.escapes: Final = escapes

    def relied_on(self, solution: list[int]) -> Precedence | None:
        """The precedence that holds in a solution, unless an escape does."""
        if any(atom.accepts(solution[atom.var.index]) for atom in self.escapes):
            return None
        for each in self.precedences:
            if each.condition.accepts(solution[each.condition.var.index]):
                return each
        return None


@final
class Dimension:
    """A load or a time along a tour. Taking an arc raises the level by at least `gain(tail, head)`.
    A node without a level, such as the depot, counts as being at 0."""

    def __init__(self, levels: dict[int, IntVar], gain: Callable[[int, int], int]) -> None:
        self.levels: Final = levels
        self.gain: Final = gain


@final
class Tour(Record):
    """The successors form `vehicles` routes through a depot, or if that is -1, one circuit."""

    def __init__(self, successors: list[Shifted], depot: int, vehicles: Shifted | None) -> None:
        self.successors: Final = successors
        self.depot: Final = depot
        self.vehicles: Final = vehicles
        self.dimensions: Final[list[Dimension]] = []


class Task:
    """While it is present, it takes `demand` of a resource from its start up to its end."""

    def __init__(
        self, start: Shifted, duration: IntVar, end: Shifted, present: Atom, demand: IntVar
    ) -> None:
        self.start: Final = start
        self.duration: Final = duration
        self.end: Final = end
        self.present: Final = present
        self.demand: Final = demand


@final
class Resource(Record):
    """At no time do the tasks take more than the capacity."""

    def __init__(self, tasks: Sequence[Task], capacity: IntVar) -> None:
        self.tasks: Final = tasks
        self.capacity: Final = capacity


@final
class Lookup(Record):
    """`result` is the constant that an array has at `index`, such as the cost of a choice."""

    def __init__(self, index: IntVar, ranking: vec[i64], result: IntVar) -> None:
        self.index: Final = index
        self.ranking: Final = ranking  # the values of the index, from the smallest result up
        self.result: Final = result


@final
class Count(Record):
    """Exactly `total` of the atoms are true."""

    def __init__(self, atoms: list[Atom], total: IntVar) -> None:
        self.atoms: Final = atoms
        self.total: Final = total


@final
class Parameters(Record):
    """The `variables` may be chosen freely, and some equations then give all their others a value.
    In a solution, the values of the variables in `fixed_by` fix theirs."""

    def __init__(self, variables: list[IntVar], fixed_by: list[IntVar]) -> None:
        self.variables: Final = variables
        self.fixed_by: Final = fixed_by


@final
class Ordering:
    """A Boolean to branch on: when true, it puts the task that starts at `first` first."""

    def __init__(self, decision: IntVar, first: IntVar, second: IntVar) -> None:
        self.decision: Final = decision
        self.first: Final = first
        self.second: Final = second


@final
class Structure:
    """The records of one store, and the roles of its variables. Lowering fills it in."""

    def __init__(self) -> None:
        self.records: Final[dict[type, list[Any]]] = {}
        self.decisions: Final[list[IntVar]] = []  # the modeller's own, if open and not a copy
        self.objective: IntVar | None = None  # to minimise
        self.objective_terms: Final[list[IntVar]] = []  # each with its cheaper end as its phase
        self.part_costs: list[IntVar] = []  # of the components that only the objective connects
        self.starts: Final[set[IntVar]] = set()  # of tasks; the search tries them early
        self.start_of: Final[dict[IntVar, IntVar]] = {}  # a task's start, by its presence
        self.orderings: Final[list[Ordering]] = []
        # A FlatZinc model's search annotation, if the search is free to differ from it:
        self.annotation: Strategy | None = None
        self.annotated: Final[list[list[IntVar]]] = []  # the variables of each of its stages
        # Makes the member that searches the flat program, given the hints, if that was kept.
        self.local_search: Callable[[Any, list[Atom]], Any] | None = None

    def add(self, record: Record) -> None:
        self.records.setdefault(type(record), []).append(record)

    def of(self, kind: type[R]) -> list[R]:
        """The records of one kind, oldest first."""
        return self.records.get(kind, [])
