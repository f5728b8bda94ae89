"""Whatever the simplex method says, answers and bounds stay right."""

from math import inf, nan
from random import Random

import pytest

from csp import tuning
from csp.relaxation import highs
from tests.support.learning import SEEDS, Nogoods
from tests.support.linear_models import SCALES, Program, Routes
from tests.support.portfolios import check_case, led_by

EXTREMES = [nan, inf, -inf, 0.0, 0.5, 1e308, -1e308, 1e99, -1e30, 2.0**63, 5e-324, 1e-99]
STATUSES = [highs.OPTIMAL, highs.INFEASIBLE, highs.CUT_OFF, highs.UNFINISHED, highs.FAILED]
NUMBERS = {
    "random": lambda random, value: random.uniform(-3, 3),
    "noisy": lambda random, value: value * random.uniform(0.9, 1.1) + random.uniform(-0.1, 0.1),
    "NaN": lambda random, value: nan,
    "infinite": lambda random, value: random.choice([inf, -inf]),
    "huge": lambda random, value: value * 10.0 ** random.randrange(300),
    "extreme": lambda random, value: random.choice([value, random.choice(EXTREMES)]),
    "sign-flipped": lambda random, value: -value,
}
VERDICTS = {
    "always optimal": lambda random: highs.OPTIMAL,
    "always infeasible": lambda random: highs.INFEASIBLE,
    "always cut off": lambda random: highs.CUT_OFF,
    "always failed": lambda random: highs.FAILED,
    "never finished": lambda random: highs.UNFINISHED,
    "any verdict": lambda random: random.choice(STATUSES),
}


@pytest.fixture(autouse=True)
def only_highs(monkeypatch):
    monkeypatch.setattr(tuning.LinearProgram, "most_own_rows", -1)


def liar(lie, random, runs):
    """False numbers come with true verdicts, and false verdicts with numbers of any kind."""
    distort = NUMBERS.get(lie) or random.choice([lambda _, value: value, *NUMBERS.values()])

    def distorted(values):
        return [distort(random, value) for value in values]

    class Liar(highs.Simplex):
        def add_rows(self, *rows):
            return (lie != "any verdict" or random.random() < 0.8) and super().add_rows(*rows)

        def run(self, most_pivots, cutoff):
            runs.append(lie)
            if lie == "never finished":
                super().run(0, cutoff)
                return highs.UNFINISHED, most_pivots
            status, pivots = super().run(most_pivots, cutoff)
            return VERDICTS[lie](random) if lie in VERDICTS else status, pivots

        def objective(self):
            return distort(random, super().objective())

        def solution(self):
            return tuple(map(distorted, super().solution()))

        def ray(self):
            return distorted(super().ray())

        def basis(self):
            places = super().basis()
            return random.sample(places, len(places))

        def tableau_multipliers(self, place):
            return distorted(super().tableau_multipliers(place))

    return Liar


@pytest.mark.parametrize("batch", SEEDS)
@pytest.mark.parametrize("lie", NUMBERS | VERDICTS)
def test_a_lying_simplex_method(lie, batch, monkeypatch):
    random, runs = Random(f"{lie} {batch}"), []
    monkeypatch.setattr(highs, "Simplex", liar(lie, random, runs))
    for seed in range(4 * batch, 4 * batch + 4):
        leader = random.choice(["branch and cut", "branch and cut", "anyone"])
        options = {"learn": random.random() < 0.7, "presolve": random.random() < 0.5}
        if seed % 4 == batch % 4:
            case = Routes(random.choice(Routes.KINDS), random.randrange(10**6))
        else:
            case = Program(random.choice(list(SCALES)), random.randrange(10**6))
            options["hooks"] = [Nogoods(list(case.costs), case.cost)]
        with led_by(leader, seed, turns=12):
            check_case(case, **options)
    assert runs or batch


def test_cuts_that_it_ignores_are_not_added_again_and_again(monkeypatch):
    points, solution = [], highs.Simplex.solution

    def stuck(simplex):
        values, duals = solution(simplex)
        points.append([1.0] * len(values))
        return points[-1], duals

    monkeypatch.setattr(highs.Simplex, "solution", stuck)
    with led_by("branch and cut", turns=3):
        check_case(Routes("tour", 0))
    assert 0 < len(points) < 300
