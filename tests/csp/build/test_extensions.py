"""Plain-Python subclasses of the extension points, and the slips that their authors make."""

import copy
import itertools
import math
import pickle

import numpy as np
import pytest

import csp
from tests.support.models import listed, queens


class Parity(csp.Constraint):
    def __init__(self, scope, remainder):
        super().__init__(scope)
        self.remainder = remainder

    def holds(self, values):
        return sum(values) % 2 == self.remainder


class Below(csp.Propagator):
    """x < y. Its attributes take names that a base class might be tempted to use."""

    def __init__(self, x, y):
        super().__init__([x, y], wake_on=csp.Event.BOUNDS)
        self.x, self.y = x, y
        self.id = self.index = self.scope = self.slot = self.queued = "mine"
        self.floor = csp.Cell(-1)

    def propagate(self, store):
        store.set(self.floor, self.x.min)
        return store.set_max(self.x, self.y.max - 1) and store.set_min(self.y, self.x.min + 1)


class Less(csp.Constraint):
    def __init__(self, x, y, propagator=Below):
        super().__init__([x, y])
        self.propagator = propagator

    def holds(self, values):
        return values[0] < values[1]

    def propagators(self, builder):
        yield self.propagator(*builder.vars(self.scope))


class Primes(csp.Domain):
    def __init__(self, below):
        self.below = below
        self.asked = 0

    def bounds(self):
        return 0, self.below - 1

    def __contains__(self, value):
        self.asked += 1
        return value > 1 and all(value % d for d in range(2, math.isqrt(value) + 1))


class Square(csp.Variable):
    def __init__(self, model, files):
        super().__init__(model.vars(2, range(len(files))))
        self.files = files

    def decode(self, values):
        return f"{self.files[values[0]]}{values[1] + 1}"


class Answers(csp.Brancher):
    def __init__(self, answer):
        self.answer = answer

    def branch(self, view):
        return self.answer(*view.variables) if view.depth == 0 else None


def pair(size=4):
    model = csp.Model()
    return model, *model.vars(2, range(size))


def test_a_constraint_needs_only_its_meaning():
    model, x, y = pair(3)
    model.add(Parity([x, y], 1))
    assert listed(model) == [(0, 1), (1, 0), (1, 2), (2, 1)]


def test_a_propagator_prunes_and_its_cells_are_restored():
    class Watch(csp.Hooks):
        checks = 0

        def on_start(self, view):
            self.view = view

        def on_unchoose(self, choice):
            (below,) = (each for each in self.view.propagators if isinstance(each, Below))
            assert self.view.cells(below) == {"floor": self.view.min(x)}
            self.checks += 1

    model, x, y = pair()
    model.add(Less(x, y))
    watch = Watch()
    assert listed(model, hooks=[watch]) == list(itertools.combinations(range(4), 2))
    assert watch.checks > 0
    assert model.solve().stats.failures == 0


def test_own_constraints_count_as_0_or_1():
    model, x, y = pair()
    model.add(Less(x, y) + Parity([x, y], 0) == 1)
    pairs = itertools.product(range(4), repeat=2)
    assert listed(model) == [(a, b) for a, b in pairs if (a < b) + ((a + b) % 2 == 0) == 1]


def test_a_constraint_may_yield_constraints_atoms_and_helpers():
    class Rising(csp.Constraint):
        def holds(self, values):
            return 1 <= values[0] < values[1]

        def propagators(self, builder):
            builder.new_var(0, 5)
            yield self.scope[0] < self.scope[1]
            yield csp.Atom(builder.var(self.scope[0]), csp.Relation.GE, 1)

    model, x, y = pair()
    model.add(Rising([x, y]))
    assert listed(model) == [(1, 2), (1, 3), (2, 3)]


def test_a_propagator_that_prunes_too_little_gives_no_wrong_solution():
    class Idle(Below):
        def propagate(self, store):
            return True

    model, x, y = pair()
    model.add(Less(x, y, Idle))
    assert listed(model) == list(itertools.combinations(range(4), 2))


class ClassLevelPriority(Below):
    priority = csp.Priority.SLOW


class ForgetsSuper(Below):
    def __init__(self, x, y):
        self.x, self.y = x, y


class ReturnsNone(Below):
    def propagate(self, store):
        store.set_max(self.x, self.y.max - 1)


class LacksPropagate(csp.Propagator):
    def __init__(self, x, y):
        super().__init__([x, y])


@pytest.mark.parametrize(
    ("slip", "error", "message"),
    [
        (ClassLevelPriority, csp.ModelError, "priority"),
        (ForgetsSuper, csp.ModelError, "super"),
        (ReturnsNone, csp.ModelError, "None"),
        (LacksPropagate, NotImplementedError, "propagate"),
    ],
)
def test_slips_in_a_propagator_are_named(slip, error, message):
    model, x, y = pair()
    model.add(Less(x, y, slip))
    with pytest.raises(error, match=f"{slip.__name__}.*{message}"):
        model.solve()


