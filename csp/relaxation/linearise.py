"""Builds the linear relaxation: each propagator gives its rows, and each tour its arcs."""

from csp.engine.atom import Atom, Relation, opposite_value, satisfies
from csp.engine.store import Store
from csp.engine.structure import Structure, Tour
from csp.relaxation.dimensions import HandWrittenDimensions
from csp.relaxation.linear_model import LinearModel
from csp.relaxation.tour import TourArcs
from csp.tuning import TUNING


def linearise(store: Store, structure: Structure) -> LinearModel:
    """The store is at its root, and at a fixpoint."""
    model = LinearModel(store)
    _find_aliases(model)
    hand_written = HandWrittenDimensions(store, structure, model.columns)
    for slot in store.slots:
        if not slot.is_learned:
            store.spend(20)
            if model.room > 0:
                slot.propagator._engine_relax(model)
    for tour in structure.of(Tour):
        arcs = sum([int(each.var.size()) for each in tour.successors])
        if arcs <= TUNING.relaxation.most_terms // 4:
            dimensions = tour.dimensions + hand_written.along(tour)
            model.tours.append(TourArcs(store, model.columns, tour, dimensions))
    model.finish(structure.objective)
    return model


def _find_aliases(model: LinearModel) -> None:
    """Let a variable share the columns of one that it equals, and a Boolean those of its atom."""
    for slot in model.store.slots:
        linear = slot.propagator._engine_linear() if len(slot.scope) == 2 else None
        if linear is not None and linear.is_equation:
            (first, x), (second, y) = linear.terms
            if first == 1 and second == -1:
                model.columns.note_equal(x, -linear.limit, y)
    # The clauses `a or b` and `not a or not b` say that `a` is the opposite of `b`.
    seen: set[tuple[tuple[int, int, int], tuple[int, int, int]]] = set()
    for clause in model.store.clauses:
        if len(clause.literals) == 2:
            model.store.spend(200)
            a, b = clause.literals[0], clause.literals[1]
            if not (a.is_true() or b.is_true() or a.is_false() or b.is_false()):
                not_a, not_b = _key(a, True), _key(b, True)
                if (not_a, not_b) in seen or (not_b, not_a) in seen:
                    model.columns.note_equivalent(a, ~b)
                seen.add((_key(a, False), _key(b, False)))


def _key(atom: Atom, is_negated: bool) -> tuple[int, int, int]:
    """A key that equivalent atoms share: on two values, `x <= 0` is also `x != 1`."""
    x, relation, value = atom.var, atom.relation, atom.value
    if is_negated:
        relation, value = relation ^ 1, opposite_value(relation, value)
    if x.max - x.min == 1:
        return x.index, Relation.EQ, x.max if satisfies(x.max, relation, value) else x.min
    return x.index, relation, value
