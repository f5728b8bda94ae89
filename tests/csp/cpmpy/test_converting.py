"""Random CPMpy expressions, against brute force on CPMpy's own `value()`."""

import itertools
import random

import cpmpy as cp
import numpy as np
import pytest
from cpmpy.exceptions import IncompleteFunctionError
from cpmpy.expressions import globalconstraints, globalfunctions
from cpmpy.expressions.core import Operator
from cpmpy.expressions.utils import argval
from cpmpy.transformations.get_variables import get_variables

from tests.support.effort import EFFORT


class Draw:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.xs = [cp.intvar(-2, 2, name="x"), cp.intvar(0, 2, name="y"), cp.intvar(0, 1, name="z")]
        self.switch = cp.boolvar(name="b")

    def constant(self):
        return self.random.randint(-1, 2)

    def constants(self, count):
        return [self.constant() for _ in range(count)]

    def var(self):
        return self.random.choice(self.xs)

    def term(self):
        """Now and then a partial function."""
        x, y = self.random.sample(self.xs, 2)
        return self.random.choice([x, x, x, x, x, x, x + 1, -x, x // y, cp.Element([1, y], x)])

    def terms(self, count=3):
        return [self.term() for _ in range(count)]

    def mixed(self, count=3):
        rest = [self.random.choice([self.term, self.constant])() for _ in range(count - 1)]
        return self.random.sample([self.term(), *rest], count)

    def test(self):
        return self.random.choice([self.switch, ~self.switch, self.term() > 0, self.term() == 1])

    def tests(self, count=2):
        return [self.test() if self.random.random() < 0.8 else True for _ in range(count)]

    def ends(self):
        return self.random.choice([None, None, self.terms(2)])

    def rows(self, values=(-1, 0, 1, 2)):
        return [self.random.choices(values, k=3) for _ in range(6)]

    def steps(self):
        return [(s, v, self.random.randrange(2)) for s in range(2) for v in self.constants(3)]


class Even(globalconstraints.GlobalConstraint):
    """A user's own, whose definition must not make its argument defined."""

    def __init__(self, x):
        super().__init__("even", (x,))

    def decompose(self):
        rest = cp.intvar(0, 1)
        return [rest == 0], [rest == abs(self.args[0]) % 2]

    def value(self):
        return argval(self.args[0]) % 2 == 0


class Doubled(globalfunctions.GlobalFunction):
    def __init__(self, x):
        super().__init__("doubled", (x,))

    def decompose(self):
        twice = cp.intvar(*self.get_bounds())
        return twice, [twice == 2 * self.args[0]]

    def get_bounds(self):
        return -9, 9

    def value(self):
        return 2 * argval(self.args[0])


DIAGRAM = [("r", 0, "a"), ("r", 1, "b"), ("a", 1, "t"), ("b", 0, "t"), ("b", 2, "t")]
FUNCTIONS = {
    "sum": lambda d: cp.sum([*d.mixed(), d.test()]),
    "wsum": lambda d: Operator("wsum", [d.constants(3), [*d.terms(2), d.test()]]),
    "sub": lambda d: Operator("sub", d.mixed(2)),
    "min": lambda d: cp.Minimum(d.mixed()),
    "max": lambda d: cp.Maximum([*d.mixed(2), d.var() > 0]),
    "abs": lambda d: cp.Abs(d.term()),
    "mul": lambda d: d.term() * d.random.choice([d.term(), d.var() > 0, 0, -2]),
    "div": lambda d: (3 * d.term() + 1) // d.random.choice([d.var(), 2, -2]),
    "mod": lambda d: (3 * d.term() + 1) % d.random.choice([d.var(), 2, -3]),
    "pow": lambda d: globalfunctions.Power(d.term(), d.random.randrange(4)),
    "element": lambda d: cp.Element(d.mixed(2), d.term()),
    "nd_element": lambda d: cp.cpm_array([d.mixed(2), d.mixed(2)])[d.term(), d.term()],
    "count": lambda d: cp.Count(d.mixed(), d.random.choice([d.term(), d.constant()])),
    "among": lambda d: cp.Among(d.mixed(), d.constants(2)),
    "nvalue": lambda d: cp.NValue(d.mixed()),
    "nvalue_except": lambda d: cp.NValueExcept(d.mixed(), d.constant()),
    "own function": lambda d: Doubled(d.term()),
}
CONSTRAINTS = {
    "logic": lambda d: (d.test() & d.test()).implies(d.test() | ~d.test()),
    "alldifferent": lambda d: cp.AllDifferent(d.mixed()),
    "except_0": lambda d: cp.AllDifferentExcept0(d.mixed()),
    "except_n": lambda d: cp.AllDifferentExceptN(d.mixed(), d.constants(d.random.randrange(3))),
    "allequal": lambda d: cp.AllEqual(d.mixed(d.random.randint(1, 3))),
    "allequal_except_n": lambda d: cp.AllEqualExceptN(d.mixed(), d.constants(1)),
    "circuit": lambda d: cp.Circuit(d.mixed(d.random.randint(2, 3))),
    "inverse": lambda d: cp.Inverse(d.mixed(2), d.mixed(2)),
    "table": lambda d: cp.Table([*d.terms(2), d.test()], d.rows((0, 1))),
    "negative_table": lambda d: cp.NegativeTable(d.terms(), np.array(d.rows())),
    "short_table": lambda d: cp.ShortTable(d.terms(), d.rows((0, 1, 2, "*"))),
    "regular": lambda d: cp.Regular(d.terms(), d.steps(), 0, [1]),
    "mdd": lambda d: cp.MDD(d.terms(2), DIAGRAM),
    "ite": lambda d: cp.IfThenElse(*d.tests(3)),
    "indomain": lambda d: cp.InDomain(d.term(), d.constants(2)),
    "xor": lambda d: cp.Xor(d.tests(d.random.randint(1, 3))),
    "cumulative": lambda d: cp.Cumulative(d.terms(2), d.mixed(2), d.ends(), d.mixed(2), d.term()),
    "cumulative_optional": lambda d: cp.CumulativeOptional(
        d.terms(2), d.mixed(2), d.ends(), d.mixed(2), d.xs[1], d.tests()
    ),
    "no_overlap": lambda d: cp.NoOverlap(d.mixed(2), d.mixed(2), d.ends()),
    "no_overlap_optional": lambda d: cp.NoOverlapOptional(
        d.mixed(2), d.mixed(2), d.ends(), d.tests()
    ),
    "reservoir": lambda d: cp.Reservoir(d.terms(), d.constants(3), 0, 2),
    "reservoir_optional": lambda d: cp.ReservoirOptional(
        d.terms(2), d.constants(2), -1, 2, d.tests()
    ),
    "precedence": lambda d: cp.Precedence(d.terms(), d.constants(d.random.randint(1, 3))),
    "gcc": lambda d: cp.GlobalCardinalityCount(
        d.mixed(), d.constants(2), d.mixed(2), closed=d.random.random() < 0.5
    ),
    "increasing": lambda d: cp.Increasing(d.mixed()),
    "decreasing": lambda d: cp.Decreasing(d.mixed()),
    "strictly_increasing": lambda d: cp.IncreasingStrict(d.mixed()),
    "strictly_decreasing": lambda d: cp.DecreasingStrict(d.mixed()),
    "lex_less": lambda d: cp.LexLess(d.mixed(2), d.mixed(2)),
    "lex_lesseq": lambda d: cp.LexLessEq(d.mixed(2), d.mixed(2)),
    "lex_chain_less": lambda d: cp.LexChainLess([d.mixed(2) for _ in range(3)]),
    "lex_chain_lesseq": lambda d: cp.LexChainLessEq([d.mixed(2) for _ in range(3)]),
    "own constraint": lambda d: Even(d.term()),
}


def each_assignment(xs):
    for values in itertools.product(*(range(x.lb, x.ub + 1) for x in xs)):
        for x, value in zip(xs, values, strict=True):
            x._value = bool(value) if x.is_bool() else value
        yield values


def check_solutions(constraint):
    xs, found = get_variables(constraint), []
    expected = [values for values in each_assignment(xs) if argval(constraint)]
    model = cp.Model(constraint)
    count = model.solveAll("unchoose", display=lambda: found.append(tuple(x.value() for x in xs)))
    assert (count, sorted(found)) == (len(expected), expected), constraint


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_constraints_alone_and_nested(name):
    for seed in range(EFFORT):
        draw = Draw(f"{name} {seed}")
        check_solutions(CONSTRAINTS[name](draw))
        inner, b = CONSTRAINTS[name](draw), draw.switch
        check_solutions(draw.random.choice([~inner, b == inner, b.implies(inner), inner + b == 1]))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_in_comparisons_and_as_objectives(name):
    for seed in range(EFFORT):
        draw = Draw(f"{name} {seed}")
        function = FUNCTIONS[name](draw)
        check_solutions(draw.switch == (function <= draw.var()))
        values = []
        for _ in each_assignment(get_variables(function)):
            try:
                values.append(function.value())
            except IncompleteFunctionError:
                continue
        solver = cp.SolverLookup.get("unchoose", cp.Model(minimize=function))
        assert solver.solve() is bool(values), function
        assert solver.objective_value() == min(values, default=None), function
        solver.maximize(function)
        solver.solve()
        assert solver.objective_value() == max(values, default=None), function


def test_the_globals_of_the_xcsp3_loader():
    from cpmpy.tools.xcsp3 import globals as extra

    xs = cp.intvar(0, 2, shape=3)
    x, y, z = xs
    for width in (1, 0):
        across, down = ([x, y], [width, 2], [x + width, y + 2]), ([z, 0], [1, 2], [z + 1, 2])
        check_solutions(extra.NoOverlap2d(*across, *down))
    check_solutions(extra.InverseOne(xs))
    check_solutions(~extra.NotInDomain(x, [0, y]))
    check_solutions(extra.IfThenElseNum(x > 0, y // x, 2) == z)
    # CPMpy's `value()` is wrong for these three, so they are counted by hand.
    assert cp.Model(extra.SubCircuit(xs)).solveAll("unchoose") == 1 + 3 + 2
    assert cp.Model(extra.SubCircuitWithStart(xs, start_index=1)).solveAll("unchoose") == 2 + 2
    forbidden = extra.NegativeShortTable(xs, [[0, "*", "*"], [1, 1, "*"]])
    assert cp.Model(forbidden).solveAll("unchoose") == 27 - 9 - 3
