"""Aliases cost nothing, and variables without bounds get some."""

import re

import pytest

from tests.support.flatzinc import COMPLETE, UNSATISFIABLE, solutions


def statistic(output, name):
    return int(re.search(rf"^%%%mzn-stat: {name}=(-?\d+)$", output, re.M)[1])


def test_a_long_chain_of_aliases_costs_no_variable_and_no_propagator(solver):
    def chain(length):
        lines = ["var 0..9: x0 :: output_var; var bool: b0;"]
        for i in range(1, length + 1):
            lines += [
                f"var int: x{i}; var bool: b{i}; var 0..1: n{i};",
                f"constraint int_lin_eq([1, -1], [x{i}, x{i - 1}], 1);",
                f"constraint bool_not(b{i - 1}, b{i}); constraint bool2int(b{i}, n{i});",
            ]
        lines.append(f"constraint int_le_reif(x{length}, {length + 3}, b0);")
        lines.append(f"constraint bool_clause([], [b{length}]); solve satisfy;")
        return solver.output("\n".join(lines), "-a", "-s")

    short, long = chain(2), chain(2000)
    assert sorted(solutions(long)) == [(x,) for x in range(4, 10)]
    for name in ("variables", "propagators"):
        assert statistic(long, name) == statistic(short, name)


def test_an_equation_marked_domain_prunes_inner_values(solver):
    text = """var {0, 2, 4}: x; var {0, 2, 4}: y; var 0..8: z :: output_var;
        constraint int_lin_eq([1, 1, -1], [x, y, z], 0) %s;
        solve :: int_search([z], input_order, indomain_median, complete) satisfy;"""
    assert statistic(solver.output(text % ":: domain", "-a", "-s"), "failures") == 0
    assert statistic(solver.output(text % "", "-a", "-s"), "failures") > 0


BIG = 10**15
UNBOUNDED, UNKNOWN = "=====UNBOUNDED=====", "=====UNKNOWN=====\n"


