"""Local search by the min-conflicts heuristic (Minton, Johnston, Philips and Laird, 1992)."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import csp
from csp.constraints.all_different import AllDifferent
from csp.engine.clock import Clock
from csp.expressions.codes import Codes
from csp.expressions.sums import Sum
from csp.expressions.values import whole
from csp.expressions.variables import Var
from csp.study.course.network import Network, Relation, evaluator

LEAST_PATIENCE = 100  # steps without progress before a restart, plus one for each variable
# For one all_different: the variables whose members have each value.
Holders = defaultdict[Any, set[int]]


class Conflicts:
    """Values for some of the variables, and the constraints that those break.

    An `all_different` counts once for each equal pair. Where each member has a variable of its own,
    those are found by looking up who holds a value, which is what makes a thousand queens quick.
    """

    def __init__(self, network: Network) -> None:
        self.values: dict[int, Any] = {}
        self.broken: set[Relation] = set()
        self.members_of: list[list[tuple[Callable[[Sequence[Any]], Any], Holders]]]
        self.members_of = [[] for _ in network.variables]
        self.all_holders: list[Holders] = []
        others = []
        for rule, part in network.parts:
            if not _has_a_variable_for_each_member(part):
                others.append((rule, part))
                continue
            self.all_holders.append(defaultdict(set))
            for member in part.scope:
                (x,) = network.places(member)
                self.members_of[x].append((evaluator(member), self.all_holders[-1]))
        self.relations = network.relations(others)
        self.relations_of: list[list[Relation]] = [[] for _ in network.variables]
        for relation in self.relations:
            for x in relation.scope:
                self.relations_of[x].append(relation)

    def count(self, x: int, value: Any, most: float) -> int:
        """The conflicts that this value would give the lifted `x`. It stops once past `most`."""
        count = sum(len(held.get(member([value]), ())) for member, held in self.members_of[x])
        for relation in self.relations_of[x]:
            if count > most:
                break
            count += self._breaks(relation, x, value)
        return count

    def place(self, x: int, value: Any) -> None:
        self.broken.update(each for each in self.relations_of[x] if self._breaks(each, x, value))
        self.values[x] = value
        for member, holders in self.members_of[x]:
            holders[member([value])].add(x)

    def lift(self, x: int) -> None:
        value = self.values.pop(x)
        self.broken.difference_update(self.relations_of[x])
        for member, holders in self.members_of[x]:
            holders[member([value])].remove(x)

    def conflicted(self) -> list[int]:
        """The variables of the broken constraints. If those are broken only by errors in a user's
        functions, then no rule excludes the values, and the first error is raised."""
        crowds = [xs for holders in self.all_holders for xs in holders.values() if len(xs) > 1]
        if not crowds and all(each.answer(self._values_of(each)) is None for each in self.broken):
            for relation in self.broken:
                relation.holds(self._values_of(relation))
        return sorted({x for xs in (*crowds, *(each.scope for each in self.broken)) for x in xs})

    def _values_of(self, relation: Relation) -> list[Any]:
        return [self.values[x] for x in relation.scope]

    def _breaks(self, relation: Relation, x: int, value: Any) -> bool:
        try:
            values = [value if y == x else self.values[y] for y in relation.scope]
        except KeyError:  # the first assignment has not come to that variable yet
            return False
        return not relation.answer(values)


def _has_a_variable_for_each_member(part: csp.Constraint) -> bool:
    """Whether it is an `all_different` of such as `q[i] + i`, with no variable in two members."""
    if not isinstance(part, AllDifferent) or part.exempt is not None:
        return False
    operands = [member._operands if type(member) is Sum else [member] for member in part.scope]
    own = {xs[0].index for xs in operands if len(xs) == 1 and isinstance(xs[0], Var)}
    return len(own) == len(operands)


def min_conflicts(model: csp.Model, *, seed: int = 0, max_steps: int = 10_000) -> csp.Result:
    """Give every variable a value, and then repeatedly move a random one that is in conflict to a
    value with the fewest conflicts. It starts afresh when it is stuck in a local minimum.

    `stats.choices` counts those steps. After `max_steps` the `solution` is None, which does not
    prove that there is none. Objectives and soft constraints play no part.
    """
    random, most = Random(whole(seed, "seed")), whole(max_steps, "max_steps", least=0)
    clock, network = Clock(), Network(model)
    conflicts, everything = Conflicts(network), range(len(network.variables))
    if not all(network.domains) or not all(c.holds(()) for c in conflicts.relations if not c.scope):
        return csp.Result(csp.Status.UNSATISFIABLE, None, None, csp.Statistics())

    def place_best(x: int) -> None:
        best, fewest = [], float("inf")
        for value in network.domains[x]:
            if (count := conflicts.count(x, value, fewest)) < fewest:
                best, fewest = [value], count
            elif count == fewest:
                best.append(value)
        conflicts.place(x, random.choice(best))

    def start() -> None:
        for x in list(conflicts.values):
            conflicts.lift(x)
        for x in everything:
            place_best(x)

    start()
    steps = restarts = progress_at = 0
    record = len(everything)  # the fewest variables in conflict since the latest start
    while (conflicted := conflicts.conflicted()) and steps < most:
        if len(conflicted) < record:
            record, progress_at = len(conflicted), steps
        if steps - progress_at > LEAST_PATIENCE + len(everything):
            start()
            record, progress_at, restarts = len(everything), steps, restarts + 1
            continue
        conflicts.lift(x := random.choice(conflicted))
        place_best(x)
        steps += 1

    stats = csp.Statistics(choices=steps, restarts=restarts, seconds=clock.elapsed())
    if conflicted:
        return csp.Result(csp.Status.UNKNOWN, None, None, stats)
    codes = Codes(network.variables)
    codes.soft = network.problem.objectives.soft
    solution = csp.Solution(codes, tuple(codes.encode(conflicts.values[x]) for x in everything))
    return csp.Result(csp.Status.SATISFIED, solution, None, stats._replace(solutions=1))
