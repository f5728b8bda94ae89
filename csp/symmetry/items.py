"""How each kind of item is drawn.

A global constraint draws itself in a static method `draw(drawing, node, variables)`, which gets its
data too. Without one, its variables are numbers in a fixed order.
"""

from csp.engine.atom import Relation
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Call, Function, Item, Linear, Within
from csp.symmetry.drawing import LARGEST_DOMAIN, Drawing
from csp.symmetry.graph import Graph


def draw_item(drawing: Drawing, item: Item) -> None:
    graph, xs = drawing.graph, item.variables
    if isinstance(item, Linear):
        draw_linear(drawing, item)
        return
    if isinstance(item, AnyOf):
        node = graph.node("clause")
        for x in xs:
            drawing.equals(node, "literal", x, 1)
    elif isinstance(item, Within) and xs[0].size() <= LARGEST_DOMAIN:
        node = graph.node("clause")
        for value in xs[0].members():
            if any(low <= value <= high for low, high in item.intervals):
                drawing.equals(node, "literal", xs[0], value)
    elif isinstance(item, Within):
        node = graph.node(("within", tuple(item.intervals)))
        drawing.in_order(node, xs)
    elif isinstance(item, Function):
        node = graph.node(("function", item.name))
        draw_function(drawing, node, item.name, xs)
    elif isinstance(item, Call):
        node = graph.node(item.kind)
        if hasattr(item.kind, "draw"):
            item.kind.draw(drawing, node, xs, *item.data)
        else:
            drawing.constant(node, "data", frozen(graph, item.data))
            drawing.in_order(node, xs)
    else:  # nothing is known about a user's code, so it is like no other
        node = graph.node(item)
        drawing.in_order(node, xs)
    draw_condition(drawing, node, item, True)


def draw_condition(drawing: Drawing, node: int, item: Item, truth: bool) -> None:
    """The node's constraint holds if the item's condition has this truth."""
    if item.condition is not None:
        label = "if and only if" if item.is_reified else "if"
        drawing.equals(node, label, item.condition, int(truth))


def frozen(graph: Graph, data: object) -> object:
    """A hashable form, which is equal only for equal data."""
    if isinstance(data, list | tuple):
        graph.spend(10 + 5 * len(data))
        return tuple([frozen(graph, each) for each in data])
    return data if data is None or isinstance(data, int | str) else object()


def draw_function(drawing: Drawing, node: int, name: str, xs: list[FlatVar]) -> None:
    if name in ("max", "min", "*"):
        for x in xs[:-1]:
            drawing.number(node, "operand", x)
        drawing.number(node, "result", xs[-1])
    elif name == "element" and xs[-2].size() <= LARGEST_DOMAIN:
        nodes, compared = [node], [xs[-1]]
        for value in xs[-2].members():
            nodes.append(drawing.part(node))
            compared.append(xs[min(max(value, 0), len(xs) - 3)])
            drawing.equals(nodes[-1], "index", xs[-2], value)
        drawing.alike(nodes, compared)
    else:
        drawing.in_order(node, xs)


def draw_linear(drawing: Drawing, item: Linear) -> None:
    """One comparison can be stated in several ways, and the drawing must not depend on which was
    written. So it takes the first in a fixed order, and all that tie with that."""
    item.normalise()
    xs, weights, relation, total = item.variables, item.weights, item.relation, item.total
    if len(xs) == 1 and (value := singled_out(item)) is not None:
        is_equal = item.accepts(weights[0] * value)
        node = drawing.graph.node(("comparison", is_equal or item.is_reified))
        drawing.equals(node, "value", xs[0], value)
        draw_condition(drawing, node, item, is_equal or not item.is_reified)
        return
    is_kept = not item.is_reified or relation != Relation.NE  # or else both sides are negated
    relation = relation if is_kept else Relation.EQ
    is_difference = len(xs) == 2 and weights[0] == -weights[1] and not total
    if is_difference and relation != Relation.LE and not all(x.is_zero_one() for x in xs):
        node = drawing.graph.node(("pair", relation))
        drawing.alike([node, node], xs)
        draw_condition(drawing, node, item, is_kept)
        return
    ways = [(1, outline_of(item, 1, total), is_kept)]
    if relation != Relation.LE:
        ways.append((-1, outline_of(item, -1, -total), is_kept))
    elif item.is_reified:
        ways.append((-1, outline_of(item, -1, -total - 1), False))
    for sign, outline, truth in ways:
        if outline == min(ways[0][1], ways[-1][1]):
            node = drawing.graph.node(("sum", relation, outline[0]))
            draw_terms(drawing, node, item, sign)
            draw_condition(drawing, node, item, truth)


def singled_out(item: Linear) -> int | None:
    """For a comparison of one variable: a value for which it differs from all the others."""
    x, weight = item.variables[0], item.weights[0]
    if item.relation != Relation.LE:
        return None if item.total % weight else item.total // weight
    for end, inside in ((x.low, x.low + 1), (x.high, x.high - 1)):
        if item.accepts(weight * end) != item.accepts(weight * inside) and x.is_bounded():
            return end
    return None


def outline_of(item: Linear, sign: int, total: int) -> list[int]:
    """For the sum times `sign`: what its total becomes once the Booleans are literals with positive
    weights; and then the other weights, sorted."""
    others: list[int] = []
    for place, x in enumerate(item.variables):
        weight = sign * item.weights[place]
        if x.is_zero_one():
            total -= min(weight, 0)
        else:
            others.append(weight)
    return [total, *sorted(others)]


def draw_terms(drawing: Drawing, node: int, item: Linear, sign: int) -> None:
    for place, x in enumerate(item.variables):
        weight = sign * item.weights[place]
        if x.is_zero_one():
            drawing.equals(node, abs(weight), x, int(weight > 0))
        else:
            drawing.number(node, weight, x)
