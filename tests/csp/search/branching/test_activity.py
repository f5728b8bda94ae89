"""Branching on the atoms of recent failures."""

from csp.engine.atom import Relation
from csp.engine.clock import Clock
from csp.engine.store import Store
from csp.search.branching.activity import Activities
from csp.search.strategy import Node
from csp.tuning import TUNING


def scored(*ranges):
    store, activities = Store(Clock()), Activities()
    xs = [store.new_var(*each) for each in ranges]
    store.explains = True
    activities.cover(store, None, set())
    return store, activities, xs


def first_choice(store, activities):
    node = Node()
    if not activities.branch(store, node):
        return None
    return store.vars[node.var], node.relations[0], node.values[0]


def test_one_busy_atom_comes_before_a_variable_with_many_idle_ones():
    store, activities, (x, y) = scored((0, 20), (0, 20))
    for value in range(10):
        activities.bump(x, Relation.EQ, value)
    for _ in range(3):
        activities.bump(y, Relation.GE, 8)
    assert first_choice(store, activities) == (y, Relation.LE, 7)


def test_the_first_choice_agrees_with_the_phase():
    store, activities, (x,) = scored((0, 20))
    activities.bump(x, Relation.NE, 5)
    assert first_choice(store, activities) == (x, Relation.NE, 5)
    x.phase = 5
    assert first_choice(store, activities) == (x, Relation.EQ, 5)


def test_a_decided_atom_is_passed_over_until_that_is_undone():
    store, activities, (x,) = scored((0, 20))
    activities.bump(x, Relation.LE, 9)
    store.trail.push()
    store.set_min(x, 10)
    assert first_choice(store, activities) is None
    store.undo()
    assert first_choice(store, activities) == (x, Relation.LE, 9)


def test_a_huge_domain_has_few_scores():
    store, activities, (x,) = scored((-(2**60), 2**60))
    for value in range(-(2**60), 2**60, 2**50):
        activities.bump(x, Relation.LE, value)
        activities.bump(x, Relation.NE, value)
    assert len(activities.scored) == 2 * TUNING.branching.buckets
    chosen, relation, value = first_choice(store, activities)
    assert store.apply(chosen, relation, value)
