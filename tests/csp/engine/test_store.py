"""The store against plain sets, through any sequence of prunings, choices and un-choices."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import csp
from csp.engine.clock import Clock
from tests.support.effort import EFFORT

BIG = 2**60


class NotThirds(csp.Domain):
    def __init__(self, low, high):
        self.low, self.high = low, high

    def bounds(self):
        return self.low, self.high

    def __contains__(self, value):
        return value % 3 != 0


SHAPES = {
    "narrow": range(7),
    "one word": range(62),
    "past one word": range(63),
    "dense": range(130),
    "narrow listed": [0, 2, 3, 31, 32, 60, 61],
    "dense listed": [0, 1, 31, 32, 33, 63, 64, 200, 5000, 16383],
    "sparse listed": [0, 1, 2, 70, 16384, 16385, 10**9, 2**59],
    "narrow lazy": range(20),
    "lazy": range(100),
}
RELATIONS = {
    csp.Relation.EQ: lambda a, b: a == b,
    csp.Relation.NE: lambda a, b: a != b,
    csp.Relation.LE: lambda a, b: a <= b,
    csp.Relation.GE: lambda a, b: a >= b,
}
ACTIONS = [*RELATIONS, csp.Relation.NE, csp.Relation.NE, "choose", "choose", "undo", "write", "add"]
steps = st.lists(
    st.tuples(st.sampled_from(ACTIONS), st.integers(0, 1), st.integers(0, 200), st.integers(-1, 1)),
    min_size=10,
    max_size=30,
)


def declare(store, shape, place):
    offsets = SHAPES[shape]
    low = {"zero": 0, "negative": -40, "top": BIG - offsets[-1], "bottom": -BIG}[place]
    values = [low + offset for offset in offsets]
    if "lazy" in shape:
        return store.new_lazy_var(NotThirds(values[0], values[-1])), [v for v in values if v % 3]
    if "listed" in shape:
        return store.new_listed_var(values), values
    return store.new_var(values[0], values[-1]), values


def assert_agrees(x, members, probe):
    assert x.values() == members
    assert (x.min, x.max, x.is_fixed()) == (members[0], members[-1], len(members) == 1)
    assert x.size() >= len(members)
    assert x.contains(probe) == (probe in members)
    assert x.after(probe) == min((v for v in members if v > probe), default=probe + 1)
    assert x.before(probe) == max((v for v in members if v < probe), default=probe - 1)


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=15 * EFFORT)
@given(place=st.sampled_from(["zero", "negative", "top", "bottom"]), steps=steps)
def test_store_agrees_with_sets_and_is_restored(shape, place, steps):
    store = csp.Store(Clock())
    variables, domains = zip(*(declare(store, shape, place) for _ in range(2)), strict=True)
    declared, domains = domains[0], list(domains)
    cell, bag = csp.Cell(5), csp.ReversibleSet()
    written, added, saved = 5, [], []

    for action, which, pick, nudge in [("choose", 0, 0, 0), *steps, *[("undo", 0, 1, 0)] * 31]:
        x, value = variables[which], declared[pick % len(declared)] + nudge
        if action == "choose":
            saved.append((list(domains), written, added, [y.size() for y in variables]))
            store.trail.push()
        elif action == "undo":
            if not saved:
                continue
            store.undo()
            domains, written, added, sizes = saved.pop()
            assert [y.size() for y in variables] == sizes
        elif action == "write":
            written = value << pick
            store.set(cell, written)
        elif action == "add":
            bag.add(store, pick % 5)
            added = list(dict.fromkeys([*added, pick % 5]))
        else:
            atom = csp.Atom(x, action, value)
            kept = [v for v in domains[which] if RELATIONS[action](v, value)]
            assert atom.is_true() == (~atom).is_false() == (kept == domains[which])
            assert atom.is_false() == (~atom).is_true() == (not kept)
            assert store.enforce(atom) == bool(kept)
            domains[which] = kept or domains[which]

        for y, members in zip(variables, domains, strict=True):
            assert_agrees(y, members, value)
            if "lazy" not in shape and "sparse" not in shape:
                assert y.size() == len(members)
        assert (store.depth(), cell.value) == (len(saved), written)
        assert (bag.members(), len(bag)) == (added, len(added))
        assert [item in bag for item in range(5)] == [item in added for item in range(5)]


@given(st.lists(st.integers(0, 5), max_size=8), st.sampled_from([-BIG, -3, BIG - 5]))
def test_holes_in_a_huge_interval_are_filled_again(offsets, start):
    store = csp.Store(Clock())
    x, window = store.new_var(-BIG, BIG), range(start, start + 6)
    for offset in offsets:
        store.trail.push()
        assert store.remove(x, start + offset)
    while offsets:
        assert [x.contains(v) for v in window] == [v - start not in offsets for v in window]
        store.undo()
        offsets = offsets[:-1]
    assert (x.min, x.max) == (-BIG, BIG)
    assert all(map(x.contains, window))


class Creep(csp.Propagator):
    """Raises a minimum by one at each run, and makes a few holes on the way."""

    def __init__(self, x, stop):
        super().__init__([x], wake_on=csp.Event.MIN)
        self.x, self.stop = x, stop

    def propagate(self, store):
        x = self.x
        if x.min % 100_000 == 1:
            store.remove(x, x.min + 10**6)
        return not 0 < x.min < self.stop or store.set_min(x, x.min + 1)


def test_a_very_long_level_is_undone_exactly():
    store = csp.Store(Clock())
    x = store.new_var(0, 10**9)
    store.post(Creep(x, 410_000))
    assert store.propagate()
    store.trail.push()
    assert store.set_min(x, 1)
    assert store.propagate()
    holes = range(10**6 + 1, 10**6 + 410_000, 100_000)
    assert x.min == 410_000
    assert not any(map(x.contains, holes))
    store.undo()
    assert (x.min, x.max) == (0, 10**9)
    assert all(map(x.contains, holes))


class Counting(csp.Propagator):
    def __init__(self, x, events):
        super().__init__([x], wake_on=events)
        self.runs = 0

    def propagate(self, store):
        self.runs += 1
        return True


@pytest.mark.parametrize("high", [9, 100, 10**9])
@pytest.mark.parametrize(
    ("method", "value", "woken"),
    [
        ("set_min", 3, "MIN BOUNDS DOMAIN"),
        ("set_max", 3, "MAX BOUNDS DOMAIN"),
        ("set_max", 0, "MAX FIX BOUNDS DOMAIN"),
        ("remove", 0, "MIN BOUNDS DOMAIN"),
        ("remove", 3, "HOLE DOMAIN"),
        ("remove", -1, ""),
        ("assign", 3, "MIN MAX FIX BOUNDS DOMAIN"),
    ],
)
def test_events_wake_their_subscribers_only(high, method, value, woken):
    store = csp.Store(Clock())
    x = store.new_var(0, high)
    names = ["MIN", "MAX", "HOLE", "FIX", "BOUNDS", "DOMAIN"]
    watchers = {name: Counting(x, getattr(csp.Event, name)) for name in names}
    for watcher in watchers.values():
        store.post(watcher)
    assert store.propagate()
    assert getattr(store, method)(x, value)
    assert store.propagate()
    assert [name for name in names if watchers[name].runs > 1] == woken.split()
