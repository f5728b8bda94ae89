"""Checks that each un-choose restores what its choose changed."""

import reprlib
from collections.abc import Iterable
from typing import Any

import csp
from csp._override import override
from csp.study.snapshots import MISSING, Snapshot, take_snapshot
from csp.study.trace import is_builtin, named_propagators


class AuditError(AssertionError):
    """Something differs after an un-choose from what it was before the choose."""

    def __init__(self, owner: str, attribute: str, choice: str, difference: str) -> None:
        super().__init__(owner, attribute, choice, difference)
        self.owner, self.attribute = owner, attribute
        self.choice, self.difference = choice, difference

    @override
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

    @override
    def __repr__(self) -> str:
        return f"{self.choices:,} choices made {self.made:,} changes; {self.undone:,} were undone"

    @override
    def on_start(self, view: csp.View) -> None:
        self._view = view
        self._propagators = [
            (name, each)
            for name, each in named_propagators(view)
            if not is_builtin(each) or view.cells(each)
        ]
        self._open: list[tuple[Snapshot, list[tuple[str, str]]]] = []
        self._has_raised = False

    @override
    def on_choose(self, choice: csp.Choice) -> None:
        self.choices += 1
        self._open.append((self._snapshot(), []))

    @override
    def on_explore(self, choice: csp.Choice) -> None:
        before, changed = self._open[-1]
        changed += _differing(before, self._snapshot())
        self.made += len(changed)

    @override
    def on_fail(self, choice: csp.Choice, cause: csp.Cause) -> None:
        self.on_explore(choice)

    @override
    def on_unchoose(self, choice: csp.Choice) -> None:
        if len(self._open) < choice.depth:  # an exception interrupted `on_choose`
            return
        (before, changed), after = self._open.pop(), self._snapshot()
        unrestored = _differing(before, after)
        self.undone += len(set(changed).difference(unrestored))
        if unrestored and not self._has_raised:
            # The error un-chooses every open choice. Those differ too, but one report is enough.
            self._has_raised = True
            key = unrestored[0]
            difference = _describe(before.get(key, MISSING), after.get(key, MISSING))
            raise AuditError(*key, str(choice), difference)

    def _snapshot(self) -> Snapshot:
        return take_snapshot(self._view, self._propagators, self.ignore)


def _differing(before: Snapshot, after: Snapshot) -> list[tuple[str, str]]:
    return [key for key in before | after if before.get(key, MISSING) != after.get(key, MISSING)]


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
