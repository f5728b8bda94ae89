"""`Model.write`, read back and compared with brute force."""

import itertools
import pkgutil
import re
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

import csp
from csp import constraints
from csp.constraints.bases import Global
from csp.expressions.variables import FlatTerm
from csp.flatzinc.export.stating import forms
from csp.lowering import tables
from csp.tuning import TUNING
from tests.support.flatzinc import COMPLETE, SEPARATOR, UNSATISFIABLE, needs_minizinc
from tests.support.learning import SEEDS
from tests.support.random_models import RandomModel, Rising


@pytest.fixture
def written(tmp_path):
    def text_of(model):
        model.write(path := tmp_path / "written.fzn")
        return path.read_text("utf-8")

    return text_of


def printed(output):
    """The text of each single variable's value, for each solution."""
    assert output.split()[-1] == (COMPLETE if SEPARATOR in output else UNSATISFIABLE)
    blocks = output.split(SEPARATOR)[:-1]
    return [dict(re.findall(r"^(\w+) = (\S+);$", block, re.M)) for block in blocks]


def check_solutions(case, text, output):
    """It goes by the file's comments for the numbers that stand for labels."""
    codes = {label: code for code, label in re.findall(r"^% (\d+) stands for (.*)$", text, re.M)}
    expected = [
        [codes.get(repr(value), repr(value).lower()) for value in each] for each in case.solutions()
    ]
    found = [[each[f"v{k}"] for k in range(len(case.domains))] for each in printed(output)]
    assert sorted(found) == sorted(expected), text


def writable_cases(written, seeds, prepare=lambda case: None):
    for seed in seeds:
        case = RandomModel(seed)
        goal = prepare(case)
        try:
            yield case, written(case.model), goal
        except csp.ModelError as error:
            if not re.search(r"(predicate|Rising)\(.* is Python code", str(error)):
                raise


@pytest.mark.parametrize("batch", SEEDS)
def test_random_models_keep_their_solutions(batch, written, solver):
    cases = list(writable_cases(written, range(60 * batch, 60 * batch + 60)))
    assert len(cases) > 30
    for case, text, _ in cases:
        check_solutions(case, text, solver.output(text, "-a"))
        assert not solver.warnings


@pytest.mark.parametrize("batch", SEEDS)
def test_random_models_keep_their_optimum(batch, written, solver):
    seeds = range(-25 * batch - 25, -25 * batch)
    for case, text, (value, best) in writable_cases(written, seeds, RandomModel.add_objective):
        values = [v for v in map(value, case.solutions()) if v is not None]
        found = [int(each["objective"]) for each in printed(solver.output(text))]
        assert found == ([best(values)] if values else []), text


@needs_minizinc
@pytest.mark.parametrize("batch", SEEDS)
def test_gecode_reads_a_model_without_globals(batch, written):
    compared = 0
    for case, text, _ in writable_cases(written, range(1000 + 20 * batch, 1020 + 20 * batch)):
        if "predicate" in text or "int_pow" in text:
            continue
        done = subprocess.run(["fzn-gecode", "-a", "-"], input=text, capture_output=True, text=True)
        assert done.returncode == 0, text + done.stderr
        check_solutions(case, text, done.stdout)
        compared += 1
    assert compared


class Odd(csp.Domain):
    def __init__(self, high):
        self.high = high

    def bounds(self):
        return -2, self.high

    def __contains__(self, value):
        return value % 2 == 1


def is_one_cycle(*after):
    moved = [node for node in range(3) if after[node] != node]
    return sorted(after) == [0, 1, 2] and len(moved) != 1


def are_apart(a, b, c):
    return c >= 0 and (c == 0 or a + c <= b or b + 1 <= a)


class Even(Global):
    """It says that some half exists, so its negation is not that of its items."""

    def holds(self, values):
        return sum(values) % 2 == 0

    def _enforce(self, flat, condition):
        half = FlatTerm(flat.program.new_var(-(10**8), 10**8))
        flat.require(sum(self.scope) == 2 * half, condition)


