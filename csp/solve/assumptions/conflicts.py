"""Why a problem has no solution."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from math import inf

from csp.build.built import Built
from csp.build.objectives import definedness
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.engine.clock import Clock
from csp.engine.errors import LimitReached, OutOfRange
from csp.expressions.comparison import Comparison
from csp.expressions.constraint import Constraint
from csp.expressions.logic import And, Implies, all_of
from csp.expressions.truths import IsTrue
from csp.expressions.values import ValueSet
from csp.expressions.variables import Var
from csp.search.loop import Outcome
from csp.solve.assumptions.fresh_search import Favourite, FreshSearch
from csp.solve.assumptions.incremental_store import IncrementalStore
from csp.solve.assumptions.query import Query
from csp.solve.assumptions.relaxed_cores import RelaxedCores
from csp.solve.assumptions.shrinking import Probe, Shrinking, kinds_of
from csp.solve.monitor import Monitor
from csp.solve.results import Conflict
from csp.tuning import TUNING

# One rule may rely on another, to be within range or to keep a predicate from values that it cannot
# take. These are the errors that it may raise without that other.
RELIANCE = (ValueError, ArithmeticError, LookupError, TypeError)


def conflict(model: Snapshot, by_name: bool, clock: Clock) -> Conflict:
    """A set of rules that cannot hold together, though any part of it can."""
    for place in Built.unconstrained(model.variables, clock).empty:
        x = model.variables[place]
        return Conflict([Rule(repr(x), x.is_in([]))])
    rules = [*model.rules, *definedness(model.objectives.stages(clock))]
    rules, favourite = grouped(rules) if by_name else rules, Favourite()
    if (core := first_conflict(model, rules, clock, favourite)) is None:
        return Conflict()
    probe = Selectors(model.variables, [], rules, core, clock, favourite).probe
    return shrunk(rules, core, probe, clock)


def first_conflict(
    model: Snapshot, rules: Sequence[Rule], clock: Clock, favourite: Favourite
) -> list[int] | None:
    """The places of some rules that cannot hold, or None if there is a solution. It makes the very
    search that `solve` makes, and tries some `guesses` between its turns."""
    tuning, guessing = TUNING.conflicts, guesses(model.variables, rules, clock, favourite)
    whole = FreshSearch(model.stage(0), Monitor(clock), favourite)
    due = whole.work() + whole.build_work + tuning.guess_delay
    while (outcome := whole.step()) is None:
        if whole.work() >= due:
            core, work = next(guessing, (None, inf))
            if core is not None:
                return core
            due += work / tuning.guess_factor
    return None if outcome is Outcome.SOLUTION else list(range(len(rules)))


def guesses(
    variables: Sequence[Var], rules: Sequence[Rule], clock: Clock, favourite: Favourite
) -> Iterator[tuple[list[int] | None, float]]:
    """Looks for a counting argument, which the relaxation finds far sooner without the rules that
    play no part in it. After each try it yields the conflict, if that was one, and its work."""
    tuning, everything = TUNING.conflicts, list(range(len(rules)))
    others = [k for k in everything if not _only_compares(rules[k].constraint)]
    kinds = sorted(kinds_of(rules, everything, clock), key=len, reverse=True)
    left_out, effort = list(dict.fromkeys(map(frozenset, [others, [], *kinds]))), 1.0
    while left_out:
        for part in left_out[:]:
            places = [place for place in everything if place not in part]
            guess = Favourite("relaxation", tuning.guess_work)
            outcome, work = Outcome.SOLUTION, 0.0
            with suppress(*RELIANCE):
                problem = Snapshot(variables, [rules[place] for place in places])
                search = FreshSearch(problem, Monitor(clock), guess, effort)
                outcome, work = search.finish(), search.work()
            if outcome is Outcome.SOLUTION:
                left_out.remove(part)
            elif outcome is Outcome.EXHAUSTED:
                favourite.name, favourite.work = guess.name, guess.work
            yield places if outcome is Outcome.EXHAUSTED else None, work
        effort *= tuning.growth


def _only_compares(constraint: Constraint) -> bool:
    members = constraint.members if isinstance(constraint, And) else [constraint]
    return all(isinstance(each, Comparison) for each in members)


def blame(
    incremental: IncrementalStore, given: Sequence[Rule], assumptions: Sequence[Rule]
) -> Conflict | None:
    """A minimal set of assumptions that cannot hold with the store's rules; None if all can."""
    variables, clock, favourite = incremental.built.variables, incremental.limit, Favourite()
    core = list(range(len(assumptions)))
    probe = Selectors(variables, given, assumptions, core, clock, favourite).probe
    try:
        atoms = incremental.assume([each.constraint for each in assumptions])
    except OutOfRange:  # one assumption is in range only if another holds
        problem = Snapshot(variables, [*given, *assumptions])
        outcome = FreshSearch(problem, Monitor(clock), favourite).finish()
    else:
        selectors = incremental.selectors.values()
        suspects = Suspects(incremental, variables, given, assumptions, atoms, selectors, favourite)
        outcome, core = suspects.probe(core, inf)
        if not suspects.query.fresh_search_won:  # otherwise a store of its own serves better
            probe = suspects.probe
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
        favourite: Favourite,
    ) -> None:
        self.query = Query(incremental, Monitor(incremental.limit))
        self.query.favourite = favourite
        self.variables, self.given, self.rules, self.atoms = variables, given, rules, atoms
        self.denials = {atom: ~atom for atom in selectors}
        self.relaxed: RelaxedCores | None = None

    def probe(self, places: list[int], effort: float) -> tuple[Outcome, list[int]]:
        atoms = [self.atoms[place] for place in places]
        # The other selectors are switched off, or the search might take on their rules by choice.
        chosen = set(atoms)
        atoms += [denial for atom, denial in self.denials.items() if atom not in chosen]

        def problem() -> Snapshot:
            return Snapshot(self.variables, [*self.given, *(self.rules[k] for k in places)])

        work = int(self.query.favourite.expected_work())
        outcome = Outcome.LIMIT if self.relaxed is None else self.relaxed.attempt(atoms, work)
        if outcome is Outcome.LIMIT:
            outcome = self.query.settle(atoms, problem, effort)
        if outcome is Outcome.SOLUTION and (solution := self.query.fresh_solution) is not None:
            built = self.query.incremental.built
            for x, value in solution.items():  # the next probe's solution is likely near this one
                built.var(x).phase = built.codes.encode(value)
        core = self.query.core() if outcome is Outcome.EXHAUSTED else []
        return outcome, [places[each] for each in core if each < len(places)]


