"""Finds the rules on arcs that a model writes by looking up a variable at the successor, such as
`element(t, after[i]) >= t[i] + element(d[i], after[i])`."""

from typing import Final, final

from csp.engine.atom import Relation
from csp.engine.store import Store
from csp.flat.flat_var import FlatVar
from csp.flat.items import Function, Item, Linear
from csp.flat.program import Program
from csp.local.sequences.arc_rules import LONGEST_RULE, Rule, Terms, rules_of, terms_of
from csp.local.sequences.recognition import elements_of


@final
class Bound:
    """If the condition holds, `weight` times the entry plus the terms is at most the total."""

    def __init__(self, weight: int, terms: Terms, total: int, condition: FlatVar | None) -> None:
        self.weight: Final = weight
        self.terms: Final = terms
        self.total: Final = total
        self.condition: Final = condition

    def with_term(self, place: int, terms: Terms, constant: int) -> "Bound":
        """The variable at that place gives way to a sum."""
        weight = self.terms[place][0]
        others = self.terms[:place] + self.terms[place + 1 :]
        replaced = others + [(weight * factor, x) for factor, x in terms]
        return Bound(self.weight, replaced, self.total - weight * constant, self.condition)


@final
class LookUps:
    def __init__(self, program: Program, store: Store) -> None:
        self.elements: Final = elements_of(program)
        self.store: Final = store
        self.arrays: Final[
            list[dict[int, FlatVar]]
        ] = []  # the roots that `rules` has seen, by node
        # By root:
        self.sums: Final[dict[FlatVar, list[Linear]]] = {}  # the short ones that have it
        self.atoms: Final[dict[FlatVar, Linear]] = {}  # the comparison that it stands for
        self.functions: Final[dict[FlatVar, list[Function]]] = {}  # those whose result it is
        self.maxima: Final[dict[FlatVar, Function]] = {}  # one whose operand it is
        for item in program.items:
            store.spend(30)
            if isinstance(item, Function):
                self.functions.setdefault(item.variables[-1].root(), []).append(item)
                for x in item.variables[:-1] if item.name == "max" else []:
                    self.maxima[x.root()] = item
            elif isinstance(item, Linear) and len(item.variables) <= LONGEST_RULE:
                item.normalise()
                if item.is_reified and item.condition is not None and len(item.variables) == 1:
                    self.atoms[item.condition.root()] = item
                elif item.relation != Relation.NE:
                    for x in item.variables:
                        self.sums.setdefault(x, []).append(item)

    def rules(self, pointers: list[FlatVar], is_forward: bool, skipped: set[FlatVar]) -> list[Rule]:
        """The pointers are the successors, or else the predecessors."""
        node_of = {x.root(): node for node, x in enumerate(pointers) if not x.is_fixed()}
        found: list[Rule] = []
        for item in self.elements:
            node = node_of.get(item.variables[-2].root())
            self.store.spend(10 * len(item.variables))
            entries = {x.root() for x in item.variables[:-2]}
            if node is None or not skipped.isdisjoint(entries):
                continue
            pointer = pointers[node]
            if len(item.variables) == len(pointers) + 2:
                xs = [entry(item, pointer, other) for other in range(len(pointers))]
                array = {other: x.root() for other, x in enumerate(xs) if not x.is_fixed()}
                if array not in self.arrays:
                    self.arrays.append(array)
            bounds = [x for each in self.bounds(item) for x in self.among(each, entries, 3)]
            for other in pointer.members():
                self.store.spend(150 * len(bounds))
                tail, head = (node, other) if is_forward else (other, node)
                for bound in bounds:
                    if self.applies(bound.condition, pointer, other):
                        terms = [(bound.weight, entry(item, pointer, other))]
                        for weight, x in bound.terms:
                            is_level = x.root() in entries
                            terms.append(
                                (weight, x if is_level else self.least(weight, x, pointer, other))
                            )
                        found += rules_of(tail, head, terms, bound.total, False)
        return found

    def bounds(self, element: Function) -> list[Bound]:
        """What the program says about the result of a look-up."""
        result = element.variables[-1]
        root = result.root()
        found = [Bound(1, [(-1, result)], 0, None), Bound(-1, [(1, result)], 0, None)]
        for item in (
            self.sums.get(root, []) if abs(result.scale) == 1 and not root.is_decision else []
        ):
            weight = item.weights[item.variables.index(root)] * result.scale
            total = item.total + weight * result.offset
            for sign in [1, -1] if item.relation == Relation.EQ else [1]:
                others = [(sign * factor, x) for factor, x in terms_of(item) if x is not root]
                found.append(Bound(sign * weight, others, sign * total, item.condition))
        return found

    def among(self, bound: Bound, entries: set[FlatVar], depth: int) -> list[Bound]:
        """The bound, and what it implies about the entries through maxima and other sums."""
        found = [bound]
        for place, (weight, x) in enumerate(bound.terms if depth else []):
            root = x.root()
            if root.is_fixed() or root in entries or x.scale != 1:
                continue
            for terms, constant in self.stand_ins(root, weight > 0):
                self.store.spend(100)
                weaker = bound.with_term(place, terms, constant + x.offset)
                found += self.among(weaker, entries, depth - 1)
        useful = [each for each in found if any(x.root() in entries for _, x in each.terms)]
        constant_bounds = [each for each in found if len(each.terms) <= 1]
        return useful[:4] + constant_bounds[:4] or [bound]

    def stand_ins(self, root: FlatVar, is_below: bool) -> list[tuple[Terms, int]]:
        """Sums, each with a constant, that are at most the root if `is_below`, or else at least."""
        found: list[tuple[Terms, int]] = []
        for function in self.functions.get(root, []) if is_below else []:
            result = function.variables[-1]
            if function.name == "max" and result.scale == 1:
                found += [([(1, x)], -result.offset) for x in function.variables[:-1]]
        if not is_below and root in self.maxima:
            *operands, result = self.maxima[root].variables
            found += [
                ([(1, result)], -x.offset) for x in operands if x.root() is root and x.scale == 1
            ]
        for item in self.sums.get(root, [])[:4] if root not in self.functions else []:
            own = item.weights[item.variables.index(root)]
            fits = item.relation == Relation.EQ or (own < 0) == is_below
            if fits and abs(own) == 1 and item.condition is None:
                others = [(-own * weight, x) for weight, x in terms_of(item) if x is not root]
                found.append((others, own * item.total))
        return found

    def applies(self, condition: FlatVar | None, pointer: FlatVar, value: int) -> bool:
        """Whether the condition is sure to hold when the pointer has the value."""
        if condition is None:
            return True
        atom = self.atoms.get(condition.root())
        if atom is None or atom.condition is None or atom.variables[0] is not pointer.root():
            return False
        holds = atom.accepts(atom.weights[0] * root_value(pointer, value))
        return holds == (atom.condition.literal_key() == condition.literal_key())

    def least(self, weight: int, x: FlatVar, pointer: FlatVar, value: int) -> FlatVar:
        """A constant for `x`: what the pointer looks up, or else the bound that asks the least."""
        number = x.least() if weight > 0 else x.most()
        for item in self.functions.get(x.root(), []):
            result = item.variables[-1]
            if item.name == "element" and item.variables[-2].root() is pointer.root():
                known = entry(item, pointer, value)
                if known.is_fixed() and abs(result.scale) == 1 and not x.is_fixed():
                    number = x.scale * result.scale * (known.least() - result.offset) + x.offset
        return FlatVar(-1, number, number)


def root_value(x: FlatVar, value: int) -> int:
    return (value - x.offset) // x.scale


def entry(element: Item, pointer: FlatVar, value: int) -> FlatVar:
    """What a look-up gives when the pointer, which shares its index's root, has the value."""
    index = element.variables[-2]
    place = index.scale * root_value(pointer, value) + index.offset
    return element.variables[min(max(place, 0), len(element.variables) - 3)]
