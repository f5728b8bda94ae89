"""One outermost call of a mirrored function: its record, and the account of what each call left."""

import logging
from collections.abc import Iterator, Sized
from typing import Any

from csp.study.mirror.calls import Calls, Invocation
from csp.study.mirror.calls_page import calls_page
from csp.study.mirror.changes import Change
from csp.study.mirror.differences import changed, difference
from csp.study.mirror.expressions import WHOLE, is_container
from csp.study.mirror.leftovers import Leftovers, containers
from csp.study.mirror.reach import LONG, Key, Reach
from csp.study.mirror.verdict import Verdict
from csp.study.mirror.watcher import Journal, Watcher
from csp.study.replay import Page
from csp.study.snapshots import MISSING

MOST_COPIED = 40  # items of a list of results or a memo; copying more makes the audit quadratic


class Run(Calls):
    def __init__(self, verdict: Verdict, home: dict[str, Any]) -> None:
        super().__init__(verdict)
        self.leftovers = Leftovers(verdict)
        self.watcher = Watcher(self.leftovers, home)
        self.long: set[Key] = set()
        self.may_be_retried = False  # it ended with no solution to keep: a failure or a score
        self._asked_before = set(verdict.questions)
        self._changed: dict[object, str] = {}
        self._explained: set[object] = set()

    def replay(self, *, title: str | None = None) -> Page:
        return calls_page(self, title)

    def settle(
        self, call: Invocation, journal: Journal, before: Reach, after: Reach, result: Any
    ) -> None:
        """A call returns. What it has not undone is watched from now on."""
        self.leftovers.judge()
        left = [key for key in changed(before, after) if key not in call.excused]
        for each in left:
            if after.copies.get(each) is not LONG:
                self._changed.setdefault(_identity(each, after), "".join(each))
        for change in journal.changes.values():
            self.leftovers.acquit(change)
            is_left = change.is_left()
            if not is_left and (change.site.is_undone or not change.last):
                continue
            key, way = next(_ways(change, before, after), (None, []))
            if key is None:  # the call made this object itself
                continue
            change.name, change.within = "".join(key), way[:-1]
            change.owner, change.call = call.function.__name__, call.label
            self._explained |= {change.name, _identity(key, before)}
            if not is_left:
                change.site.is_undone = True
                if change.site.is_choice and key in after.copies:
                    self.verdict.restored[change.name] = None
                continue
            change.new, change.returned_true = change.content(), is_true(result)
            change.returned_nothing = _is_nothing(result)
            self._find_live_results(change, after)
            if key not in after.copies:
                self.verdict.keep(change.name, "ignored")
            elif key in left or key in self.long:
                self._leave(change, key, before, after)
        self._settle_own(call, journal, after)
        self.leftovers.judge()
        if call.parent is None:
            self.leftovers.finish(has_succeeded=not _is_nothing(result))
            self.may_be_retried = result is False or type(result) in (int, float)

    def _leave(self, change: Change, key: Key, before: Reach, after: Reach) -> None:
        holder, slot, is_attribute = change.place
        old, new = before.copies.get(key, MISSING), after.copies.get(key, MISSING)
        if new is LONG:
            change.difference = f"{change.name} has changed"
        else:
            change.difference = difference(change.name, old, new)
        is_growing = isinstance(new, Sized) and isinstance(old, Sized) and len(new) > len(old)
        if is_growing and len(new) > MOST_COPIED and not change.site.is_undone:
            self.long.add(key)
        if change.site.is_choice and not (slot is WHOLE or holder is None or is_attribute):
            self.chosen.add(change.name)
        self.leftovers.leave(change)

    def _find_live_results(self, change: Change, now: Reach) -> None:
        """Looks in what the call has stored for a container in which a choice is still open."""
        for item in change.additions():
            for *_, inner in containers(item):
                if id(inner) in self.watcher.chosen_in and inner is not change.place.holder:
                    for key, value in now.live.items():
                        ways = containers(value) if "".join(key) != change.name else ()
                        if any(way[-1] is inner for way in ways):
                            name = "".join(key) + "[…]" * (value is not inner)
                            self.leftovers.hold(change, inner, name)
                            break

    def _settle_own(self, call: Invocation, journal: Journal, after: Reach) -> None:
        """A call's own variables vanish with it, but one of its choices can spoil the next."""
        for name, change in journal.own.items():
            if name not in journal.passed or not change.site.is_choice:
                continue
            if name in after.ignore:
                self.verdict.keep(name, "ignored")
            elif name in journal.drifting and self.leftovers.is_strict(name):
                change.owner, change.call = call.function.__name__, call.label
                change.difference = difference(name, change.old, change.content())
                self.leftovers.accuse(change)
            elif name in journal.drifting:
                self.leftovers.ask(change, "and the loop's next choice starts from that")
            elif change.is_left():
                self.verdict.keep(name, "local")
            else:
                self.verdict.restored[name] = None

    def finish(self) -> None:
        for identity, name in self._changed.items():
            if self._explained.isdisjoint((identity, name)):
                self.verdict.keep(name, "unfollowed")
        for name, question in self.verdict.questions.items():
            if name not in self._asked_before:
                logging.getLogger("csp.study").warning("%s", question)


def is_true(result: Any) -> bool:
    """Whether a result is Python's or NumPy's True. A 1 is not, since it counts solutions."""
    return _is_boolean(result) and bool(result)


def _is_nothing(result: Any) -> bool:
    return result is None or (_is_boolean(result) and not result)


def _is_boolean(result: Any) -> bool:
    return type(result).__name__ in ("bool", "bool_")


def _identity(key: Key, reach: Reach) -> object:
    """The same for a container or an attribute, by whatever name a call knows it."""
    if is_container(value := reach.live.get(key)) and not key[0]:
        return id(value)
    owners = (at for at, (path, _) in reach.named.items() if f"{path}." == key[0])
    return next(owners, None), key[1]


def _ways(change: Change, before: Reach, after: Reach) -> Iterator[tuple[Key, list[Any]]]:
    """The variables that lead to a change, each with the containers on the way."""
    holder, slot, is_attribute = change.place
    if holder is None:
        yield from ((key, []) for key in after.live if key == ("", slot))
    elif is_attribute:
        if id(holder) in before.named:
            yield (f"{before.named[id(holder)][0]}.", slot), []
    else:
        yield from ((key, [holder]) for key, value in before.live.items() if value is holder)
        for key, value in before.live.items():
            yield from ((key, way) for way in containers(value) if way[-1] is holder)
