"""Finds the circuits and routes of a flat program, whether it has successors or Booleans."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Item, Linear
from csp.flat.program import Program
from csp.local.neighbourhood import Neighbourhood
from csp.local.sequences.arc_rules import (
    Family,
    Rule,
    conditional_rules,
    find_families,
    level_rules,
    plain_rules,
)
from csp.local.sequences.followers import Follower, Label, Level
from csp.local.sequences.look_up_rules import LookUps
from csp.local.sequences.recognition import (
    SHORTEST,
    Matrix,
    are_distinct,
    calls,
    descriptions,
    find_matrices,
    inverse_of,
    key_of,
)
from csp.local.sequences.ring import FAR, Dimension, Ring, Tie
from csp.local.sequences.selectors import Integer, OneHot, Selector
from csp.local.sequences.tour import Tour
from csp.tuning import TUNING

MOST_NAMES: Final = 1000  # of vehicles


def find_tours(program: Program, store: Store) -> list[Neighbourhood]:
    """Those that have no plan, from which `reading.py` would read them."""
    planned = {key_of(each.variables) for each in descriptions(program, "plan")}
    found = calls(program, "circuit")
    found += [x for x in calls(program, "routes") if key_of(x.variables[:-1]) not in planned]
    graphs = [of_successors(x, program, store) for x in found[: TUNING.sequences.most_tours]]
    matrices = find_matrices(program, store)[: TUNING.sequences.most_tours]
    graphs += [of_booleans(each, program, store) for each in matrices]
    tours = [each.tour() for each in graphs if each is not None]
    return [each for each in tours if each is not None]


@final
class Graph:
    """A tour's arcs, and the rules that hang on them."""

    def __init__(self, program: Program, store: Store, successors: list[Selector]) -> None:
        self.store: Final = store
        self.successors: Final = successors
        self.nodes: Final = len(successors)
        self.predecessors: list[Selector] = []
        self.kept: list[Item] = []
        self.heads: list[set[int]] = []  # those that each node's domain allows
        self.banned: Final[set[int]] = set()  # as `tail * nodes + head`
        self.rules: list[Rule] = []
        self.arrays: list[dict[int, FlatVar]] = []  # the variables that look-ups read, by node
        self.plain_rules: Final = plain_rules(program, store)
        self.depot = -1  # if many routes may share one node,
        self.vehicles = 0  # and how many

    def tour(self) -> Neighbourhood | None:
        nodes = self.nodes
        for rule in self.rules:
            if rule.over is None and rule.under is None and rule.slack < 0:
                self.banned.add(rule.tail * nodes + rule.head)
        arcs = {x.root() for each in self.successors + self.predecessors for x in each.variables}
        families = [
            each
            for each in find_families(self.rules, nodes, self.arrays, self.store)
            if arcs.isdisjoint(each.roots.values())
        ][: TUNING.sequences.most_followers]
        for each in families:
            each.is_label = each.is_label and bool(each.rising) and bool(each.falling)
            self.add_plain_rules(each)
        anchors = [self.depot] * self.vehicles if self.depot >= 0 else self.anchors(families)
        if not anchors or nodes - len(set(anchors)) < SHORTEST - 1:
            return None
        followers: list[Follower] = []
        dimensions: list[Dimension] = []
        for each in families:
            self.store.spend(30 * nodes * nodes)
            if each.is_label:
                fixed = {arc // nodes: name for arc, name in each.rising.items()}
                fixed = {
                    node: name
                    for node, name in fixed.items()
                    if node not in each.roots and node not in anchors
                }
                followers.append(Label(each.roots, nodes, self.names(each, anchors), fixed))
            elif all(max(-x.low, x.high) < FAR for x in each.roots.values()):
                ways = [self.dimension(each, sign, nodes + len(anchors)) for sign in (1, -1)]
                dimensions += [way for way in ways if way is not None]
                followers.append(Level(each.roots, nodes, ways[0], ways[1]))
        ring = Ring(nodes, anchors, self.depot >= 0, dimensions, self.ties(families, anchors))
        return Tour(ring, self.successors, self.predecessors, followers, self.banned, self.kept)

    def add_plain_rules(self, family: Family) -> None:
        """Those that need no condition: a bound that every arc into a node sets, and the rules of
        an arc that is fixed, or whose ends presolve has merged."""
        self.store.spend(5 * self.nodes * self.nodes)
        for head, floors in family.floors.items():
            if all(x in floors for x in range(self.nodes) if self.is_open(x, head)):
                family.lows[head] = max(family.low(head), min(floors.values()))
        for tail, x in family.roots.items():
            for head in self.heads[tail]:
                y, arc = family.roots.get(head), tail * self.nodes + head
                if y is x and head != tail:
                    family.rising[arc] = family.falling[arc] = 0
                elif y is not None and len(self.heads[tail]) == 1:
                    for rule in self.plain_rules.get(x, []) + self.plain_rules.get(y, []):
                        if {rule.over, rule.under} == {x, y}:
                            family.take(Rule(tail, head, rule.over, rule.under, rule.slack))

    def dimension(self, family: Family, sign: int, slots: int) -> Dimension | None:
        gains, nodes = family.rising if sign > 0 else family.falling, range(self.nodes)
        lows = [family.low(x) if sign > 0 else -family.high(x) for x in nodes]
        highs = [family.high(x) if sign > 0 else -family.low(x) for x in nodes]
        for arc, gain in gains.items():
            tail, head = divmod(arc, self.nodes)
            if highs[tail] + gain > lows[head] and family.roots.get(tail) is not family.roots.get(
                head
            ):
                return Dimension(lows, highs, vec[i64](family.matrix(gains)), slots)
        return None

    def anchors(self, families: list[Family]) -> list[int]:
        """The copies of a circuit's depot, through which no level passes, in an order that is
        allowed. Without any, one node that must be visited."""
        nodes = self.nodes
        required = [x for x in range(nodes) if not self.is_open(x, x)]
        rest = [x for x in required if families and all(self.cuts(x, each) for each in families)]
        rest = rest or required[:1] or [x for x in range(nodes) if len(self.heads[x]) > 1][:1]
        if families:
            rest.sort(key=families[0].low)
        chain: list[int] = []
        while rest:
            self.store.spend(10 * len(rest))
            onward = [x for x in rest if chain and self.is_open(chain[-1], x)]
            chain.append((onward or rest)[0])
            rest.remove(chain[-1])
        return chain

    def cuts(self, node: int, family: Family) -> bool:
        """Whether the level starts afresh at the node: it has none, or it has no rule on one side,
        and not just because the bounds make those rules needless."""
        self.store.spend(20 * self.nodes)
        others = [x for x in range(self.nodes) if x != node]
        for side in [(node, x) for x in others], [(x, node) for x in others]:
            arcs = [(tail, head) for tail, head in side if self.is_open(tail, head)]
            if not any(family.has_rule(tail, head) for tail, head in arcs):
                between = [(i, j) for i, j in arcs if i in family.roots and j in family.roots]
                if len(arcs) == 1 or any(family.high(i) > family.low(j) for i, j in between):
                    return True
        is_linked = any(self.is_open(node, x) or self.is_open(x, node) for x in family.roots)
        return is_linked and node not in family.roots

    def is_open(self, tail: int, head: int) -> bool:
        return head in self.heads[tail] and tail * self.nodes + head not in self.banned

    def names(self, family: Family, anchors: list[int]) -> list[int]:
        """A route's label is what the rule of its first arc demands, or else the next value."""
        widest = max(family.roots.values(), key=lambda x: x.size())
        values = sorted(
            {v for x in family.roots.values() if x.size() <= MOST_NAMES for v in x.members()}
        )
        values = values or list(range(widest.low, widest.low + MOST_NAMES))
        names: list[int] = []
        count = -1
        for anchor in anchors:  # one that only ends a route has the name of that route
            count += int(anchor == self.depot or not self.heads[anchor].issubset(anchors))
            row = range(anchor * self.nodes, (anchor + 1) * self.nodes)
            demanded = (
                []
                if anchor in family.roots
                else [family.rising[x] for x in row if x in family.rising]
            )
            usual = demanded[0] if demanded else values[count % len(values)]
            names += [family.rising.get(x, usual) if demanded else usual for x in row]
        return names

    def ties(self, families: list[Family], anchors: list[int]) -> list[list[Tie]]:
        """Stops with one variable for their vehicle share a route. A precedence between two times
        that never fall along a route orders their stops."""
        together: set[tuple[int, int]] = set()
        sides: dict[tuple[int, int], int] = {}
        for each in families:
            nodes_of: dict[FlatVar, list[int]] = {}
            for node, x in each.roots.items():
                if node not in anchors:
                    nodes_of.setdefault(x, []).append(node)
            gains = [
                gain
                for arc, gain in each.rising.items()
                if arc % self.nodes in each.roots and arc // self.nodes in each.roots
            ]
            if each.is_label:
                together |= {
                    (a, b) for group in nodes_of.values() for a in group for b in group if a != b
                }
            elif gains and (least := min(gains)) >= 0:
                for x, earlier in nodes_of.items():
                    for rule in self.plain_rules.get(x, []):
                        if rule.under in nodes_of and rule.slack < min(least, 1):
                            first, second = earlier[0], nodes_of[rule.under][0]
                            sides[first, second], sides[second, first] = -1, 1
        ties: list[list[Tie]] = [[] for _ in range(self.nodes)]
        for pair in sorted(together.union(sides)):
            is_together = pair in together or len(anchors) == 1
            ties[pair[0]].append(Tie(pair[1], is_together, sides.get(pair, 0)))
        return ties


def of_successors(call: Call, program: Program, store: Store) -> Graph | None:
    has_depot = call.kind.role == "routes"
    xs = call.variables[:-1] if has_depot else call.variables
    nodes, key = len(xs), key_of(xs)
    is_in_range = all(x.least() >= 0 and x.most() < nodes for x in xs)
    if nodes > TUNING.sequences.most_nodes or not is_in_range or not are_distinct(xs):
        return None
    store.spend(20 * nodes * nodes + 5 * len(program.items))
    graph = Graph(program, store, [Integer(x) for x in xs])
    graph.heads, graph.kept = [set(x.members()) for x in xs], [call]
    arcs = arc_literals(xs, program)
    ys: list[FlatVar] = []
    if has_depot:
        depot = graph.depot = call.data[0]
        graph.vehicles = min(call.variables[-1].most(), nodes - 1)
        entering = key_of(xs[:depot] + xs[depot + 1 :])
        for count in calls(program, "count"):  # a stop is first if no other leads to it
            stop, total = count.data[0], count.variables[-1]
            if stop != depot and 0 <= stop < nodes and key_of(count.variables[:-1]) == entering:
                if total.is_zero_one():
                    arcs[total.literal_key() ^ 1] = depot, stop
                elif total.is_fixed():
                    tails = [depot] if total.least() else [x for x in range(nodes) if x != depot]
                    graph.banned.update([tail * nodes + stop for tail in tails])
    else:
        if not call.data[0]:
            graph.banned.update([node * nodes + node for node in range(nodes)])
        ys, channels = inverse_of(xs, program)
        graph.predecessors = [Integer(y) for y in ys]
        implied = calls(program, "all different") + [
            x for x in calls(program, "circuit") if x.data == call.data
        ]
        graph.kept += channels + [x for x in implied if key_of(x.variables) in (key, key_of(ys))]
        arcs.update({literal: (j, i) for literal, (i, j) in arc_literals(ys, program).items()})
        for tail, x in enumerate(xs):
            for head in graph.heads[tail]:
                if ys and not ys[head].contains(tail):
                    graph.banned.add(tail * nodes + head)
                if x.is_fixed():
                    graph.banned.update([i * nodes + head for i in range(nodes) if i != tail])
    look_ups, pointers = LookUps(program, store), {x.root() for x in xs + ys if not x.is_fixed()}
    graph.rules = conditional_rules(program, arcs, store) + look_ups.rules(xs, True, pointers)
    graph.rules += look_ups.rules(ys, False, pointers) if ys else level_rules(program, xs, store)
    graph.arrays = look_ups.arrays
    return graph


def arc_literals(xs: list[FlatVar], program: Program) -> dict[int, tuple[int, int]]:
    """By `literal_key`: each literal that is true exactly if `xs[i] == j`, as (i, j)."""
    node_of = {x.root(): node for node, x in enumerate(xs) if not x.is_fixed()}
    found: dict[int, tuple[int, int]] = {}

    def note(key: int, root: FlatVar, values: list[int]) -> None:
        if len(values) == 1:
            x = xs[node_of[root]]
            found[key] = node_of[root], x.scale * values[0] + x.offset

    for root in node_of:
        if root.high - root.low == 1:
            note(root.literal_key(), root, [root.high])
            note(root.literal_key() ^ 1, root, [root.low])
    for item in program.items:
        if not isinstance(item, Linear) or not item.is_reified or len(item.variables) != 1:
            continue
        item.normalise()
        if item.condition is not None and item.variables and item.variables[0] in node_of:
            root, weight, key = item.variables[0], item.weights[0], item.condition.literal_key()
            if item.relation != Relation.LE and root.size() > 2:
                if not item.total % weight:
                    note(key ^ int(item.relation == Relation.NE), root, [item.total // weight])
            else:
                note(key, root, [x for x in root.members() if item.accepts(weight * x)])
                note(key ^ 1, root, [x for x in root.members() if not item.accepts(weight * x)])
    return found


def of_booleans(matrix: Matrix, program: Program, store: Store) -> Graph | None:
    """A matrix is one of arcs if its entries chain some variables, as in the formulation of Miller,
    Tucker and Zemlin. A row and a column that share such a variable are one node."""
    rows, columns = len(matrix.rows), len(matrix.columns)
    if rows != columns or any(abs(each.total) != 1 for each in matrix.columns):
        return None
    ends = {
        x: (matrix.row_of.get(x, -1), matrix.column_of.get(x, -1))
        for x in [*matrix.row_of, *matrix.column_of]
    }
    crossings = {
        int(x.literal_key()): (i, rows + j) for x, (i, j) in ends.items() if min(i, j) >= 0
    }
    families = find_families(conditional_rules(program, crossings, store), 2 * rows, [], store)
    if not families:
        return None
    row_with = {x: line for line, x in families[0].roots.items() if line < rows}
    node_of = {
        line - rows: row_with.get(x, -1) for line, x in families[0].roots.items() if line >= rows
    }
    node_of = {column: row for column, row in node_of.items() if row >= 0}
    spare_rows = sorted(set(range(rows)).difference(node_of.values()))
    spare_columns = sorted(set(range(rows)).difference(node_of))
    is_closed = matrix.is_closed()
    if len(spare_rows) != len(spare_columns) or len(spare_rows) > int(is_closed):
        return None
    node_of.update(zip(spare_columns, spare_rows, strict=True))
    depot, nodes = rows, rows + int(not is_closed)
    outgoing: list[dict[int, FlatVar]] = [{} for _ in range(rows + 1)]
    arcs: dict[int, tuple[int, int]] = {}
    for x, (row, column) in ends.items():
        tail, head = depot if row < 0 else row, node_of.get(column, depot)
        if head in outgoing[tail]:
            return None
        outgoing[tail][head], arcs[x.literal_key()] = x, (tail, head)
    successors: list[Selector] = [OneHot(each, set()) for each in outgoing[:rows]]
    graph = Graph(program, store, successors + ([] if is_closed else [OneHot({}, {depot})]))
    graph.heads, graph.kept = (
        [set(each) for each in outgoing[:nodes]],
        [*matrix.rows, *matrix.columns],
    )
    graph.rules = conditional_rules(program, arcs, store)
    if not is_closed:
        graph.depot, graph.vehicles = depot, most_routes(set(outgoing[depot].values()), program)
        for node in range(nodes):  # the Boolean for the arc from the depot, as a predecessor
            entry = {depot: outgoing[depot][node]} if node in outgoing[depot] else {}
            graph.predecessors.append(OneHot(entry, set(range(nodes if node == depot else rows))))
    return graph


def most_routes(departures: set[FlatVar], program: Program) -> int:
    for item in program.items:
        if isinstance(item, Linear) and len(item.variables) == len(departures):
            is_limit = item.condition is None and item.relation != Relation.NE
            if is_limit and set(item.weights) == {1} and departures.issuperset(item.variables):
                return item.total
    return len(departures)
