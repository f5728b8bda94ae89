"""Follows a search instruction by instruction, and tells `Leftovers` what it reads and writes."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from csp.study.mirror.accesses import MEMBER_METHODS, Read, Write, accesses
from csp.study.mirror.changes import Change
from csp.study.mirror.differences import same
from csp.study.mirror.expressions import WHOLE, Place, UnknownError, is_array, is_container
from csp.study.mirror.leftovers import Leftovers
from csp.study.mirror.reach import is_library
from csp.study.mirror.sites import Site

# An expression has no value here, or the instruction is about to fail in the program itself.
NO_VALUE = (UnknownError, LookupError, TypeError, ValueError, ArithmeticError, AttributeError)


class Journal:
    """What one call has written, with its helpers but without its recursive calls."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.frame: FrameType | None = None
        self.changes: dict[tuple[int, Any], Change] = {}
        self.own: dict[str, Change] = {}  # its local variables that it has updated
        self.drifting: dict[str, Change] = {}  # those that one choice leaves to the next
        self.recent: list[tuple[Site, int]] = []  # since its last call, with the frame's offset
        self.slots: dict[Site, tuple[int, Any]] = {}  # where each statement wrote last
        self.called_at = 0  # the time of its last recursive call
        self.passed: set[str] = set()  # the names in the arguments of its recursive calls


