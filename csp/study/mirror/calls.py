"""The record of one outermost call of a mirrored function, and of all the calls below it."""

from __future__ import annotations

import inspect
import marshal
from dataclasses import dataclass, field
from itertools import islice
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from csp.study.brief import brief
from csp.study.mirror.reach import ATOMS, Key, Reach
from csp.study.mirror.verdict import LeftBehind, Verdict
from csp.study.snapshots import defines

MAX_MOMENTS = 50_000
MAX_CHARACTERS = 5_000_000  # The record is full once the distinct values in it take this much text.
MOST_VARIABLES = 24
WIDEST_BOARD = 25
MOST_SHOWN = 50  # more items than fit into a variable's line of text
OPENING, CLOSING = ("call", "resume"), ("return", "raise", "leave")
Line = tuple[CodeType, int]


class Shown(NamedTuple):
    """A variable at one moment."""

    name: str
    text: str
    grid: tuple[tuple[str, ...], ...] | None  # if it is a small table
    numbers: tuple[int | None, ...] | None  # if it may be a list of columns
    size: int | None  # if it is a list or a set
    is_ignored: bool
    is_argument: bool


@dataclass(eq=False)
class Invocation:
    function: FunctionType
    arguments: list[str]  # each as name=value
    parent: Invocation | None
    depth: int
    # Variables that other code changed while this generator was paused. It need not restore them.
    excused: set[Key] = field(default_factory=set)

    @property
    def label(self) -> str:
        return f"{self.function.__name__}({', '.join(self.arguments)})"


class Moment(NamedTuple):
    """One event in the record, with the variables as they were then.

    `kind` is call, return, raise, yield or fault. Two more kinds, leave and resume, keep the calls
    nested where a generator pauses or the record has a gap.
    """

    kind: str
    call: Invocation
    detail: str = ""
    line: Line | None = None
    state: tuple[Shown, ...] = ()
    is_result: bool = False  # the call returns what looks like a solution


