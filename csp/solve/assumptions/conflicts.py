"""Why a problem has no solution."""

from collections.abc import Callable, Iterable, Sequence

from csp.build.built import Built
from csp.build.objectives import definedness
from csp.build.rules import Rule
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.engine.clock import Clock
from csp.engine.errors import LimitReached, OutOfRange
from csp.expressions.logic import Implies
from csp.expressions.truths import IsTrue
from csp.expressions.values import ValueSet
from csp.expressions.variables import Var
from csp.search.loop import Outcome
from csp.solve.assumptions.incremental_store import IncrementalStore
from csp.solve.assumptions.query import Query
from csp.solve.monitor import Monitor
from csp.solve.optimise import optimise
from csp.solve.options import Options
from csp.solve.results import Status

# Given the places of some suspects: those of a part that cannot hold, or None if all can.
Probe = Callable[[list[int]], list[int] | None]


def conflict(model: Snapshot, clock: Clock) -> list[Rule]:
    """A set of rules that cannot hold together, though any part of it can."""
    for place in Built.unconstrained(model.variables, clock).empty:
        x = model.variables[place]
        return [Rule(repr(x), x.is_in([]))]
    rules = [*model.rules, *definedness(model.objectives.stages(clock))]
    if not is_unsatisfiable(Snapshot(model.variables, rules), clock):
        return []
    try:
        return blame_by_cores(model.variables, rules, clock)
    except (ValueError, ArithmeticError, LookupError, TypeError):
        # One rule may rely on another, to be within range or to keep a predicate from values that
        # it cannot take. A rule behind a selector is still evaluated, so really leave rules out.
        return blame_by_rebuilding(model.variables, [], rules, clock)


def blame_by_cores(variables: Sequence[Var], rules: Sequence[Rule], clock: Clock) -> list[Rule]:
    suspects = with_selectors(variables, rules, clock)
    query, core = suspects.query, list(range(len(rules)))
    if query.attempt(suspects.atoms, 2 * query.head_start()) is Outcome.EXHAUSTED:
        core = query.core()
    if 2 * len(core) < len(rules):  # each probe is then much cheaper on a store without the rest
        suspects = with_selectors(variables, [rules[place] for place in core], clock)
        core = list(range(len(core)))
    return [suspects.rules[place] for place in minimal(core, suspects.probe)]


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

    def probe(self, places: list[int]) -> list[int] | None:
        atoms = [self.atoms[place] for place in places]
        # The other selectors are switched off, or the search might take on their rules by choice.
        chosen = set(atoms)
        atoms += [denial for atom, denial in self.denials.items() if atom not in chosen]

        def problem() -> Snapshot:
            return Snapshot(self.variables, [*self.given, *(self.rules[k] for k in places)])

        if self.query.decide(atoms, problem):
            return None
        return [places[each] for each in self.query.core() if each < len(places)]


def with_selectors(variables: Sequence[Var], rules: Sequence[Rule], clock: Clock) -> Suspects:
    """Each rule holds only if a Boolean of its own is true: its *selector*."""
    boolean = ValueSet([False, True])
    selectors = [Var(boolean, None, len(variables) + place) for place in range(len(rules))]
    guarded = [
        Rule(rule.name, Implies(IsTrue(selector), rule.constraint))
        for selector, rule in zip(selectors, rules, strict=True)
    ]
    hinted = [(selector, True) for selector in selectors]  # so that presolve spares them
    incremental = IncrementalStore(
        Snapshot([*variables, *selectors], guarded, hinted=hinted), clock
    )
    atoms = [Atom(incremental.var(selector), Relation.GE, 1) for selector in selectors]
    return Suspects(incremental, variables, [], rules, atoms, atoms)


def is_unsatisfiable(problem: Snapshot, clock: Clock) -> bool:
    status = optimise(problem, Options(), Monitor(clock)).status
    if status is Status.UNKNOWN:
        raise LimitReached(f"the time limit of {clock.time_limit} s was reached")
    return status is Status.UNSATISFIABLE


def blame(
    incremental: IncrementalStore, given: Sequence[Rule], assumptions: Sequence[Rule]
) -> list[Rule] | None:
    """A minimal set of assumptions that cannot hold with the store's rules; None if all can."""
    variables = incremental.built.variables
    try:
        atoms = incremental.assume([each.constraint for each in assumptions])
    except OutOfRange:  # one assumption is in range only if another holds
        if not is_unsatisfiable(Snapshot(variables, [*given, *assumptions]), incremental.limit):
            return None
        return blame_by_rebuilding(variables, given, assumptions, incremental.limit)
    probe = Suspects(
        incremental, variables, given, assumptions, atoms, incremental.selectors.values()
    ).probe
    core = probe(list(range(len(assumptions))))
    return None if core is None else [assumptions[place] for place in minimal(core, probe)]


def blame_by_rebuilding(
    variables: Sequence[Var], rules: Sequence[Rule], suspects: Sequence[Rule], clock: Clock
) -> list[Rule]:
    """As `blame`, for suspects that are known to clash, with a search of its own for each probe."""

    def probe(places: list[int]) -> list[int] | None:
        problem = Snapshot(variables, [*rules, *(suspects[place] for place in places)])
        try:
            return places if is_unsatisfiable(problem, clock) else None
        except OutOfRange:
            return None  # a rule that keeps the others in range thus stays in the conflict

    return [suspects[place] for place in minimal(list(range(len(suspects))), probe)]


def minimal(places: list[int], probe: Probe) -> list[int]:
    """Shrink a core until no part can be left out. This is QuickXplain (Junker, 2004), but each
    probe that fails also clears the suspects outside its own core."""
    core = set(places)

    def shrink(given: list[int], candidates: list[int], may_suffice: bool = True) -> None:
        """The core lies within the two. Afterwards, it needs each candidate that it still has."""
        nonlocal core
        given, candidates = (
            [each for each in part if each in core] for part in (given, candidates)
        )
        if not candidates:
            return
        if may_suffice and (smaller := probe(given)) is not None:
            core = set(smaller)
        elif len(candidates) > 1:
            first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
            shrink(given + first, second)
            shrink(given + second, first, not core.isdisjoint(second))

    shrink([], places)
    return sorted(core)
