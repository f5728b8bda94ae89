"""`check_constraint` passes a sound propagator, and catches each kind of broken one."""

import importlib
import re
import sys

import pytest

import csp
from csp.testing import check_constraint


class Sound(csp.Propagator):
    """x < y."""

    wakes = csp.Event.BOUNDS

    def __init__(self, x, y):
        super().__init__([x, y], wake_on=self.wakes)
        self.x, self.y = x, y

    def propagate(self, store):
        return store.set_max(self.x, self.y.max - 1) and store.set_min(self.y, self.x.min + 1)


def less(kind):
    class Less(csp.Constraint):
        def holds(self, values):
            return values[0] < values[1]

        def propagators(self, builder):
            yield kind(*builder.vars(self.scope))

    return lambda x, y: Less([x, y])


class TooEager(Sound):
    def propagate(self, store):
        return store.set_max(self.x, self.y.max - 2) and super().propagate(store)


class TooLax(Sound):
    def propagate(self, store):
        return store.set_max(self.x, self.y.max) and store.set_min(self.y, self.x.min)


class Sleepy(Sound):
    wakes = csp.Event.HOLE


class NoNegatives(Sound):
    def propagate(self, store):
        return store.set_min(self.x, 0) and super().propagate(store)


class NoHoles(Sound):
    def propagate(self, store):
        x = self.x
        return super().propagate(store) and (x.is_fixed() or x.contains(x.min + 1))


class NoRepeats(Sound):
    def propagate(self, store):
        return self.x is self.y or super().propagate(store)


class WrongWhenWide(Sound):
    def propagate(self, store):
        gap = 2 if self.x.size() > 1000 else 1
        return store.set_max(self.x, self.y.max - gap) and super().propagate(store)


class HastyRefuter(Sound):
    def is_refuted(self):
        return self.x.max >= self.y.max


class StaysDone(Sound):
    done = False

    def propagate(self, store):
        self.done = self.done or self.x.max < self.y.min
        return self.done or super().propagate(store)


class KeepsBound(Sound):
    limit = 100

    def propagate(self, store):
        self.limit = min(self.limit, self.y.max - 1)
        return store.set_max(self.x, self.limit) and super().propagate(store)


class Crashes(Sound):
    def propagate(self, store):
        return 1 // self.x.min < 2 and super().propagate(store)


class Explains(Sound):
    def explain(self, reason):
        if reason.relation == csp.Relation.LE:
            return reason.add(self.y, csp.Relation.LE, reason.value + 1)
        return reason.add(self.x, csp.Relation.GE, reason.value - 1)


class ExplainsByTheClaim(Sound):
    def explain(self, reason):
        return reason.add(reason.var, reason.relation, reason.value)


class ExplainsTooLittle(Explains):
    def explain(self, reason):
        if reason.relation == csp.Relation.LE:
            return reason.add(self.y, csp.Relation.LE, reason.value + 2)
        return super().explain(reason)


class BlamesOneSide(Sound):
    def propagate(self, store):
        return self.x.min < self.y.max

    def explain(self, reason):
        return reason.add_domain(self.x)


class CannotExplain(Sound):
    def explain(self, reason):
        raise KeyError("why")


class ForgetsToReturn(Explains):
    def explain(self, reason):
        super().explain(reason)


def report(constraint, **options):
    with pytest.raises(AssertionError) as caught:
        check_constraint(constraint, **options)
    return str(caught.value)


def test_a_sound_propagator_passes():
    check_constraint(less(Sound), examples=60)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (TooLax, "a non-solution is accepted"),
        (Sleepy, "a non-solution is accepted"),
        (NoNegatives, "a solution is lost: x == -1"),
        (NoHoles, "but propagation failed"),
        (NoRepeats, "Less(x, x)"),
        (HastyRefuter, "condition == True"),
        (StaysDone, "state is not restored on undo"),
        (KeepsBound, "state is not restored on undo"),
        (Crashes, "propagation raised ZeroDivisionError"),
    ],
)
def test_a_broken_propagator_is_caught(kind, words):
    assert words in report(less(kind))


def test_a_good_reason_passes():
    check_constraint(less(Explains), examples=60)


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        (ExplainsByTheClaim, r"is wrong: explain\(\) gave [xy] [<>]= -?\d, which did not hold yet"),
        (
            ExplainsTooLittle,
            r"of ExplainsTooLittle is too weak: .* does not imply x .*, since x ==",
        ),
        (BlamesOneSide, r"of BlamesOneSide is too weak: .* does not imply the failure, since x =="),
        (CannotExplain, r"explaining [xy] .* raised KeyError\('why'\)"),
        (ForgetsToReturn, r"ForgetsToReturn.explain\(\) returned None"),
    ],
)
def test_a_bad_reason_is_caught(kind, pattern):
    model = csp.Model()
    x, y = model.var(range(4), "x"), model.var(range(4), "y")
    assert re.search(pattern, report(less(kind)(x, y)))


def test_the_counter_example_is_a_smallest_one():
    assert report(less(TooEager), values={"x": [0], "y": range(9)}).splitlines() == [
        "a solution is lost: x == 0, y == 1 holds, but propagation failed",
        "  constraint: Less(x, y)",
        "  x in {0}",
        "  y in 0..1",
    ]


def test_a_constraint_over_a_models_variables():
    model = csp.Model()
    _, x, _, y = model.vars(4, range(10**9), "v")
    check_constraint(less(Sound)(x, y), examples=10)
    assert "lost: v[1] == 999999998, v[3] == 999999999" in report(less(WrongWhenWide)(x, y))


def test_pruning_behind_the_stores_back_is_caught():
    class Direct(Sound):
        def propagate(self, store):
            if self.y.min <= self.x.min < self.y.max:
                self.y.min = self.x.min + 1
            return super().propagate(store)

    x, y = csp.Model().vars(2, range(100))
    assert "prune only through the store" in report(less(Direct)(x, y))


def test_a_wrong_negation_is_caught():
    x, y = csp.Model().vars(2, range(3))
    constraint = less(Sound)(x, y)
    constraint._opposite = lambda: x > y
    assert "constraint: ~Less" in report(constraint)


def test_a_check_that_checked_nothing_does_not_pass():
    with pytest.raises(csp.ModelError, match=r"refused.*not an integer"):
        check_constraint(lambda x, y: x < y, values="ab", examples=10)


@pytest.mark.parametrize(
    ("constraint", "options", "words"),
    [
        (3, {}, "expected a constraint"),
        (lambda x: x + 1, {}, "not a constraint"),
        (lambda x: x > 0, {"values": {"y": [1]}}, "names 'y'"),
        (lambda x: x > 0, {"values": []}, "not empty"),
        (lambda x: x > 0, {"examples": 0}, "at least 1"),
        (csp.all_different([]), {"values": [1]}, "is for a function"),
    ],
)
def test_bad_arguments(constraint, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        check_constraint(constraint, **options)


def test_without_hypothesis_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypothesis", None)
    monkeypatch.delitem(sys.modules, "csp.testing")
    with pytest.raises(ImportError, match=r"unchoose\[testing\]"):
        importlib.import_module("csp.testing")