def test_a_propagator_given_the_models_variables_is_told_of_the_builder():
    model, x, y = pair()
    model.add(Less(x, y, lambda *_: Below(x, y)))
    with pytest.raises((TypeError, csp.ModelError), match=r"builder\.var"):
        model.solve()


@pytest.mark.parametrize(
    ("use", "method"),
    [
        (lambda model, x: model.add(csp.Constraint([x])) or model.solve(), "holds"),
        (lambda model, x: model.var(csp.Domain()), "bounds"),
        (lambda model, x: model.solve().solution[csp.Variable([x])], "decode"),
        (lambda model, x: model.solve(brancher=csp.Brancher()), "branch"),
    ],
)
def test_a_missing_method_is_named(use, method):
    model, x, _ = pair()
    with pytest.raises(NotImplementedError, match=method):
        use(model, x)


@pytest.mark.parametrize("base", [csp.Constraint, csp.Variable])
def test_a_forgotten_super_init_is_named(base):
    forgetful = type("Forgetful", (base,), {"__init__": lambda self: None})
    model, *_ = pair()
    with pytest.raises(csp.ModelError, match=r"Forgetful.*super"):
        model.add(csp.predicate(bool, [forgetful()])) or model.solve()


def test_the_primes_below_a_billion_are_never_listed():
    model, primes = csp.Model(), Primes(10**9)
    p, q = model.vars(2, primes)
    model.add(p + 2 == q, p >= 999_999_000)
    assert model.solve().solution[p, q] == (999_999_191, 999_999_193)
    assert primes.asked < 20_000


@pytest.mark.parametrize(("below", "count"), [(0, 0), (2, 0), (3, 1), (50, 15), (1000, 168)])
def test_a_lazy_domain_gives_each_member(below, count):
    model = csp.Model()
    model.var(Primes(below))
    assert model.count() == count


def test_a_lazy_domain_may_answer_in_numpy_integers():
    class Tens(csp.Domain):
        def bounds(self):
            return np.int64(1), np.int64(1005)

        def __contains__(self, value):
            return np.int64(value) % 10 == 0

        def after(self, value):
            return np.int64(value // 10 * 10 + 10)

    model = csp.Model()
    model.var(Tens())
    assert model.count() == 100


def test_a_lazy_domain_that_does_not_advance_is_named():
    class Stuck(Primes):
        def after(self, value):
            return value

    model = csp.Model()
    model.var(Stuck(100))
    with pytest.raises(csp.ModelError, match=r"Stuck\.after"):
        model.solve()


def test_a_variable_decodes_its_own_value():
    model = csp.Model()
    king, rook = Square(model, "ab"), Square(model, "ab")
    model.add(csp.predicate(lambda k, r: k == "a2" and r[0] == "b", [king, rook]))
    assert [s[king, rook] for s in model.solutions()] == [("a2", "b1"), ("a2", "b2")]


@pytest.mark.parametrize(
    ("answer", "order"),
    [
        (lambda x: x == 2, [2, 0, 1, 3]),
        (lambda x: x > 1, [2, 3, 0, 1]),
        (lambda x: [x >= 3, x == 1, x < 1, x == 2], [3, 1, 0, 2]),
    ],
)
def test_a_brancher_sets_the_order_and_the_default_completes_it(answer, order):
    model = csp.Model()
    x = model.var(range(4))
    assert [s[x] for s in model.solutions(brancher=Answers(answer))] == order


@pytest.mark.parametrize(
    "answer",
    [
        lambda x, y: x <= 9,
        lambda x, y: x == 9,
        lambda x, y: x == y,
        lambda x, y: x,
        lambda x, y: [],
        lambda x, y: [x == 0, x >= 2],
        lambda x, y: [x <= 1, x >= 1],
        lambda x, y: [x <= 1, y >= 2],
    ],
)
def test_a_brancher_cannot_lose_or_repeat_solutions(answer):
    with pytest.raises(csp.ModelError, match=r"Answers\.branch"):
        pair()[0].count(brancher=Answers(answer))


def test_a_strategy_in_the_engines_terms():
    class Largest(csp.Strategy):
        def __init__(self, xs):
            self.xs = xs

        def branch(self, store, node):
            for x in self.xs:
                if not x.is_fixed():
                    node.offer_both(x, csp.Relation.GE, x.max)
                    return True
            return False

    class Backwards(csp.Brancher):
        def strategy(self, builder, view):
            return Largest(builder.vars(view.variables))

    model, _ = queens(6)
    assert [s.values for s in model.solutions(brancher=Backwards())] == listed(model)[::-1]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_copies_keep_the_attributes_of_subclasses(clone):
    model = csp.Model()
    square, p = Square(model, "abc"), model.var(Primes(8))
    model.add(Less(*square.parts), Parity([p, square.parts[0]], 1))
    expected = [s[square, p] for s in model.solutions()]
    model, square, p = clone((model, square, p))
    assert [s[square, p] for s in model.solutions()] == expected
    assert len(expected) == 7
