import pickle
from collections import Counter, defaultdict, deque
from fractions import Fraction
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

import csp
from csp import study
from problems import nqueens
from tests.support.hard_models import HardModel
from tests.support.watching import Recorder


class Keeper(csp.Propagator):
    """Calls `act(self, store)` whenever its first variable has been fixed."""

    def __init__(self, xs, state, act):
        super().__init__(xs[:1], wake_on=csp.Event.FIX)
        self.xs, self.state, self.act = xs, state, act

    def propagate(self, store):
        if self.xs[0].is_fixed():
            self.act(self, store)
        return True


class Anything(csp.Constraint):
    def __init__(self, xs, make):
        super().__init__(xs)
        self.make = make

    def holds(self, values):
        return True

    def propagators(self, builder):
        yield from self.make(builder, builder.vars(self.scope))


def search(make, *, wide=range(3), **options):
    model = csp.Model()
    x, y = model.var(range(2), "x"), model.var(wide, "y")
    model.add(Anything([x, y], make))
    model.solve(brancher=csp.in_order([x, y]), hooks=[audit := study.Audit(**options)])
    return audit


def keep(state, act, **options):
    return search(lambda builder, xs: [Keeper(xs, state, act)], **options)


def caught(*args, by=keep, **options):
    with pytest.raises(study.AuditError) as error:
        by(*args, **options)
    return error.value


class Slotted:
    __slots__ = ("__hidden", "shown", "unset")

    def __init__(self):
        self.shown, self.__hidden = 0, 0

    def hide(self):
        self.__hidden = 1


def test_the_error_names_the_propagator_the_attribute_the_choice_and_the_difference():
    error = caught({7}, lambda p, store: p.state.add(5))
    assert str(error) == "Keeper.state was not restored by un-choosing x == 0: it still holds {5}"
    assert (error.owner, error.attribute, error.choice) == ("Keeper", "state", "x == 0")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize(
    ("state", "slip", "attribute", "difference"),
    [
        ({1, 2}, lambda s: s.discard(1), "state", "it has lost {1}"),
        ([], lambda s: s.append(3), "state", "it was [] and is now [3]"),
        ([0, [0]], lambda s: s[1].__setitem__(0, 9), "state", "at 1, at 0, it was 0 and is now 9"),
        (deque(), lambda s: s.append(3), "state", "it was [] and is now [3]"),
        (bytearray(2), lambda s: s.__setitem__(1, 1), "state", "at 1, it was 0 and is now 1"),
        ({"a": set()}, lambda s: s["a"].add(1), "state", "at 'a', it still holds {1}"),
        ({}, lambda s: s.update(a=0), "state", "at 'a', it was '<not set>' and is now 0"),
        (Counter(a=1), lambda s: s.update("a"), "state", "at 'a', it was 1 and is now 2"),
        (
            np.zeros((2, 2), int),
            lambda s: s[1].fill(4),
            "state",
            "at 1, at 0, it was 0 and is now 4",
        ),
        (csp.Cell(0), lambda s: setattr(s, "value", 1), "state", "it was 0 and is now 1"),
        ([SimpleNamespace(s=set())], lambda s: s[0].s.add(1), "state[0].s", "it still holds {1}"),
        (Slotted(), lambda s: setattr(s, "shown", 1), "state.shown", "it was 0 and is now 1"),
        (Slotted(), Slotted.hide, "state._Slotted__hidden", "it was 0 and is now 1"),
    ],
)
def test_state_of_any_shape_is_compared(state, slip, attribute, difference):
    error = caught(state, lambda p, store: slip(p.state))
    assert (error.attribute, error.difference) == (attribute, difference)


def test_an_attribute_that_appears_is_a_difference():
    assert caught(None, lambda p, store: setattr(p, "late", 1)).attribute == "late"


def test_a_set_in_the_class_body_is_state_too():
    class Sharing(Keeper):
        taken = set()  # noqa: RUF012

    error = caught(lambda b, xs: [Sharing(xs, None, lambda p, _: p.taken.add(1))], by=search)
    assert (error.owner, error.attribute) == ("Sharing", "taken")


@pytest.mark.parametrize("wide", [range(3), range(10**12)], ids=["small", "huge"])
def test_a_domain_written_past_the_store(wide):
    error = caught(None, lambda p, store: setattr(p.xs[1], "max", 1), wide=wide)
    assert (error.owner, error.attribute, error.choice) == ("y", "domain", "x == 0")


def test_a_helper_written_past_the_store():
    def make(builder, xs):
        yield Keeper(xs, builder.new_var(0, 5), lambda p, store: setattr(p.state, "max", 0))

    assert caught(make, by=search).difference == "it was (0, 5, 6) and is now (0, 0, 6)"


