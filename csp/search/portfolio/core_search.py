"""Core-guided search: assume that no term of the objective costs more than its least. A *core* is
a set of terms of which one has to, and each core raises the lower bound.

This is OLL (Andres and others, 2012; Morgado and others, 2014) over integer terms (Gange and
others, 2020), with stratification and hardening (Ansotegui and others, 2012), and weight-aware
core extraction (Berg and Jarvisalo, 2017).
"""

from collections.abc import Generator
from typing import Final, final

from csp.engine.atom import Atom, Relation
from csp.engine.clauses import Clause
from csp.engine.intvar import IntVar
from csp.search.loop import UNLIMITED, Outcome
from csp.search.portfolio.objective_terms import ObjectiveTerms
from csp.search.portfolio.rounds import Rounds, default_strategies, values_in
from csp.search.portfolio.second_store import ZeroSum
from csp.search.strategy import InSequence
from csp.search.under_assumptions import AssumptionSearch
from csp.tuning import TUNING

tuning: Final = TUNING.cores
# What this interpreted code costs, in the store's units of work:
COST_WORK: Final = 200  # for each cost, between two cores
QUERY_WORK: Final = 1000


@final
class Cost:
    """A term of the objective: a positive `weight` times an *amount*, which is `sign * var`."""

    def __init__(self, weight: int, var: IntVar) -> None:
        self.weight = abs(weight)
        self.sign: Final = 1 if weight > 0 else -1
        self.var: Final = var
        self.is_waiting = False  # it is not assumed until the other costs yield no more cores

    def least(self) -> int:
        return self.var.min if self.sign > 0 else -self.var.max

    def most(self) -> int:
        return self.var.max if self.sign > 0 else -self.var.min

    def step(self) -> int:
        """From the least amount to the next."""
        x = self.var
        return x.after(x.min) - x.min if self.sign > 0 else x.max - x.before(x.max)

    def at_most(self, amount: int) -> Atom:
        return Atom(self.var, Relation.LE if self.sign > 0 else Relation.GE, self.sign * amount)


