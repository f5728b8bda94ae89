"""Checks of a search that may learn."""

import csp
from tests.support.effort import EFFORT
from tests.support.hard_models import UNITS
from tests.support.searches import BRANCHERS, check_optimum
from tests.support.watching import KEEPS, Recorder

SEEDS = range(EFFORT)
SHAPES = list(UNITS)


class Nogoods(Recorder):
    """Checks each nogood against the solutions that are still wanted."""

    def __init__(self, solutions, cost=None):
        super().__init__()
        self.wanted, self.cost = solutions, cost

    def on_solution(self, solution):
        if self.cost is not None:
            self.wanted = [each for each in self.wanted if self.cost(each) < solution.objective]

    def on_learn(self, nogood):
        super().on_learn(nogood)
        if all(isinstance(each.variable, csp.Var) for each in nogood):
            for values in self.wanted:
                held = (KEEPS[s.relation](values[s.variable.index], s.value) for s in nogood)
                assert not all(held), f"{nogood} rules out {values}"


def any_brancher(case):
    random = case.random
    value = random.choice(
        ["split"] if case.shape == "unlisted" else ["min", "max", "split", "each"]
    )
    return random.choice(BRANCHERS)(random.sample(case.x, len(case.x)), value=value)


def check_listing(case, learn):
    """Returns how many failures it took."""
    model, random, failures = case.model, case.random, 0
    order = random.sample(range(len(case.x)), len(case.x))
    in_order = csp.in_order([case.x[k] for k in order], value="split")
    for brancher in (in_order, None, any_brancher(case)) if learn is not False else (None,):
        hook = Nogoods(case.solutions)
        found = [s.values for s in model.solutions(brancher=brancher, hooks=[hook], learn=learn)]
        assert sorted(found) == case.solutions
        if brancher is in_order:
            assert found == sorted(found, key=lambda values: [values[k] for k in order])
        hook.assert_balanced()
        assert hook.view.stats.learned == hook.counts["learn"] * (learn is not False)
        failures += hook.view.stats.failures

    shown = order[: random.randint(1, 5)]
    found = list(model.solutions(over=[case.x[k] for k in shown], learn=learn))
    assert {each.values for each in found} <= set(case.solutions)
    assert sorted(tuple(each.values[k] for k in shown) for each in found) == sorted(
        {tuple(values[k] for k in shown) for values in case.solutions}
    )
    return failures


def check_optimising(case, learn):
    cost, random = case.weighted(3, 5), case.random
    case.model.minimize(cost(case.x))
    costs = {values: cost(values) for values in case.solutions}
    for brancher in (None, any_brancher(case)) if learn is not False else (None,):
        hook = Nogoods(case.solutions, cost)
        restarts, lns = random.choice([None, False, 1, 3]), random.choice([None, True, False])
        options = {"brancher": brancher, "restarts": restarts, "lns": lns, "hooks": [hook]}
        check_optimum(case.model, costs, min, learn=learn, seed=random.randrange(99), **options)
        hook.assert_balanced()
