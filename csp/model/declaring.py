"""The ways to declare a model's variables."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Hashable, Iterable, KeysView, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from csp._collector import collector_paused
from csp.build.rules import DeclaredRule, Rule
from csp.engine.domain import Domain
from csp.engine.errors import ModelError
from csp.expressions.expression import Expression
from csp.expressions.limits import MOST_ITEMS, limited, too_many
from csp.expressions.nesting import flatten, is_pandas
from csp.expressions.values import ValueSet, is_data_frame, plain, whole
from csp.expressions.variables import Var
from csp.model.names import key_text

if TYPE_CHECKING:
    from csp.arrays.var_array import VarArray
    from csp.constraints.calendars import Calendar
    from csp.expressions.constraint import Constraint
    from csp.expressions.sets import SetVar
    from csp.expressions.tasks import Task

Values = Iterable[Hashable] | Domain
Shape = int | Sequence[int]
Key = TypeVar("Key", bound=Hashable)
BOOLEAN = ValueSet([False, True])


class Declaring:
    """The part of a `Model` that makes its variables, and keeps them and its rules in order."""

    def __init__(self) -> None:
        self._variables: list[Var] = []
        self._rules: list[Rule] = []

    def var(self, values: Values, name: str | None = None) -> Var:
        """A variable over a range, any iterable of hashable values, or a `Domain`."""
        return self._new(ValueSet(values), name)

    def bool_var(self, name: str | None = None) -> Var:
        """A variable that is False or True. It is a constraint too, and 0 or 1 in arithmetic."""
        return self._new(BOOLEAN, name)

    @overload
    def vars(
        self, shape: int | tuple[int], values: Values, name: str | None = None
    ) -> list[Var]: ...
    @overload
    def vars(
        self, shape: tuple[int, int], values: Values, name: str | None = None
    ) -> list[list[Var]]: ...
    @overload
    def vars(
        self, shape: tuple[int, int, int], values: Values, name: str | None = None
    ) -> list[list[list[Var]]]: ...
    @overload
    def vars(self, shape: Sequence[int], values: Values, name: str | None = None) -> list[Any]: ...
    def vars(self, shape: Any, values: Values, name: str | None = None) -> list[Any]:
        """A list of `shape` variables over the same values; nested for a shape like (9, 9)."""
        sizes = _sizes(shape)
        nested: list[Any] = self._block(sizes, ValueSet(values), name)
        for axis in range(len(sizes) - 1, 0, -1):
            width = sizes[axis]
            nested = [nested[i * width : (i + 1) * width] for i in range(math.prod(sizes[:axis]))]
        return nested

    def array(self, shape: Shape, values: Values, name: str | None = None) -> VarArray:
        """A NumPy array of variables over the same values. Comparing it gives constraints."""
        return self._array(_sizes(shape), ValueSet(values), name)

    def bool_array(self, shape: Shape, name: str | None = None) -> VarArray:
        """A NumPy array of variables that are False or True."""
        return self._array(_sizes(shape), BOOLEAN, name)

    def var_dict(
        self, keys: Iterable[Key], values: Values, name: str | None = None
    ) -> dict[Key, Var]:
        """A dictionary with a variable for each key, all over the same values.

        Without a `name`, each prints as its key. A pandas `Series` gives its labels, or its values
        if it has only row numbers.
        """
        listed, domain = _keys(keys), ValueSet(values)
        _check_name(name)
        made = {}
        for key in listed:
            text = key_text(key)
            made[key] = self._new(domain, name and f"{name}[{text}]")
            made[key].key = text
        return made

    def set_var(self, universe: Iterable[Hashable], name: str | None = None) -> SetVar:
        """A variable whose value is any subset of `universe`."""
        from csp.expressions.sets import SetVar

        members = ValueSet(universe).members
        if isinstance(members, Domain):
            raise TypeError("the universe of a set must be listed, so it cannot be a Domain")
        listed = limited(members, "members in the universe of a set")
        return SetVar({v: self.bool_var(name and f"{name}[{v!r}]") for v in listed}, name)

    def task(
        self,
        starts: Values,
        duration: Any = None,
        name: str | None = None,
        *,
        optional: bool = False,
        calendar: Calendar | Iterable[Calendar] | None = None,
        pauses: bool = False,
        options: Any = None,
    ) -> Task:
        """A task that begins at one of `starts`. `duration` is a number, an expression or a range.

        An optional task has a Boolean, `task.present`. While present, it keeps out of the closed
        periods of its `calendar`, or of several. If it `pauses`, it may stop for them instead:
        `duration` is then its `.work`, and its `.duration` and `.end` include the pauses.

        With `options` in place of a duration, it is the `alternative` of those optional tasks, and
        lasts as long as the one that is chosen.
        """
        from csp.expressions.tasks import Task

        if (duration is None) == (options is None) or (pauses and options is not None):
            raise TypeError(
                "a task takes either a duration or options=, which have their own durations and "
                "pauses"
            )
        if options is not None:
            from csp.constraints.alternative import ChosenDuration, alternative, options_of

            duration = ChosenDuration(ways := options_of(options), name)
            task = self.task(starts, duration, name, optional=optional, calendar=calendar)
            self._rules.append(DeclaredRule(name and f"{name}.options", alternative(task, ways)))
            return task
        if calendar is not None or pauses:
            from csp.constraints import calendars

            calendar = calendars.as_calendar([] if calendar is None else calendar)
        start = self.var(starts, name and f"{name}.start")
        if isinstance(duration, Iterable | Domain):
            duration = self.var(duration, name and f"{name}.{'work' if pauses else 'duration'}")
        present = self.bool_var(name and f"{name}.present") if optional else True
        if calendar is None:
            return Task(start, duration, name, present=present)
        if pauses:
            task = calendars.PausingTask(start, duration, name, present, calendar)
            rule: Constraint = calendars.StartsInOpenTime(task, calendar)
        else:
            rule = calendar.allows(task := Task(start, duration, name, present=present))
        self._rules.append(DeclaredRule(name and f"{name}.calendar", rule))
        return task

    def _new(self, domain: ValueSet, name: str | None) -> Var:
        _check_name(name)
        self._variables.append(Var(domain, name, len(self._variables)))
        return self._variables[-1]

    @collector_paused()
    def _block(self, sizes: tuple[int, ...], domain: ValueSet, name: str | None) -> list[Var]:
        """The variables for a shape, row by row."""
        _check_name(name)
        names = [name] * (1 if name else math.prod(sizes))
        for size in sizes if name else ():
            suffixes = [f"[{i}]" for i in range(size)]
            names = [f"{prefix}{suffix}" for prefix in names for suffix in suffixes]
        made = [Var(domain, each, place) for place, each in enumerate(names, len(self._variables))]
        self._variables += made
        return made

    def _array(self, sizes: tuple[int, ...], domain: ValueSet, name: str | None) -> VarArray:
        from csp.arrays.grids import packed
        from csp.arrays.var_array import VarArray

        return packed(self._block(sizes, domain, name), sizes).view(VarArray)


def _check_name(name: object) -> None:
    if name is not None and not isinstance(name, str):
        raise TypeError(f"a name is a string, not {name!r}; a domain is one argument")


def _sizes(shape: Any) -> tuple[int, ...]:
    parts = shape if isinstance(shape, tuple | list) else [shape]
    if any(isinstance(part, range | str | set | frozenset | KeysView | Mapping) for part in parts):
        raise TypeError(
            f"a shape is a number or a tuple of numbers, not {reprlib.repr(shape)}; for a variable "
            "for each key, write `model.var_dict(keys, values)`"
        )
    if not (sizes := tuple(whole(size, "a shape's size", least=0) for size in flatten(shape))):
        raise ValueError("a shape needs at least one size")
    counts_from_0 = len(sizes) > 1 and sizes == tuple(range(len(sizes)))
    counts_from_1 = len(sizes) > 2 and sizes == tuple(range(1, len(sizes) + 1))
    if not isinstance(shape, tuple) and (counts_from_0 or counts_from_1):
        raise TypeError(
            f"the shape {reprlib.repr(shape)} looks like keys; for a variable for each, write "
            "`model.var_dict(keys, values)`. If it is a shape, pass it as a tuple"
        )
    if math.prod(size or 1 for size in sizes) > MOST_ITEMS:
        raise too_many(f"variables in the shape {reprlib.repr(shape)}")
    return sizes


def _keys(given: Any) -> list[Any]:
    if is_data_frame(given):
        raise TypeError("for keys, pass a DataFrame's `.index`, a column, or `.stack().index`")
    if is_pandas(given) and not _has_row_numbers(given):
        given = given.index
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"var_dict takes a collection of keys, not {given!r}")
    if isinstance(given, set | frozenset):
        given = sorted(given, key=repr)  # a set's own order differs from run to run
    keys: dict[Hashable, None] = {}
    for key in map(plain, list(limited(given, "keys"))):
        if isinstance(key, Expression) or not isinstance(key, Hashable):
            raise TypeError(f"a key is a hashable constant, such as a tuple, not {key!r}")
        if key in keys:
            raise ModelError(f"var_dict has the key {key!r} twice")
        keys[key] = None
    return list(keys)


def _has_row_numbers(series: Any) -> bool:
    return series.index.name is None and series.index.dtype.kind == "i"