@pytest.mark.parametrize(
    ("constraints", "values"),
    [
        (f"int_le({BIG}, x); int_lt(x, {BIG + 2})", [BIG, BIG + 1]),
        (f"int_lin_eq([1, {BIG}], [x, k], 1)", [1 - 2 * BIG, 1 + BIG]),
        (f"int_times(y, y, x); int_lin_eq([1, -{10**8}], [y, k], 0)", [10**16, 4 * 10**16]),
        ("int_times(x, x, 49)", [-7, 7]),
        (f"int_abs(x, {BIG})", [-BIG, BIG]),
        (f"int_div({BIG}, k, x)", [-BIG, BIG // 2]),
        ("int_div(x, 2, k)", [-3, -2, 4, 5]),
        (f"int_mod({BIG + 1}, k, x)", [0, 1]),
        ("int_pow(k, 55, x)", [-1, 2**55]),
        (f"int_max(k, -{BIG}, x)", [-1, 2]),
        (f"array_int_element(y, [{BIG}, -1], x)", [-1, BIG]),
        (f"array_var_int_element(y, [k, {BIG}], x)", [-1, 2, BIG]),
        (f"unchoose_table([x, k], [{BIG}, 2, 5, 0])", [BIG]),
        ("unchoose_count([k, 2], 2, x)", [1, 2]),
    ],
)
def test_bounds_follow_from_the_constraints(constraints, values, solver):
    text = "var int: x :: output_var; var {-1, 2}: k;" + "var int: y;" * ("y," in constraints)
    text += "".join(f"constraint {each};" for each in constraints.split(";"))
    assert sorted(solver.all(text + "solve satisfy;")) == [(value,) for value in values]
    assert solver.warnings == ""


FAR_OUT = """var int: x :: output_var; var bool: a; var bool: b;
    constraint int_le_reif(3000000000, x, a); constraint int_le_reif(x, -3000000000, b);
    constraint bool_clause([a, b], []);"""
SQUARE = """var int: x :: output_var; var int: y :: output_var;
    constraint int_le(3, x); constraint int_times(x, x, y);"""


@pytest.mark.parametrize("presolve", ["on", "off"])
class TestAssumedRanges:
    def test_they_prove_nothing(self, presolve, solver):
        assert solver.output(FAR_OUT + "solve satisfy;", "-a", f"--presolve={presolve}") == UNKNOWN
        assert "x is unbounded, so only -2147483647..2147483647 was searched" in solver.warnings
        output = solver.output(SQUARE + "solve maximize x;", f"--presolve={presolve}")
        assert solutions(output)
        assert COMPLETE not in output
        assert "is unbounded" in solver.warnings

    def test_a_solution_within_them_needs_no_warning(self, presolve, solver):
        output = solver.output(SQUARE + "solve satisfy;", f"--presolve={presolve}")
        assert (solutions(output), solver.warnings) == ([(3, 9)], "")

    def test_an_optimum_is_proved_if_nothing_better_lies_outside(self, presolve, solver):
        output = solver.output(SQUARE + "solve minimize y;", f"--presolve={presolve}")
        assert (solutions(output), solver.warnings) == ([(3, 9)], "")
        assert COMPLETE in output

    def test_the_end_of_a_schedule_is_proved(self, presolve, solver):
        text = """var int: a; var int: b; var int: end :: output_var; var bool: p; var bool: q;
            constraint int_le(0, a); constraint int_le(0, b); constraint bool_clause([p, q], []);
            constraint int_lin_le([1, -1], [a, end], -2);
            constraint int_lin_le([1, -1], [b, end], -3);
            constraint int_lin_le_reif([1, -1], [a, b], -2, p);
            constraint int_lin_le_reif([1, -1], [b, a], -3, q); solve minimize end;"""
        output = solver.output(text, f"--presolve={presolve}")
        assert (solutions(output), output.split()[-1]) == ([(5,)], COMPLETE)

    @pytest.mark.parametrize(
        ("constraints", "goal", "last_line"),
        [
            ("int_le(0, x)", "maximize x", UNBOUNDED),
            ("int_lin_eq([2, -3], [x, y], 1)", "minimize x", UNBOUNDED),
            ("int_lin_le([1, -1], [x, y], 0); int_ne(k, 1)", "maximize x", UNBOUNDED),
            ("int_lin_le([1, -1], [x, y], 0); int_le(y, k)", "maximize x", COMPLETE),
            ("int_le(0, x); int_lt(k, 0)", "maximize x", UNSATISFIABLE),
            ("int_le(0, x); unchoose_all_different([k, k])", "maximize x", UNKNOWN.strip()),
        ],
    )
    def test_unbounded_is_said_only_of_a_ray_from_a_solution(
        self, constraints, goal, last_line, presolve, solver
    ):
        text = "var int: x :: output_var; var int: y; var 0..3: k;"
        text += "".join(f"constraint {each};" for each in constraints.split(";"))
        output = solver.output(f"{text} solve {goal};", f"--presolve={presolve}")
        assert output.splitlines()[-1] == last_line


def test_products_and_sums_of_unbounded_variables_do_not_overflow(solver):
    lines = [
        f"var int: x{i} :: output_var; var int: s{i} :: is_defined_var;"
        f"constraint int_times(x{i}, x{i}, s{i});"
        for i in range(6)
    ]
    total = "constraint int_lin_eq([1, 2, 3, 4, 5, 600], [s0, s1, s2, s3, s4, s5], 4);"
    found = solver.all("".join(lines) + total + "solve satisfy;")
    assert len(found) == 2 + 2 + 4  # 4 is 1 * 2**2, 4 * 1**2 or 1 * 1**2 + 3 * 1**2


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ("int_pow(x, y, 1024)", [(2, 10)]),
        (f"int_times(y, {2**60}, x)", []),
        (f"int_pow({2**60}, x, y)", []),
    ],
)
def test_results_far_past_the_limit_are_just_too_large(constraint, expected, solver):
    text = "var 2..3: x :: output_var; var 1..1000000000: y :: output_var;"
    assert solver.all(f"{text} constraint {constraint}; solve satisfy;") == expected
