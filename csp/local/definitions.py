"""Decides which variables local search moves, and which it computes from others, in what order."""

from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import AnyOf, Call, Function, Item, Linear
from csp.local.choices import Choice, find_choices

BOTH_WAYS: Final = 2
MOST_IMPLYING: Final = 3  # a Boolean that more literals imply is taken for a switch


@final
class Definition:
    """The items that give a root its value.

    With a `leaning` of 0 that is one function, reified condition or equation. Otherwise the root
    goes as far up (1) or down (-1) as the items let it, as `z` does if it is minimised and at least
    each of some others.
    """

    def __init__(self, root: FlatVar, items: list[Item], leaning: int) -> None:
        self.root: Final = root
        self.items: Final = items
        self.leaning: Final = leaning
        self.inputs: Final = [x for item in items for x in roots_of(item) if x is not root]
        self.ordered = 0  # how many of the inputs have their place in the order


def roots_of(item: Item) -> list[FlatVar]:
    xs = item.variables if item.condition is None else [*item.variables, item.condition]
    return [x.root() for x in xs if not x.is_fixed()]


def resistances(item: Item) -> list[tuple[FlatVar, int]]:
    """Each root, and whether rising (1), falling (-1) or both may break the item."""
    if item.is_reified or not isinstance(item, Linear | AnyOf):
        found = [(x.root(), BOTH_WAYS) for x in item.variables if not x.is_fixed()]
    elif isinstance(item, AnyOf):
        found = [(x.root(), -sign_of(x)) for x in item.variables if not x.is_fixed()]
    else:
        found = [
            (x, BOTH_WAYS if item.relation != Relation.LE else 1 if item.weights[place] > 0 else -1)
            for place, x in enumerate(item.variables)
        ]
    condition = item.condition
    if condition is not None and not condition.is_fixed():
        found.append((condition.root(), BOTH_WAYS if item.is_reified else sign_of(condition)))
    return found


def sign_of(x: FlatVar) -> int:
    x.root()  # which makes the scale relative to the root
    return 1 if x.scale > 0 else -1


