"""Reasons are precise: they leave out what played no part, and ask no more than is needed."""

import pytest

import csp
from csp import ANY
from csp.engine.atom import SYMBOLS
from csp.engine.reason import Reason
from csp.engine.trail import DECISION
from tests.support.inside import enumeration_run


def blamed(model, choices, claim=None):
    """Make the choices, and follow the reasons for the claim, or else for the failure, back to
    what they ask of those."""
    run = enumeration_run(model, learn=True)
    store, names = run.store, [x.name for x in run.problem.variables]

    def parts(text):
        name, symbol, value = text.split()
        return store.vars[names.index(name)], SYMBOLS.index(symbol), int(value)

    store.explains = True
    assert store.propagate()
    for choice in choices.split(", "):
        store.trail.push()
        store.cause = DECISION
        assert store.apply(*parts(choice))
    assert store.propagate() == (claim is not None)
    reason, found = Reason(store), set()
    reason.history.catch_up()
    reason.now = store.trail.size
    if claim is None:
        reason.of_failure()
    else:
        reason.add(*parts(claim))
    while reason.size:
        reason.size -= 3
        place, relation, value = (reason.atoms[reason.size + k] for k in range(3))
        change = store.trail.changes[place]
        if change.cause == DECISION:
            found.add(f"{names[change.var]} {SYMBOLS[relation]} {value}")
        else:
            reason.of_atom(place, relation, value)
    return ", ".join(sorted(found))


def tasks(duration, *starts):
    return [csp.Task(start, duration) for start in starts]


