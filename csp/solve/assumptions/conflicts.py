"""Why a problem has no solution."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from math import inf

from csp.build.built import Built
from csp.build.objectives import definedness
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.engine.clock import Clock
from csp.engine.errors import LimitReached, OutOfRange
from csp.expressions.logic import Implies, all_of
from csp.expressions.truths import IsTrue
from csp.expressions.values import ValueSet
from csp.expressions.variables import Var
from csp.search.loop import Outcome
from csp.solve.assumptions.incremental_store import IncrementalStore
from csp.solve.assumptions.query import Query
from csp.solve.assumptions.shrinking import Probe, Shrinking
from csp.solve.findings import PROOF
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.portfolio_run import PortfolioRun
from csp.solve.results import Conflict


def conflict(model: Snapshot, by_name: bool, clock: Clock) -> Conflict:
    """A set of rules that cannot hold together, though any part of it can."""
    for place in Built.unconstrained(model.variables, clock).empty:
        x = model.variables[place]
        return Conflict([Rule(repr(x), x.is_in([]))])
    rules = [*model.rules, *definedness(model.objectives.stages(clock))]
    head_starts: dict[str, float] = {}
    # This is the very search that `solve` makes, so it proves whatever that can.
    if fresh_search(model.stage(0), clock, inf, head_starts) is Outcome.SOLUTION:
        return Conflict()
    rules = grouped(rules) if by_name else rules
    probe = Selectors(model.variables, rules, clock, head_starts).probe
    return shrunk(rules, list(range(len(rules))), probe, clock)


def blame(
    incremental: IncrementalStore, given: Sequence[Rule], assumptions: Sequence[Rule]
) -> Conflict | None:
    """A minimal set of assumptions that cannot hold with the store's rules; None if all can."""
    variables, clock = incremental.built.variables, incremental.limit
    try:
        atoms = incremental.assume([each.constraint for each in assumptions])
    except OutOfRange:  # one assumption is in range only if another holds
        problem = Snapshot(variables, [*given, *assumptions])
        outcome, core = fresh_search(problem, clock, inf, {}), list(range(len(assumptions)))
        probe = rebuilding(variables, given, assumptions, clock)
    else:
        selectors = incremental.selectors.values()
        probe = Suspects(incremental, variables, given, assumptions, atoms, selectors).probe
        outcome, core = probe(list(range(len(assumptions))), inf)
    return None if outcome is Outcome.SOLUTION else shrunk(assumptions, core, probe, clock)


def grouped(rules: Sequence[Rule]) -> list[Rule]:
    """One rule for each name. A rule without a name stays on its own."""
    groups: dict[Hashable, list[Rule]] = {}
    for place, rule in enumerate(rules):
        groups.setdefault(place if rule.name is None else (rule.name,), []).append(rule)
    return [
        Rule(group[0].name, all_of(rule.constraint for rule in group)) if group[1:] else group[0]
        for group in groups.values()
    ]


def shrunk(rules: Sequence[Rule], core: list[int], probe: Probe, clock: Clock) -> Conflict:
    shrinking, is_minimal = Shrinking(core), True
    try:
        shrinking.run(rules, probe, clock)
    except LimitReached:
        if not clock.has_expired():
            raise  # it came from a search inside the user's own code
        is_minimal = False
    return Conflict([rules[place] for place in shrinking.core], is_minimal)


class Suspects:
    """Rules that are assumed on an incremental store, each by an atom, beside the `given` ones."""

    def __init__(
        self,
        incremental: IncrementalStore,
        variables: Sequence[Var],
        given: Sequence[Rule],
        rules: Sequence[Rule],
        atoms: list[Atom],
        selectors: Iterable[Atom],
    ) -> None:
        self.query = Query(incremental, Monitor(incremental.limit))
        self.variables, self.given, self.rules, self.atoms = variables, given, rules, atoms
        self.denials = {atom: ~atom for atom in selectors}

    def probe(self, places: list[int], work: float) -> tuple[Outcome, list[int]]:
        atoms = [self.atoms[place] for place in places]
        # The other selectors are switched off, or the search might take on their rules by choice.
        chosen = set(atoms)
        atoms += [denial for atom, denial in self.denials.items() if atom not in chosen]

        def problem() -> Snapshot:
            return Snapshot(self.variables, [*self.given, *(self.rules[k] for k in places)])

        outcome = self.query.settle(atoms, problem, work)
        core = self.query.core() if outcome is Outcome.EXHAUSTED else []
        return outcome, [places[each] for each in core if each < len(places)]


