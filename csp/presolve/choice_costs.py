"""Restates the sums that add up the costs of choices, so that their bounds say more. Keeps every
solution.

- The terms `cost * (x == v)` of one `x` become one look-up, which is at least the least cost left.
- Where look-ups follow a permutation, someone pays each value's least cost, so that moves into the
  constant. This is the column reduction of the Hungarian method (Kuhn, 1955).
- Where a fixed number of some Booleans is true, a cost that they have in common moves there too.
"""

from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.intvar import INTEGER_LIMIT
from csp.flat.flat_var import FlatVar
from csp.flat.items import Call, Function, Item, Linear
from csp.flat.program import Program
from csp.presolve.boolean_sums import capacity, is_over_booleans, literals_of
from csp.presolve.locks import Locks
from csp.presolve.meter import Meter, size_of
from csp.presolve.singletons import is_singleton

FEWEST: Final = 3  # options of a choice
SPARSEST: Final = 8  # a look-up has at most so many entries for each value of its index, or a word
MOST_GROUPS: Final = 2  # counts that are noted for one Boolean: a row and a column
MOST_WORK: Final = 8  # factor on the program's size

Table = dict[int, int]  # a cost for each value of a variable


def restate_choice_costs(program: Program, meter: Meter) -> None:
    choices = Choices(program, meter)
    if not (choices.definitions or choices.counts):
        return
    directions = objective_directions(program, meter)
    replaced: list[FlatVar] = []
    end = meter.work + MOST_WORK * size_of(program)  # many sums may share the same look-ups
    for item in program.items[:]:
        if meter.work > end:
            break
        if isinstance(item, Linear) and item.condition is None and has_costs(item):
            meter.visit(program, item)
            direction = 1 if item.relation == Relation.LE else directions.get(item, 0)
            costs = Costs(item, direction or 1, choices, meter)
            costs.gather_functions()
            if direction:
                costs.reduce_columns()
                costs.reduce_counts()
            if costs.is_changed and costs.magnitude() <= INTEGER_LIMIT:
                program.add(costs.restated(program))
                program.remove(item)
                program.changes += 1
                replaced += item.variables
    if replaced:
        remove_unused_look_ups(program, meter, choices, replaced)


def has_costs(item: Linear) -> bool:
    """Whether it is a sum of some length that does more than count Booleans."""
    if len(item.variables) < FEWEST or item.relation == Relation.NE or item.wants_holes:
        return False
    weights = {abs(item.weights[k]) for k, x in enumerate(item.variables) if x.is_zero_one()}
    return len(weights) > 1 or sum([1 for x in item.variables if not x.is_zero_one()]) >= FEWEST


