"""The probe against an oracle that knows the optimum."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from csp.engine.clock import Clock
from csp.engine.store import Store
from csp.search.loop import Outcome
from csp.search.objective_probe import ObjectiveProbe


@pytest.fixture(scope="module")
def cost():
    return Store(Clock()).new_var(-(10**15), 10**15)


@given(st.lists(st.integers(-(10**15), 10**15), min_size=3, max_size=3), st.booleans())
def test_it_closes_any_gap_in_few_probes_even_if_each_solution_is_the_worst_allowed(
    cost, numbers, from_above
):
    lower, optimum, best = sorted(numbers)
    probe = ObjectiveProbe(cost, from_above=from_above)
    for _ in range(4 * (best - lower).bit_length()):
        if lower == best:
            break
        most = probe.demand(lower, best).value
        assert lower <= most < best
        if most >= optimum:
            probe.note_outcome(Outcome.SOLUTION)
            best = most
        else:
            probe.note_outcome(Outcome.EXHAUSTED)
            lower = most + 1
    assert lower == best == optimum


@pytest.mark.parametrize(("from_above", "nearest"), [(True, 999), (False, 0)])
def test_undecided_probes_fall_back_to_the_smallest_step(cost, from_above, nearest):
    probe = ObjectiveProbe(cost, from_above=from_above)
    probe.note_improvement(100)
    assert probe.demand(0, 1000).value != nearest
    for _ in range(4):
        probe.note_outcome(Outcome.LIMIT)
    assert probe.demand(0, 1000).value == nearest