def test_propagators_of_one_class_are_numbered():
    def make(builder, xs):
        yield Keeper(xs, set(), lambda p, store: None)
        yield Keeper(xs, set(), lambda p, store: p.state.add(1))

    assert caught(make, by=search).owner == "Keeper#2"


def test_long_chains_and_dense_graphs_of_objects():
    chain = [SimpleNamespace(next=None, mark=0) for _ in range(1500)]
    for node, following in pairwise(chain):
        node.next = following
    error = caught(chain[0], lambda p, store: setattr(chain[-1], "mark", 1))
    assert error.attribute == "state" + ".next" * 1499 + ".mark"

    clique = [SimpleNamespace(mark=0) for _ in range(30)]
    for node in clique:
        node.neighbours = list(clique)
    error = caught(clique, lambda p, store: clique[4].neighbours.reverse())
    assert error.attribute == "state[4].neighbours"


def holding_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("state", "act"),
    [
        (csp.Cell(0), lambda p, store: store.set(p.state, 10**30)),
        ({"a": [csp.ReversibleSet()]}, lambda p, store: p.state["a"][0].add(store, "b")),
        (defaultdict(list), lambda p, store: p.state["only read"]),
        (Counter(), lambda p, store: p.state.update(a=0)),
        (np.array([np.nan]), lambda p, store: None),
        (Fraction(1, 3), lambda p, store: setattr(p, "state", Fraction(2, 6))),
        (SimpleNamespace(a=1), lambda p, store: setattr(p, "state", SimpleNamespace(a=1))),
        (holding_itself(), lambda p, store: None),
        (None, lambda p, store: store.remove(p.xs[1], 1)),
    ],
)
def test_what_is_restored_or_equal_passes(state, act):
    audit = keep(state, act)
    assert audit.made == audit.undone >= 2


@pytest.mark.parametrize("ignore", ["calls", ["state.calls"], ["Keeper.state.calls"], ["state"]])
def test_ignored_attributes_may_differ(ignore):
    def count(p, store):
        p.state.calls += 1

    assert keep(SimpleNamespace(calls=0), count, ignore=ignore).choices == 2
    assert caught(SimpleNamespace(calls=0), count, ignore=["other"]).attribute == "state.calls"


def test_changes_are_counted():
    # Each of the 60 choices narrows a domain; the 16 that hold also change three sets and a cell.
    nqueens.solve(4, method="sets", hooks=[audit := study.Audit()])
    assert (audit.choices, audit.made, audit.undone) == (60, 60 + 16 * 4, 60 + 16 * 4)


def test_a_change_that_stays_is_not_counted_as_undone():
    model = csp.Model()
    x = model.var(range(2))
    model.add(Anything([x], lambda b, xs: [Keeper(xs, set(), lambda p, _: p.state.add(1))]))
    with pytest.raises(study.AuditError):
        model.count(hooks=[audit := study.Audit()])
    assert (audit.made, audit.undone) == (2, 1)


@pytest.mark.parametrize("method", nqueens.METHODS)
def test_every_queens_method_mirrors_its_choices(method):
    assert len(nqueens.solve(5, method=method, hooks=[audit := study.Audit()])) == 10
    assert audit.made == audit.undone > 0


@pytest.mark.parametrize("options", [{}, {"restarts": 1}, {"restarts": 1, "lns": True}])
def test_optimising_with_restarts_raises_no_false_alarm(options):
    model = csp.Model()
    marks = model.vars(5, range(16))
    model.add(marks[0] == 0, csp.increasing(marks, strict=True))
    model.add(csp.all_different(b - a for i, b in enumerate(marks) for a in marks[:i]))
    model.minimize(marks[-1])
    result = model.solve(hooks=[audit := study.Audit()], **options)
    assert result.objective == 11  # the shortest Golomb ruler with five marks
    assert result.stats.restarts or not options
    assert audit.made == audit.undone > 0


def test_the_library_of_propagators_raises_no_false_alarm():
    model = csp.Model()
    tour = model.vars(4, range(4))
    tasks = [model.task(range(5), 2) for _ in range(3)]
    model.add(csp.circuit(tour), csp.table(tour[:2], [(1, 2), (2, 3), (3, 0), (2, 0)]))
    model.add(csp.no_overlap(tasks), csp.element(tour, tour[0]) <= tasks[0].start)
    model.add(csp.all_different(tour[1:]) | (csp.count(tour, 1) == 2))
    assert model.count(hooks=[audit := study.Audit()]) == model.count() > 0
    assert audit.made == audit.undone > 0


@pytest.mark.parametrize("family", ["circuit", "user with reasons"])
def test_backjumps_raise_no_false_alarm(family):
    case, audit, recorder = HardModel(family, "narrow", 0), study.Audit(), Recorder()
    assert case.model.count(hooks=[audit, recorder], learn=True) == len(case.solutions)
    assert recorder.counts["learn"] > 0
    assert audit.made == audit.undone > 0
