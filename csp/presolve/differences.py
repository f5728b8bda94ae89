"""Reasons about the graph of differences, `x + gap <= y`, as a whole. Keeps every solution.

One constraint at a time, bounds would creep around a cycle for as long as the domains last, and
along a chain in quadratic time. In topological order a chain takes one sweep, and Bellman and
Ford's algorithm shows a cycle whose gaps add up to more than 0.
"""

from typing import Final, final

from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.flat.flat_var import INFINITY, FlatVar
from csp.flat.items import Linear
from csp.flat.program import Program
from csp.presolve.meter import Meter

MOST_SWEEPS: Final = 8  # a cycle that takes more to show is left to the engine


@final
class Vertex:
    def __init__(self, var: FlatVar) -> None:
        self.var: Final = var
        self.arcs: Final[list[Arc]] = []
        self.walked = -1  # how many of its arcs the depth-first search has followed
        self.distance = 0  # of the longest path to it so far,
        self.previous: i64 = -1  # and the vertex before it on that path
        self.colour: i64 = -1  # for `has_cycle`: the start of the walk that first came here


@final
class Arc:
    def __init__(self, target: i64, gap: int, origin: i64) -> None:
        self.target: Final = target
        self.gap: Final = gap
        self.origin: Final = origin


def follow_differences(program: Program, meter: Meter) -> None:
    if not any(
        is_difference(item) and item.total < 0 for item in program.items if isinstance(item, Linear)
    ):
        return  # without a positive gap, no path grows
    vertices = graph_of(program, meter)
    order = reverse_postorder(vertices, meter)
    for _sweep in range(MOST_SWEEPS):
        if not lengthen_paths(program, vertices, order, meter):
            break
        if has_cycle(vertices):
            program.fail()
            return
    for place in order:
        x = vertices[place].var
        for arc in vertices[place].arcs:
            meter.spend(1)
            program.origin = arc.origin
            if x.low > -INFINITY:
                program.narrow(vertices[arc.target].var, x.low + arc.gap, INFINITY)
    for place in reversed(order):
        for arc in vertices[place].arcs:
            meter.spend(1)
            program.origin, y = arc.origin, vertices[arc.target].var
            if y.high < INFINITY:
                program.narrow(vertices[place].var, -INFINITY, y.high - arc.gap)


def is_difference(item: Linear) -> bool:
    if item.relation != Relation.LE or item.condition is not None:
        return False
    item.normalise()
    return len(item.weights) == 2 and item.weights[0] == -item.weights[1]


def graph_of(program: Program, meter: Meter) -> list[Vertex]:
    vertices: list[Vertex] = []
    places: dict[FlatVar, int] = {}
    for item in program.items:
        if isinstance(item, Linear) and is_difference(item):
            meter.spend(3)
            for x in item.variables:
                if x not in places:
                    places[x] = len(vertices)
                    vertices.append(Vertex(x))
            first = 0 if item.weights[0] > 0 else 1
            gap = -(item.total // item.weights[first])
            arc = Arc(places[item.variables[1 - first]], gap, item.origin)
            vertices[places[item.variables[first]]].arcs.append(arc)
    return vertices


def reverse_postorder(vertices: list[Vertex], meter: Meter) -> list[int]:
    """A topological order, as far as there are no cycles."""
    order: list[int] = []
    for start in range(len(vertices)):
        path = [start] if vertices[start].walked < 0 else []
        while path:
            meter.spend(1)
            vertex = vertices[path[-1]]
            vertex.walked += 1
            if vertex.walked == len(vertex.arcs):
                order.append(path.pop())
            elif vertices[vertex.arcs[vertex.walked].target].walked < 0:
                path.append(vertex.arcs[vertex.walked].target)
    order.reverse()
    return order


def lengthen_paths(
    program: Program, vertices: list[Vertex], order: list[int], meter: Meter
) -> bool:
    """One sweep. Returns whether any path grew."""
    has_grown = False
    for place in order:
        vertex = vertices[place]
        meter.spend(len(vertex.arcs))
        for arc in vertex.arcs:
            target = vertices[arc.target]
            if vertex.distance + arc.gap > target.distance:
                target.distance, target.previous = vertex.distance + arc.gap, place
                program.origin, has_grown = arc.origin, True
    return has_grown


def has_cycle(vertices: list[Vertex]) -> bool:
    """Whether going back along the longest paths leads in a circle, which is then positive."""
    for vertex in vertices:
        vertex.colour = -1
    for start in range(len(vertices)):
        place: i64 = start
        while place >= 0 and vertices[place].colour < 0:
            vertices[place].colour = start
            place = vertices[place].previous
        if place >= 0 and vertices[place].colour == start:
            return True
    return False
