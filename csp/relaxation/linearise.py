"""Builds the linear relaxation: each propagator gives its rows, and each tour its arcs."""

from csp.engine.atom import Atom, Relation, opposite_value, satisfies
from csp.engine.intvar import IntVar
from csp.engine.propagator import Slot
from csp.engine.store import Store
from csp.engine.structure import Precedence, Resource, Structure, Tour
from csp.relaxation.dimensions import HandWrittenDimensions
from csp.relaxation.energy import Energies
from csp.relaxation.linear_model import LinearModel
from csp.relaxation.tour import TourArcs
from csp.tuning import TUNING


def linearise(store: Store, structure: Structure, room: int | None = None) -> LinearModel:
    """The store is at its root, and at a fixpoint. With `room`, the result is only a *part* of the
    relaxation, of about so many terms."""
    model = LinearModel(store, room or TUNING.relaxation.most_terms, room is not None)
    _find_aliases(model)
    hand_written = HandWrittenDimensions(store, structure, model.columns)
    left_out = _task_orders(store, structure) if model.is_part else set()
    slots = [
        slot for slot in store.slots if not slot.is_learned and left_out.isdisjoint(slot.scope)
    ]
    for layer in _layers(store, slots, structure.objective):
        if model.is_part and sum([6 + len(slot.scope) for slot in layer]) > model.room:
            model.is_cut_short = True
            break
        for slot in layer:
            store.spend(20)
            if model.room > 0:
                slot.propagator._engine_relax(model)
    for tour in structure.of(Tour):
        arcs = sum([int(each.var.size()) for each in tour.successors])
        if arcs <= (room or TUNING.relaxation.most_terms) // 4:
            dimensions = tour.dimensions + hand_written.along(tour)
            model.tours.append(TourArcs(store, model.columns, tour, dimensions))
    if resources := structure.of(Resource):
        model.energies = Energies(store, model.columns, resources)
    model.finish(structure.objective)
    return model


def _layers(store: Store, slots: list[Slot], objective: IntVar | None) -> list[list[Slot]]:
    """The propagators by their distance from the objective. If the room runs out, the rows that
    are left out are then those that bear least on the bound."""
    readers: dict[IntVar, list[Slot]] = {}
    for slot in slots:
        for x in slot.propagator._engine_variables():
            store.spend(10)
            readers.setdefault(x, []).append(slot)
    unreached = dict.fromkeys(slots, True)
    layers: list[list[Slot]] = []
    xs = [] if objective is None else [objective]
    while xs:
        layer = [slot for x in xs for slot in readers.pop(x, []) if unreached.pop(slot, False)]
        layers.append(layer)
        xs = [x for slot in layer for x in slot.propagator._engine_variables() if not x.is_fixed()]
        store.spend(20 + 10 * len(xs))
    return [*layers, list(unreached)]


def _task_orders(store: Store, structure: Structure) -> set[IntVar]:
    """The Booleans that only put two tasks in order. Their big-M rows are many, and say next to
    nothing at the root."""
    tasks = [task for resource in structure.of(Resource) for task in resource.tasks]
    times = {time.var for task in tasks for time in (task.start, task.end)}
    orders: set[IntVar] = set()
    for each in structure.of(Precedence):
        store.spend(10)
        x = each.condition.var
        is_order = each.first in times and each.second in times and not each.is_exact
        if is_order and x.top - x.base == 1 and x not in structure.start_of:
            orders.add(x)
    return orders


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
