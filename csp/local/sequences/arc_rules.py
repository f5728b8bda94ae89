"""Finds what a program says about the two ends of each arc, and from that what follows a route."""

from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import Item, Linear
from csp.flat.program import Program
from csp.local.sequences.recognition import calls, key_of
from csp.local.sequences.ring import NO_GAIN

LONGEST_RULE: Final = 6  # terms
Terms = list[tuple[int, FlatVar]]


@final
class Rule:
    """If the arc is taken, `over - under <= slack`. A root that is missing counts as 0."""

    def __init__(
        self, tail: int, head: int, over: FlatVar | None, under: FlatVar | None, slack: int
    ) -> None:
        self.tail: Final = tail
        self.head: Final = head
        self.over: Final = over
        self.under: Final = under
        self.slack: Final = slack


def rules_of(tail: int, head: int, terms: Terms, total: int, is_equation: bool) -> list[Rule]:
    """For a sum that is at most, or exactly, the total. Its widest terms with the weights 1 and -1
    are kept, and the others are replaced by their bounds."""
    found: list[Rule] = []
    for sign in [1, -1] if is_equation else [1]:
        slack = sign * total
        kept: dict[int, FlatVar] = {}
        opened: Terms = []
        for weight, x in terms:
            root, weight = x.root(), sign * weight
            slack -= weight * (x.least() if root.is_fixed() else x.offset)
            if not root.is_fixed():
                opened.append((weight * x.scale, root))
        if len(opened) > 2:
            opened.sort(key=lambda term: term[1].low - term[1].high)
        for weight, root in opened:
            if abs(weight) == 1 and weight not in kept and root.lazy is None:
                kept[weight] = root
            else:
                slack -= min(weight * root.low, weight * root.high)
        found.append(Rule(tail, head, kept.get(1), kept.get(-1), slack))
    return found


def terms_of(item: Linear) -> Terms:
    return list(zip(item.weights, item.variables, strict=True))


def conditional_rules(
    program: Program, arcs: dict[int, tuple[int, int]], store: Store
) -> list[Rule]:
    """Such as `implies(after[i] == j, t[j] >= t[i] + d)`. `arcs` goes by `literal_key`."""
    found: list[Rule] = []
    for item in program.items:
        store.spend(30)
        if not isinstance(item, Linear) or item.relation == Relation.NE or item.is_reified:
            continue
        if item.condition is not None and len(item.variables) <= LONGEST_RULE:
            arc = None if item.condition.is_fixed() else arcs.get(item.condition.literal_key())
            if arc is not None:
                is_equation = item.relation == Relation.EQ
                found += rules_of(arc[0], arc[1], terms_of(item), item.total, is_equation)
    return found


def level_rules(program: Program, xs: list[FlatVar], store: Store) -> list[Rule]:
    """Those for which the loads and times of `routes` stand, given its successors."""
    found: list[Rule] = []
    for call in calls(program, "levels"):
        depot, gains, levels = call.data[0], call.data[1], call.variables[len(xs) :]
        if key_of(call.variables[: len(xs)]) == key_of(xs):
            for tail, successor in enumerate(xs):
                store.spend(30 * len(xs))
                for head in successor.members():
                    if tail != head and depot not in (tail, head):
                        terms = [(1, levels[tail]), (-1, levels[head])]
                        found += rules_of(tail, head, terms, -gains[tail][head], False)
    return found


def plain_rules(program: Program, store: Store) -> dict[FlatVar, list[Rule]]:
    """Those that hold whatever the arcs, by the root that they bound from above."""
    found: dict[FlatVar, list[Rule]] = {}
    for item in program.items:
        store.spend(10)
        if isinstance(item, Linear) and is_short_sum(item):
            for rule in rules_of(-1, -1, terms_of(item), item.total, item.relation == Relation.EQ):
                if rule.over is not None:
                    found.setdefault(rule.over, []).append(rule)
    return found


