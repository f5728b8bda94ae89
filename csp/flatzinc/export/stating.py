"""States each item of a flat program as FlatZinc constraints."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from csp import constraints
from csp.constraints.bases import PREFIX, Forms, at_least_zero
from csp.engine.atom import Relation
from csp.engine.domain import Domain
from csp.engine.errors import ModelError
from csp.expressions.constraint import BuiltIn, Predicate
from csp.expressions.flattener import Deferred, Flattener
from csp.expressions.membership import InDomain, Membership
from csp.flat.flat_var import FlatVar
from csp.flat.items import TRUE, UNDECIDED, AnyOf, Call, Function, Item, Linear, Opaque, Within
from csp.flatzinc.export import functions
from csp.flatzinc.export.negating import deny, literal_of
from csp.flatzinc.export.script import Script

MOST_LISTED = 100_000  # values that are tried, to list a user's `Domain`
MOST_IN_A_SET = 1000  # beyond that, membership is written by intervals
SUMS = {Relation.EQ: "int_lin_eq", Relation.NE: "int_lin_ne", Relation.LE: "int_lin_le"}
BINARY = {"*": "int_times", "div": "int_div", "mod": "int_mod", "pow": "int_pow"}
STRENGTHS = {"value": " :: value_propagation", "bounds": " :: bounds", "domain": " :: domain"}


@cache
def forms() -> Forms:
    """All that the modules of `csp.constraints` declare in `WRITTEN`."""
    names = [f"{constraints.__name__}.{each.name}" for each in iter_modules(constraints.__path__)]
    declared = [getattr(import_module(name), "WRITTEN", {}) for name in names]
    return {kind: form for each in declared for kind, form in each.items()}


class Stating:
    """An item that FlatZinc has no word for is replaced by simpler ones, added to the program."""

    def __init__(self, flat: Flattener, script: Script) -> None:
        self.flat, self.program, self.script = flat, flat.program, script

    def state(self, item: Item) -> None:
        """Write it, and whatever replaces it. The program must hold no other items."""
        pending = [item]
        while pending:
            self._state_one(pending.pop())
            pending += self.program.items[::-1]
            self.program.items = []

    def _state_one(self, item: Item) -> None:
        program, condition = self.program, item.condition
        if isinstance(item, Opaque):
            self._python(item.payload, condition)
        elif condition is not None and not condition.most() and not item.is_reified:
            return
        elif condition is not None and condition.least():
            program.add(item)
        elif isinstance(item, Call):
            self._call(item)
        elif condition is not None and not item.is_reified:  # few solvers have the `_imp` forms
            program.add_clause([literal_of(program, item)], condition)
        elif isinstance(item, Linear):
            self._linear(item)
        elif isinstance(item, AnyOf):
            self._clause(item)
        elif isinstance(item, Within):
            self._within(item)
        else:
            assert isinstance(item, Function)
            self._function(item.name, item.variables[:-1], item.variables[-1])

    def _replace(self, item: Item, other: Item) -> None:
        self.program.add(other, item.condition, item.is_reified)

    def _relation(self, item: Item, name: str, *arguments: object) -> None:
        if item.condition is None:
            self.script.post(name, *arguments)
        else:
            self.script.post(f"{name}_reif", *arguments, self.script.boolean(item.condition))

    def _linear(self, item: Linear) -> None:
        item.normalise()
        if (truth := item.truth()) == UNDECIDED:
            self._relation(item, SUMS[item.relation], item.weights, item.variables, item.total)
        else:
            self._replace(item, AnyOf([self.program.constant(int(truth == TRUE))]))

    def _clause(self, item: AnyOf) -> None:
        script, negation, condition = self.script, self.program.negation, item.condition
        literals = [each for each in item.variables if each.most()]
        if condition is not None and _is_negative(condition):
            opposites = [script.boolean(negation(each)) for each in literals]
            script.post("array_bool_and", opposites, script.boolean(negation(condition)))
        elif condition is not None:
            members = list(map(script.boolean, literals))
            script.post("array_bool_or", members, script.boolean(condition))
        elif not literals:
            script.post("bool_eq", False, True)
        elif not any(each.least() for each in literals):
            positive = [script.boolean(each) for each in literals if not _is_negative(each)]
            negative = [script.boolean(negation(each)) for each in literals if _is_negative(each)]
            script.post("bool_clause", positive, negative)

    def _within(self, item: Within) -> None:
        program, xs, intervals = self.program, item.variables, item.clipped()
        if 0 < sum(high - low + 1 for low, high in intervals) <= MOST_IN_A_SET:
            members = {value for low, high in intervals for value in range(low, high + 1)}
            self._relation(item, "set_in", xs[0], members)
            return
        ways = []
        for low, high in intervals:
            sides = [Linear([-1], xs, Relation.LE, -low)] * (low > xs[0].least())
            sides += [Linear([1], xs, Relation.LE, high)] * (high < xs[0].most())
            ways.append(program.all_of(list(map(program.reified, sides))))
        self._replace(item, AnyOf(ways))

    def _function(self, name: str, operands: list[FlatVar], result: FlatVar) -> None:
        program, post = self.program, self.script.post
        if name in ("//", "%"):
            program.add_equal(result, functions.floor_division(program, name, *operands))
        elif name == "**":
            program.add_equal(result, functions.power(program, *operands))
        elif name == "abs":
            post("int_abs", operands[0], result)
        elif name in ("max", "min"):
            post(f"array_int_{name}imum", result, operands)
        elif name == "element":
            entries, index = operands[:-1], at_least_zero(program, operands[-1])
            if index.most() >= len(entries):
                index = program.function("min", [index, program.constant(len(entries) - 1)])
            kind = "int" if all(x.is_fixed() for x in entries) else "var_int"
            post(f"array_{kind}_element", program.view(index, 1, 1), entries, result)
        else:
            post(BINARY[name], *operands, result)

    def _call(self, item: Call) -> None:
        if item.kind not in forms():
            raise ModelError(f"{item.kind.__name__} has no form in FlatZinc")
        form = forms()[item.kind](self.program, item.variables, *item.data)
        if isinstance(form, Item):
            self._replace(item, form)
            return
        name, *arguments = form
        signature, annotation = constraints.home_of(name).FLATZINC[name][0].split(), ""
        if signature[-1] == "strength":
            del signature[-1]
            annotation = STRENGTHS.get(arguments.pop(), "")
        if item.condition is not None:
            name += "_reif" if item.is_reified else "_imp"
            signature.append("$bool")
            arguments.append(self.script.boolean(item.condition))
        self.script.declare_predicate(PREFIX + name, signature)
        self.script.post(PREFIX + name, *arguments, annotation=annotation)

    def _python(self, deferred: Deferred, condition: FlatVar | None) -> None:
        """Write a constraint that the engine checks by calling its `holds`, or refuse it."""
        constraint, is_denied = deferred.constraint, deferred.role == "check the opposite"
        if isinstance(constraint, Predicate) and isinstance(constraint.function, InDomain):
            members = dict.fromkeys(listed(constraint.function.members))
            Membership(constraint.scope[0], members, not is_denied)._enforce(self.flat, condition)
        elif not isinstance(constraint, BuiltIn) or not deferred.role.startswith("check"):
            raise ModelError(
                f"{constraint} is Python code, which a file cannot hold; state it with the "
                "built-in constraints, or list its cases with csp.table"
            )
        elif is_denied and constraint._opposite() is None:  # all else has been flattened already
            deny(self.flat, constraint, condition)


def _is_negative(literal: FlatVar) -> bool:
    return not literal.is_fixed() and literal.scale < 0


def listed(domain: Domain) -> list[int]:
    value, high = map(int, domain.bounds())
    members: list[int] = []
    for _ in range(MOST_LISTED + 1):
        if value > high:
            return members
        members += [value] * (value in domain)
        value = max(int(domain.after(value)), value + 1)
    name = type(domain).__name__
    raise ModelError(f"the domain {name} has over {MOST_LISTED:,} candidates, too many to list")
