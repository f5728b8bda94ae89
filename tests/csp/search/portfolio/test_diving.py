"""What rounding the linear relaxation finds."""

from math import sin
from random import Random
from threading import Event

import csp
from csp import tuning
from csp.search.portfolio.diving import Diving
from csp.search.portfolio.sharing import News


def test_a_failed_dive_is_followed_by_rounding_along_a_chain_of_equations(monkeypatch):
    random, model, level, profit = Random(1), csp.Model(), 0, 0
    for hour in range(24):
        before, level = level, model.var(range(20_001))
        charge, discharge = model.vars(2, range(501))
        model.add(level == before + 9 * charge - 10 * discharge)
        profit += int(60 + 30 * sin(hour / 2) + random.randrange(-9, 9)) * (discharge - charge)
    model.maximize(profit)

    news, has_dived, real_turn = [], Event(), Diving.turn

    def turn(member):
        news.append(real_turn(member))
        has_dived.set()
        return news[-1]

    monkeypatch.setattr(Diving, "turn", turn)
    monkeypatch.setattr(tuning.Diving, "failures", 0)
    monkeypatch.setattr(tuning.LocalSearch, "largest_program", 0)
    result = model.solve(stop=has_dived, gap=0.02, lns=False)
    assert news[0] is News.SOLUTION
    assert result.gap <= 0.02
