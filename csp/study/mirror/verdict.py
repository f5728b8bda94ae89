"""What the audit of a function has found, and the words in which it says so."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from csp._override import override
from csp.study.audit import AuditError

MOST_NAMED = 8
# Why a variable may stay changed, and what the verdict says of it.
LASTING = {
    "unread": "Not checked, since the search did not go on to read it, as with results, counters, "
    "a solution that is kept and slots that are overwritten: {}.",
    "learnt": "Not checked, since it looks like a memo, a best so far, a signal to stop "
    "or a new order: {}.",
    "untested": "Not checked, since this run never read it again: {}. It changes before a "
    "recursive call and is not changed back, so try another input.",
    "local": "Not checked, since it is the call's own variable: {}. "
    "It changes before a recursive call, and is not changed back.",
    "unfollowed": "Not checked, since the audit could not follow how it changes: {}.",
    "ignored": "Not checked, since it is ignored: {}.",
}


class LeftBehind(AuditError):
    """`owner` is the function, `attribute` the variable and `choice` the call.

    `line` is the number of the line that made the change.
    """

    advice = ""
    line: int | None = None

    @override
    def __str__(self) -> str:
        return f"{self.choice} did not restore {self.attribute}: {self.difference}.{self.advice}"


class LiveResult(LeftBehind):
    """A result that is the search's own list, and not a copy of it."""

    @override
    def __str__(self) -> str:
        return f"{self.difference}.{self.advice}"


class EndlessSearch(LeftBehind, RecursionError):
    """A leftover has carried a list past the base case, so that Python ran out of depth."""


@dataclass
class Question:
    """A change that lasts, and that may be meant or a slip."""

    HINT: ClassVar = (
        "That is right for the nodes that a depth-first search has visited, "
        "but not for a choice that lacks its mirror line."
    )
    name: str
    line: int
    finding: str

    @override
    def __str__(self) -> str:
        return (
            f"Is {self.name} meant to stay changed? {self.finding}\n"
            f"{self.HINT}\n"
            f"If it is meant to stay, write {decorator('ignore', self.name)}. If it is not, "
            f"write {decorator('restore', self.name)}."
        )


@dataclass(repr=False)
class Verdict:
    """What the audit has checked, over all the calls so far. Print it."""

    fault: LeftBehind | None = None
    questions: dict[str, Question] = field(default_factory=dict)
    restored: dict[str, None] = field(default_factory=dict)
    lasting: dict[str, str] = field(default_factory=dict)  # each variable's key in `LASTING`
    calls: int = 0
    raised: int = 0
    has_crashed: bool = False  # with an error of Python's, not one that ends a search on purpose
    has_recursed: bool = False
    has_backed_up: bool = False

    @property
    def status(self) -> Literal["failed", "question", "unchecked", "passed"]:
        if self.fault is not None:
            return "failed"
        if self.questions:
            return "question"
        has_gap = self.has_crashed or {"local", "unfollowed", "untested"} & {*self.lasting.values()}
        has_only_ignored = "ignored" in self.lasting.values() and not self.restored
        return "unchecked" if has_gap or has_only_ignored or not self.has_backed_up else "passed"

    def keep(self, name: str, why: str) -> None:
        if self.lasting.get(name, "unread") == "unread":
            self.lasting[name] = why

    def include(self, other: "Verdict") -> None:
        self.fault = self.fault or other.fault
        self.questions = other.questions | self.questions
        self.restored |= other.restored
        for name, why in other.lasting.items():
            self.keep(name, why)
        self.calls += other.calls
        self.raised += other.raised
        self.has_crashed |= other.has_crashed
        self.has_recursed |= other.has_recursed
        self.has_backed_up |= other.has_backed_up

    @override
    def __repr__(self) -> str:
        if self.fault is not None:
            return str(self.fault)
        return "\n".join([*map(str, self.questions.values()), *self.checks()])

    def checks(self) -> list[str]:
        """What was checked and what was not, in sentences."""
        said = []
        raised = [f"Calls that ended with an exception were not checked: {self.raised:,}."]
        raised *= self.raised > 0
        if not self.has_recursed:
            said.append(
                "Nothing was checked, since the function never called itself. "
                "If the recursion is in a helper, put @study.mirrored on that helper."
            )
            return said + raised
        doubted = self.questions.keys() | {n for n, why in self.lasting.items() if why != "unread"}
        restored = [name for name in self.restored if not {name, general_name(name)} & doubted]
        if not self.has_backed_up:
            said.append(
                "No un-choose was checked, since the search never went on after a call returned. "
                "Try an input on which it has to back up."
            )
        elif restored:
            said.append(
                f"In {self.calls:,} calls, each change to {_listed(restored)} was undone "
                "before the search read it again."
            )
        elif not self.questions:
            said.append(f"In {self.calls:,} calls, the audit saw no change that had to be undone.")
        for why, sentence in LASTING.items():
            names = [name for name, reason in self.lasting.items() if reason == why]
            names = [name for name in names if general_name(name) not in self.questions]
            if names := [name for name in names if name not in restored]:
                said.append(sentence.format(_listed(names)))
        return said + raised


def general_name(name: str) -> str:
    """The name for `ignore=` or `restore=`. For `nodes[3].seen` it is `seen`, for every node."""
    is_plain = all(part.isidentifier() for part in name.split("."))
    return name if is_plain else name.rpartition(".")[2].partition(" ")[0]


def decorator(option: str, name: str) -> str:
    return f"@study.mirrored({option}={json.dumps([general_name(name)], ensure_ascii=False)})"


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    if len(others) >= MOST_NAMED:
        others, last = others[:MOST_NAMED], "more"
    return f"{', '.join(others)} and {last}" if others else last
