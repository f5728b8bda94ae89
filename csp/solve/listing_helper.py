"""A run of the portfolio that finds one solution after another, for a listing."""

from csp._override import override
from csp.build.built import Built
from csp.engine.atom import Atom, Relation
from csp.engine.inequality import Inequality
from csp.engine.intvar import INTEGER_LIMIT
from csp.engine.structure import Count
from csp.lowering.form import Form
from csp.search.portfolio.phases import restore_phases
from csp.search.portfolio.rounds import values_in
from csp.solve.monitor import Monitor
from csp.solve.portfolio_run import PortfolioRun
from csp.solve.run import EnumerationRun
from csp.tuning import TUNING


class Helper(PortfolioRun):
    may_build_again = False

    def __init__(self, listing: EnumerationRun) -> None:
        super().__init__(listing.problem, listing.options, Monitor(listing.monitor.clock))
        self.shown = listing.problem.shown(self.built)
        self.is_exhausted = False

    @override
    def prepare(self) -> None:
        aim_at_budget(self.built)

    def move_on(self) -> None:
        """From the solution in its store, to look for another one near it."""
        store = self.store
        restore_phases(store, self.built.structure, values_in(store))
        self.optimiser.exclude([Atom(x, Relation.EQ, x.min) for x in dict.fromkeys(self.shown)])


def aim_at_budget(built: Built) -> None:
    """Make an objective of a *budget*: an inequality that is much longer than all others, as when
    a cost is held near its optimum. The relaxation and the neighbourhoods need one to steer by."""
    rows = [slot.propagator._engine_linear() for slot in built.store.slots]
    limits = [row for row in rows if row is not None and not (row.is_equation or row.conditions)]
    counted = {count.total: len(count.atoms) for count in built.structure.of(Count)}

    def length(row: Inequality) -> int:
        return sum(counted.get(x, 1) for _, x in row.terms)

    limits.sort(key=length, reverse=True)
    next_longest = length(limits[1]) if len(limits) > 1 else TUNING.relaxation.long_sum
    if not limits or length(limits[0]) < TUNING.listing.budget_factor * next_longest:
        return
    form = Form(built.encoder)
    for weight, x in limits[0].terms:
        form.add_term(weight, x)
    low, high = form.bounds()
    if form.magnitude() + abs(form.constant) > INTEGER_LIMIT or low >= min(high, limits[0].limit):
        return
    for x, weight in form.weights.items():
        x.phase = x.min if weight > 0 else x.max
        built.structure.objective_terms.append(x)
    built.structure.objective = cost = built.store.new_var(low, min(high, limits[0].limit))
    form.add_term(-1, cost)
    form.enforce(Relation.EQ, None)
