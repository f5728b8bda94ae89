"""A browser has no HiGHS and no threads."""

import itertools
import random
import sys
import threading

import pytest

import csp
from problems import nqueens


@pytest.mark.parametrize("seed", range(3))
def test_optimising_needs_no_highs(seed, monkeypatch):
    monkeypatch.setitem(sys.modules, "highspy", None)
    monkeypatch.setattr("csp.tuning.Portfolio.easy_work", 0)
    monkeypatch.setattr("csp.tuning.BranchAndCut.import_work", -1e9)  # first in line
    weights = random.Random(seed).sample(range(20, 90), 12)
    model = csp.Model()
    take = model.vars(12, range(2))
    load = sum(w * x for w, x in zip(weights, take, strict=True))
    model.add(load <= 300)
    model.maximize(load + 10 * sum(take))
    loads = (each for size in range(13) for each in itertools.combinations(weights, size))
    best = max(sum(each) + 10 * len(each) for each in loads if sum(each) <= 300)
    result = model.solve()
    assert (result.status, result.objective) == (csp.Status.OPTIMAL, best)


@pytest.mark.filterwarnings("error")
def test_queens_are_counted_with_no_thread_and_no_word_of_a_compiler(monkeypatch):
    count = nqueens.count
    monkeypatch.setattr(sys, "platform", "emscripten")
    monkeypatch.delattr(threading.Thread, "start")
    assert (count(8), count(6, workers=4)) == (92, 4)
