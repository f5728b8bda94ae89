"""The ways to search, and the check that one of them finds the optimum."""

from contextlib import contextmanager

import csp
from tests.support.watching import Recorder

BRANCHERS = [
    csp.in_order,
    csp.smallest_domain,
    csp.smallest_bound,
    csp.largest_bound,
    csp.dom_wdeg,
    csp.random_order,
]
VALUE_RULES = ["min", "max", "split", "each", "best", "random"]


@contextmanager
def watched_options(case, *, solving=False):
    """Random options for a search of a `RandomModel`. Afterwards, its hooks must be balanced."""

    def brancher():
        terms = [*case.sets, *case.tasks, *case.made[:2]]
        pool = case.variables + [term.expression for term in terms]
        chosen = case.random.sample(pool, case.between(0, len(pool)))
        return case.pick(BRANCHERS)(chosen, value=case.pick(VALUE_RULES))

    recorder = Recorder()
    options = {
        "brancher": case.pick(
            [None, brancher(), brancher(), csp.in_sequence(brancher(), brancher())]
        ),
        "hooks": case.pick([[], [recorder]]),
        "seed": case.pick([None, case.between(0, 99)]),
        "learn": case.pick([None, False, True, True]),
        "presolve": case.pick([None, False, True]),
    }
    if solving:
        options |= {
            "restarts": case.pick([None, False, 1, 1]),
            "lns": case.pick([None, True, False]),
        }
    yield options
    recorder.assert_balanced()


def check_optimum(model, values, best, **options):
    """`values` gives each solution's objective; `best` is `min` or `max`."""
    seen = []
    result = model.solve(on_solution=seen.append, **options)
    assert result.status is (csp.Status.OPTIMAL if values else csp.Status.UNSATISFIABLE)
    assert result.objective == best(values.values(), default=None)
    assert result.solution is (seen[-1] if values else None)
    objectives = [solution.objective for solution in seen]
    assert objectives == [values[solution.values] for solution in seen]
    assert objectives == sorted(set(objectives), reverse=best is min)
    return result
