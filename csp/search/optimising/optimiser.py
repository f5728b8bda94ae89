"""Finding one solution or the best, in rounds that each start at the root."""

from typing import Final, final

from librt.random import Random
from mypy_extensions import i64

from csp.engine.atom import Atom, Relation
from csp.engine.cells import Cell
from csp.engine.clauses import Clause
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.search.branching.value_rules import random_member
from csp.search.loop import UNLIMITED, Search
from csp.search.optimising.neighbourhoods import Neighbourhoods
from csp.search.strategy import InSequence, Node, Strategy

ROUND_FAILURES: Final[i64] = 100
LONGEST_REFUTATION: Final = 30


class Schedule:
    """How many failures each complete round may take: here always `unit`, by default no end."""

    def __init__(self, unit: i64 = UNLIMITED >> 1) -> None:
        self.unit: Final = unit

    def limit(self, restarts: i64) -> i64:
        return self.unit


@final
class Luby(Schedule):
    """`unit` times 1, 1, 2, 1, 1, 2, 4, ... (Luby, Sinclair and Zuckerman, 1993)."""

    def limit(self, restarts: i64) -> i64:
        place: int = restarts + 1
        while place & (place + 1):
            place -= (1 << (place.bit_length() - 1)) - 1
        return self.unit * ((place + 1) >> 1)


@final
class Geometric(Schedule):
    """Grows fast enough that a proof wastes only a constant factor on the rounds before it."""

    def limit(self, restarts: i64) -> i64:
        return i64(min(float(self.unit) * 1.5 ** float(min(restarts, 100)), 1e18))


@final
class Assumptions(Strategy):
    """Makes a choice without an alternative of each atom that is still open."""

    def __init__(self, atoms: list[Atom]) -> None:
        self.atoms: Final = atoms
        self.done: Final = Cell(0)

    def branch(self, store: Store, node: Node) -> bool:
        for place in range(self.done.value, len(self.atoms)):
            atom = self.atoms[place]
            if not atom.is_true() and not atom.is_false():
                node.offer(atom.var, atom.relation, atom.value)
                store.set(self.done, place + 1)
                return True
        if self.done.value < len(self.atoms):
            store.set(self.done, len(self.atoms))
        return False


