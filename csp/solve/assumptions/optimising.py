"""`Solver.solve`: optimising on an incremental store.

The demand for a better objective is one more assumption, so no nogood depends on it and stands in
a later query's way. An optimum that a short try does not prove is left to a fresh search.
"""

from collections.abc import Generator

from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom
from csp.engine.errors import OutOfRange
from csp.engine.intvar import IntVar
from csp.search.loop import Outcome
from csp.search.objective_probe import ObjectiveProbe
from csp.solve.assumptions.incremental_store import IncrementalStore
from csp.solve.assumptions.query import Query
from csp.solve.findings import PROOF, Finding, Findings
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.portfolio_run import search_in_process
from csp.solve.run import statistics_of

FINDER = "incremental store"


def search_incrementally(
    incremental: IncrementalStore,
    posted: int,
    problem: Snapshot,
    options: Options,
    monitor: Monitor,
) -> Findings:
    """The store has the problem's first `posted` rules. The others are assumed."""
    search = incremental.searcher.search
    before = statistics_of(search)
    try:
        yield from short_try(Query(incremental, monitor), posted, problem)
    finally:
        monitor.add_up(statistics_of(search).since(before))
    yield from search_in_process(problem, options, monitor)


def short_try(query: Query, posted: int, problem: Snapshot) -> Findings:
    """On the incremental store alone. It gives up where a fresh search might do better."""
    incremental = query.incremental
    try:
        cost = None if problem.cost is None else incremental.var(problem.cost)
        atoms = incremental.assume([rule.constraint for rule in problem.rules[posted:]])
    except OutOfRange:  # only an assumption keeps it in range, which a fresh presolve will see
        return
    incremental.built.codes.soft = problem.objectives.soft
    guide = query.towards(problem.hinted) if problem.hinted else None
    if cost is None:
        is_satisfiable = query.decide(atoms, lambda: problem, guide)
        query.remember()
        yield Finding(query.solution(), finder=FINDER) if is_satisfiable else PROOF
        return
    end = query.store.work() + query.head_start()
    outcome = query.attempt(atoms, query.head_start(), guide)
    is_proved = outcome is Outcome.EXHAUSTED
    if outcome is Outcome.SOLUTION:
        is_proved = yield from _descend(query, atoms, cost, end)
    query.adapt_share(has_won=is_proved)
    if is_proved:
        yield PROOF


def _descend(
    query: Query, atoms: list[Atom], cost: IntVar, end: int
) -> Generator[Finding, None, bool]:
    """From the solution in the store, probe the objective from above.
    Returns whether the optimum is proved before the store's work reaches `end`."""
    probe = ObjectiveProbe(cost, from_above=True)
    best, lower = cost.min, query.store.trail.root_min(cost)
    yield Finding(query.solution(), best, lower, FINDER)
    while lower < best:
        demand = probe.demand(lower, best)
        outcome = query.attempt([*atoms, demand], end - query.store.work())
        probe.note_outcome(outcome)
        if outcome is Outcome.LIMIT:
            return False
        if outcome is Outcome.SOLUTION:
            probe.note_improvement(best - cost.min)
            best = cost.min
            yield Finding(query.solution(), best, lower, FINDER)
        else:
            lower = demand.value + 1
            yield Finding(lower_bound=lower, finder=FINDER)
    return True