class Watcher:
    def __init__(self, leftovers: Leftovers, home: dict[str, Any]) -> None:
        self.leftovers, self.home = leftovers, home
        self.journal: Journal | None = None  # of the innermost call
        self.chosen_in: dict[int, object] = {}  # the containers changed before a recursive call
        self._sites: dict[tuple[CodeType, int], Site] = {}
        self._called_at: dict[FrameType, int] = {}

    @contextmanager
    def tracing(self) -> Iterator[None]:
        """A debugger keeps its place, and the audit then follows nothing. Coverage has to wait."""
        earlier = sys.gettrace()
        if earlier is not None and not type(earlier).__module__.startswith("coverage"):
            yield
            return
        sys._getframe().f_trace_opcodes = True  # Python 3.12 needs this before `settrace`
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(earlier)

    def note_call(self, journal: Journal, caller: FrameType | None) -> None:
        """The call that keeps `journal` makes a recursive call, maybe through other frames."""
        self.leftovers.went_on_at = journal.called_at = self.leftovers.tick()
        if (frame := journal.frame) is None:
            return
        # A call in a comprehension has a frame of its own, but uses the function's names.
        is_nested = caller is not None and caller.f_code in frame.f_code.co_consts
        calling = caller if caller and is_nested else frame
        passed = accesses(calling.f_code).arguments_at(calling.f_lasti)
        for site, offset in journal.recent:
            site.precedes_call(frame, offset, passed)
        journal.recent.clear()
        for change in journal.changes.values():
            if change.site.is_choice:
                self.chosen_in[id(change.place.holder)] = change.place.holder
            branch = change.site.branch
            is_past = branch is not None and frame.f_lasti not in branch
            if is_past and change.is_left():
                self.leftovers.suspect(change)
        while caller is not None and caller is not frame.f_back:
            if caller.f_trace is not None:
                self._called_at[caller] = caller.f_lasti
                for each in accesses(caller.f_code).arguments_at(caller.f_lasti):
                    journal.passed |= each.names()
            caller = None if caller is frame else caller.f_back

    def _is_users(self, space: dict[str, Any]) -> bool:
        return space is self.home or not is_library(space.get("__name__", "builtins"))

    def _enter(self, frame: FrameType, event: str, arg: object) -> Callable[..., Any] | None:
        journal = self.journal
        if journal is None or not self._is_users(frame.f_globals):
            return None
        if journal.frame is None and frame.f_code is journal.code:
            journal.frame = frame
        code, leftovers, called_at = accesses(frame.f_code), self.leftovers, self._called_at
        reads, writes, loop_starts = code.reads, code.writes, code.loop_starts
        watched = code.offsets
        may_read = leftovers.has_choices or not leftovers.words.isdisjoint(code.words)
        if not (may_read or code.writes_outside or frame is journal.frame):
            return None

        def step(frame: FrameType, event: str, arg: object) -> Callable[..., Any]:
            at = frame.f_lasti
            if event != "opcode":
                if event == "return" and not frame.f_code.co_flags & inspect.CO_GENERATOR:
                    called_at.pop(frame, None)
                return step
            if at not in watched or self.journal is None:
                return step
            if at in loop_starts and at < called_at.get(frame, 0):
                leftovers.went_on_at = leftovers.tick()
                leftovers.verdict.has_backed_up = True
            for read in reads.get(at, ()):
                if leftovers.has_choices or read.target.has_word(leftovers.words):
                    try:
                        self._read(read, frame)
                    except NO_VALUE:
                        continue
            for write in writes.get(at, ()):
                try:
                    self._write(write, frame, self.journal)
                except NO_VALUE:
                    continue
            return step

        frame.f_trace, frame.f_trace_lines, frame.f_trace_opcodes = step, False, True
        return step

    def _read(self, read: Read, frame: FrameType) -> None:
        target, how, other = read
        if how == "take":  # a set is searched for the item, and a list need only be long enough
            how = "member" if isinstance(target.value(frame), set) else "size"
        leftovers, place = self.leftovers, target.place(frame)
        if place.is_range():
            if isinstance(place.slot, slice) and isinstance(place.holder, list):
                for index in range(len(place.holder))[place.slot]:
                    leftovers.read(Place(place.holder, index), "value")
                    leftovers.read_all(place.holder[index], "whole")
                leftovers.read(Place(place.holder, WHOLE), "whole")
            else:
                leftovers.read_all(place.holder, "member" if how == "member" else "whole")
            return
        value = target.value(frame)
        if other.detail == "print" and isinstance(value, int | float):
            return  # a counter may be shown
        if place.holder is not None or not _is_local(place.slot, frame):
            leftovers.read(place, how)
        if target.kind == "item":
            leftovers.read(Place(place.holder, WHOLE), "member")
        if not is_container(value) or how == "alias":
            return
        if how == "member" and isinstance(value, set | dict):
            leftovers.read(Place(value, WHOLE), how)
            try:
                leftovers.read(Place(value, other.value(frame)), how)
            except NO_VALUE:
                leftovers.read_all(value, how)
        elif how in ("member", "size"):
            leftovers.read_all(value, how)
        elif how != "argument" or not self._is_followed(read, frame):
            leftovers.read_all(value, "whole")

    def _is_followed(self, read: Read, frame: FrameType) -> bool:
        """Whether an argument goes to the user's own code, whose reads are seen one by one."""
        try:
            function = read.other.value(frame)
        except NO_VALUE:
            return False
        if isinstance(function, staticmethod | classmethod | MethodType):
            function = function.__func__
        function = inspect.unwrap(function)
        return isinstance(function, FunctionType) and self._is_users(function.__globals__)

    def _write(self, write: Write, frame: FrameType, journal: Journal) -> None:
        place, leftovers = _place_written(write, frame), self.leftovers
        is_own = place.holder is None and _is_local(place.slot, frame)
        if is_own and (write.how != "augment" or frame is not journal.frame):
            return
        site = self._sites.setdefault((frame.f_code, id(write)), Site(frame.f_code, write))
        if journal.frame is not None:
            journal.recent.append((site, journal.frame.f_lasti))
        change = Change(site, place, frame, None, leftovers.tick())
        if is_own:
            self._update_own(change, journal)
            return
        key = id(place.holder), place.slot
        earlier = journal.changes.get(journal.slots.get(site, (0, None)))
        site.is_spread |= journal.slots.get(site, key) != key
        if earlier and site.is_choice and earlier.time < journal.called_at and earlier.is_left():
            leftovers.suspect(earlier)
        journal.slots[site] = key
        leftovers.write(place)
        is_reset = write.how in ("store", "clear") or (
            write.how == "delete" and write.target.place(frame).is_range()
        )
        stale = leftovers.overwrite(change) if is_reset else None
        first = journal.changes.get(key)
        if is_reset and (replaced := stale or first):
            replaced.site.is_overwritten = True
        if first and (first.last is None or first.is_left()):
            first.last = site
        else:
            change.old = stale.old if stale and stale.name else change.content()
            journal.changes[key] = change

    def _update_own(self, change: Change, journal: Journal) -> None:
        """Notes a parameter that one choice changes, if the next choice starts from that."""
        name, code = change.place.slot, journal.code
        change.name, change.old = name, change.content()
        first = journal.own.setdefault(name, change)
        is_next_choice = first is not change and first.site is change.site and first.site.is_choice
        is_passed_on = name in journal.passed and name in code.co_varnames[: code.co_argcount]
        if is_next_choice and is_passed_on and not same(first.old, change.old):
            journal.drifting[name] = first


def _is_local(name: str, frame: FrameType) -> bool:
    return name in frame.f_code.co_varnames or name in frame.f_code.co_cellvars


def _place_written(write: Write, frame: FrameType) -> Place:
    if write.how in ("store", "augment", "delete"):
        if write.value.kind == "operator" and write.value.detail.endswith("="):
            try:
                value = write.target.value(frame)
            except UnknownError:
                value = None
            if is_container(value) and not (is_array(value) and write.target.kind == "item"):
                return Place(value, WHOLE)
        place = write.target.place(frame)
        is_shifting = write.how == "delete" and isinstance(place.holder, list)
        return Place(place.holder, WHOLE) if is_shifting or place.is_range() else place
    holder = write.target.value(frame)
    if not is_container(holder):
        raise UnknownError
    if isinstance(holder, set) and write.how in MEMBER_METHODS:
        try:
            return Place(holder, write.value.value(frame))
        except UnknownError:
            pass
    return Place(holder, WHOLE)
