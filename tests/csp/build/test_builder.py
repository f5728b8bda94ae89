"""Users' own parts that break their contracts: each is refused with its cause, or does no harm."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import csp
from csp import Relation
from csp.testing import check_constraint, check_domain


class Multiples(csp.Domain):
    def __init__(self, stride=100, low=0, high=10_000):
        self.stride, self.low, self.high = stride, low, high

    def bounds(self):
        return self.low, self.high

    def __contains__(self, value):
        return value % self.stride == 0

    def after(self, value):
        return value // self.stride * self.stride + self.stride

    def before(self, value):
        return (value - 1) // self.stride * self.stride


class StridesUp(Multiples):
    def after(self, value):
        return value + self.stride


class StridesDown(Multiples):
    def before(self, value):
        return value - self.stride


class Undercounts(Multiples):
    def size_between(self, low, high):
        return 0


class Misspelt(csp.Domain):
    def bounds(self):
        return 0, 9

    def __contains__(self, value):
        return True

    def befor(self, value):
        return value - 1


@given(
    kind=st.sampled_from([Multiples, StridesUp, StridesDown, Undercounts]),
    stride=st.integers(1, 120),
    ends=st.lists(st.integers(-400, 400), min_size=4, max_size=4).map(sorted),
)
def test_a_domain_gives_its_members_or_is_refused(kind, stride, ends):
    low, least, most, high = ends
    model = csp.Model()
    x, y = model.vars(2, kind(stride, low, high))
    model.add(x >= least, x <= most, csp.all_different([x, y]), abs(x - y) <= stride)
    members = [v for v in range(low, high + 1) if v % stride == 0]
    pairs = [(a, b) for a in members for b in (a - stride, a + stride) if b in members]
    try:
        found = sorted(solution[x, y] for solution in model.solutions())
    except csp.ModelError:
        assert kind in (StridesUp, StridesDown)
    else:
        assert found == [pair for pair in pairs if least <= pair[0] <= most]


def test_a_fixed_stride_is_refused_with_its_cause():
    model = csp.Model()
    model.add(model.var(StridesUp()) >= 150)
    with pytest.raises(csp.ModelError, match=r"StridesUp\.after\(\d+\).*is no member"):
        model.count()


@pytest.mark.parametrize("high", [10_000, 10**15])
@pytest.mark.parametrize(
    ("kind", "words"),
    [(StridesUp, "after"), (StridesDown, "before"), (Undercounts, "size_between")],
)
def test_check_domain_tells_a_sound_domain_from_a_faulty_one(kind, words, high):
    check_domain(Multiples(high=high))
    with pytest.raises(AssertionError, match=words):
        check_domain(kind(high=high))


def test_check_domain_finds_a_fixed_stride_among_rare_members():
    check_domain(Multiples(10**6, 1, 10**12 + 10**5))
    with pytest.raises(AssertionError, match="after"):
        check_domain(StridesUp(10**6, 1, 10**12 + 10**5))


def test_check_domain_does_not_pass_a_domain_without_members():
    with pytest.raises(AssertionError, match="no member"):
        check_domain(Multiples(100, 1, 99))


class Differ(csp.Constraint):
    def holds(self, values):
        return values[0] != values[1]


def enforced_by(parts):
    return type("Enforced", (Differ,), {"propagators": lambda self, builder: parts(self, builder)})


@pytest.mark.parametrize(
    "kind",
    [
        Differ,
        enforced_by(lambda self, builder: [csp.predicate(lambda a, b: a != b, self.scope)]),
    ],
)
def test_check_constraint_says_when_it_tested_no_propagator(kind):
    with pytest.raises(csp.ModelError, match="no propagator was tested"):
        check_constraint(lambda x, y: kind([x, y]), examples=10)
    by_built_in = enforced_by(lambda self, builder: [self.scope[0] != self.scope[1]])
    check_constraint(lambda x, y: by_built_in([x, y]), examples=10)


class Idle(csp.Propagator):
    def propagate(self, store):
        return True


def own(base, method):
    return type("Own", (base,), {method: lambda self, *arguments: None})


def solve_with(constraint=Differ, values=range(3), **options):
    model = csp.Model()
    model.add(constraint(model.vars(2, values)))
    return model.count(**options)


@pytest.mark.parametrize(
    ("use", "meant"),
    [
        (lambda: solve_with(hooks=[own(csp.Hooks, "on_chose")()]), "on_choose"),
        (lambda: solve_with(hooks=[own(csp.Hooks, "on_failure")()]), "on_fail"),
        (lambda: solve_with(own(Differ, "propagator")), "propagators"),
        (lambda: solve_with(enforced_by(lambda *_: [own(Idle, "explian")([])])), "explain"),
        (lambda: solve_with(brancher=own(csp.Brancher, "brach")()), "branch"),
        (lambda: solve_with(values=Misspelt()), "before"),
    ],
)
def test_a_misspelt_method_is_named(use, meant):
    with pytest.raises(csp.ModelError, match=rf"did you mean {meant}\("):
        use()


def test_methods_of_ones_own_are_left_alone():
    class Watcher(csp.Hooks):
        def on_fail(self, choice, cause):
            self.on_choice(choice)

        def on_choice(self, choice):
            pass

        def on_failure(self):
            pass

        def report(self):
            pass

    assert solve_with(hooks=[Watcher()]) == 6


def test_a_propagator_cannot_serve_two_searches():
    made = []

    def once(self, builder):
        made[:] = made or [Idle(builder.vars(self.scope))]
        return made

    assert solve_with(enforced_by(once)) == 6
    with pytest.raises(csp.ModelError, match=r"Idle.*used before"):
        solve_with(enforced_by(once))


def test_a_propagator_decodes_labels():
    class NoGreen(csp.Propagator):
        def __init__(self, x, label):
            super().__init__([x])
            self.x, self.label = x, label

        def propagate(self, store):
            x = self.x
            return all(store.remove(x, v) for v in x.values() if self.label(v) == "green")

    def parts(self, builder):
        assert [builder.label(builder.code(v)) for v in ("red", 7, -1)] == ["red", 7, -1]
        with pytest.raises(csp.ModelError, match="not the code"):
            builder.label(2**61)
        return [NoGreen(x, builder.label) for x in builder.vars(self.scope)]

    assert solve_with(enforced_by(parts), ["red", "green", 7]) == 2


def test_the_default_reason_of_a_trusted_constraint_covers_all_its_variables():
    class AvoidsOther(csp.Propagator):
        """Wakes on `x` alone, and reads `y` too."""

        def __init__(self, x, y):
            super().__init__([x], wake_on=csp.Event.FIX)
            self.x, self.y = x, y

        def propagate(self, store):
            x, y = self.x, self.y
            return not (x.is_fixed() and y.is_fixed() and x.min == y.min)

    def both_ways(self, builder):
        x, y = builder.vars(self.scope)
        return [AvoidsOther(x, y), AvoidsOther(y, x)]

    trusted = type("Trusted", (enforced_by(both_ways),), {"trusted": True})
    model = csp.Model()
    model.add(map(trusted, itertools.combinations(model.vars(4, range(4)), 2)))
    assert model.count(learn=True) == 24


def offering(branch):
    class Offers(csp.Strategy):
        def __init__(self, xs):
            self.xs = xs

        def branch(self, store, node):
            return branch(node, *self.xs)

    class Own(csp.Brancher):
        def strategy(self, builder, view):
            return Offers(builder.vars(view.variables))

    return csp.in_sequence(Own())


def each(*offers, answer=True):
    def branch(node, *xs):
        for place, relation, value in offers:
            node.offer(xs[place], relation, value)
        return answer

    return branch


@pytest.mark.parametrize(
    ("branch", "words"),
    [
        (each((0, Relation.EQ, 0), answer=None), r"Offers\.branch\(\) returned None"),
        (each((0, Relation.EQ, 0), answer=False), "offered choices and returned False"),
        (each((0, Relation.LE, 1), (0, Relation.GE, 1)), "share a value"),
        (each((0, Relation.EQ, 0), (1, Relation.NE, 0)), "on one variable"),
        (each((0, Relation.EQ, 0), (0, Relation.NE, 0)), "already decided"),
    ],
)
def test_slips_in_a_strategy_are_named(branch, words):
    with pytest.raises(csp.ModelError, match=words):
        solve_with(brancher=offering(branch))