ROWS = [(0, 0, 0), (0, 1, 1), (1, 1, 1), (1, 2, 0), (2, 2, 2), (2, 0, 1), (2, 1, 0)]
NO_TWO_ONES = {0: {0: 0, 1: 1, 2: 0}, 1: {0: 0, 2: 0}}
CASES = {
    "order": (lambda a, b, c, d: a + 2 <= b, "a >= 5", "b >= 4", "a >= 2"),
    "sum": (
        lambda a, b, c, d: a + b + c + d <= 12,
        "a >= 8, b <= 5, c != 3",
        "d <= 6",
        "a >= 6",
    ),
    "equation": (
        lambda a, b, c, d: a + 2 * b + c == d + 2,
        "a >= 6, b <= 2, c <= 4",
        "d >= 3",
        "a >= 5",
    ),
    "clause": (
        lambda a, b, c, d: (a <= 2) | (b == 4) | (c >= 7),
        "a == 8, b <= 1, c != 3",
        "c >= 7",
        "a >= 3, b != 4",
    ),
    "implied": (
        lambda a, b, c, d: csp.implies(d >= 5, a + b + c <= 9),
        "d == 8, a >= 6, b <= 2",
        "c <= 4",
        "a >= 5, d >= 5",
    ),
    "refuted": (
        lambda a, b, c, d: csp.implies(d >= 5, a + b + c <= 5),
        "a >= 8, b <= 2, c != 4",
        "d <= 4",
        "a >= 6",
    ),
    "element": (
        lambda a, b, c, d: csp.element([a, b], c) == d,
        "c == 1, a <= 3, b >= 6",
        "d != 2",
        "b >= 3, c == 1",
    ),
    "element's index": (
        lambda a, b, c, d: csp.element([a, b], c) >= d,
        "a <= 3, b != 5, d >= 4",
        "c != 0",
        "a <= 3, d >= 4",
    ),
    "element of constants": (
        lambda a, b, c, d: csp.element([5, 1, 7, 6, 2], a) == b,
        "a != 1, a != 2, a != 4",
        "b >= 3",
        "a != 1, a <= 3",
    ),
    "element of a matrix": (
        lambda a, b, c, d: (
            csp.element([[i * j for j in range(10)] for i in range(10)], (a, b)) == c
        ),
        "a >= 2, a != 7, b >= 3, b <= 8",
        "c >= 1",
        "a >= 1, b >= 1",
    ),
    "abs": (
        lambda a, b, c, d: abs(a - 5) == b,
        "a >= 4, a != 9, b >= 3",
        "a >= 7",
        "a >= 4, b >= 2",
    ),
    "product": (
        lambda a, b, c, d: a * b == c,
        "a >= 3, a != 7, b >= 2",
        "c >= 4",
        "a >= 2, b >= 2",
    ),
    "quotient": (
        lambda a, b, c, d: a // (b + 1) == c,
        "a <= 7, a != 3, b >= 3",
        "c <= 1",
        "a <= 7, b >= 3",
    ),
    "is_in": (
        lambda a, b, c, d: csp.implies(b >= 5, a.is_in([1, 2, 5, 9])),
        "a >= 4, a != 6, a != 5, a <= 7",
        "b <= 4",
        "a != 5, a <= 8, a >= 3",
    ),
    "maximum": (
        lambda a, b, c, d: csp.maximum([a, b, c]) <= d,
        "a >= 7, b >= 2, c <= 5",
        "d >= 6",
        "a >= 6",
    ),
    "minimum": (
        lambda a, b, c, d: csp.minimum([a, b, c]) <= d,
        "a >= 7, b >= 5, c == 6",
        "d >= 3",
        "a >= 3, b >= 3, c >= 3",
    ),
    "different by value": (
        lambda *xs: csp.all_different(xs, strength="value"),
        "a == 4, b == 5, c <= 7",
        "d != 4",
        "a == 4",
    ),
    "different by bounds": (
        lambda *xs: csp.all_different(xs, strength="bounds"),
        "a <= 1, b <= 1, c >= 5",
        "d >= 2",
        "a <= 1, b <= 1",
    ),
    "different by domain": (
        lambda *xs: csp.all_different(xs, strength="domain"),
        "a <= 2, a != 1, b <= 2, b != 1, c >= 5",
        "d != 2",
        "a != 1, a <= 2, b != 1, b <= 2",
    ),
    "table": (
        lambda a, b, c, d: csp.table([a, b, c], ROWS),
        "a != 2, b != 1",
        "c != 2",
        "a != 2",
    ),
    "table of pairs": (
        lambda a, b, c, d: csp.table([a, b], [(3, 0), (4, 1), (5, 2), (5, 3)]),
        "b != 0, b != 2",
        "a != 3",
        "b != 0",
    ),
    "regular": (
        lambda *xs: csp.regular(xs, NO_TWO_ONES, 0, [0, 1]),
        "a == 2, b == 1, d != 0",
        "c != 1",
        "b == 1",
    ),
    "wildcards": (
        lambda *xs: csp.table(xs, [(1, ANY, ANY, 1), (ANY, 2, ANY, 2), (ANY, ANY, 3, 3)]),
        "a != 1, b != 2, c != 4",
        "d != 1",
        "a != 1",
    ),
    "lex_less_equal": (
        lambda a, b, c, d: csp.lex_less_equal([a, b], [c, d]),
        "a >= 5, b != 3, d <= 7",
        "c >= 4",
        "a >= 4",
    ),
    "lex_less by its tail": (
        lambda a, b, c, d: csp.lex_less([a, b], [c, d]),
        "a >= 5, b >= 8, d <= 2",
        "c >= 6",
        "a >= 5, b >= 3, d <= 2",
    ),
    "count_distinct at least": (
        lambda a, b, c, d: csp.count_distinct([a, b, c]) == d,
        "a == 1, b >= 4, c != 5",
        "d >= 2",
        "a == 1, b >= 4",
    ),
    "count_distinct at most": (
        lambda a, b, c, d: csp.count_distinct([a, b, c]) == d,
        "a == 1, b == 1, c != 5",
        "d <= 2",
        "a == 1, b == 1",
    ),
    "subcircuit's chain": (
        lambda *xs: csp.circuit(xs, optional=True),
        "a == 1, c != 2, d != 0",
        "b != 0",
        "a == 1, c != 2",
    ),
    "subcircuit's connectivity": (
        lambda *xs: csp.circuit(xs, optional=True),
        "a == 1, b == 0",
        "c == 2",
        "a != 0, a == 1, b == 0",
    ),
    "no_overlap of a pair": (
        lambda a, b, c, d: csp.no_overlap(tasks(3, a, b)),
        "a <= 2, b != 7",
        "b >= 3",
        "a <= 2",
    ),
    "edge finding": (
        lambda a, b, c, d: csp.no_overlap(tasks(2, a, b, c, d)),
        "a <= 3, b <= 3, d >= 8",
        "c >= 4",
        "a <= 3, b <= 3",
    ),
    "cumulative": (
        lambda a, b, c, d: csp.cumulative(tasks(3, a, b, c, d), [2, 2, 1, 1], 3),
        "a == 0, c >= 6, d <= 7",
        "b >= 3",
        "a <= 2",
    ),
    "cumulative's demand": (
        lambda a, b, c, d: csp.cumulative(tasks(4, a, b, d), [5, c, 0], 9),
        "a == 2, b <= 3, b != 1, d >= 4",
        "c <= 4",
        "a <= 3, b <= 3",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_reason_asks_no_more_than_it_needs(name):
    constraint, choices, claim, wanted = CASES[name]
    model = csp.Model()
    model.add(constraint(*(model.var(range(10), name) for name in "abcd")))
    assert blamed(model, choices, claim) == wanted


class Unexplained(csp.Constraint):
    def propagators(self, builder):
        yield FirstAtMostThird(builder.vars(self.scope))

    def holds(self, values):
        return values[0] <= values[2]


class FirstAtMostThird(csp.Propagator):
    def __init__(self, xs):
        super().__init__(xs)
        self.xs = xs

    def propagate(self, store):
        return store.set_min(self.xs[2], self.xs[0].min)


def test_an_overload_blames_only_the_tasks_that_it_needs():
    model = csp.Model()
    starts = [model.var(range(10), name) for name in "abcde"]
    model.add(csp.cumulative(tasks(1, *starts), [1, 3, 3, 3, 3], 3))
    assert blamed(model, "a <= 1, b <= 1, c <= 1, d <= 1, e >= 5") == "b <= 1, c <= 1, d <= 1"


def test_the_default_reason_is_all_that_was_known_of_the_scope():
    model = csp.Model()
    model.add(Unexplained([model.var(range(10), name) for name in "abcd"]))
    assert blamed(model, "a >= 5, b != 3, d <= 7", "c >= 5") == "a >= 5, b != 3, d <= 7"


def test_a_value_that_only_one_member_has_left_is_explained_by_the_others():
    model = csp.Model()
    model.add(csp.all_different([model.var(range(4), name) for name in "abcd"]))
    assert blamed(model, "a != 2, b != 2, b != 0, c != 2", "d == 2") == "a != 2, b != 2, c != 2"
