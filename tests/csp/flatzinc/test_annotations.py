"""Search annotations, seen in the order of the solutions."""

from itertools import product

import pytest

from csp.flatzinc.annotations import VALUE_CHOICES, VARIABLE_CHOICES
from csp.search.restarts import Arithmetical, Geometric
from tests.support.flatzinc import COMPLETE, UNSATISFIABLE, solutions

VALUES = [-4, -3, 0, 1, 5, 9]


@pytest.mark.parametrize(
    ("choice", "order"),
    [
        ("indomain", VALUES),
        ("indomain_min", VALUES),
        ("indomain_split", VALUES),
        ("indomain_interval", VALUES),
        ("outdomain_max", VALUES),
        ("indomain_max", VALUES[::-1]),
        ("indomain_reverse_split", VALUES[::-1]),
        ("outdomain_min", VALUES[::-1]),
        ("indomain_median", [0, 1, -3, 5, -4, 9]),
        ("outdomain_median", [9, -4, 5, -3, 1, 0]),
        ("indomain_middle", [1, 0, 5, -3, -4, 9]),
    ],
)
def test_a_value_choice_gives_its_order(choice, order, solver):
    text = f"""var {set(VALUES)}: x :: output_var;
        solve :: int_search([x], input_order, {choice}, complete) satisfy;"""
    assert [x for (x,) in solver.all(text, "--learn", "off")] == order


@pytest.mark.parametrize(
    ("choice", "picked"),
    [
        ("input_order", 0),
        ("first_fail", 1),
        ("anti_first_fail", 2),
        ("smallest", 3),
        ("largest", 4),
        ("max_regret", 5),
        ("occurrence", 6),
        ("most_constrained", 6),
    ],
)
def test_a_variable_choice_picks_its_variable(choice, picked, solver):
    """Only the variable that is picked first never returns to its smallest value."""
    domains = ["1..3", "1..2", "1..4", "-5..-3", "20..22", "{1, 9, 10}", "1..2"]
    text = "".join(f"var {each}: x{i} :: output_var;" for i, each in enumerate(domains))
    # x3 and x4 are aliases, whose roots have neither the smallest value nor the largest.
    text += """var 1..3: y; var 1..3: z; var 0..3: u :: is_defined_var;
        constraint int_lin_eq([1, -1], [x3, y], -6); constraint int_lin_eq([1, -1], [x4, z], 19);
        constraint int_ne(x6, u); constraint int_le(u, x6);"""
    text += f"solve :: int_search([x0, x1, x2, x3, 7, x4, x5, x6], {choice}, indomain_min) satisfy;"
    found = solver.all(text, "--learn", "off")
    for place, column in enumerate(zip(*found, strict=True)):
        assert (len(set(column[: column.count(column[0])])) == 1) == (place == picked)


@pytest.mark.parametrize("variable_choice", VARIABLE_CHOICES)
def test_no_choice_loses_or_repeats_a_solution(variable_choice, solver):
    expected = [(x, y) for x, y in product(VALUES, [-100, 0, 1, 70]) if x != y]
    for value_choice in VALUE_CHOICES:
        text = f"""var {set(VALUES)}: x :: output_var; var {{-100, 0, 1, 70}}: y :: output_var;
            constraint int_ne(x, y);
            solve :: int_search([y, x, y], {variable_choice}, {value_choice}, complete) satisfy;"""
        assert sorted(solver.all(text)) == expected
        assert solver.warnings == ""


def test_phases_follow_each_other_unless_the_search_is_free(solver):
    text = """var 1..2: x :: output_var; var bool: b :: output_var; var bool: c;
        constraint bool_not(b, c);
        solve :: seq_search([seq_search([bool_search([c], input_order, indomain_min, complete)]),
                             int_search([x], input_order, indomain_max, complete)]) satisfy;"""
    assert solver.all(text) == [(1, 2), (1, 1), (0, 2), (0, 1)]
    assert solver.all(text, "-f") != solver.all(text)
    assert sorted(solver.all(text, "-f")) == sorted(solver.all(text))


def test_the_free_search_takes_the_annotation_as_advice(solver):
    text = """var 1..99: x; var 1..99: y; var 1..9801: area :: output_var;
        constraint int_times(x, y, area); constraint int_ne(x, y);
        solve :: int_search([x, y], input_order, indomain_max, complete) maximize area;"""
    assert solver.output(text, "-f", "-v") == f"area = 9702;\n----------\n{COMPLETE}\n"
    assert "by annotation" in solver.warnings


def test_a_warm_start_is_tried_first_and_binds_nothing(solver):
    text = """var 1..9: x :: output_var; var 11..19: y; var bool: b :: output_var;
        constraint int_lin_eq([1, -1], [y, x], 10);
        solve :: warm_start_array([warm_start([y, 3], [%d, 4]), warm_start([b], [true])]) %s;"""
    assert solutions(solver.output(text % (16, "satisfy"))) == [(1, 6)]
    found = solutions(solver.output(text % (16, "minimize y"), "-i"))
    assert (found[0], found[-1][1]) == ((1, 6), 1)
    assert solutions(solver.output(text % (99, "satisfy")))[0][0] == 1


def pigeons(count, annotation):
    names = [f"x{i}" for i in range(count)]
    text = "".join(f"var 2..{count}: {x};" for x in names)
    text += "".join(f"constraint int_ne({x}, {y});" for x, y in product(names, names) if x < y)
    search = f"int_search([{', '.join(names)}], dom_w_deg, indomain_random, complete)"
    return f"{text} solve :: {search} :: {annotation} satisfy;"


@pytest.mark.parametrize(
    "annotation",
    ["restart_luby(2)", "restart_linear(2)", "restart_geometric(1.5, 2)", "restart_none"],
)
def test_restarts_happen_as_asked_and_the_search_stays_complete(annotation, solver):
    output = solver.output(pigeons(5, annotation), "-s", "--learn", "off")
    assert output.startswith(UNSATISFIABLE)
    assert ("restarts=0\n" in output) == (annotation == "restart_none")


def test_the_limits_of_restarts_grow_as_named():
    assert [Arithmetical(5).limit(n) for n in range(3)] == [5, 10, 15]
    assert [Geometric(5, 2.0).limit(n) for n in (0, 1, 2, 5000)] == [5, 10, 20, 10**18]


@pytest.mark.parametrize("annotation", ["restart_constant(50)", "relax_and_reconstruct([x], 50)"])
@pytest.mark.parametrize(("goal", "best"), [("minimize", 11), ("maximize", 19)])
def test_an_objective_may_be_an_alias(annotation, goal, best, solver):
    text = f"""var 1..9: x; var int: y :: output_var :: is_defined_var;
        constraint int_lin_eq([1, -1], [y, x], 10); solve :: {annotation} {goal} y;"""
    output = solver.output(text, "-s")
    assert output.startswith(f"y = {best};\n----------\n{COMPLETE}\n")
    assert f"%%%mzn-stat: objective={best}\n" in output
