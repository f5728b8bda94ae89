"""A change that a call made, the line that made it, and whether it looks like a choice."""

from __future__ import annotations

from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from csp.study.mirror.accesses import COPYING, Write, accesses
from csp.study.mirror.differences import same
from csp.study.mirror.expressions import SEQUENCES, WHOLE, Expression, Place, is_container
from csp.study.snapshots import MISSING

LONGEST_SQUARE = 2  # a longer tuple or text in a set is taken for a whole state, as in a memo


@dataclass(eq=False)
class Site:
    """A statement that writes, and what the search has shown about it so far."""

    code: CodeType
    write: Write
    is_choice: bool = False  # a recursive call follows it
    is_undone: bool = False  # some call has taken its change back
    is_spread: bool = False  # one call has written several slots with it
    is_in_loop: bool = False  # in one loop with that call
    is_optional: bool = False  # that call is also made without it
    branch: range | None = None  # the innermost `if` around it and that call
    may_mark_nodes: bool = False
    uses: set[str] = field(default_factory=set)  # of its target, ahead of that call

    def precedes_call(self, frame: FrameType, offset: int) -> None:
        """`frame` ran this statement at `offset`, and now makes a recursive call."""
        call = frame.f_lasti
        if self.is_choice or offset > call:
            return
        code = accesses(frame.f_code)
        self.is_choice = True
        self.is_in_loop = any(offset in loop and call in loop for loop in code.loops)
        self.is_optional = any(offset in skip and call not in skip for skip in code.skips)
        branches = (skip for skip in code.skips if offset in skip and call in skip)
        self.branch = min(branches, key=len, default=None)
        self.may_mark_nodes = self._names_a_node(frame)
        until = call if frame.f_code is self.code else len(self.code.co_code)
        self.uses = accesses(self.code).uses(self.write.target, until)

    def _names_a_node(self, frame: FrameType) -> bool:
        """Whether it may be the `visited` mark of a depth-first search, which rightly stays.

        Such a mark is keyed by the call that makes it, or by the call that follows. It is sound
        only if the way to the node does not matter, so not where the depth is tested.
        """
        code, target = accesses(frame.f_code), self.write.target
        key = Expression("tuple", None, (self.write.value,))
        passed = code.arguments_at(frame.f_lasti)
        if self.write.how in ("store", "augment"):
            indices = (each.parts[1] for each in target.walk() if each.kind == "item")
            key = Expression("tuple", None, tuple(indices) or target.parts)
            is_next_node = len(key.parts) == 1 and key.parts[0] in passed
            if self.stores_the_choice() and not is_next_node:
                return False
        if frame.f_code is not self.code:  # a helper's names say nothing of the call
            return not self.is_in_loop
        names = code.origins(key)
        parameters = set(frame.f_code.co_varnames[: frame.f_code.co_argcount])
        tested = set()
        for step in filter(_is_a_step, passed):
            goals = code.tested | code.tested_for_zero if step.detail == "-" else code.tested
            tested |= (step.names() & parameters & goals) - names
        if tested and not _is_container_key(key, code.sources):
            return False
        if not self.is_in_loop:
            return True
        if self.write.how in ("pop", "popleft"):  # as a walk uses up the edge that it follows
            taken = [each for each in passed if each.kind == "name" or each.detail == "pop"]
            return target.kind == "item" and any(target.names() <= code.origins(e) for e in taken)
        chosen = names & (code.loop_variables | set(code.sources)) - parameters
        return any(
            each.names() & chosen
            and (each.kind in ("name", "item", "attribute") or each.names() <= names)
            for each in passed
        )

    def stores_the_choice(self) -> bool:
        value = self.write.value
        return value.kind == "name" and value.detail in accesses(self.code).loop_variables

    def builds_results(self, *, is_read_whole: bool) -> bool:
        """Whether its container is copied or shown as a path is, and not just looked up in."""
        if self.write.how in ("pop", "popleft"):
            return False
        if "member" in self.uses:
            return is_read_whole and "copy" in self.uses
        if not self.uses.isdisjoint(("copy", "print")):
            return True
        all_uses = accesses(self.code).uses(self.write.target, len(self.code.co_code))
        return is_read_whole and "copy" not in all_uses  # a traversal returns a copy at its end

    def is_counting(self) -> bool:
        """Whether it is like `calls += 1`, `stats["calls"] += 1` or `count += total == 0`."""
        target, value = self.write.target, self.write.value
        is_single = target.kind != "item" or target.parts[1].kind == "constant"
        adds_a_test = value.detail == "+=" and value.parts[1].detail == "test"
        return is_single and self.write.how == "augment" and (_is_a_step(value) or adds_a_test)

    def is_record(self) -> bool:
        return self.write.value.kind == "call" and self.write.value.detail in ("max", "min")


