"""Judges the changes that calls leave behind.

A leftover matters only if the search goes on afterwards and reads it. So what the search only adds
to, such as a result or a counter, never matters.
"""

from __future__ import annotations

import linecache
from collections.abc import Iterator, Mapping, Set
from itertools import chain, islice
from typing import Any

from csp.study.mirror.calls import Invocation, Line
from csp.study.mirror.changes import Change
from csp.study.mirror.expressions import WHOLE, Place, is_container
from csp.study.mirror.verdict import (
    EndlessSearch,
    LeftBehind,
    LiveResult,
    Question,
    Verdict,
    decorator,
    general_name,
)

MOST_LOOKED_AT = 30  # of the leftovers in one container, when all of it is read
NEEDS_MIRROR = (
    "A change before a recursive call (choose) needs a mirror line after it (un-choose), "
    "on every way out."
)


class Leftovers:
    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict
        self.strict: Set[str] = frozenset()  # the variables that the author says must be restored
        self.by_holder: dict[int, dict[Any, Change]] = {}
        # Until a choice is left, only the reads that name what else was left are worth following.
        self.has_choices = False
        self.words: set[str] = set()
        self.time = 0
        self.went_on_at = 0  # when the search last began a call, or a loop's next choice
        self.fault: LeftBehind | None = None
        self.faulty_line: Line | None = None
        self._around: dict[int, dict[Any, Change]] = {}  # by each container around the holder
        self._results: dict[int, tuple[Change, str, object]] = {}  # by a live container in them
        self._signal: Change | None = None  # what was learnt, and was read last
        self._signal_read_at = 0
        self._seen: list[tuple[Change, str]] = []

    def inherit(self, earlier: Leftovers) -> None:
        """A loop starts the search again, as from each square, with the marks of its last try."""
        self.time = earlier.time
        for change in earlier._all():
            holder, slot, is_attribute = change.place
            is_mark = not (holder is None or slot is WHOLE or is_attribute)
            if is_mark and change.left_at and change.site.is_choice and change.is_left():
                self.suspect(change)
        self.went_on_at = self.tick()

    def _all(self) -> Iterator[Change]:
        return chain(*(slots.values() for slots in self.by_holder.values()))

    def is_strict(self, name: str) -> bool:
        return name in self.strict or name.rpartition(".")[2] in self.strict

    def tick(self) -> int:
        self.time += 1
        return self.time

    def suspect(self, change: Change) -> None:
        """A call makes its next choice with this change in place. It may yet undo both at once."""
        self.has_choices = True
        self.by_holder.setdefault(id(change.place.holder), {}).setdefault(change.place.slot, change)

    def acquit(self, change: Change) -> None:
        slots = self.by_holder.get(id(change.place.holder), {})
        if slots.get(change.place.slot) is change:
            del slots[change.place.slot]

    def leave(self, change: Change) -> None:
        change.left_at = self.tick()
        self.verdict.keep(change.name, "unread")
        self.has_choices |= change.site.is_choice or self.is_strict(change.name)
        self.words.add(change.name.rpartition(".")[2])
        holder, slot, _ = change.place
        slots = self.by_holder.setdefault(id(holder), {})
        earlier = slots.get(slot)
        # The first leftover is the cause of those that follow it.
        if not (earlier and earlier.left_at and earlier.site.is_choice and earlier.is_left()):
            slots[slot] = change
            for outer in change.within:
                self._around.setdefault(id(outer), {})[id(holder), slot] = change
        else:
            earlier.later = change
        if change.read_as and (self.is_strict(change.name) or not change.is_learnt(change.read_as)):
            self._seen.append((change, change.read_as))

    def hold(self, change: Change, live: object, name: str) -> None:
        """A lasting change has stored a container that the search is still working on."""
        self._results.setdefault(id(live), (change, name, live))

    def overwrite(self, change: Change) -> Change | None:
        """Forgets the leftover that a store replaces, and those in a row that it replaces."""
        place = change.place
        if place.slot is not WHOLE:
            self.by_holder.get(id(change.content()), {}).clear()
        slots = self.by_holder.get(id(place.holder), {})
        if place.slot is WHOLE:
            slots.clear()
        return slots.pop(place.slot, None)

    def write(self, place: Place) -> None:
        """The place is about to change."""
        holder = place.holder
        earlier = self.by_holder.get(id(holder), {}).get(place.slot)
        if earlier and not earlier.is_left() and not (earlier.later and earlier.later.is_left()):
            self.acquit(earlier)  # a caller has undone it
        if id(holder) not in self._results or self.fault is not None:
            return
        change, name, _ = self._results.pop(id(holder))
        if change.is_left():
            what = f"{change.name} holds the live {type(holder).__name__} {name}, not a copy of it"
            self._fail(
                LiveResult(change.owner, change.name, change.call, what),
                change,
                "The search goes on to change it, and so changes the result too. "
                "Store a copy, and for a table a copy of each row.",
            )

    def read(self, place: Place, how: str) -> None:
        if change := self.by_holder.get(id(place.holder), {}).get(place.slot):
            self._see(change, how)

    def read_all(self, container: object, how: str) -> None:
        for change in self._inside(container, is_deep=how == "whole"):
            is_resized = change.place.slot is WHOLE or isinstance(container, Set | Mapping)
            if how != "size" or is_resized:
                self._see(change, how)

    def _inside(self, container: object, *, is_deep: bool) -> Iterator[Change]:
        yield from islice(reversed(self.by_holder.get(id(container), {}).values()), MOST_LOOKED_AT)
        around = self._around.get(id(container), {}) if is_deep else {}
        for (holder, slot), change in islice(reversed(around.items()), MOST_LOOKED_AT):
            if self.by_holder[holder].get(slot) is change:
                yield change

    def _see(self, change: Change, how: str) -> None:
        if change.later and not change.is_left():
            change = change.later
        is_strict = self.is_strict(change.name)
        if not change.left_at:
            change.read_as = how if change.read_as in ("", "whole") else change.read_as
        elif not is_strict and change.is_learnt(how):
            self.verdict.keep(change.name, "learnt")
            self._signal, self._signal_read_at = change, self.tick()
        elif self.went_on_at > change.left_at:
            was_asked = general_name(change.name) in self.verdict.questions
            is_new = not was_asked or change.is_clearly_a_choice(how)
            if (is_strict or is_new) and len(self._seen) < MOST_LOOKED_AT and change.is_left():
                self._seen.append((change, how))

    def judge(self) -> None:
        """Decides about the leftovers that were read since the last call or return."""
        for change, how in self._seen:
            is_slip = change.is_clearly_a_choice(how) and not self._may_be_stopping(change)
            if is_slip or self.is_strict(change.name):
                self.accuse(change)
            else:
                self.ask(change, f"{change.call} leaves it so, and the search reads it again")
        self._seen.clear()

    def finish(self, *, has_succeeded: bool) -> None:
        """Asks about choices of failed calls that nothing read, but that spoil a kept solution."""
        for change in self._all():
            site = change.site
            is_stale = site.is_choice and 0 < change.left_at < self.went_on_at and change.is_left()
            if not is_stale or self.verdict.lasting.get(change.name) != "unread":
                continue
            is_result = site.write.how == "augment" or change.adds_a_result()
            if has_succeeded and change.returned_nothing:
                if self.is_strict(change.name):
                    self.accuse(change, "It was still there when the search found its solution.")
                elif not is_result:
                    self.ask(change, f"and {change.call} fails without undoing that")
            elif site.write.how == "store" and not (is_result or site.is_overwritten):
                self.verdict.keep(change.name, "untested")

    def blame_endless(self, name: str, grown: object, call: Invocation) -> None:
        """The recursion never ended. A choice that was left in a growing list is the cause."""
        if (change := self.by_holder.get(id(grown), {}).get(WHOLE)) and change.site.is_choice:
            what = f"{name} kept growing, and the recursion never ended"
            fault = EndlessSearch(call.function.__name__, name, call.label, what)
            self._fail(fault, change, NEEDS_MIRROR)

    def _may_be_stopping(self, change: Change) -> bool:
        """Whether the mirror line may have been skipped on purpose, as by `if not done`."""
        if self._signal is None or self._signal_read_at < change.time:
            return False
        return change.site.is_undone or self._signal.new is True

    def accuse(self, change: Change, then: str = "The search went on, and read it.") -> None:
        advice = f"{then} {NEEDS_MIRROR}"
        if not self.is_strict(change.name):
            advice += f"\nIf the change is meant to stay, write {decorator('ignore', change.name)}."
        fault = LeftBehind(change.owner, change.name, change.call, change.difference)
        self._fail(fault, change, advice)

    def ask(self, change: Change, then: str) -> None:
        line = change.site.write.line
        finding = f"Line {line} changes it, {then}."
        name = general_name(change.name)
        self.verdict.questions.setdefault(name, Question(name, line, finding))

    def _fail(self, fault: LeftBehind, change: Change, advice: str) -> None:
        fault.line = change.site.write.line
        text = linecache.getline(change.site.code.co_filename, fault.line).strip()
        quoted = f": {text}" if text else "."
        fault.advice = f"\nThe change was made at line {fault.line}{quoted}\n{advice}"
        if self.fault is None:
            self.fault, self.faulty_line = fault, (change.site.code, fault.line)


def containers(value: Any, depth: int = 3) -> Iterator[list[Any]]:
    """The way to each container in a value, outermost first. Long ones are only sampled."""
    if is_container(value) or isinstance(value, tuple):
        yield [value]
        if depth and isinstance(value, list | tuple | dict):
            for item in islice(value.values() if isinstance(value, dict) else value, 200):
                if not isinstance(item, int | str):
                    yield from ([value, *way] for way in containers(item, depth - 1))
