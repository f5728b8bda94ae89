"""Recording a search."""

from __future__ import annotations

import operator
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Any

import csp
from csp._override import override
from csp.study import formats
from csp.study.clashes import Clashes
from csp.study.naming import Names
from csp.study.reasons import Reasons
from csp.study.scopes import Scopes
from csp.study.steps import RESTART, Clash, Declared, Scope, Score, State, Step, plain, scalar

MAX_EVENTS = 100_000
LISTED_VALUES = 1024
KEEPS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "in": lambda value, values: value in values,
}


class Trace(csp.Hooks):
    """Every event of one search. Pass it in `hooks=[...]`, or let `record` make one.

    It keeps at most `max_events`. Then it closes the open choices, and `truncated` is True.
    Of a `solve` with several objectives, each stage is a choice of its own at the root.
    `str(trace)` is an indented log.
    """

    def __init__(self, *, max_events: int = MAX_EVENTS) -> None:
        if operator.index(max_events) < 0:
            raise ValueError(f"max_events must be at least 0, not {max_events}")
        self.max_events = operator.index(max_events)
        self.variables: list[Declared] = []
        self.gapped: tuple[int, ...] = ()  # the unlisted variables whose ranges have gaps
        self.rules: list[Scope] = []
        self.state: State = {}
        self.events: list[Step] = []
        self.truncated = False
        self.ending: str | None = None  # one of ENDINGS; None if the recording does not tell
        self.goals: tuple[str, ...] = ()  # such as "maximise 3*x + y"
        self.clashes: dict[int, Clash] = {}  # by a failure's place in `events`
        self.objectives: dict[int, Score] = {}  # by a solution's place
        self.bounds: dict[int, Score] = {}  # by the number of events before the bound was proved
        self._view: csp.View | None = None
        self._names: Names
        self._reasons: Reasons
        self._clashes: Clashes
        self._restarts = 0
        self._scopes: Scopes
        self._stage_depth = 0  # 1 while the extra choice that stands for a stage is open
        self._places: dict[csp.Expression, int] = {}
        self._owners: dict[str, csp.Propagator] = {}
        self._open: list[Step] = []
        # The place in `events` of the choice that is being propagated, if there is one.
        self._unsettled: int | None = None

    @override
    def __str__(self) -> str:
        return "\n".join(formats.log_lines(self))

    @override
    def __repr__(self) -> str:
        return f"<Trace of {len(self.events):,} events{', cut short' * self.truncated}>"

    def counts(self) -> Counter[str]:
        """How many events there are of each kind."""
        return Counter(step.kind for step in self.events)

    def to_mermaid(self) -> str:
        """The search tree as a Mermaid flowchart, with dead ends and solutions marked."""
        return formats.mermaid(self)

    def to_jsonl(self) -> str:
        """JSON Lines: a header, then one event to a line."""
        return formats.jsonl(self)

    @classmethod
    def from_jsonl(cls, text: str) -> Trace:
        """The trace that `to_jsonl` wrote."""
        return formats.read_jsonl(text, cls())

    @override
    def on_start(self, view: csp.View) -> None:
        clock = view._built.store.clock
        is_later_stage = self._view is not None and self._view._built.store.clock is clock
        if not is_later_stage and (self._view is not None or self.events):
            raise ValueError("a Trace records one search; make a new one for the next")
        self._view, self._names = view, Names(view)
        self._owners = {name: each for name, each in users_propagators(view) if view.cells(each)}
        if not is_later_stage:
            self._scopes = Scopes(view)
            self.rules = self._scopes.listed
            self._places = {x: place for place, x in enumerate(view.variables)}
            self.variables = [
                Declared(plain(repr(x)), self._listed(x), scalar(view.min(x)), scalar(view.max(x)))
                for x in view.variables
            ]
            unlisted = (x for x in view.variables if self.variables[x.index].values is None)
            self.gapped = tuple(x.index for x in unlisted if view._var(x).holes is not None)
            self.state, self.goals, self.ending = self._cells(), self._names.goals, "stopped"
        self._reasons = Reasons(self._names, self.variables)
        self._clashes, self._restarts = Clashes(self._names, self._reasons), 0
        if len(self.goals) > 1:
            self._begin_stage(self._names.stage)

    def _begin_stage(self, stage: int) -> None:
        """Opens a choice for a stage, whose un-choose will undo the stage's first prunings."""
        self._close_all()
        self._stage_depth = 1
        if self._has_room(3):
            self._open.append(Step("choose", 1, f"stage {stage + 1}: {self.goals[stage]}"))
            explore = self._open[0]._replace(kind="explore", state=self._cells() or None)
            self.events += self._open[0], explore

    @override
    def on_choose(self, choice: csp.Choice) -> None:
        if self._has_room(2):
            if choice.depth == 1:
                self._note_restart()
            keeps = KEEPS[choice.relation]
            removed = self._listed(choice.variable, lambda value: not keeps(value, choice.value))
            self._unsettled = len(self.events)
            self._open.append(self._step("choose", choice, len(self._open) + 1))
            self.events.append(self._open[-1]._replace(removed=removed))

    def _note_restart(self) -> None:
        """If the search has started over, put that down as the cause of the last un-choices."""
        assert self._view is not None
        before, self._restarts = self._restarts, self._view.stats.restarts
        place = len(self.events) - 1 if self._restarts > before else -1
        while place >= 0 and self.events[place].kind not in ("unchoose", "choose"):
            place -= 1
        while place >= 0 and self.events[place].kind == "unchoose":
            self.events[place] = self.events[place]._replace(cause=RESTART)
            place -= 1

    @override
    def on_prune(self, change: csp.Pruning, cause: csp.Cause) -> None:
        if self._has_room(1):
            removed = None if change.removed is None else tuple(map(scalar, change.removed))
            step = self._step("prune", change, len(self._open))
            step = step._replace(rules=self._scopes.places_of(cause), why=self._reasons.of(cause))
            # At the root and after a backjump, no explore event follows to record the cells.
            state = self._cells() if self._unsettled is None else None
            name = self._names.of_cause(cause)
            self.events.append(step._replace(removed=removed, cause=name, state=state or None))

    @override
    def on_explore(self, choice: csp.Choice) -> None:
        if self._has_room(1):
            self.events.append(self._open[-1]._replace(kind="explore", state=self._cells() or None))
            self._unsettled = None

    @override
    def on_fail(self, choice: csp.Choice, cause: csp.Cause) -> None:
        if self._has_room(1):
            self._fail(self._open[-1], cause)

    @override
    def on_conflict(self, cause: csp.Cause) -> None:
        if self._has_room(1):
            self._fail(Step("fail", len(self._open), ""), cause)

    def _fail(self, step: Step, cause: csp.Cause) -> None:
        step = step._replace(rules=self._scopes.places_of(cause), why=self._reasons.of(cause))
        self.clashes[len(self.events)] = self._clashes.of(cause)
        self.events.append(step._replace(kind="fail", cause=self._names.of_failure(cause)))
        self._unsettled = None

    @override
    def on_learn(self, nogood: tuple[csp.Statement, ...]) -> None:
        if self._has_room(1):
            parts = tuple(self._reasons.parts_of(nogood))
            text = f"not ({' and '.join(parts)})"
            self.events.append(Step("learn", len(self._open), text, value=parts))

    @override
    def on_solution(self, solution: csp.Solution) -> None:
        if self._has_room(1):
            values = tuple(map(scalar, solution.values))
            text = plain(repr(solution)).removeprefix("Solution(").removesuffix(")")
            if solution.objective is not None:
                self.objectives[len(self.events)] = _score(solution.objective)
            self.events.append(Step("solution", len(self._open), text, value=values))

    @override
    def on_bound(self, bound: Any) -> None:
        if not self.truncated:
            self.bounds[len(self.events)] = _score(bound)

    @override
    def on_end(self, is_complete: bool) -> None:
        self._close_all()
        self.ending = "stopped"  # a limit may have come even before the start
        if is_complete and not self.truncated:
            is_solved = any(step.kind == "solution" for step in self.events)
            self.ending = "optimum" if self.objectives else "all" if is_solved else "none"

    @override
    def on_unchoose(self, choice: csp.Choice) -> None:
        if len(self._open) == choice.depth + self._stage_depth:
            self._unsettled = None
            self.events.append(self._open.pop()._replace(kind="unchoose"))

    def _close_all(self) -> None:
        while self._open:
            self.events.append(self._open.pop()._replace(kind="unchoose"))

    def _has_room(self, events: int) -> bool:
        """Whether more events fit, with room kept for the un-choose of each open choice."""
        if not self.truncated and len(self.events) + len(self._open) + events > self.max_events:
            self.truncated = True
            if self._unsettled is not None:  # drop the last choice, whose prunings are incomplete
                del self.events[self._unsettled :]
                self._open.pop()
            self._close_all()
        return not self.truncated

    def _step(self, kind: str, said: csp.Choice | csp.Pruning, depth: int) -> Step:
        is_several = said.relation.endswith("in")
        value = tuple(map(scalar, said.value)) if is_several else scalar(said.value)
        return Step(
            kind, depth, self._names.of_statement(said), self._places.get(said.variable), value
        )

    def _listed(
        self, x: csp.Expression, wanted: Callable[[Any], bool] = lambda value: True
    ) -> tuple[Any, ...] | None:
        assert self._view is not None
        if self._view.size(x) > LISTED_VALUES:
            return None
        return tuple(map(scalar, filter(wanted, self._view.values(x))))

    def _cells(self) -> State:
        assert self._view is not None
        return {
            f"{owner}.{name}": _plain(contents)
            for owner, propagator in self._owners.items()
            for name, contents in self._view.cells(propagator).items()
        }


