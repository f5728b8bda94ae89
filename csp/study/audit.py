"""Checks that each un-choose restores what its choose changed."""

from __future__ import annotations

import reprlib
from collections import deque
from collections.abc import Iterable, Mapping, Set
from types import ModuleType
from typing import Any

import csp
from csp.study.trace import LISTED_VALUES, is_builtin, named_propagators

Snapshot = dict[tuple[str, str], Any]  # by owner and attribute
MISSING = "<not set>"


class AuditError(AssertionError):
    """Something differs after an un-choose from what it was before the choose."""

    def __init__(self, owner: str, attribute: str, choice: str, difference: str) -> None:
        super().__init__(owner, attribute, choice, difference)
        self.owner, self.attribute = owner, attribute
        self.choice, self.difference = choice, difference

    def __str__(self) -> str:
        return (
            f"{self.owner}.{self.attribute} was not restored by un-choosing {self.choice}: "
            f"{self.difference}"
        )


class Audit(csp.Hooks):
    """Compares the domains, the cells and the attributes of users' propagators after each
    un-choose with what they were before the choose, and raises `AuditError` if they differ.

    `made` counts the domains, cells and attributes that choices changed, and `undone` those that
    came back. `ignore` names attributes that may differ, such as a count of calls.
    """

    def __init__(self, *, ignore: Iterable[str] = ()) -> None:
        self.ignore = frozenset([ignore] if isinstance(ignore, str) else ignore)
        self.choices = self.made = self.undone = 0

    def __repr__(self) -> str:
        return f"{self.choices:,} choices made {self.made:,} changes; {self.undone:,} were undone"

    def on_start(self, view: csp.View) -> None:
        self._view = view
        self._propagators = [
            (name, each)
            for name, each in named_propagators(view)
            if not is_builtin(each) or view.cells(each)
        ]
        self._open: list[tuple[Snapshot, list[tuple[str, str]]]] = []
        self._has_raised = False

    def on_choose(self, choice: csp.Choice) -> None:
        self.choices += 1
        self._open.append((self._snapshot(), []))

    def on_explore(self, choice: csp.Choice) -> None:
        before, changed = self._open[-1]
        changed += _differing(before, self._snapshot())
        self.made += len(changed)

    def on_fail(self, choice: csp.Choice, cause: csp.Cause) -> None:
        self.on_explore(choice)

    def on_unchoose(self, choice: csp.Choice) -> None:
        if len(self._open) < choice.depth:  # the snapshot was interrupted
            return
        (before, changed), after = self._open.pop(), self._snapshot()
        unrestored = _differing(before, after)
        self.undone += len(set(changed).difference(unrestored))
        if unrestored and not self._has_raised:
            self._has_raised = True  # the choices that are closed on the way out differ too
            key = unrestored[0]
            difference = _describe(before.get(key, MISSING), after.get(key, MISSING))
            raise AuditError(*key, str(choice), difference)

    def _snapshot(self) -> Snapshot:
        view = self._view
        snapshot: Snapshot = {}
        for owner, propagator in self._propagators:
            state = view.cells(propagator) if is_builtin(propagator) else _attributes(propagator)
            for name, value in state.items():
                if name not in self.ignore and f"{owner}.{name}" not in self.ignore:
                    snapshot[owner, name] = _frozen(value, ())
        for place, x in enumerate(view.variables):
            name = f"{x}#{place}" if (repr(x), "domain") in snapshot else repr(x)
            if view.size(x) <= LISTED_VALUES:
                snapshot[name, "domain"] = frozenset(view.values(x))
            else:
                snapshot[name, "domain"] = (view.min(x), view.max(x), view.size(x))
        return snapshot


def _differing(before: Snapshot, after: Snapshot) -> list[tuple[str, str]]:
    return [key for key in before | after if before.get(key, MISSING) != after.get(key, MISSING)]


def _attributes(thing: object) -> dict[str, Any]:
    names = [*getattr(thing, "__mypyc_attrs__", ()), *getattr(thing, "__dict__", ())]
    for kind in type(thing).__mro__:
        slots = vars(kind).get("__slots__", ())
        names += [slots] if isinstance(slots, str) else slots
    return {name: getattr(thing, name, MISSING) for name in names if not name.startswith("__")}


def _frozen(value: Any, within: tuple[int, ...]) -> Any:
    """A copy that later changes cannot reach, and that compares by content."""
    if value is None or isinstance(value, int | str | bytes):
        return value
    if isinstance(value, float):
        return value if value == value else "nan"
    if isinstance(value, csp.Cell):
        return value.value
    if isinstance(value, csp.ReversibleSet):
        return frozenset(value.members())
    if id(value) in within or is_builtin(value) or isinstance(value, type | ModuleType):
        return f"<{type(value).__name__} at {id(value):#x}>"  # domains are compared apart
    within = (*within, id(value))
    if isinstance(value, Set):
        return frozenset(value)
    if isinstance(value, Mapping):
        # Reading a defaultdict adds a key, and counting down leaves one: neither is a change.
        blank = getattr(value, "default_factory", None) or (
            int if hasattr(value, "total") else None
        )
        items = ((key, _frozen(item, within)) for key, item in value.items())
        return {k: item for k, item in items if blank is None or item != _frozen(blank(), within)}
    if hasattr(value, "tolist"):
        return _frozen(value.tolist(), within)
    if isinstance(value, list | tuple | deque | bytearray):
        return [_frozen(item, within) for item in value]
    return {name: _frozen(item, within) for name, item in _attributes(value).items()} or (
        value if type(value).__eq__ is not object.__eq__ else type(value).__name__
    )


def _describe(before: Any, after: Any) -> str:
    if isinstance(before, frozenset) and isinstance(after, frozenset):
        changes = (("still holds", after - before), ("has lost", before - after))
        return " and ".join(f"it {verb} {reprlib.repr(set(s))}" for verb, s in changes if s)
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        before, after = dict(enumerate(before)), dict(enumerate(after))
    if isinstance(before, dict) and isinstance(after, dict):
        key = _differing(before, after)[0]
        return f"at {key!r}, {_describe(before.get(key, MISSING), after.get(key, MISSING))}"
    return f"it was {reprlib.repr(before)} and is now {reprlib.repr(after)}"