@final
class Definitions:
    def __init__(
        self, items: list[Item], objective: FlatVar | None, pinned: set[FlatVar], store: Store
    ) -> None:
        """The `pinned` roots stay decisions."""
        self.pinned: Final = pinned
        self.has_sequences: Final = bool(pinned)  # whose moves change no other decision
        self.store: Final = store
        self.objective: Final = objective
        self.of: Final[dict[FlatVar, Definition]] = {}
        self.used: Final[set[Item]] = set()
        self.choices: list[Choice] = []
        # A global constraint has moves of its own, for which its variables must be decisions.
        self.in_globals: Final[set[FlatVar]] = set()
        for item in items:
            store.spend(50 + 20 * len(item.variables))
            if isinstance(item, Linear):
                item.normalise()
            elif isinstance(item, Call) and not item.is_function:
                self.in_globals.update(roots_of(item))
            self.define_result(item)
        equations = [each for each in items if isinstance(each, Linear) and is_equation(each)]
        self.choices = find_choices(items, pinned.union(self.of), store)
        for choice in self.choices:
            self.used.add(choice.item)
            pinned.update(choice.values)
        self.define_shortfalls(items, equations)
        for equation in equations:
            if equation not in self.used:
                self.solve(equation)
        self.define_by_bounds([item for item in items if item not in self.used])

    def is_open(self, root: FlatVar) -> bool:
        return root not in self.of and root not in self.pinned and not root.is_fixed()

    def define(self, root: FlatVar, items: list[Item], leaning: int) -> None:
        self.of[root] = Definition(root, items, leaning)
        self.used.update(items)

    def define_result(self, item: Item) -> None:
        result = item.condition if item.is_reified else item.result()
        if result is None or not self.is_open(result.root()):
            return
        if abs(result.scale) == 1 and roots_of(item).count(result.root()) == 1:
            self.define(result.root(), [item], 0)

    def define_shortfalls(self, items: list[Item], equations: list[Linear]) -> None:
        """In `staff + under - over == need`, where only the objective counts both, `under` is as
        small as it can be. The equation then defines `over`."""
        uses: dict[FlatVar, list[Item]] = {}
        for item in items if equations else []:
            self.store.spend(10 * len(item.variables))
            for root in roots_of(item):
                uses.setdefault(root, []).append(item)
        costs = [] if self.objective is None else uses.get(self.objective.root(), [])
        for equation in equations:
            slacks: dict[tuple[Item, int], FlatVar] = {}  # by the other sum, and by the weight here
            for place, x in enumerate(equation.variables):
                weight = equation.weights[place]
                if abs(weight) == 1 and len(uses[x]) == 2 and self.is_open(x) and x.low == 0:
                    slacks[uses[x][uses[x][0] is equation], weight] = x
            for (other, weight), under in slacks.items():
                over = slacks.get((other, -1))
                if weight > 0 and over is not None and other in costs:
                    places = [k for k, x in enumerate(equation.variables) if x is not over]
                    weights = [-equation.weights[k] for k in places]
                    xs = [equation.variables[k] for k in places]
                    self.define(under, [Linear(weights, xs, Relation.LE, -equation.total)], -1)
                    self.define(over, [equation], 0)
                    break

    def solve(self, equation: Linear) -> None:
        """Have an equation define the variable that looks most like its result."""
        self.store.spend(20 * len(equation.variables))
        undefined = [x for x in equation.variables if x not in self.of]
        best: FlatVar | None = None
        for place, x in enumerate(equation.variables):
            is_choice = x.high - x.low == 1 or (x.is_decision and x in self.in_globals)
            is_result = self.is_open(x) and (len(undefined) == 1 or not is_choice)
            if is_result and abs(equation.weights[place]) == 1:
                best = x if best is None or self.rank(x) > self.rank(best) else best
        if best is not None:
            self.define(best, [equation], 0)

    def rank(self, x: FlatVar) -> list[int]:
        is_objective = self.objective is not None and x is self.objective.root()
        return [int(is_objective), int(not x.is_decision), x.high - x.low, x.index]

    # Variables that are bounded from one side

    def leanings(self) -> dict[FlatVar, int]:
        """The way in which the objective wants each root to go, where that is clear."""
        leanings: dict[FlatVar, int] = {}
        pending = [] if self.objective is None else [(self.objective, -1)]
        while pending:
            x, leaning = pending.pop()
            root = x.root()
            leaning = leaning if leaning == BOTH_WAYS else leaning * sign_of(x)
            known = leanings.get(root, 0)
            if known in (leaning, BOTH_WAYS):
                continue
            leaning = leanings[root] = BOTH_WAYS if known else leaning
            if root in self.of:
                pending += self.passed_on(self.of[root], leaning)
        return leanings

    def passed_on(self, definition: Definition, leaning: int) -> list[tuple[FlatVar, int]]:
        item, root = definition.items[0], definition.root
        self.store.spend(20 * len(item.variables))
        if leaning != BOTH_WAYS and isinstance(item, Linear) and is_equation(item):
            own = item.weights[item.variables.index(root)]
            return [
                (x, -leaning if own * item.weights[place] > 0 else leaning)
                for place, x in enumerate(item.variables)
                if x is not root
            ]
        if leaning != BOTH_WAYS and isinstance(item, Function) and item.name in ("max", "min"):
            return [(x, leaning * sign_of(item.variables[-1])) for x in item.variables[:-1]]
        return [(x, BOTH_WAYS) for x in definition.inputs]

    def define_by_bounds(self, items: list[Item]) -> None:
        leanings = self.leanings()
        resisting: dict[FlatVar, list[tuple[Item, int]]] = {}
        for item in items:
            self.store.spend(50 + 20 * len(item.variables))
            for root, way in resistances(item):
                if self.is_open(root):
                    resisting.setdefault(root, []).append((item, way))
        read = {x for each in self.of.values() if self.has_sequences for x in each.inputs}
        blockers: dict[FlatVar, list[Item]] = {}
        rivals: dict[Item, int] = {}  # how many of the modeller's variables an item holds back
        for root, found in resisting.items():
            # A time that only inequalities read follows a sequence by being as early as it may.
            is_time = self.has_sequences and root.size() > 2 and root not in read
            leaning = leanings[root] = leaning_of(root, found, leanings.get(root, -int(is_time)))
            if leaning and all(way != BOTH_WAYS for _, way in found):
                blockers[root] = [item for item, way in found if way == leaning]
                for item in blockers[root] if root.is_decision else []:
                    rivals[item] = rivals.get(item, 0) + 1
        for root in sorted(blockers, key=lambda x: [int(x.is_decision), -x.index]):
            own = blockers[root]
            if is_switch(root, own) and not self.has_sequences:
                continue
            is_contested = root.is_decision and any(rivals[item] > 1 for item in own)
            if is_contested or not own or not self.used.isdisjoint(own):
                continue
            self.store.spend(20 * sum([len(item.variables) for item in own]))
            if all(roots_of(item).count(root) == 1 for item in own):
                self.define(root, own, leanings[root])

    # The order

    def in_order(self, roots: list[FlatVar]) -> list[FlatVar]:
        """The roots, each after those that define it. On a cycle, one becomes a decision."""
        order: dict[FlatVar, None] = {}
        for first in roots:
            path = [first]
            depths = {first: 0}
            while path:
                self.store.spend(20)
                root = path[-1]
                definition = self.of.get(root)
                if definition is None or definition.ordered == len(definition.inputs):
                    order[root] = None
                    del depths[path.pop()]
                    continue
                source = definition.inputs[definition.ordered]
                if source in order:
                    definition.ordered += 1
                elif source not in depths:
                    depths[source] = len(path)
                    path.append(source)
                else:
                    self.store.spend(20 * (len(path) - depths[source]))
                    freed = min(path[depths[source] :], key=self.firmness)
                    self.used.difference_update(self.of.pop(freed).items)
                    while path[-1] is not freed:
                        del depths[path.pop()]
        return list(order)

    def firmness(self, x: FlatVar) -> list[int]:
        """How much would be lost if it were not defined."""
        return [int(not x.is_decision), int(not self.of[x].leaning), x.low - x.high, x.index]


def is_equation(item: Linear) -> bool:
    return item.relation == Relation.EQ and item.condition is None


def is_switch(root: FlatVar, blockers: list[Item]) -> bool:
    """Whether it is the modeller's Boolean for something that many others need, such as that a bin
    is open. That stays a decision, since closing the bin shows which items must move."""
    if not root.is_decision or not root.is_zero_one() or len(blockers) < 2:
        return False
    for item in blockers:
        if isinstance(item, Linear):
            weights = [item.weights[k] for k, x in enumerate(item.variables) if x is root]
            if weights and abs(weights[0]) > 1:
                return True
    return len([item for item in blockers if len(roots_of(item)) == 2]) > MOST_IMPLYING


def leaning_of(root: FlatVar, resisting: list[tuple[Item, int]], by_objective: int) -> int:
    """An introduced Boolean that only implies something is true wherever it may be."""
    if not root.is_decision and root.is_zero_one():
        if root.leaning:
            return root.leaning
        for item, way in resisting:
            if item.condition is not None and item.condition.root() is root:
                return way
    return 0 if by_objective == BOTH_WAYS else by_objective