def _is_container_key(key: Expression, sources: dict[str, set[str]]) -> bool:
    """Whether a key is made of a whole container, as `tuple(path)` is."""
    words = key.names().union(*(sources.get(name, ()) for name in key.names()))
    return not words.isdisjoint(("tuple", "frozenset", "str"))


def _is_a_step(expression: Expression) -> bool:
    """Whether it is like `depth + 1`."""
    is_sum = expression.kind == "operator" and expression.detail[0] in "+-"
    return is_sum and expression.parts[1] == Expression("constant", 1)


@dataclass(eq=False)
class Change:
    """A call's write to a place that it had not changed, or had restored."""

    site: Site
    place: Place
    frame: FrameType
    old: Any
    time: int
    last: Site | None = None  # where the call wrote to the place again
    read_as: str = ""  # how the call's later choices have read it, if they have
    # These are set when the call returns without having undone it.
    new: Any = None
    name: str = ""
    owner: str = ""
    call: str = ""
    difference: str = ""
    left_at: int = 0
    returned_true: bool = False
    returned_nothing: bool = False
    later: Change | None = None  # the latest leftover in the same place
    within: list[Any] = field(default_factory=list)  # the containers around the place's holder

    def content(self) -> Any:
        if self.place.holder is not None:
            return self.place.content()
        name = self.place.slot
        return self.frame.f_locals.get(name, self.frame.f_globals.get(name, MISSING))

    def is_left(self) -> bool:
        """Whether the place still differs from what it was."""
        try:
            old, now = self.old, self.content()
            if old is MISSING and self.last and not now:  # a count that is back at 0
                return False
            if self.place.slot is WHOLE and self.new and len(now) < len(old) < len(self.new):
                return False  # a caller has cut the list back
            return not same(old, now)
        except (LookupError, ValueError):  # the slot has gone, or holds an array
            return False
        except (AttributeError, TypeError):  # the user's `__eq__` expects its own kind
            return True

    def additions(self) -> list[Any]:
        if self.place.slot is not WHOLE:
            return [self.new]
        return self.new[len(self.old) :] if isinstance(self.new, list) else []

    def adds_containers(self) -> bool:
        return any(map(is_container, self.additions()))

    def is_clearly_a_choice(self, how: str) -> bool:
        """Whether no right program is known to leave such a change and then read it in this way."""
        site, (holder, slot, is_attribute) = self.site, self.place
        only_adds = site.write.how in ("append", "add") and not site.uses & {"copy", "print"}
        if self.returned_true or site.is_counting() or (site.is_optional and only_adds):
            return False
        if slot is WHOLE and isinstance(holder, SEQUENCES):
            if self.last and sorted(map(repr, self.old)) == sorted(map(repr, self.new)):
                return False  # put back in another order
            return not site.may_mark_nodes or site.builds_results(is_read_whole=how == "whole")
        if self.last and self.last is not site and self.last.write.value.kind == "constant":
            return False  # marked again on the way out, as a finished node is
        if holder is None or is_attribute:
            if site.write.how == "augment":
                return True
            is_of_search = holder is None or site.write.target.names() <= {"self", "cls"}
            return site.stores_the_choice() and not is_of_search
        if isinstance(holder, set):
            members = self.new - self.old if slot is WHOLE else [slot]
            if any(isinstance(m, tuple | frozenset) and len(m) > LONGEST_SQUARE for m in members):
                return False
            return not site.may_mark_nodes or site.builds_results(is_read_whole=False)
        if how == "whole" and site.write.how == "store" and not (site.is_spread or self.within):
            return False  # the reader may stop before the slots that will be overwritten
        return not site.may_mark_nodes

    def is_learnt(self, how: str) -> bool:
        """Whether it is something that the search found out: a result, a memo or a best so far."""
        site = self.site
        is_flag = self.new is True and self.name in (self.place.slot, f"self.{self.place.slot}")
        if not site.is_choice or site.is_record() or is_flag:
            return True
        if how == "order" and site.write.how == "store" and self.place.slot is not WHOLE:
            return True
        is_only_counted = how in ("size", "member") and self.place.slot is WHOLE
        if is_only_counted and (site.write.value.detail in COPYING or self.adds_containers()):
            return True
        is_on_a_condition = site.is_optional and not site.is_in_loop and not site.is_undone
        return is_on_a_condition and not site.builds_results(is_read_whole=False)