@final
class Solver:
    """Each call of `improve` finds a better solution, until it proves that there is none.

    Only a round without assumptions proves anything; it gets more failures each time. Between
    such rounds come those that assume the hints, a leap of the objective, or a neighbourhood.
    """

    def __init__(self, search: Search, strategy: Strategy, schedule: Schedule) -> None:
        self.search: Final = search
        self.store: Final = search.store
        self.strategy: Final = strategy
        self.schedule: Final = schedule
        self.restarts: i64 = 0
        self.learning_schedule: Schedule | None = None  # for the rounds that learn, if another
        self.learning_restarts: i64 = 0
        self.hints: list[Atom] = []
        self.neighbourhoods: Neighbourhoods | None = None
        self.leaps = False  # whether to restart at each solution, and ask for a much better one
        self.earliest: set[IntVar] = set()  # starts, which keep their smallest value as phase
        self.random: Random | None = None  # if given, every other restart takes random phases
        self.best: list[int] = []
        self.leap: i64 = 1
        self.local_work: i64 = 0  # the propagations that neighbourhoods may still use
        self.local_share = 1.0  # their part for each propagation of the complete rounds
        self.resumable = False
        self.is_learning_round = False

    def improve(self, once: bool = False) -> bool:
        """Leave a better solution in the store and return True, or prove that there is none.

        With `once` it gives up after one complete round; `search.is_exhausted()` tells which.
        """
        if self.hints:
            hints, self.hints = self.hints, []
            if self.attempt(hints, ROUND_FAILURES):
                return self.keep_solution()
        while True:
            if self.try_leaps() or self.try_neighbourhoods():
                return self.keep_solution()
            if self.complete_round():
                return self.keep_solution()
            if once or self.search.is_exhausted():
                return False

    def complete_round(self) -> bool:
        search, before = self.search, self.store.propagations
        if not self.resumable:
            search.start(self.strategy)
            search.failure_limit = search.failures + self.round_failures()
        found = search.next_solution()
        self.resumable = found and not self.leaps
        if not found and not search.is_exhausted():
            self.restarts += 1
            self.learning_restarts += i64(self.is_learning_round)
            self.keep_refutations()
            self.vary_phases()
        if self.best:
            self.local_work += i64(float(self.store.propagations - before) * self.local_share)
            if not found:
                self.local_share = max(self.local_share * 0.8, 0.25)
        return found

    def round_failures(self) -> i64:
        schedule = self.learning_schedule if self.store.explains else None
        self.is_learning_round = schedule is not None
        if schedule is not None:
            return schedule.limit(self.learning_restarts)
        return self.schedule.limit(self.restarts - self.learning_restarts)

    def keep_refutations(self) -> None:
        """Each choice that was refuted on the path stays so under the open choices above it
        (Lecoutre and others, 2007). Unless restarts are rare, only those under none are kept."""
        search = self.search
        is_rare = isinstance(self.schedule, Geometric) and not self.is_learning_round
        above: list[Atom] = []
        clauses: list[list[Atom]] = []
        for depth in range(self.store.depth()):
            node, choice = search.path[depth], search.choice_at(depth)
            if node.tried == node.offered:
                clauses.append([*above, choice])
                continue
            if not is_rare or len(above) == LONGEST_REFUTATION:
                break
            for place in range(node.tried - 1):
                clauses.append(
                    [*above, ~Atom(choice.var, node.relations[place], node.values[place])]
                )
            above.append(~choice)
        search.close()
        for atoms in clauses:
            undecided = [atom for atom in atoms if not atom.is_false()]
            if len(undecided) == 1:
                search.facts += undecided
            else:
                self.store.post(clause := Clause(undecided))
                clause.glue = len(undecided)  # which marks it as no part of the model

    def vary_phases(self) -> None:
        if self.random is not None and not self.best:
            for x in self.store.vars:
                if x not in self.earliest:
                    x.phase = random_member(x, self.random) if self.restarts & 1 else x.min

    def try_leaps(self) -> bool:
        """Ask for an improvement that doubles with each success, and shrinks when one fails."""
        objective = self.search.objective
        while self.leaps and self.leap > 1 and objective is not None:
            self.search.close()
            self.leap = min(self.leap, (self.search.bound - objective.min + 2) >> 1)
            target = Atom(objective, Relation.LE, self.search.bound + 1 - self.leap)
            if self.leap > 1 and self.attempt([target], ROUND_FAILURES):
                return True
            if self.leap > 1 and self.search.is_exhausted():
                self.search.facts.append(~target)
            self.leap >>= 2
        return False

    def try_neighbourhoods(self) -> bool:
        neighbourhoods = self.neighbourhoods
        while neighbourhoods is not None and self.local_work > 0:
            before = self.store.propagations
            kept = neighbourhoods.keep(self.best)
            found = self.attempt(kept, ROUND_FAILURES >> 1)
            self.local_work -= self.store.propagations - before + 10 * len(kept) + 100
            if found:
                self.local_work += 4 * (self.store.propagations - before)
                self.local_share = 2.0
                return True
            neighbourhoods.adapt(self.search.is_exhausted())
        return False

    def attempt(self, assumptions: list[Atom], failures: i64) -> bool:
        self.resumable = False
        self.search.start(InSequence([Assumptions(assumptions), self.strategy]))
        self.search.failure_limit = self.search.failures + failures
        return self.search.next_solution()

    def keep_solution(self) -> bool:
        if self.search.objective is not None:
            self.adopt([x.min for x in self.store.vars])
        return True

    def adopt(self, solution: list[int]) -> None:
        """Take a value for each of the store's variables as the best solution, if it is."""
        objective = self.search.objective
        if objective is not None and solution[objective.index] <= self.search.bound:
            cost: i64 = solution[objective.index]
            self.leap = 2 * (self.search.bound + 1 - cost) if self.best else i64(2)
            self.search.bound = cost - 1
            self.best = solution
            for x in self.store.vars:
                if x not in self.earliest:
                    x.phase = solution[x.index]