class Calls:
    """The record. Once it is full, it adds only a fault and the calls that led to it."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict
        self.moments: list[Moment] = []
        self.truncated = False
        self.fault: LeftBehind | None = None
        self.chosen: set[str] = set()  # the variables whose items are choices, not results
        self.count = 0  # of calls, recorded or not
        self._open: list[Invocation] = []
        self._distinct: dict[Shown, Shown] = {}
        self._known: dict[object, Shown] = {}
        self._characters = 0

    def add(
        self,
        kind: str,
        call: Invocation,
        reach: Reach | None,
        detail: str = "",
        line: Line | None = None,
        *,
        is_result: bool = False,
    ) -> None:
        if self.fault is not None:
            return
        self.count += kind == "call"
        self.truncated |= len(self.moments) >= MAX_MOMENTS or self._characters >= MAX_CHARACTERS
        if self.truncated and kind != "fault":
            return
        state = self._state(reach) if reach else ()
        # A yielded value comes from the deepest call, so a yield closes no call.
        if kind != "yield":
            self._turn_to(call.parent if kind == "call" else call)
        self._append(Moment(kind, call, detail, line, state, is_result))

    def _append(self, moment: Moment) -> None:
        self.moments.append(moment)
        if moment.kind in OPENING:
            self._open.append(moment.call)
        elif moment.kind in CLOSING:
            self._open.pop()

    def _is_open(self, call: Invocation) -> bool:
        return call in self._open[call.depth : call.depth + 1]

    def _turn_to(self, call: Invocation | None) -> None:
        """Makes `call` the innermost open one, so that the moments always nest as a tree does."""
        closed = []
        while call is not None and not self._is_open(call):
            closed.append(call)
            call = call.parent
        while self._open and self._open[-1] is not call:
            left = self._open[-1]
            is_paused = inspect.isgeneratorfunction(left.function) and not self.truncated
            why = "is left at a yield" if is_paused else "goes on unrecorded"
            self._append(Moment("leave", left, why))
        for each in reversed(closed):
            why = "is open, after calls that were not recorded" if self.truncated else "resumes"
            self._append(Moment("resume", each, why))

    def _state(self, reach: Reach) -> tuple[Shown, ...]:
        data = (key for key, value in reach.live.items() if _is_worth_showing(value))
        return tuple(self._shown(key, reach) for key in islice(data, MOST_VARIABLES))

    def _shown(self, key: Key, reach: Reach) -> Shown:
        name, value = "".join(key), reach.live[key]
        is_ignored, is_argument = name in reach.ignored, name in reach.arguments
        # Making text is slow, and a search comes back to the same values again and again.
        fingerprint = _fingerprint(value)
        identity = name, is_ignored, is_argument, fingerprint
        if fingerprint is not None and identity in self._known:
            return self._known[identity]
        size = len(value) if isinstance(value, list | set) else None
        if hasattr(type(value), "tolist"):
            value = value.tolist()
        text = brief(value)
        if size and text.endswith("..."):
            text += f" ({size:,} items)"
        shown = Shown(name, text, _grid(value), _numbers(value), size, is_ignored, is_argument)
        if shown not in self._distinct:
            self._distinct[shown] = shown
            self._characters += len(shown.text) + sum(map(len, shown.grid or ()))
        self._known[identity] = self._distinct[shown]
        return self._distinct[shown]

    def log(self) -> str:
        """The calls as indented text, in which each lines up with its return."""
        lines = []
        depth = 0
        for kind, call, detail, *_ in self.moments:
            depth -= kind in CLOSING
            words = {
                "call": call.label,
                "return": f"return {detail}",
                "raise": f"raise {detail}",
                "yield": f"yield {detail}",
                "fault": f"AuditError: {detail}",
            }
            lines.append("|  " * depth + words.get(kind, f"{call.label} {detail}"))
            depth += kind in OPENING
        if self.truncated:
            lines.insert(
                self._before_gap(), "... cut short: the calls after these were not recorded"
            )
        return "\n".join(lines)

    def _before_gap(self) -> int:
        """How many moments were recorded before the record became full."""
        kept = len(self.moments)
        while self.fault and self.moments[kept - 1].kind in ("fault", "leave", "resume"):
            kept -= 1
        return kept


def _is_worth_showing(value: Any) -> bool:
    """Not a function, a module, or an object whose attributes are shown in its place."""
    if type(value) in ATOMS or isinstance(value, list | set):
        return True
    is_tool = callable(value) or type(value).__name__ == "module"
    return not is_tool and defines(value, "__repr__")


def _fingerprint(value: Any) -> int | None:
    """A hash of as much of a value as is shown, if it is made of Python's own plain types."""
    if type(value) is list:
        value = len(value), value[:MOST_SHOWN]
    elif type(value) not in ATOMS and not (type(value) in (set, dict) and len(value) < MOST_SHOWN):
        return None
    try:
        return hash(marshal.dumps(value, 2))  # later versions depend on counts of references
    except ValueError:
        return None


def _is_row(value: Any, kinds: Any = list | tuple) -> bool:
    return isinstance(value, kinds) and len(value) <= WIDEST_BOARD


def _grid(value: Any) -> tuple[tuple[str, ...], ...] | None:
    if not _is_row(value) or not all(_is_row(row, list | tuple | str) for row in value):
        return None
    if len(set(map(len, value))) != 1 or not all(ATOMS.issuperset(map(type, r)) for r in value):
        return None
    return tuple(tuple(c[:12] if type(c) is str else brief(c, 12) for c in row) for row in value)


def _numbers(value: Any) -> tuple[int | None, ...] | None:
    if not _is_row(value):
        return None
    fits = all(v is None or (type(v) is int and -1 <= v <= WIDEST_BOARD) for v in value)
    return tuple(value) if fits else None
