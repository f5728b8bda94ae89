"""Merges binary clauses and at-most-ones into larger at-most-ones. Keeps every solution.

In the *conflict graph*, literals are neighbours if they cannot both be true, and each clique is an
at-most-one. That hardly speeds up propagation, but `exactly_ones.py` and local search can read it.
"""

from typing import Final

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Item, Linear
from csp.flat.program import Program
from csp.presolve.boolean_sums import counts_to_one, literals_of
from csp.presolve.meter import Meter

MOST_WORK: Final[i64] = 300_000
LONGEST_EXPANDED: Final = 8  # a longer at-most-one would add too many edges
SMALLEST_MERGED: Final = 12  # below this, binary clauses propagate faster than one sum

Graph = dict[int, dict[int, Item]]  # by the keys of two literals: an item that forbids both


def merge_at_most_ones(program: Program, meter: Meter) -> None:
    end = meter.work + MOST_WORK
    graph: Graph = {}
    groups: list[tuple[Item, list[int]]] = []
    for item in program.items:
        if meter.work > end:
            break
        keys = exclusive_keys(program, item)
        if keys:
            meter.spend(len(keys) * len(keys))
            groups.append((item, keys))
            for key in keys:
                neighbours = graph.setdefault(key, {})
                for other in keys:
                    if other != key:
                        neighbours[other] = item
    end = meter.work + MOST_WORK
    members = dict(groups)
    for item, keys in groups:
        if not item.is_removed and len(graph[keys[0]]) + 1 >= SMALLEST_MERGED and meter.work < end:
            program.origin = item.origin
            clique = grown(graph, keys, meter)
            if len(clique) >= SMALLEST_MERGED and len(clique) > len(keys):
                replace(program, graph, members, clique)


def exclusive_keys(program: Program, item: Item) -> list[int]:
    """The literals of which a short item allows at most one."""
    if item.condition is not None or len(item.variables) > LONGEST_EXPANDED:
        return []
    if isinstance(item, AnyOf) and len(item.variables) == 2:
        a, b = item.variables[0], item.variables[1]
        if not a.is_fixed() and not b.is_fixed() and a.root() is not b.root():
            return [a.literal_key() ^ 1, b.literal_key() ^ 1]
    elif isinstance(item, Linear) and item.relation == Relation.LE:
        item.normalise()
        if counts_to_one(item):
            return [each.literal_key() for each in literals_of(program, item)]
    return []


def grown(graph: Graph, keys: list[int], meter: Meter) -> list[int]:
    """A maximal clique around these literals, found greedily."""
    clique = keys[:]
    for candidate in graph[keys[0]]:
        neighbours = graph[candidate]
        for member in clique:
            meter.spend(1)
            if member not in neighbours:
                break
        else:
            clique.append(candidate)
    return clique


def replace(
    program: Program, graph: Graph, members: dict[Item, list[int]], keys: list[int]
) -> None:
    """Put a clique in place of the items inside it, if those state most of its edges."""
    inside = set(keys)
    edges = [graph[key][other] for key in keys for other in keys if key < other]
    covered = [item for item in edges if not item.is_removed and inside.issuperset(members[item])]
    if 2 * len(covered) > len(edges):
        for item in covered:
            program.remove(item)
        literals = [literal_for(program, key) for key in keys]
        program.add(Linear([1] * len(literals), literals, Relation.LE, 1))


def literal_for(program: Program, key: int) -> FlatVar:
    root = program.variables[key >> 1]
    return program.negation(root) if key & 1 else root
