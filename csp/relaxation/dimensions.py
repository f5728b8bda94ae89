"""Recognises the loads and times that a model writes along a tour by hand, arc by arc."""

from typing import Final, final

from csp.engine.atom import Atom, Relation
from csp.engine.intvar import IntVar
from csp.engine.store import Store
from csp.engine.structure import NO_GAIN, Dimension, Precedence, Structure, Tour
from csp.relaxation.columns import Columns
from csp.tuning import TUNING

Level = tuple[int, IntVar]  # a node, and the variable for its load or time


@final
class HandWrittenDimensions:
    """A *step* is a precedence whose condition is an arc. The variables that steps connect are the
    levels of one dimension. Next to a node without a level, a step is only a bound in a clause."""

    def __init__(self, store: Store, structure: Structure, columns: Columns) -> None:
        # Both by the successor variable. A step comes with the value that is its condition, and a
        # bound with the atom that implies it.
        self.steps: Final[dict[IntVar, list[tuple[int, Precedence]]]] = {}
        self.bounds: Final[dict[IntVar, list[tuple[Atom, Atom]]]] = {}
        tours = structure.of(Tour)
        successors = {each.var for tour in tours for each in tour.successors}
        known = {x for tour in tours for each in tour.dimensions for x in each.levels.values()}
        for step in structure.of(Precedence) if tours else []:
            truth = columns.atom(step.condition)
            column, is_known = truth.column, step.first in known and step.second in known
            is_arc = truth.weight > 0 and column.relation == Relation.EQ
            if is_arc and column.var in successors and not is_known:
                self.steps.setdefault(column.var, []).append((column.value, step))
        for clause in store.clauses if self.steps else []:
            if len(clause.literals) == 2:
                store.spend(50)
                first, second = clause.literals[0], clause.literals[1]
                for premise, bound in ((~first, second), (~second, first)):
                    if (meant := columns.indicators.get(premise.var)) is not None:
                        premise = meant if premise.accepts(premise.var.top) else ~meant
                    if premise.var in successors:
                        self.bounds.setdefault(premise.var, []).append((premise, bound))

    def along(self, tour: Tour) -> list[Dimension]:
        gains: dict[tuple[Level, Level], int] = {}
        links: dict[Level, list[Level]] = {}
        for tail, successor in enumerate(tour.successors):
            for value, step in self.steps.get(successor.var, []):
                head = value + successor.offset
                if 0 <= head < len(tour.successors) and head != tour.depot:
                    is_reversed = step.is_exact and step.gap < 0
                    x, y = (step.second, step.first) if is_reversed else (step.first, step.second)
                    gains[(tail, x), (head, y)] = -step.gap if is_reversed else step.gap
                    links.setdefault((tail, x), []).append((head, y))
                    links.setdefault((head, y), []).append((tail, x))
        found: list[Dimension] = []
        while links and len(found) < TUNING.relaxation.most_dimensions:
            levels: dict[int, IntVar] = {}
            pending = [next(iter(links))]
            while pending:
                node, x = pending.pop()
                levels.setdefault(node, x)
                pending += links.pop((node, x), [])
            if 2 < len(levels) < len(tour.successors):
                found.append(self.dimension(tour, levels, gains))
        return found

    def dimension(
        self, tour: Tour, levels: dict[int, IntVar], gains: dict[tuple[Level, Level], int]
    ) -> Dimension:
        own = {
            (tail, head): gain
            for ((tail, x), (head, y)), gain in gains.items()
            if levels.get(tail) is x and levels.get(head) is y
        }
        node_of = {x: node for node, x in levels.items()}
        for tail, successor in enumerate(tour.successors):
            for premise, bound in self.bounds.get(successor.var, []):
                node = node_of.get(bound.var, -1)
                if node >= 0 and bound.relation == Relation.GE and tail not in levels:
                    heads, gain = [node], int(bound.value)
                elif node == tail and bound.relation == Relation.LE:
                    heads = [head for head in range(len(tour.successors)) if head not in levels]
                    gain = -int(bound.value)
                else:
                    continue
                for head in heads:
                    if premise.accepts(head - successor.offset):
                        own[tail, head] = max(gain, own.get((tail, head), gain))
        return Dimension(levels, lambda tail, head: own.get((tail, head), NO_GAIN))
