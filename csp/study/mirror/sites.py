"""A statement that writes, and what its place in the code says about its purpose."""

from __future__ import annotations

from dataclasses import dataclass, field
from types import CodeType, FrameType

from csp.study.mirror.accesses import COPYING, Accesses, Write, accesses
from csp.study.mirror.expressions import Expression


@dataclass(eq=False)
class Site:
    """A statement that writes, and what the search has shown about it so far."""

    code: CodeType
    write: Write
    is_choice: bool = False  # a recursive call follows it
    is_undone: bool = False  # some call has taken its change back
    is_overwritten: bool = False  # a later choice has stored over its change
    is_spread: bool = False  # one call has written several slots with it
    is_in_loop: bool = False  # in one loop with that call
    is_optional: bool = False  # that call is also made without it
    branch: range | None = None  # the innermost `if` around it and that call
    may_mark_nodes: bool = False
    uses: set[str] = field(default_factory=set)  # of its target, ahead of that call

    def precedes_call(self, frame: FrameType, offset: int, passed: list[Expression]) -> None:
        """`frame` ran this statement at `offset`, and now makes a recursive call with `passed`."""
        call = frame.f_lasti
        if self.is_choice or offset > call or self._only_reorders(passed):
            return
        code = accesses(frame.f_code)
        self.is_choice = True
        self.is_in_loop = any(offset in loop and call in loop for loop in code.loops)
        self.is_optional = any(offset in skip and call not in skip for skip in code.skips)
        branches = (skip for skip in code.skips if offset in skip and call in skip)
        self.branch = min(branches, key=len, default=None)
        self.may_mark_nodes = self._names_a_node(frame, offset, passed)
        until = call if frame.f_code is self.code else len(self.code.co_code)
        self.uses = accesses(self.code).uses(self.write.target, until)

    def _only_reorders(self, passed: list[Expression]) -> bool:
        """Whether it sorts or shuffles a list, or swaps in one of which each call gets a copy."""
        target, value = self.write.target, self.write.value
        if target.kind == value.kind == "item" and target.parts[0] == value.parts[0]:
            return any(_is_a_copy(each, target.parts[0]) for each in passed)
        return self.write.how in ("sort", "shuffle")

    def _names_a_node(self, frame: FrameType, offset: int, passed: list[Expression]) -> bool:
        """Whether it may be the `visited` mark of a depth-first search, which rightly stays.

        Such a mark is keyed by the call that makes it, or by the call that follows. It is sound
        only if the way to the node does not matter, so not where the depth is tested.
        """
        code, target = accesses(frame.f_code), self.write.target
        key = Expression("tuple", None, (self.write.value,))
        if self.write.how in ("store", "augment"):
            indices = (each.parts[1] for each in target.walk() if each.kind == "item")
            key = Expression("tuple", None, tuple(indices) or target.parts)
        if frame.f_code is not self.code:  # a helper writes, so the key is what it was given
            key = Expression("tuple", None, tuple(code.arguments_at(offset)))
        names = code.origins(key)
        parameters = set(frame.f_code.co_varnames[: frame.f_code.co_argcount])
        is_depth_tested = _depths(code, passed) & parameters - names
        has_goal = is_depth_tested or _tests_length_of_path(code, frame.f_lasti)
        if has_goal and not _is_whole_state(key, passed, frame):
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
        all_uses = accesses(self.code).uses(self.write.target)
        return is_read_whole and "copy" not in all_uses  # a traversal returns a copy at its end

    def is_counting(self) -> bool:
        """Whether it is like `calls += 1`, `stats["calls"] += 1` or `count += total == 0`."""
        target, value = self.write.target, self.write.value
        is_single = target.kind != "item" or target.parts[1].kind == "constant"
        adds_a_test = value.detail == "+=" and value.parts[1].detail in ("test", "len")
        return is_single and self.write.how == "augment" and (_is_a_step(value) or adds_a_test)

    def is_record(self) -> bool:
        return self.write.value.kind == "call" and self.write.value.detail in ("max", "min")


def _is_whole_state(key: Expression, passed: list[Expression], frame: FrameType) -> bool:
    """Whether a key holds all the choices so far, as `tuple(path)` and a growing string do."""
    grown = {each.parts[0].detail for each in passed if each.detail == "+"} & key.names()
    if any(isinstance(frame.f_locals.get(name), str | tuple | list) for name in grown):
        return True
    sources = accesses(frame.f_code).sources
    words = key.names().union(*(sources.get(name, ()) for name in key.names()))
    return not words.isdisjoint(("tuple", "frozenset", "str"))


def _depths(code: Accesses, passed: list[Expression]) -> set[str]:
    """The names that measure the depth: a tested `k` in `k + 1`, or `word` in `word[1:]`."""
    depths = {each.parts[0].detail for each in passed if _is_a_tail(each)}
    for step in filter(_is_a_step, passed):
        goals = code.tested | code.tested_for_zero if step.detail == "-" else code.tested
        depths |= step.names() & goals
    return depths


def _tests_length_of_path(code: Accesses, call: int) -> bool:
    """Whether the loop around a call undoes something, and fills a list whose length is a goal."""
    before: list[Write] = []
    after: list[Write] = []
    for at, writes in code.writes.items():
        if any(at in loop and call in loop for loop in code.loops):
            (before if at < call else after).extend(writes)
    filled = [write.target for write in before if write.how in ("append", "add")]
    is_goal = any(path.names() <= code.tested and "size" in code.uses(path) for path in filled)
    undone = {write.target for write in before} & {write.target for write in after}
    return is_goal and bool(undone)


def _is_a_copy(expression: Expression, original: Expression) -> bool:
    is_slice = expression.kind == "item" and expression.parts[1].kind == "slice"
    return (is_slice or expression.detail in COPYING) and original in expression.walk()


def _is_a_tail(expression: Expression) -> bool:
    """Whether it is like `word[1:]`."""
    is_slice = expression.kind == "item" and expression.parts[1].kind == "slice"
    return is_slice and expression.parts[1].parts[0] == Expression("constant", 1)


def _is_a_step(expression: Expression) -> bool:
    """Whether it is like `depth + 1`."""
    is_sum = expression.kind == "operator" and expression.detail[0] in "+-"
    return is_sum and expression.parts[1] == Expression("constant", 1)