def _score(objective: Any) -> Score:
    return tuple(map(scalar, objective if isinstance(objective, tuple) else [objective]))


def _plain(contents: Any) -> Any:
    if isinstance(contents, frozenset):
        return sorted(map(scalar, contents), key=lambda item: (isinstance(item, str), item))
    return [_plain(item) for item in contents] if isinstance(contents, tuple) else contents


def named_propagators(view: csp.View) -> Iterable[tuple[str, csp.Propagator]]:
    """Each propagator by its class, which is numbered where there are several."""
    propagators = view.propagators
    total, seen = Counter(type(each).__name__ for each in propagators), Counter[str]()
    for each in propagators:
        name = type(each).__name__
        seen[name] += 1
        yield (f"{name}#{seen[name]}" if total[name] > 1 else name), each


def is_builtin(thing: object) -> bool:
    return type(thing).__module__.startswith("csp.")


def users_propagators(view: csp.View) -> Iterable[tuple[str, csp.Propagator]]:
    return ((name, each) for name, each in named_propagators(view) if not is_builtin(each))


class Full(Exception):
    """Raised to end a search once its trace is full."""


class StopWhenFull(csp.Hooks):
    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    @override
    def on_choose(self, choice: csp.Choice) -> None:
        if self.trace.truncated:
            raise Full


def record(
    model: csp.Model,
    *,
    brancher: csp.Brancher | None = None,
    limit: int | None = None,
    learn: bool | None = None,
    max_events: int = MAX_EVENTS,
    optimise: bool = False,
) -> Trace:
    """Trace the search for all solutions, or the first `limit`. It ends when the trace is full.

    With `optimise`, a model that has an objective is searched for ever better solutions instead.
    """
    trace = Trace(max_events=max_events)
    hooks = [trace, StopWhenFull(trace)]
    found = model.solutions(brancher=brancher, limit=limit, hooks=hooks, learn=learn)
    with suppress(Full), closing(found):
        if optimise and limit != 0 and (model._objectives or model._soft_rules):
            stop = threading.Event()

            def count(solution: csp.Solution) -> None:
                if len(trace.objectives) + 1 == limit:  # the trace records this solution next
                    stop.set()

            model.solve(brancher=brancher, hooks=hooks, learn=learn, on_solution=count, stop=stop)
        else:
            for _ in found:
                pass
    return trace
