"""A change that a call made, and whether it is a choice or something that the search learnt."""

from __future__ import annotations

from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from csp.study.mirror.accesses import COPYING
from csp.study.mirror.differences import same
from csp.study.mirror.expressions import SEQUENCES, WHOLE, Place, is_container
from csp.study.mirror.sites import Site
from csp.study.snapshots import MISSING

LONGEST_SQUARE = 2  # a longer tuple in a set is taken for a whole state, as in a memo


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
            return not same(old, now)
        except (LookupError, ValueError):  # the slot has gone, or holds an array
            return False
        except (AttributeError, TypeError):  # the user's `__eq__` expects its own kind
            return True

    def additions(self) -> list[Any]:
        if self.place.slot is not WHOLE:
            return [self.new]
        return self.new[len(self.old) :] if isinstance(self.new, list) else []

    def adds_a_result(self) -> bool:
        """Whether it stores a copy, a container or a line of a log, and not a single choice."""
        value = self.site.write.value
        is_built = self.site.write.how == "append" and value.kind == "other"
        return is_built or value.detail in COPYING or any(map(is_container, self.additions()))

    def is_clearly_a_choice(self, how: str) -> bool:
        """Whether no right program is known to leave such a change and then read it in this way."""
        site, (holder, slot, is_attribute) = self.site, self.place
        if self.returned_true or site.is_counting():
            return False
        if slot is WHOLE and isinstance(holder, SEQUENCES):
            if self.last and sorted(map(repr, self.old)) == sorted(map(repr, self.new)):
                return False  # put back in another order
            if site.is_in_loop and {"append", "pop"} <= site.uses:
                return False  # cut back before each choice, and not after it
            return not site.may_mark_nodes or site.builds_results(is_read_whole=how == "whole")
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
        if is_only_counted and self.adds_a_result():
            return True
        is_on_a_condition = site.is_optional and not site.is_in_loop
        return is_on_a_condition and not site.builds_results(is_read_whole=False)