@final
class Choices:
    """What a program says about its choices."""

    def __init__(self, program: Program, meter: Meter) -> None:
        # By a root: the comparison or the look-up that makes it a function of one other variable.
        self.definitions: Final[dict[FlatVar, Item]] = {}
        # By each member's root: the equations that count how many are true, with their literals.
        self.counts: Final[dict[FlatVar, list[tuple[Linear, list[FlatVar]]]]] = {}
        self.all_different: Final[dict[FlatVar, list[FlatVar]]] = {}  # by one open member's root
        for item in program.items:
            meter.spend(1 + len(item.variables))
            if isinstance(item, Linear):
                self.note_sum(program, item)
            elif isinstance(item, Function) and is_look_up(item):
                self.definitions.setdefault(item.variables[-1].root(), item)
            elif isinstance(item, Call) and item.condition is None:
                self.note_call(item)

    def note_sum(self, program: Program, item: Linear) -> None:
        item.normalise()
        if item.condition is not None and item.is_reified and len(item.variables) == 1:
            is_equality = item.relation != Relation.LE and abs(item.weights[0]) == 1
            if is_equality and is_small(item.variables[0]) and not item.condition.is_fixed():
                self.definitions.setdefault(item.condition.root(), item)
        elif item.condition is None and item.relation == Relation.EQ and is_over_booleans(item):
            negated = Linear([-w for w in item.weights], item.variables, Relation.EQ, -item.total)
            self.note_count(program, item if capacity(item) <= capacity(negated) else negated)

    def note_count(self, program: Program, item: Linear) -> None:
        is_count = all(weight == 1 or weight == -1 for weight in item.weights)
        if len(item.variables) >= FEWEST and is_count and capacity(item) > 0:
            literals = literals_of(program, item)
            for x in item.variables:
                if len(self.counts.setdefault(x, [])) < MOST_GROUPS:
                    self.counts[x].append((item, literals))

    def note_call(self, item: Call) -> None:
        role, xs = getattr(item.kind, "role", ""), item.variables
        sides = [xs[: len(xs) // 2], xs[len(xs) // 2 :]] if role == "inverse" else []
        if role == "all different" and not any(x.contains(item.data[1]) for x in xs):
            sides = [xs]  # no member can have the value that is exempt
        for members in sides:
            for x in [x for x in members if not x.is_fixed()][:1]:
                self.all_different[x.root()] = members

    def argument(self, x: FlatVar) -> FlatVar | None:
        """The root of which the root `x` is a function, if there is one."""
        item = self.definitions.get(x)
        return (
            None if item is None else item.variables[0 if isinstance(item, Linear) else -2].root()
        )

    def values(self, x: FlatVar) -> tuple[int, Table]:
        """The usual value of the root `x`, and its others by the value of its argument. Where it
        can have none, the argument cannot have that value, and the answer does not matter."""
        item = self.definitions[x]
        if isinstance(item, Linear):
            literal = item.condition
            assert literal is not None
            at_equality = int((item.relation == Relation.EQ) == (literal.scale > 0))
            return 1 - at_equality, {item.weights[0] * item.total: at_equality}
        index, result = item.variables[-2], item.variables[-1]
        values: Table = {}
        for value in index.root().members():
            entry = item.variables[index.scale * value + index.offset].least()
            values[value] = (entry - result.offset) // result.scale
        return 0, values


def is_look_up(item: Function) -> bool:
    if item.name != "element" or item.variables[-1].is_fixed():
        return False
    entries, index = item.variables[:-2], item.variables[-2]
    is_inside = index.least() >= 0 and index.most() < len(entries)
    return is_inside and is_small(index.root()) and all(x.is_fixed() for x in entries)


def is_small(x: FlatVar) -> bool:
    """Whether it is a choice that a table can describe, as far as its values lie close enough."""
    return x.size() > 1 and x.high - x.low < max(62, SPARSEST * x.size())


def objective_directions(program: Program, meter: Meter) -> dict[Item, int]:
    """For the equations that define the objective or its parts: 1 if the objective wants the sum
    of their other terms to be low, and -1 if high."""
    equations: dict[FlatVar, list[tuple[int, Linear]]] = {}
    for item in program.items:
        if isinstance(item, Linear) and item.relation == Relation.EQ and item.condition is None:
            meter.spend(len(item.variables))
            for place, x in enumerate(item.variables):
                if x.high - x.low > 1:
                    equations.setdefault(x, []).append((item.weights[place], item))
    directions: dict[Item, int] = {}
    pending = [(x.root(), x.scale) for x in program.objectives]
    for x, leaning in pending:
        for weight, equation in equations.pop(x, []):
            if equation not in directions:
                directions[equation] = sign = 1 if weight * leaning < 0 else -1
                pending += [
                    (y, sign * equation.weights[k]) for k, y in enumerate(equation.variables)
                ]
    return directions


@final
class Costs:
    """A sum times `sign`, as weighted variables and tables, whose lower bound is to be raised."""

    def __init__(self, item: Linear, sign: int, choices: Choices, meter: Meter) -> None:
        self.choices: Final = choices
        self.meter: Final = meter
        self.relation: Final = item.relation
        self.total = sign * item.total
        self.weights: Final = {x: sign * item.weights[k] for k, x in enumerate(item.variables)}
        self.tables: Final[dict[FlatVar, Table]] = {}
        self.functions: Final[dict[FlatVar, list[FlatVar]]] = {}  # the terms, by their argument
        self.is_changed = False
        for x in item.variables:
            if (argument := choices.argument(x)) is not None:
                self.functions.setdefault(argument, []).append(x)

    def tabulate(self, argument: FlatVar) -> Table:
        """Replace the terms that are functions of one variable by a table, whose least is 0."""
        if argument in self.tables:
            return self.tables[argument]
        table = dict.fromkeys(argument.members(), 0)
        for x in self.functions[argument]:
            usual, others = self.choices.values(x)
            self.meter.spend(len(others))
            weight = self.weights.pop(x)
            self.total -= weight * usual
            for value in others:
                if value in table:
                    table[value] += weight * (others[value] - usual)
        least = min(table.values())
        self.total -= least
        self.tables[argument] = {value: cost - least for value, cost in table.items()}
        return self.tables[argument]

    def gather_functions(self) -> None:
        """Tabulate where most of a variable's values have a term. If all variables have the same
        weights, as for the hours of shifts, then counting each value is quicker."""
        arguments = [
            x
            for x, terms in self.functions.items()
            if x.size() >= FEWEST and 3 * len(terms) >= 2 * x.size()
        ]
        kinds = {frozenset([abs(self.weights[y]) for y in self.functions[x]]) for x in arguments}
        if len(kinds) > 1 or len(arguments) == 1:
            for x in arguments:
                self.tabulate(x)
            self.is_changed = True

    def reduce_columns(self) -> None:
        for argument in self.functions:
            members = self.choices.all_different.get(argument, [])
            if members and self.is_costed_permutation(members):
                self.reduce_permutation(members)

    def is_costed_permutation(self, members: list[FlatVar]) -> bool:
        """Whether the different members must take all their values, and each open one has costs."""
        if not all(x.is_fixed() or x.root() in self.functions for x in members):
            return False
        self.meter.spend(sum([x.size() for x in members]))
        return len({value for x in members for value in x.members()}) == len(members)

    def reduce_permutation(self, members: list[FlatVar]) -> None:
        taken = {x.least() for x in members if x.is_fixed()}
        columns: dict[int, list[tuple[Table, int]]] = {}
        for x in members:
            if not x.is_fixed():
                table = self.tabulate(x.root())
                for value in table:
                    columns.setdefault(x.scale * value + x.offset, []).append((table, value))
        for shown, column in columns.items():
            least = min([table[value] for table, value in column])
            if least > 0 and shown not in taken:
                self.total -= least
                self.is_changed = True
                for table, value in column:
                    table[value] -= least

    def reduce_counts(self) -> None:
        """Where k literals are true, take off the cost that comes after the k least. Then the bound
        rises not only when a dear literal turns true, but also as soon as a cheap one turns false.
        """
        groups: dict[Linear, list[FlatVar]] = {}
        for place in range(MOST_GROUPS):
            for x in self.weights:
                for item, literals in self.choices.counts.get(x, [])[place : place + 1]:
                    groups[item] = literals
        if len(groups) < FEWEST and self.relation == Relation.LE:
            return  # such as a precedence with a choice of duration, which others want to read
        for item, literals in groups.items():
            if len(literals) <= 2 * len(self.weights):
                self.reduce_count(literals, capacity(item))

    def reduce_count(self, literals: list[FlatVar], count: int) -> None:
        self.meter.spend(len(literals))
        costs = sorted([self.weights.get(each.root(), 0) * each.scale for each in literals])
        common = costs[count]
        if common and 2 * costs.count(0) <= len(costs):
            self.is_changed = True
            self.total -= count * common
            for each in literals:
                self.weights[each.root()] = self.weights.get(each.root(), 0) - common * each.scale
                self.total += common * each.offset

    def magnitude(self) -> int:
        """A bound on the size of every partial sum."""
        size = sum([abs(weight) * max(-x.low, x.high) for x, weight in self.weights.items()])
        return size + sum([max(table.values()) for table in self.tables.values()])

    def restated(self, program: Program) -> Linear:
        weights, xs = list(self.weights.values()), list(self.weights)
        for x, table in self.tables.items():
            entries = [program.constant(table.get(v, 0)) for v in range(x.low, x.high + 1)]
            weights.append(1)
            xs.append(program.function("element", [*entries, program.view(x, 1, -x.low)]))
        return Linear(weights, xs, self.relation, self.total)


def remove_unused_look_ups(
    program: Program, meter: Meter, choices: Choices, results: list[FlatVar]
) -> None:
    """Those that nobody reads any more, and whose results' domains do not restrict the index."""
    program.drop_removed()
    locks = Locks(program, meter)
    objectives = {x.root() for x in program.objectives}
    for x in dict.fromkeys(results):
        item = choices.definitions.get(x)
        if isinstance(item, Function) and is_singleton(x, locks) and x not in objectives:
            entries, index, result = item.variables[:-2], item.variables[-2], item.variables[-1]
            if all(result.contains(entries[place].least()) for place in index.members()):
                program.remove(item)
                x.is_relaxed = True
