"""Says that a vehicle whose route is empty serves nobody. Keeps every solution.

Routes are often written as one *giant tour*: a circuit with a first and a last node for each
vehicle, in which nodes pass on a label, as in `vehicle[after[i]] == vehicle[i]`. That a label is
unused once its first node leads straight to its last follows only from the whole circuit. Stated
as clauses, it ties a vehicle's load to its fixed cost.
"""

from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Function
from csp.flat.program import Program
from csp.presolve.duplicates import identity
from csp.presolve.meter import Meter


def close_empty_routes(program: Program, meter: Meter) -> None:
    circuits = [item for item in program.items if isinstance(item, Call) and is_circuit(item)]
    elements: dict[FlatVar, list[Function]] = {}  # by the root of the index
    for item in program.items if circuits else []:
        if isinstance(item, Function) and item.name == "element":
            elements.setdefault(item.variables[-2].root(), []).append(item)
    for circuit in circuits:
        meter.visit(program, circuit)
        for labels, passers in labellings(circuit.variables, elements, meter):
            close(program, meter, circuit.variables, labels, passers)


def is_circuit(item: Call) -> bool:
    """Whether it is one that always holds, and skips no node."""
    role = getattr(item.kind, "role", "")
    return role == "circuit" and item.condition is None and not item.data[0]


def labellings(
    after: list[FlatVar], elements: dict[FlatVar, list[Function]], meter: Meter
) -> list[tuple[list[FlatVar], list[int]]]:
    """Each array of labels, with the nodes that pass theirs on to their successors."""
    found: dict[int, tuple[list[FlatVar], list[int]]] = {}
    for node, successor in enumerate(after):
        for item in elements.get(successor.root(), []):
            xs = item.variables
            if len(xs) == len(after) + 2 and xs[-2].is_same(successor) and xs[-1].is_same(xs[node]):
                meter.spend(2 * len(xs))
                key = sum([identity(x) for x in xs[:-2]])
                labels, passers = found.setdefault(key, (xs[:-2], []))
                if all(x.is_same(xs[place]) for place, x in enumerate(labels)):
                    passers.append(node)
    return list(found.values())


def close(
    program: Program, meter: Meter, after: list[FlatVar], labels: list[FlatVar], passers: list[int]
) -> None:
    """A label travels until it reaches a node that does not pass it on. If only one such `last`
    node can have it, and nobody passes a label to the node before that, it has not come far."""
    others = set(range(len(after))).difference(passers)
    reached = {head for node in passers for head in after[node].members()}
    reached -= {after[node].least() for node in others if after[node].is_fixed()}
    lasts = sorted(others & reached)
    firsts = [node for node in range(len(after)) if node not in reached]
    for last in lasts:
        meter.spend(len(after))
        label = labels[last]
        value = label.least()
        if not label.is_fixed() or sum([labels[node].contains(value) for node in lasts]) > 1:
            continue
        for first in firsts:
            if labels[first].is_same(label) and after[first].contains(last):
                meter.spend(10 * len(passers))
                is_empty = program.equality(after[first], program.constant(last))
                for node in passers:
                    if node != first and labels[node].contains(value):
                        is_served = program.equality(labels[node], label)
                        program.add_clause([program.negation(is_served)], is_empty)
                        program.changes += 1