def is_short_sum(item: Item) -> bool:
    if not isinstance(item, Linear) or item.condition is not None:
        return False
    return item.relation != Relation.NE and len(item.variables) <= LONGEST_RULE


@final
class Family:
    """Variables that rules chain along the arcs, one at each of some nodes."""

    def __init__(self, roots: dict[int, FlatVar], nodes: int) -> None:
        self.roots: Final = roots
        self.nodes: Final = nodes
        self.lows: Final = {node: x.low for node, x in roots.items()}
        self.floors: Final[dict[int, dict[int, int]]] = {}  # the bounds that arcs set, by head
        # By arc: the least that it adds to the level, and to the negated level.
        self.rising: Final[dict[int, int]] = {}
        self.falling: Final[dict[int, int]] = {}
        self.is_label = True  # so far, each rule between two of them has said that they are equal

    def low(self, node: int) -> int:
        return self.lows.get(node, 0)

    def high(self, node: int) -> int:
        return self.roots[node].high if node in self.roots else 0

    def has_rule(self, tail: int, head: int) -> bool:
        return tail * self.nodes + head in self.rising or tail * self.nodes + head in self.falling

    def take(self, rule: Rule) -> None:
        tail, head, slack = rule.tail, rule.head, rule.slack
        first, second = self.roots.get(tail), self.roots.get(head)
        arc = tail * self.nodes + head
        if rule.over is not None and rule.under is not None:
            self.is_label = self.is_label and not slack
        if rule.over is None and second is not None and rule.under is second:
            floors = self.floors.setdefault(head, {})
            floors[tail] = max(floors.get(tail, -slack), -slack)
        if rule.over is first and rule.under is second:
            self.rising[arc] = max(self.rising.get(arc, -slack), -slack)
        if rule.over is second and rule.under is first:
            self.falling[arc] = max(self.falling.get(arc, -slack), -slack)

    def matrix(self, gains: dict[int, int]) -> list[int]:
        limit = -int(NO_GAIN)
        return [min(max(gains.get(arc, -limit), -limit), limit) for arc in range(self.nodes**2)]


def find_families(
    rules: list[Rule], nodes: int, arrays: list[dict[int, FlatVar]], store: Store
) -> list[Family]:
    """A variable belongs to the end of an arc that turns up in more of its rules. Variables that
    lie in one of the `arrays`, by node, bring the rest of it along."""
    votes: dict[FlatVar, dict[int, int]] = {}
    chained: dict[FlatVar, list[Rule]] = {}
    for rule in rules:
        store.spend(40)
        for x in [rule.over, rule.under]:
            if x is not None:
                chained.setdefault(x, []).append(rule)
                counts = votes.setdefault(x, {})
                for node in [rule.tail, rule.head]:
                    counts[node] = counts.get(node, 0) + 1
    families: list[Family] = []
    seen: set[FlatVar] = set()
    for first in chained:
        if first in seen:
            continue
        seen.add(first)
        reached = [first]
        roots: dict[int, FlatVar] = {}
        for x in reached:
            store.spend(20 * len(chained[x]))
            for rule in chained[x]:
                other = rule.under if rule.over is x else rule.over
                if other is None or rule.tail == rule.head:
                    continue
                forward = votes[x][rule.tail] + votes[other][rule.head]
                backward = votes[x][rule.head] + votes[other][rule.tail]
                roots.setdefault(rule.tail if forward >= backward else rule.head, x)
                if other not in seen:
                    seen.add(other)
                    reached.append(other)
        for array in arrays if roots else []:
            if all(array.get(node) is x for node, x in roots.items()):
                roots = array
                reached += [x for x in dict.fromkeys(array.values()) if x not in reached]
                seen.update(reached)
        if len(roots) > 2 and set(roots.values()) == set(reached):
            families.append(Family(roots, nodes))
            for x in reached:
                for rule in chained.get(x, []):
                    store.spend(20)
                    families[-1].take(rule)
    families.sort(key=lambda each: -len(each.roots))
    return families
