"""Why a problem has no solution."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from csp.build.builder import Builder
from csp.build.problem import Rule
from csp.build.snapshot import Snapshot
from csp.engine.atom import Atom, Relation
from csp.engine.errors import LimitReached, OutOfRange
from csp.expressions.flattener import requirements
from csp.expressions.logic import Implies
from csp.expressions.truths import IsTrue
from csp.expressions.variables import Var
from csp.model.declaring import BOOLEAN
from csp.solve import policy
from csp.solve.assumptions.incremental_store import KeptStore
from csp.solve.assumptions.query import Question
from csp.solve.optimise import Solving
from csp.solve.options import Options
from csp.solve.results import Status

if TYPE_CHECKING:
    from csp.engine.clock import Clock

# Given the places of some suspects: those of a part that cannot hold, or None if all can.
Probe = Callable[[list[int]], list[int] | None]


def conflict(model: Snapshot, options: Options) -> list[Rule]:
    """A set of rules that cannot hold together, though any part of it can."""
    for place in Builder(model.variables, options.clock).empty:
        x = model.variables[place]
        return [Rule(repr(x), x.is_in([]))]
    rules = [*model.rules, *definedness(model)]
    if not is_unsatisfiable(Snapshot(model.variables, rules), options.clock):
        return []
    try:
        return blame_by_cores(model.variables, rules, options.clock)
    except (ValueError, ArithmeticError, LookupError, TypeError):
        # Some rules rely on others: to be within range, or to keep a predicate from values that
        # it cannot take. A rule is looked at even while its selector is open, so leave rules out.
        return blame_by_rebuilding(model.variables, [], rules, options.clock)


def blame_by_cores(variables: Sequence[Var], rules: Sequence[Rule], clock: Clock) -> list[Rule]:
    suspects = with_selectors(variables, rules, clock)
    question, core = suspects.question, list(range(len(rules)))
    if question.attempt(suspects.atoms, 2 * question.head_start()) is False:
        core = question.core()
    if 2 * len(core) < len(rules):  # each probe is then much cheaper on a store without the rest
        suspects = with_selectors(variables, [rules[place] for place in core], clock)
        core = list(range(len(core)))
    return [suspects.rules[place] for place in minimal(core, suspects.probe)]


class Suspects:
    """Rules that are assumed on a kept store, each by an atom, beside the `given` ones."""

    def __init__(
        self,
        kept: KeptStore,
        variables: Sequence[Var],
        given: Sequence[Rule],
        rules: Sequence[Rule],
        atoms: list[Atom],
        selectors: Iterable[Atom],
    ) -> None:
        self.question = Question(kept)
        self.variables, self.given, self.rules, self.atoms = variables, given, rules, atoms
        self.denials = {atom: ~atom for atom in selectors}

    def probe(self, places: list[int]) -> list[int] | None:
        atoms = [self.atoms[place] for place in places]
        # The other selectors are switched off, or the search might take on their rules by choice.
        chosen = set(atoms)
        atoms += [denial for atom, denial in self.denials.items() if atom not in chosen]

        def problem() -> Snapshot:
            return Snapshot(self.variables, [*self.given, *(self.rules[k] for k in places)])

        if self.question.decide(atoms, problem):
            return None
        return [places[each] for each in self.question.core() if each < len(places)]


def with_selectors(variables: Sequence[Var], rules: Sequence[Rule], clock: Clock) -> Suspects:
    """Each rule holds only if a Boolean of its own is true: its *selector*."""
    selectors = [Var(BOOLEAN, None, len(variables) + place) for place in range(len(rules))]
    guarded = [
        Rule(rule.name, Implies(IsTrue(selector), rule.constraint))
        for selector, rule in zip(selectors, rules, strict=True)
    ]
    hinted = [(selector, True) for selector in selectors]  # so that presolve spares them
    kept = KeptStore(Snapshot([*variables, *selectors], guarded, hinted=hinted), clock)
    atoms = [Atom(kept.var(selector), Relation.GE, 1) for selector in selectors]
    return Suspects(kept, variables, [], rules, atoms, atoms)


def definedness(model: Snapshot) -> list[Rule]:
    needs = (need for stage in model.goals.stages for need in requirements(stage.cost))
    return [Rule("the objective must be defined", each) for each in needs]


def is_unsatisfiable(problem: Snapshot, clock: Clock) -> bool:
    options = Options()
    options.clock = clock
    status = Solving(problem, options, policy.for_solving(problem, options)).result().status
    if status is Status.UNKNOWN:
        raise LimitReached(f"the time limit of {clock.time_limit} s was reached")
    return status is Status.UNSATISFIABLE


def blame(kept: KeptStore, given: Sequence[Rule], picks: Sequence[Rule]) -> list[Rule] | None:
    """A minimal part of the picks that cannot hold with the store's rules; None if all can."""
    variables = kept.builder.variables
    try:
        atoms = kept.assume([pick.constraint for pick in picks])
    except OutOfRange:  # one of them may be all that bounds another
        if not is_unsatisfiable(Snapshot(variables, [*given, *picks]), kept.limit):
            return None
        return blame_by_rebuilding(variables, given, picks, kept.limit)
    probe = Suspects(kept, variables, given, picks, atoms, kept.selectors.values()).probe
    core = probe(list(range(len(picks))))
    return None if core is None else [picks[place] for place in minimal(core, probe)]


def blame_by_rebuilding(
    variables: Sequence[Var], rules: Sequence[Rule], suspects: Sequence[Rule], clock: Clock
) -> list[Rule]:
    """As `blame`, for suspects that are known to clash, with a search of its own for each probe."""

    def probe(places: list[int]) -> list[int] | None:
        problem = Snapshot(variables, [*rules, *(suspects[place] for place in places)])
        try:
            return places if is_unsatisfiable(problem, clock) else None
        except OutOfRange:
            return None  # so the rules that bound the others stay in the conflict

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