class Selectors:
    """Probes rules on a store that it builds. Each but the `given` ones holds only if a Boolean of
    its own is true: its *selector*."""

    def __init__(
        self,
        variables: Sequence[Var],
        given: Sequence[Rule],
        rules: Sequence[Rule],
        core: list[int],
        clock: Clock,
        favourite: Favourite,
    ) -> None:
        self.variables, self.given, self.rules = variables, given, rules
        self.clock, self.favourite = clock, favourite
        self.core = core  # every later probe is of a part of this
        self.suspects: Suspects | None = None
        self.held: dict[int, int] = {}  # for the place of a rule, its place among the suspects
        self.has_reliance = False  # of one rule on another

    def probe(self, places: list[int], effort: float) -> tuple[Outcome, list[int]]:
        if self.has_reliance:
            return self.rebuilding(places, effort)
        try:
            outcome, core = self.ask(places, effort)
        except RELIANCE:  # a rule behind a selector is still evaluated, so really leave rules out
            self.has_reliance = True
            return self.rebuilding(places, effort)
        if outcome is Outcome.EXHAUSTED:
            held = list(self.held)
            self.core = [held[number] for number in core]
        return outcome, self.core

    def ask(self, places: list[int], effort: float) -> tuple[Outcome, list[int]]:
        """It blames places among the suspects."""
        # Each probe is much cheaper on a store without the rules that have been cleared.
        if self.suspects is None or 2 * len(self.core) < len(self.held):
            self.held = {place: number for number, place in enumerate(self.core)}
            self.suspects = self.build([self.rules[place] for place in self.core])
            query, atoms = self.suspects.query, self.suspects.atoms
            if self.favourite.name == "relaxation":
                relaxed = self.suspects.relaxed = RelaxedCores(query)
                outcome = relaxed.attempt(atoms, int(self.favourite.expected_work()))
            else:
                outcome = query.attempt(atoms, 2 * query.head_start())
            if outcome is Outcome.EXHAUSTED and len(core := query.core()) < len(self.core):
                return Outcome.EXHAUSTED, core
        return self.suspects.probe([self.held[place] for place in places], effort)

    def build(self, rules: Sequence[Rule]) -> Suspects:
        variables, boolean = self.variables, ValueSet([False, True])
        selectors = [Var(boolean, None, len(variables) + place) for place in range(len(rules))]
        guarded = [
            Rule(rule.name, Implies(IsTrue(selector), rule.constraint))
            for selector, rule in zip(selectors, rules, strict=True)
        ]
        hinted = [(selector, True) for selector in selectors]  # so that presolve spares them
        problem = Snapshot([*variables, *selectors], [*self.given, *guarded], hinted=hinted)
        incremental = IncrementalStore(problem, self.clock)
        atoms = [Atom(incremental.var(selector), Relation.GE, 1) for selector in selectors]
        return Suspects(incremental, variables, self.given, rules, atoms, atoms, self.favourite)

    def rebuilding(self, places: list[int], effort: float) -> tuple[Outcome, list[int]]:
        """A probe that makes a search of its own each time."""
        problem = Snapshot(self.variables, [*self.given, *(self.rules[place] for place in places)])
        try:
            search = FreshSearch(problem, Monitor(self.clock), self.favourite, effort)
            return search.finish(), places
        except RELIANCE:  # a rule on which the others rely thus stays in the conflict
            return Outcome.SOLUTION, places
