"""What a search gives back."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, overload

from csp._override import override
from csp.build.rules import Rule, SoftRule
from csp.engine.errors import ModelError
from csp.expressions.codes import Codes
from csp.expressions.constraint import Constraint
from csp.expressions.expression import Expression, Undefined
from csp.expressions.limits import DepthLimit
from csp.expressions.nesting import is_nested, is_var_array
from csp.expressions.sums import FractionalSum
from csp.expressions.truths import Truth
from csp.expressions.values import abridged, is_data_frame
from csp.expressions.variables import Var
from csp.solve.gaps import gap_between

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from csp.arrays.var_array import VarArray
    from csp.expressions.sets import SetVar
    from csp.expressions.tasks import Interval, Task

Label = TypeVar("Label")
Cell = TypeVar("Cell", bound=Expression)


class Status(Enum):
    SATISFIED = "satisfied"  # there is a solution; with an objective, it is not proved the best
    OPTIMAL = "optimal"
    UNSATISFIABLE = "unsatisfiable"
    UNKNOWN = "unknown"  # time ran out, or the search was stopped, before any solution


class Statistics(NamedTuple):
    choices: int = 0
    failures: int = 0
    solutions: int = 0
    propagations: int = 0
    restarts: int = 0
    max_depth: int = 0
    seconds: float = 0.0
    learned: int = 0  # nogoods

    def plus(self, other: "Statistics") -> "Statistics":
        """Those of two searches together."""
        deepest = max(self.max_depth, other.max_depth)
        return Statistics(*map(operator.add, self, other))._replace(max_depth=deepest)

    def since(self, earlier: "Statistics") -> "Statistics":
        """What one search has done since it had those."""
        return Statistics(*map(operator.sub, self, earlier))._replace(max_depth=self.max_depth)


class Broken(Truth):
    """Stands for a broken soft constraint in a pickle, which may not hold a user's code."""

    def __init__(self, text: str) -> None:
        super().__init__(False)
        self.text = text

    @override
    def _text(self) -> str:
        return self.text


