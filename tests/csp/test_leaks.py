"""Repeated searches leave nothing behind. Only the compiled engine could fail to free something."""

import ast
import gc
import inspect
import re
from contextlib import suppress
from pathlib import Path

import pytest

import csp
from csp import Task
from tests.support.planning_models import planning_model
from tests.support.portfolios import led_by


def tasks(xs):
    return [Task(x, 1 + place % 2) for place, x in enumerate(xs)]


class Idle(csp.Propagator):
    def __init__(self, xs, store):
        super().__init__([])
        super().__init__(xs)  # its fields are set a second time
        self.store = store

    def propagate(self, store):
        return True


class Own(csp.Constraint):
    def holds(self, values):
        return values[0] != values[1]

    def propagators(self, builder):
        yield Idle(builder.vars(self.scope), builder._built.store)


CONSTRAINTS = {
    "all_different": csp.all_different,
    "alternative": lambda xs: csp.alternative(
        Task(xs[0], 1), [Task(xs[1], 1, present=xs[2] == 1), Task(xs[3], 1, present=xs[2] == 2)]
    ),
    "arg_max": lambda xs: csp.arg_max(xs[1:]) == xs[0],
    "arg_min": lambda xs: csp.arg_min(xs[1:]) == xs[0],
    "bin_packing": lambda xs: csp.bin_packing(xs, [2, 1, 3, 2], [3, 3, 4, 2]),
    "cardinality": lambda xs: csp.cardinality(xs[1:], {0: xs[0], 1: range(1, 3)}),
    "circuit": csp.circuit,
    "count": lambda xs: csp.count(xs[1:], 1) == xs[0],
    "count_distinct": lambda xs: csp.count_distinct(xs[1:]) == xs[0],
    "cumulative": lambda xs: csp.cumulative(tasks(xs), [1, 2, 2, 1], 3),
    "element": lambda xs: csp.element(xs[2:], xs[0]) == csp.element([3, 1, 0, 2], xs[1]),
    "if_then_else": lambda xs: csp.if_then_else(xs[0] > 1, xs[1], xs[2]) == xs[3],
    "increasing": csp.increasing,
    "inverse": lambda xs: csp.inverse(xs[:2], xs[2:]),
    "lex_less": lambda xs: csp.lex_less(xs[:2], xs[2:]),
    "lex_less_equal": lambda xs: csp.lex_less_equal(xs[:2], xs[2:]),
    "makespan": lambda xs: csp.makespan([Task(xs[1], 1, present=xs[2] == 1)]) == xs[0],
    "maximum": lambda xs: csp.maximum(xs[1:]) == xs[0],
    "minimum": lambda xs: csp.minimum(xs[1:]) == xs[0],
    "no_overlap": lambda xs: csp.no_overlap(tasks(xs[:3])),
    "no_overlap_2d": lambda xs: csp.no_overlap_2d(tasks(xs[:2]), tasks(xs[2:])),
    "regular": lambda xs: csp.regular(xs, [(0, 0, 0), (0, 1, 1), (1, 2, 0), (1, 1, 1)], 0, [0]),
    "reservoir": lambda xs: csp.reservoir(xs[:3], [2, xs[3] - 2, -1], 0, 2),
    "routes": lambda xs: csp.routes(xs, vehicles=2),
    "table": lambda xs: csp.table(xs, [(0, 1, 2, 3), (1, 1, csp.ANY, 0), (3, 2, 2, 1)]),
    "value_precede": lambda xs: csp.value_precede(xs, [2, 0, 1]),
    "arithmetic": lambda xs: xs[0] * xs[1] + abs(xs[2] - 2) == xs[3] % (xs[0] + 1),
    "a user's own": Own,
}


def objects_left_by(action):
    """By its second call, since the first may fill caches. Freezing hides all older objects
    from the collector, which makes it quick."""
    action()
    gc.freeze()
    try:
        action()
        while gc.collect():
            pass
        return [type(each).__name__ for each in gc.get_objects() if is_the_engines(each)]
    finally:
        gc.unfreeze()


def is_the_engines(thing):
    return type(thing).__module__.startswith(("csp.", "highspy", "librt", "vecs"))


def test_each_global_constraint_has_a_case():
    functions = [name for name in csp.__all__ if inspect.isfunction(getattr(csp, name))]
    homes = {name: getattr(csp, name).__module__ for name in functions}
    assert {name for name in homes if homes[name].startswith("csp.constraints")} <= set(CONSTRAINTS)


@pytest.mark.parametrize("name", CONSTRAINTS)
def test_a_constraint_leaves_nothing_whether_required_negated_or_conditional(name):
    def search():
        for state in (lambda c, _: c, lambda c, _: ~c, lambda c, flag: csp.implies(flag == 1, c)):
            model = csp.Model()
            xs = list(model.vars(4, range(4)))
            model.add(state(CONSTRAINTS[name](xs), model.var(range(2))))
            model.maximize(xs[0] - xs[1])
            model.solve(learn=True)
            model.count(presolve=False)

    assert objects_left_by(search) == []


def question(model):
    solver, x = model.solver(), model.variables[0]
    solver.solve(assume={x: 1})
    solver.possible([x])
    solver.add(x != 1)
    solver.conflict(assume={x: 1})


def interrupt(model):
    def raise_at_once(_):
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        model.solve(on_solution=raise_at_once)


def solve_led_by(leader):
    def solve(model):
        with led_by(leader):
            model.solve(learn=True)

    return solve


USES = {
    "a solver": question,
    "an abandoned listing": lambda model: next(model.solutions(learn=True)),
    "an exception": interrupt,
    "hooks": lambda model: model.solve(hooks=[csp.Hooks()], brancher=csp.dom_wdeg(model.variables)),
    **{each: solve_led_by(each) for each in ("branch and cut", "neighbourhoods", "anyone")},
}


@pytest.mark.skipif(not csp.COMPILED, reason="takes too long interpreted")
@pytest.mark.parametrize("kind", ["routes", "flexible_shop", "knapsack"])
@pytest.mark.parametrize("use", USES)
def test_a_way_of_searching_leaves_nothing(use, kind):
    size = {"routes": 4, "flexible_shop": 2, "knapsack": 12}[kind]
    assert objects_left_by(lambda: USES[use](planning_model(kind, size, 0))) == []


def fields_set_by(definition):
    constructors = [each for each in definition.body if getattr(each, "name", "") == "__init__"]
    return {
        node.attr
        for each in constructors
        for node in ast.walk(each)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) == "self"
    }


def test_no_constructor_sets_a_field_again_that_mypyc_takes_for_unset():
    """mypyc does not analyse the constructor of a class that is serializable or allows Python
    subclasses. So it frees nothing when a subclass's constructor sets one of those fields again."""
    folder = Path(csp.__file__).parent
    sources = [*folder.rglob("*.py"), *(folder.parent / "problems").rglob("*.py")]
    texts = [source.read_text("utf-8") for source in sources]
    modules = [ast.parse(text) for text in texts if re.search(r"class \w+\(|mypyc_attr", text)]
    classes = [each for module in modules for each in module.body if isinstance(each, ast.ClassDef)]
    pending = [
        (each.name, fields_set_by(each))
        for each in classes
        if any("mypyc_attr" in ast.unparse(decorator) for decorator in each.decorator_list)
    ]
    assert "Propagator" in dict(pending)
    while pending:
        base, unseen = pending.pop()
        for each in classes:
            if base in map(ast.unparse, each.bases):
                if "super().__init__(" in ast.unparse(each):
                    assert not unseen & fields_set_by(each), each.name
                pending.append((each.name, unseen))
