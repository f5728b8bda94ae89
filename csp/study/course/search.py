"""The textbooks' backtracking search, put together on the engine's loop."""

from collections import Counter
from collections.abc import Sequence

import csp
from csp._override import override
from csp.build.built import Built
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.expressions.values import whole
from csp.hooks.observer import HookObserver
from csp.search.enumeration import assignment as codes_in
from csp.search.loop import Outcome, Search
from csp.solve.run import statistics_of
from csp.study.course.assignment import Assignment
from csp.study.course.backjumping import Backjumping
from csp.study.course.inference import PROPAGATORS, Check
from csp.study.course.methods import Method, method_of
from csp.study.course.network import Network, joined
from csp.study.course.ordering import Ordering
from csp.study.trace import Full, StopWhenFull, Trace


class Credited(Snapshot):
    """Tells hooks which rule each propagator stands for."""

    @override
    def rule_of(self, built: Built, slot: int) -> csp.Rule | None:
        propagator = built.store.slots[slot].unwrapped
        return propagator.relation.rule if isinstance(propagator, Check) else None


class Backtracking:
    """One search. It is the loop's `Observer`, since a choice of a variable's last value changes
    no domain, and so would wake no propagator."""

    def __init__(self, model: csp.Model, method: Method, hooks: Sequence[csp.Hooks] = ()) -> None:
        network = Network(model)
        self.assignment = assignment = Assignment(network)
        self.store, self.hooks = assignment.store, hooks
        self.kind = PROPAGATORS[method.inference]
        self.propagators = {each: self.kind(each, assignment) for each in assignment.relations}
        for propagator in self.propagators.values():
            assignment.built.encoder.post(propagator)
        # An arc stands for all the constraints between its variables. These run last, so that a
        # value that one rule excludes by itself is credited to that rule.
        for relation in joined(assignment.relations) if method.inference == "arc" else ():
            assignment.built.encoder.post(self.kind(relation, assignment, csp.Priority.SLOW))

        self.search = Search(self.store, self)
        self.chosen: list[int] = []  # the variable of each open choice
        self.backjumping = Backjumping(self.search, assignment) if method.backjump else None
        problem = Credited(network.variables, network.problem.rules)
        self.observer = HookObserver(problem, assignment.built, hooks) if hooks else None
        for hook in hooks:
            hook.on_start(csp.View(problem, assignment.built, lambda: statistics_of(self.search)))
        self.search.start(Ordering(assignment, method))

    def run(self, limit: int | None) -> bool:
        """Find at most so many solutions. Returns whether the whole tree has been searched."""
        while self.search.solutions != limit:
            if self.search.run() is Outcome.EXHAUSTED:
                return True
            if self.backjumping is not None:
                self.backjumping.note_solution()
            for hook in self.hooks:
                codes = codes_in(self.store, len(self.assignment.vars))
                hook.on_solution(csp.Solution(self.assignment.built.codes, codes))
        return False

    def choosing(self, atom: Atom) -> None:
        assignment, x = self.assignment, atom.var.index
        self.chosen.append(x)
        if self.observer is not None:
            self.observer.choosing(atom)
        if atom.relation == Relation.EQ and assignment.unassigned([x]):
            subject = assignment.network.variables[x]
            assignment.assign(x, assignment.built.codes.decode(atom.value, subject))
            if not self.kind.events:
                self._wake_relations_of(x)

    def _wake_relations_of(self, x: int) -> None:
        """In the textbooks' order, on which backjumping depends: the variables that lie ahead as
        they were declared, and the relations with the earliest choices first."""
        assignment, due = self.assignment, []
        for relation in assignment.relations_of[x]:
            if len(ahead := assignment.unassigned(relation.scope)) == self.kind.open_variables:
                depths = sorted((assignment.depths[y].value for y in relation.scope), reverse=True)
                due.append((ahead + depths, relation))
        for _, relation in sorted(due, key=lambda each: each[0]):
            self.store.wake(self.propagators[relation]._engine_slot)

    def propagated(self, survived: bool) -> None:
        assignment = self.assignment
        if survived:
            touched = assignment.relations_of[self.chosen[-1]] if self.chosen else self.propagators
            for relation in touched:
                if not assignment.unassigned(relation.scope):
                    relation.raise_any_error(assignment.values_of(relation))
        elif self.backjumping is not None and self.chosen:
            failed = self.store.slots[self.store.cause]
            self.backjumping.note_failure([x.index for x in failed.scope])
        if self.observer is not None:
            self.observer.propagated(survived)

    def learned(self, nogood: list[Atom]) -> None:
        """These searches learn nothing."""

    def unchosen(self) -> None:
        if len(self.chosen) > self.store.depth():
            if self.backjumping is not None:
                self.backjumping.note_unchoose(len(self.chosen))
            self.chosen.pop()
        if self.observer is not None:
            self.observer.unchosen()


class WholeSearch(Trace):
    """A trace for which nobody set a size, so that its counts are taken for the search's."""

    @override
    def counts(self) -> Counter[str]:
        if self.truncated:
            raise ValueError(
                f"this search has more than the {self.max_events:,} events that its trace keeps, "
                "so the counts would be too low. study.compare(model) counts without recording; "
                "or give backtrack a larger max_events, or limit=1 for the first solution"
            )
        return super().counts()


def backtrack(
    model: csp.Model,
    *,
    inference: str = "none",
    variable: str = "first",
    value: str = "first",
    backjump: bool = False,
    limit: int | None = None,
    max_events: int | None = None,
) -> Trace:
    """Trace the textbooks' search for all solutions, or the first `limit`.

    `inference` is "none", "forward" or "arc"; `variable` is "first", "mrv", "degree" or
    "mrv+degree"; `value` is "first" or "lcv". Objectives and soft constraints play no part.
    The search ends when the trace is full, and that is then `truncated`. Unless you have set
    `max_events` yourself, its `counts()` then raises an error.
    """
    method = method_of(inference, variable, value, backjump)
    most = None if limit is None else whole(limit, "limit", least=0)
    trace = WholeSearch() if max_events is None else Trace(max_events=max_events)
    backtracking = Backtracking(model, method, [trace, StopWhenFull(trace)])
    try:
        is_complete = backtracking.run(most)
    except Full:
        is_complete = False
    backtracking.search.close()
    trace.on_end(is_complete)
    return trace