class Selectors:
    """Probes a model's rules. Each holds only if a Boolean of its own is true: its *selector*."""

    def __init__(
        self,
        variables: Sequence[Var],
        rules: Sequence[Rule],
        clock: Clock,
        head_starts: dict[str, float],
    ) -> None:
        self.variables, self.rules, self.clock = variables, rules, clock
        self.head_starts = head_starts
        self.core = list(range(len(rules)))  # every later probe is of a part of this
        self.suspects: Suspects | None = None
        self.held: dict[int, int] = {}  # for the place of a rule, its place among the suspects
        self.fallback: Probe | None = None

    def probe(self, places: list[int], work: float) -> tuple[Outcome, list[int]]:
        if self.fallback is not None:
            return self.fallback(places, work)
        try:
            outcome, core = self.ask(places, work)
        except (ValueError, ArithmeticError, LookupError, TypeError):
            # One rule may rely on another, to be within range or to keep a predicate from values
            # that it cannot take. A rule behind a selector is still evaluated, so really leave
            # rules out.
            self.fallback = rebuilding(self.variables, [], self.rules, self.clock)
            return self.fallback(places, work)
        if outcome is Outcome.EXHAUSTED:
            held = list(self.held)
            self.core = [held[number] for number in core]
        return outcome, self.core

    def ask(self, places: list[int], work: float) -> tuple[Outcome, list[int]]:
        """It blames places among the suspects."""
        # Each probe is much cheaper on a store without the rules that have been cleared.
        if self.suspects is None or 2 * len(self.core) < len(self.held):
            self.held = {place: number for number, place in enumerate(self.core)}
            self.suspects = self.build([self.rules[place] for place in self.core])
            query = self.suspects.query
            outcome = query.attempt(self.suspects.atoms, 2 * query.head_start())
            if outcome is Outcome.EXHAUSTED and len(core := query.core()) < len(self.core):
                return outcome, core
        return self.suspects.probe([self.held[place] for place in places], work)

    def build(self, rules: Sequence[Rule]) -> Suspects:
        variables, boolean = self.variables, ValueSet([False, True])
        selectors = [Var(boolean, None, len(variables) + place) for place in range(len(rules))]
        guarded = [
            Rule(rule.name, Implies(IsTrue(selector), rule.constraint))
            for selector, rule in zip(selectors, rules, strict=True)
        ]
        hinted = [(selector, True) for selector in selectors]  # so that presolve spares them
        problem = Snapshot([*variables, *selectors], guarded, hinted=hinted)
        incremental = IncrementalStore(problem, self.clock)
        atoms = [Atom(incremental.var(selector), Relation.GE, 1) for selector in selectors]
        suspects = Suspects(incremental, variables, [], rules, atoms, atoms)
        suspects.query.head_starts = self.head_starts
        return suspects


def rebuilding(
    variables: Sequence[Var], given: Sequence[Rule], suspects: Sequence[Rule], clock: Clock
) -> Probe:
    """A probe that makes a search of its own each time."""
    head_starts: dict[str, float] = {}

    def probe(places: list[int], work: float) -> tuple[Outcome, list[int]]:
        problem = Snapshot(variables, [*given, *(suspects[place] for place in places)])
        try:
            return fresh_search(problem, clock, work, head_starts), places
        except OutOfRange:  # a rule that keeps the others in range thus stays in the conflict
            return Outcome.SOLUTION, places

    return probe


def fresh_search(
    problem: Snapshot, clock: Clock, work: float, head_starts: dict[str, float]
) -> Outcome:
    """Whether the problem has a solution, as far as about so much work can tell."""
    with closing(PortfolioRun(problem, Options(), Monitor(clock))) as run:
        portfolio, end = run.optimiser.portfolio, run.store.work() + work
        portfolio.head_starts = head_starts
        while run.store.work() < end:
            finding = run.turn()
            if finding is PROOF:
                head_starts[portfolio.current.name] = portfolio.current.work
                return Outcome.EXHAUSTED
            if finding is not None and finding.solution is not None:
                return Outcome.SOLUTION
    return Outcome.LIMIT