@final
class CoreSearch:
    """Rewrites the objective, which always equals `constant` plus the costs. It adds variables, so
    it needs a store of its own. Its generators yield after each short while of searching."""

    def __init__(self, own: Rounds, terms: ObjectiveTerms, zero_sum: ZeroSum) -> None:
        """The terms may be those of another store with the same variables."""
        self.zero_sum: Final = zero_sum
        self.structure: Final = own.structure
        self.store: Final = own.store
        self.searcher: Final = AssumptionSearch(own.store)
        self.search: Final = self.searcher.search
        self.searcher.usual = InSequence(default_strategies(self.search, own.config, own.structure))
        self.constant: Final = terms.constant
        weighted = [(weight, self.store.vars[x.index]) for x, weight in terms.weights.items()]
        weighted += [(weight, self.indicator(atom)) for weight, atom in terms.atoms]
        self.costs = [Cost(weight, x) for weight, x in weighted if weight]
        self.upper_bound: int = UNLIMITED  # the owner wants no solution that costs more
        self.lower_bound = self.least_objective()  # of the solutions that are wanted
        self.solution: list[int] = []  # a wanted one, for the owner to take

    def indicator(self, atom: Atom) -> IntVar:
        self.store.spend(COST_WORK)
        own = Atom(self.store.vars[atom.var.index], atom.relation, atom.value)
        is_true = Atom(self.store.new_var(0, 1), Relation.GE, 1)
        self.store.post(Clause([~own, is_true]))
        self.store.post(Clause([own, ~is_true]))
        return is_true.var

    def least_objective(self) -> int:
        return self.constant + sum(cost.weight * cost.least() for cost in self.costs)

    def steps(self) -> Generator[None, None, None]:
        """Ends at a solution that costs the lower bound, or when the search `is_impossible`."""
        stratum = 0  # only the costs whose next step is at least so dear are assumed
        while self.harden():
            self.lower_bound = self.least_objective()
            price = {c: c.weight * c.step() for c in self.costs if not c.var.is_fixed()}
            stratum = stratum or max(price.values(), default=0)
            due = [cost for cost in price if price[cost] >= stratum and not cost.is_waiting]
            due.sort(key=price.__getitem__, reverse=True)
            assumed = {cost.at_most(cost.least()): cost for cost in due}
            atoms, is_all = list(assumed), len(due) == len(price)
            outcome = yield from self.ask(atoms, UNLIMITED if is_all else tuning.stratum_work)
            if outcome is Outcome.EXHAUSTED:
                core = yield from self.minimised([atoms[place] for place in self.searcher.core()])
                yield from self.relax(core, [assumed[atom] for atom in core])
            elif is_all:
                return
            elif any(cost.is_waiting for cost in price):
                for cost in price:
                    cost.is_waiting = False
            else:
                stratum = max(each for each in price.values() if each < stratum) // 2 + 1

    def to_root(self) -> bool:
        """Apply all that is proved. Returns whether anything is left."""
        self.searcher.to_root()
        return self.search.settle_root()

    def harden(self) -> bool:
        """Keep each cost within the gap between the bounds. The objective itself stays free, or
        each query would be as hard as finding a better solution."""
        self.store.spend(COST_WORK * len(self.costs))
        if not self.to_root():
            return False
        gap = self.upper_bound - self.least_objective()
        for cost in self.costs:
            if cost.weight * (cost.most() - cost.least()) > gap:
                self.search.facts.append(cost.at_most(cost.least() + max(gap // cost.weight, -1)))
        return self.to_root()

    def ask(self, atoms: list[Atom], work: int) -> Generator[None, None, Outcome]:
        """Search for a solution in which the atoms hold, for at most about so much work."""
        store, objective = self.store, self.structure.objective
        assert objective is not None
        store.spend(QUERY_WORK)
        self.search.activities.cover(store, objective, set())
        self.searcher.ask(atoms)
        end = store.work() + work
        while True:
            outcome = self.searcher.run(min(end - store.work(), tuning.turn_work))
            if outcome is Outcome.SOLUTION and objective.min <= self.upper_bound:
                self.solution = values_in(store)
            yield
            if outcome is not Outcome.LIMIT or store.work() >= end:
                return outcome

    def minimised(self, core: list[Atom]) -> Generator[None, None, list[Atom]]:
        """The core without the atoms that a short search shows to be needless, cheapest first."""
        needed: list[Atom] = []
        end = self.store.work() + tuning.minimising_work
        while core and len(needed) + len(core) > 1 and self.store.work() < end:
            left_out = core.pop()
            rest = needed + core
            if (yield from self.ask(rest, tuning.trial_work)) is Outcome.EXHAUSTED:
                core = [rest[place] for place in self.searcher.core() if place >= len(needed)]
            else:
                needed.append(left_out)
        return needed + core

    def relax(self, core: list[Atom], costs: list[Cost]) -> Generator[None, None, None]:
        """Take in that one of the costs exceeds its least amount, to which the core holds them."""
        if not self.to_root() or any(atom.is_false() for atom in core):
            return  # the search has raised that least amount already
        costs = [cost for cost in costs if not cost.var.is_fixed()]
        self.store.post(Clause([~atom for atom in core if not atom.is_true()]))
        if costs:
            yield from self.exhaust(costs[0] if len(costs) == 1 else self.merged(costs))

    def merged(self, costs: list[Cost]) -> Cost:
        """Move the weight that a core's costs have in common to a new one: their amounts' sum."""
        least = sum(cost.least() for cost in costs) + min(cost.step() for cost in costs)
        total = self.store.new_var(least, sum(cost.most() for cost in costs))
        terms = [(cost.sign, cost.var) for cost in costs]
        self.store.post(self.zero_sum([*terms, (-1, total)]))
        merged = Cost(min(cost.weight for cost in costs), total)
        merged.is_waiting = True
        for cost in costs:
            cost.weight -= merged.weight
        self.costs = [cost for cost in self.costs if cost.weight] + [merged]
        return merged

    def exhaust(self, cost: Cost) -> Generator[None, None, None]:
        """Raise the least amount of one cost while that is easy, in growing steps."""
        step = 1
        while step and self.to_root() and not cost.var.is_fixed():
            demand = cost.at_most(min(cost.least() + step, cost.most()) - 1)
            if (yield from self.ask([demand], tuning.exhausting_work)) is Outcome.EXHAUSTED:
                self.search.facts.append(~demand)
                step *= 2
            else:
                step //= 4
