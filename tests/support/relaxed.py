"""A model's linear relaxation, beside solutions that propagation alone has found."""

from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.relaxation.algebra import VALUE
from csp.relaxation.linearise import linearise
from csp.relaxation.lp_bound import LpBound
from csp.search.branching.adaptive import Adaptive
from csp.search.loop import Outcome
from csp.solve import policy
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.run import Run
from tests.support.inside import problem_of

MOST_SOLUTIONS = 150


class Relaxed:
    """A model's store at its root, some solutions with their auxiliary variables, and its rows."""

    def __init__(self, model, presolve, at_most=None, learn=False, room=None):
        options, problem = Options(presolve=presolve, learn=learn), problem_of(model)
        run = Run(problem, options, Monitor(Clock()), policy.for_enumerating(options))
        self.store, self.search = run.store, run.search
        self.objective = run.built.structure.objective
        self.solutions, self.linear = [], None
        if at_most is not None:
            self.search.objective, self.search.bound = self.objective, at_most
        if self.search.settle_root():
            self.linear = linearise(self.store, run.built.structure, room)

    def list_solutions(self, random=None):
        """By propagation alone. Call it before the linear program has pruned. With `random`, they
        are from several searches, each of which tries other values first."""
        for count in [MOST_SOLUTIONS] if random is None else range(2, 41, 2):
            for x in [] if random is None else self.store.vars:
                x.phase = random.choice([x.min, x.max])
            self.search.start(Adaptive(list(self.store.vars)))
            while len(self.solutions) < count and self.search.run() is Outcome.SOLUTION:
                self.solutions.append([x.min for x in self.store.vars])
            self.search.close()

    def solve_root(self):
        self.bound = LpBound(self.linear, self.objective)
        self.bound.deadline = self.store.work() + 10**9
        self.store.at_fixpoint = self.bound._engine_slot
        return self.search.settle_root()

    def check(self, rows):
        """Each solution is still in the store, and meets the rows at its own cost."""
        sums = [(list(zip(r.columns, r.weights, strict=True)), r.low, r.high) for r in rows]
        cost = self.linear.cost
        for values in self.solutions:
            assert all(x.contains(values[x.index]) for x in self.store.vars)
            rest = 0 if self.objective is None else values[self.objective.index] - cost.constant
            known = dict(zip(self.store.vars, values, strict=True))
            assert is_satisfiable([*sums, (list(cost.terms.items()), rest, rest)], known), values


def value_of(column, value):
    if column.relation == VALUE:
        return value - column.value
    return value == column.value if column.relation == Relation.EQ else value >= column.value


def is_satisfiable(sums, known):
    """Whether the detached variables, which are not `known`, have values that meet all sums."""
    unsettled = []
    for terms, low, high in sums:
        settled = sum(w * value_of(c, known[c.var]) for c, w in terms if c.var in known)
        if rest := [(c, w) for c, w in terms if c.var not in known]:
            unsettled.append((rest, low - settled, high - settled))
        elif not low <= settled <= high:
            return False
    if not unsettled:
        return True
    x = min(unsettled, key=lambda each: len(each[0]))[0][0][0].var
    assert x.index < 0
    return any(is_satisfiable(unsettled, {x: value}) for value in x.values())


def check_cuts_for_any_point(relaxed, random, separate):
    """Random points break far more cuts than optima would. Returns the number of cuts."""
    relaxed.list_solutions(random)
    bound, cuts = LpBound(relaxed.linear, relaxed.objective), []
    for _ in range(4):
        for column in bound.program.columns:
            column.point = random.choice([0, random.random(), random.random()]) * column.high
        cuts += separate(bound)
    for values in relaxed.solutions:
        assert all(fact.accepts(values[fact.var.index]) for fact in bound.implications.facts)
    relaxed.check(cuts + relaxed.linear.links + relaxed.linear.rows)
    return len(cuts)