# What the random models leave out, over three variables in -1..2.
RARE = {
    "free auxiliary": (lambda a, b, c: Even([a, b, 1 - a, c], "even"), lambda a, b, c: (b + c) % 2),
    "subcircuit": (lambda *xs: csp.circuit(xs, optional=True), is_one_cycle),
    "short table": (
        lambda *xs: csp.table(xs, [(0, csp.ANY, 1), (csp.ANY, 2, csp.ANY), (10**30, 0, 0)]),
        lambda a, b, c: (a, c) == (0, 1) or b == 2,
    ),
    "empty table": (lambda *xs: csp.table([], [()]), lambda *xs: True),
    "value_precede": (
        lambda *xs: csp.value_precede(xs, [2, 0]),
        lambda *xs: 0 not in xs or 2 in xs[: xs.index(0)],
    ),
    "arg_max": (lambda *xs: csp.arg_max(xs) == 1, lambda a, b, c: a < b >= c),
    "long count": (lambda *xs: csp.count(xs * 11, 1) == 22, lambda *xs: xs.count(1) == 2),
    "floor": (lambda a, b, c: a // b == c % b, lambda a, b, c: b and a // b == c % b),
    "power": (lambda a, b, c: a**b + b**5 >= c**6, lambda a, b, c: b >= 0 and a**b + b**5 >= c**6),
    "in a domain": (lambda a, b, c: (a + b).is_in(Odd(2)), lambda a, b, c: a + b in (-1, 1)),
    "wide set": (
        lambda a, b, c: (1000 * a + b).is_in([*range(-999, 1), *range(2, 1002)]),
        lambda a, b, c: -999 <= 1000 * a + b <= 1001 and 1000 * a + b != 1,
    ),
    "negative duration": (
        lambda a, b, c: csp.no_overlap([csp.Task(a, c), csp.Task(b, 1)]),
        are_apart,
    ),
    "set-ups": (
        lambda a, b, c: csp.no_overlap(
            [csp.Task(a, 1), csp.Task(b, 1, present=c > 0), csp.Task(2, 1)],
            setup=[[0, 0, 3], [0, 0, 0], [0, 0, 0]],
        ),
        lambda a, b, c: c > 0 and a < b < 2,
    ),
    "alternative": (
        lambda a, b, c: csp.alternative(
            csp.Task(a, 1), [csp.Task(b, 1, present=c > 0), csp.Task(0, 1, present=c < 2)]
        ),
        lambda a, b, c: a == b if c == 2 else c <= 0 == a,
    ),
    "routes": (
        lambda a, b, c: csp.routes([0, a, b]).capacity(1, c),
        lambda a, b, c: c >= {(0, 0): 1, (2, 0): 2, (0, 1): 2}.get((a, b), 9),
    ),
    "reservoir": (
        lambda a, b, c: csp.reservoir([a, b], [c, -1], 0, 1),
        lambda a, b, c: (c == 1 and a <= b) or (c == 2 and a == b),
    ),
    "pickup and delivery": (
        lambda a, b, c: csp.routes([0, a, b]).pickup_delivery([(1, 2)]),
        lambda a, b, c: (a, b) == (2, 0),
    ),
    "fleet": (
        lambda a, b, c: (
            csp.routes(
                {0: a}, vehicles=[csp.Vehicle(1, start=-1), csp.Vehicle(2, start=-1, rate=0)]
            ).cost([[0, 1], [1, 0]])
            == c
        ),
        lambda a, b, c: (a, c) in [(0, 0), (1, 2), (2, 0)],
    ),
    "if_then_else": (
        lambda a, b, c: csp.if_then_else(b != 0, a // b, 2) == c,
        lambda a, b, c: (a // b if b else 2) == c,
    ),
    "fractions": (lambda a, b, c: 0.5 * a + 0.25 * b <= c, lambda a, b, c: 2 * a + b <= 4 * c),
}
CONTEXTS = {
    "required": (lambda c, flag: c, lambda holds, flag: holds),
    "implied": (lambda c, flag: csp.implies(flag, c), lambda holds, flag: holds or not flag),
    "reified": (lambda c, flag: c == flag, lambda holds, flag: holds == flag),
}


@pytest.mark.parametrize("name", RARE)
def test_rarer_constraints_in_each_context(name, written, solver):
    build, holds = RARE[name]
    for wrap, means in CONTEXTS.values():
        model = csp.Model()
        model.add(wrap(build(*model.vars(3, range(-1, 3))), model.bool_var()))
        assignments = itertools.product(*[range(-1, 3)] * 3, [0, 1])
        expected = [each for each in assignments if means(bool(holds(*each[:3])), each[3])]
        assert sorted(solver.all(written(model))) == expected


def test_long_routes(written, solver, monkeypatch):
    monkeypatch.setattr(type(TUNING.sequences), "most_short", 0)
    model = csp.Model()
    model.add(csp.routes([0, *model.vars(3, range(4))], vehicles=2).capacity([1, 2, 2], 3))
    assert sorted(solver.all(written(model))) == [(0, 0, 1), (0, 1, 0), (2, 0, 0), (3, 0, 0)]


def test_each_kind_of_call_has_a_form():
    names = [each.name for each in pkgutil.iter_modules(constraints.__path__)]
    modules = [tables, *map(constraints.home_of, names)]
    classes = {each for module in modules for each in vars(module).values() if type(each) is type}
    kinds = {each for each in classes if "lower" in vars(each)}
    assert len(kinds) > 10
    along, paths = constraints.home_of("route_dimensions"), constraints.home_of("paths")
    clock = constraints.home_of("work_clock")
    only_described = {along.RouteDimension, paths.Plan, clock.OnWorkClock}  # they state nothing
    only_described.add(constraints.home_of("alternative").ChosenDuration)
    assert kinds - only_described <= set(forms())


def test_names_arrays_labels_and_hints(written, solver):
    model = csp.Model()
    grid = model.vars((2, 2), range(4), "x")
    shift, on = model.var(["day", "night"], "shift"), model.bool_var("on")
    odd = [model.var([k], name) for k, name in enumerate(["a b", "a_b", "var", "2é\n", "on", "x"])]
    chosen = model.set_var([1, 2], "chosen")
    model.add(csp.increasing(grid, strict=True), shift == "night", on, name="two\nlines")
    model.add(chosen == {2}, sum(odd) > 0)
    model.hint({grid[0][1]: 1, shift: "night", on: True, odd[0]: 10**9})
    text = written(model)
    [code] = re.findall(r"^% (\d+) stands for 'night'$", text, re.M)
    assert solver.output(text, "-a").splitlines() == [
        *(f"shift = {code};", "on = true;", "a_b_2 = 0;", "a_b = 1;", "var_2 = 2;", "v2e = 3;"),
        *("on_2 = 4;", "x = 5;", "x_2 = array2d(0..1, 0..1, [0, 1, 2, 3]);"),
        *("chosen = array1d(1..2, [false, true]);", SEPARATOR, COMPLETE),
    ]
    assert f"warm_start([x_0_1, shift], [1, {code}]) :: warm_start([on], [true])" in text
    assert not solver.warnings


@pytest.mark.parametrize(
    "is_number",
    [
        lambda x, y: x == 7 * y + 1,
        lambda x, y: x.is_in(range(50)),
        lambda x, y: x == csp.if_then_else(y > 0, 9 * y - 7, "other"),
    ],
)
def test_a_label_equals_no_number(is_number, written, solver):
    model = csp.Model()
    model.add(is_number(model.var(["red", "green"]), model.var(range(9))))
    assert solver.all(written(model)) == []


@pytest.mark.parametrize(
    ("domain", "values"),
    [([], []), (Odd(4), [-1, 1, 3]), (Odd(-2), []), (range(1, 10**12, 7), [1, 8])],
)
def test_domains(domain, values, written, solver):
    model = csp.Model()
    model.add(model.var(domain) < 10)
    assert solver.all(written(model)) == [(value,) for value in values]


def test_models_without_variables(written, solver):
    model = csp.Model()
    assert solver.all(written(model)) == [()]
    model.add(False)
    assert solver.all(written(model)) == []


def test_a_scaled_objective_says_its_unit(written, solver):
    model = csp.Model()
    x = model.var(range(1, 6), "x")
    model.maximize(0.25 * x + 0.1)
    text = written(model)
    [(unit, offset)] = re.findall(r"% stands for (\S+) \* objective \+ (\S+)$", text, re.M)
    [best] = printed(solver.output(text))
    assert Fraction(unit) * int(best["objective"]) + Fraction(offset) == Fraction("1.35")


@pytest.mark.parametrize("sign", [1, -1])
def test_several_objectives_become_one(sign, written, solver):
    model = csp.Model()
    x, y = model.vars(2, range(-3, 4))
    model.prefer(x != y, priority=1)
    (model.minimize if sign > 0 else model.maximize)(abs(x - y), 5 * x - y)
    pairs = itertools.permutations(range(-3, 4), 2)
    expected = (min if sign > 0 else max)((0, abs(a - b), 5 * a - b) for a, b in pairs)
    [best] = printed(solver.output(written(model)))
    assert tuple(int(best[f"objective_{k}"]) for k in (1, 2, 3)) == expected


class Unknown(Global):
    def _enforce(self, flat, condition):
        flat.program.add_call(Unknown, flat.integers(self.scope), (), condition)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda m, xs: m.add(csp.predicate(max, xs), name="mine"), "rule `mine: .* Python code"),
        (lambda m, xs: m.add(~Rising(xs), name="mine"), "rule `mine: .* Python code"),
        (lambda m, xs: m.prefer(Rising(xs)), "the objective: Rising.* Python code"),
        (lambda m, xs: m.var(Odd(10**9), "far"), "variable far: the domain Odd .* too many"),
        (lambda m, xs: m.add(Unknown(xs, "new"), name="mine"), "mine: .*Unknown has no form"),
        (lambda m, xs: m.add(~Even(xs, "even")), "even.* is false .* over 100,000"),
        (lambda m, xs: m.minimize(*xs), "these 3 range too widely"),
        (lambda m, xs: m.add(xs[0] * xs[1] * xs[2] != 5), "limited to 2\\*\\*60"),
    ],
)
def test_a_refusal_names_its_cause_and_spares_the_file(spoil, message, tmp_path):
    model, path = csp.Model(), tmp_path / "m.fzn"
    spoil(model, model.vars(3, range(10**7)))
    path.write_text("before")
    with pytest.raises(csp.ModelError, match=message):
        model.write(str(path))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["before"]


def test_a_full_disk_spares_the_file(tmp_path, monkeypatch):
    def fill(path, *_):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "m.fzn").write_text("before")
    monkeypatch.setattr(Path, "write_text", fill)
    with pytest.raises(OSError, match=r"No space left.*m\.fzn"):
        csp.Model().write(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize(("name", "message"), [("m.lp", "the suffix .lp"), ("m", "no suffix")])
def test_other_formats_are_refused(name, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        csp.Model().write(tmp_path / name)
    assert not list(tmp_path.iterdir())