class Solution:
    """`solution[x]` is the value of a variable or expression, or of each one in a collection."""

    __slots__ = ("_assignment", "_broken", "_codes", "bound", "objective", "seconds")

    def __init__(self, codes: Codes, assignment: tuple[int, ...]) -> None:
        self.objective: Any = None  # unless the search was optimising
        self.bound: Any = None  # what had been proved when `solve` found it
        self.seconds: float | None = None  # from the call of `solve` until then
        self._codes = codes
        self._assignment = assignment
        self._broken: Sequence[SoftRule] = ()  # only where pickling has dropped the soft rules

    @override
    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        state = {name: getattr(self, name) for name in self.__slots__}
        if self._codes.soft_holds_code:
            state["_broken"] = [
                SoftRule(rule.weight, Broken(str(rule.constraint)), rule.name, rule.priority)
                for rule in self.broken
            ]
        return None, state

    def keys(self) -> list[Var]:
        """All the model's variables. So `dict(solution)` gives their values."""
        return list(self._codes.variables)

    def items(self) -> list[tuple[Var, Any]]:
        return list(zip(self._codes.variables, self.values, strict=True))

    @property
    def gap(self) -> float | None:
        """As `Result.gap`, at the time when it was found."""
        return gap_between(self.objective, self.bound)

    @property
    def values(self) -> tuple[Any, ...]:
        """The values of all the model's variables, in the order in which those were made."""
        codes = self._codes
        if codes.all_plain:
            return self._assignment
        return tuple(map(codes.decode, self._assignment, codes.variables))

    @property
    def broken(self) -> list[SoftRule]:
        """The soft constraints that it breaks, in the order in which they were given."""
        if self._codes.soft is None:
            return list(self._broken)
        return [rule for rule in self._codes.soft if not self[rule.constraint]]

    @overload
    def __getitem__(self, key: Constraint) -> bool: ...
    @overload
    def __getitem__(self, key: "Task") -> "Interval | None": ...
    @overload
    def __getitem__(self, key: "SetVar") -> frozenset[Any]: ...
    @overload
    def __getitem__(self, key: "VarArray") -> "NDArray[Any]": ...
    @overload
    def __getitem__(self, key: list[Constraint]) -> list[bool]: ...
    @overload
    def __getitem__(self, key: list[list[list[Cell]]]) -> list[list[list[Any]]]: ...
    @overload
    def __getitem__(self, key: list[list[Cell]]) -> list[list[Any]]: ...
    @overload
    def __getitem__(self, key: list[Any]) -> list[Any]: ...
    @overload
    def __getitem__(self, key: tuple[Any, ...]) -> tuple[Any, ...]: ...
    @overload
    def __getitem__(self, key: Mapping[Label, Any]) -> dict[Label, Any]: ...
    @overload
    def __getitem__(self, key: object) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Expression):
            try:
                value = key._evaluate(self._value_of, self._codes.memory_for(self._assignment))
            except Undefined:
                raise ModelError(f"{key} is undefined in this solution") from None
            if isinstance(key, FractionalSum):
                from csp.expressions.rationals import presented

                return presented(value, key.kind)
            return value
        if isinstance(key, str):
            raise TypeError(f"a solution is indexed by variables, not by names such as {key!r}")
        with DepthLimit():
            return self._each(key)

    def _each(self, key: Any) -> Any:
        if isinstance(key, Expression):
            return self[key]
        if isinstance(key, Mapping):
            return {name: self._each(item) for name, item in key.items()}
        if isinstance(key, tuple) and is_nested(key):
            return tuple(map(self._each, key))
        if is_var_array(key):
            return key._evaluated(self._each)
        if is_data_frame(key):
            return key.map(self._each)
        return [self._each(item) for item in key] if is_nested(key) else key

    def _value_of(self, variable: Var) -> Any:
        codes = self._codes
        return codes.decode(self._assignment[variable.place_in(codes.variables)], variable)

    __iter__ = None  # or Python would iterate by asking for solution[0], solution[1], ...

    @override
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Solution) and self.values == other.values

    @override
    def __hash__(self) -> int:
        return hash(self.values)

    @override
    def __repr__(self) -> str:
        return f"Solution({abridged([f'{x}={value!r}' for x, value in self.items()], limit=40)})"


class Solutions(list[Solution]):
    """The list that `Model.best` and `Model.pareto` give. Unless it `is_proved`, the search was
    cut short: these are solutions, but better or further ones may exist."""

    def __init__(self, solutions: Iterable[Solution] = (), is_proved: bool = False) -> None:
        super().__init__(solutions)
        self.is_proved = is_proved

    @override
    def __repr__(self) -> str:
        return super().__repr__() + ("" if self.is_proved else " (not proved)")


class Conflict(list[Rule]):
    """A list of rules that cannot all hold. If it `is_minimal`, all but any one of them can.
    Otherwise time ran out before that was proved."""

    def __init__(self, rules: Iterable[Rule] = (), is_minimal: bool = True) -> None:
        super().__init__(rules)
        self.is_minimal = is_minimal

    @override
    def __repr__(self) -> str:
        return super().__repr__() + ("" if self.is_minimal else " (may not be minimal)")


class Result(NamedTuple):
    """The outcome of `Model.solve`. Without a solution, `solution` and `objective` are None."""

    status: Status
    solution: Solution | None
    objective: Any
    stats: Statistics
    bound: Any = None  # no solution has a better objective; None if nothing of the kind is proved

    @property
    def gap(self) -> float | None:
        """`|objective - bound| / max(1, |objective|)`, or None without either."""
        return gap_between(self.objective, self.bound)

    def __bool__(self) -> bool:
        return self.solution is not None


if not TYPE_CHECKING:  # mypy knows the type of each field only for a tuple's own `__getitem__`

    def _field(result: Result, key: Any) -> Any:
        if isinstance(key, Expression | str) or is_nested(key):
            raise TypeError("the values are in a result's solution: write `result.solution[x]`")
        return tuple.__getitem__(result, key)

    Result.__getitem__ = _field
