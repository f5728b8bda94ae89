"""End to end, through the `minizinc` driver."""

from itertools import product
from pathlib import Path

import pytest

from tests.support.flatzinc import SEPARATOR, UNKNOWN, answers, needs_minizinc

pytestmark = needs_minizinc
MODELS = Path(__file__).parents[3] / "benchmarks" / "minizinc"
GECODE = {"solver": "gecode"}


def benchmark(name, data):
    """As one text, since a current MiniZinc sees no files but those that it is sent."""
    text = (MODELS / f"{name}.mzn").read_text() + f"{data};"
    return text.replace('include "noise.mzn";', (MODELS / "noise.mzn").read_text())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("queens", "n=6"),
        ("costas", "n=5"),
        ("magic_square", "n=3;corner=9"),
        ("golomb", "n=5"),
        ("magic_sequence", "n=8"),
        ("multi_knapsack", "n=9;seed=1"),
        ("tour", "n=6;seed=1"),
        ("tables", "n=6;percent=40;seed=1"),
        ("roster", "nurses=4;days=2"),
    ],
)
def test_a_fixed_search_gives_what_gecode_gives_in_the_same_order(
    name, data, minizinc, any_minizinc
):
    model = benchmark(name, data)
    expected = answers(minizinc(model, "-a", "-G", "std", **GECODE))
    assert expected
    assert answers(any_minizinc(model, "-a")) == expected


@pytest.mark.parametrize(("name", "data"), [("job_shop", "n=3;m=3"), ("project", "n=6")])
def test_a_schedule_is_as_short_as_gecodes(name, data, minizinc, any_minizinc):
    model = benchmark(name, f"{data};seed=1") + "output [show(makespan)];"
    expected = answers(minizinc(model, "-G", "std", **GECODE))
    assert answers(any_minizinc(model)) == expected
    assert answers(any_minizinc(model, "-f", "--learn", "on", "-r", "3")) == expected


LANGUAGE = {
    "sets": """var set of 1..3: s; var set of 2..4: t; var 1..4: x;
        constraint card(s intersect t) = 1 /\\ x in s union t /\\ (s subset 1..2 \\/ 4 in t);
        solve :: set_search([s], input_order, indomain_min, complete) satisfy;""",
    "options": "var opt 1..3: x; var 1..3: y; constraint x < y \\/ absent(x); solve satisfy;",
    "partial functions": """var -2..2: x; var -3..3: y; array[0..2] of var 0..1: a;
        constraint y div x = -1 \\/ a[x] > y mod 2 \\/ (x > y -> abs(x * y) = 2);""",
    "conditions": """enum Colour = {red, green}; var Colour: c; var 1..4: x; var 1..4: y;
        constraint if c = red then x + y <= 3 elseif x = y then x > 2 else x - y != 1 endif;
        constraint (x < y /\\ y < 4) \\/ (x != 2 xor y = 1) \\/ max([x, y, 2]) = 4;""",
    "negated count": """var 0..2: x; var -1..2: z; var bool: p;
        constraint not (bool2int(x > z) > x - 1) \\/ p;""",
    "matrix": """array[0..1, 2..3] of var 0..1: a; var 0..1: i; var 2..3: j;
        constraint a[i, j] = [|1, 0|0, 1|][i + 1, j - 1];""",
}


@pytest.mark.parametrize("topic", LANGUAGE)
def test_the_language_means_what_it_does_for_gecode(topic, minizinc, any_minizinc):
    expected = answers(minizinc(LANGUAGE[topic], "-a", "-G", "std", **GECODE))
    assert expected
    assert sorted(answers(any_minizinc(LANGUAGE[topic], "-a"))) == sorted(expected)


def test_globals_of_empty_arrays_hold(any_minizinc):
    model = """include "globals.mzn"; array[1..0] of var 1..3: e; array[1..0] of int: none = [];
        var 0..3: a; var 0..3: b; var 0..3: c;
        constraint all_different(e) /\\ circuit(e) /\\ inverse(e, e) /\\ increasing(e);
        constraint fzn_disjunctive(e, e) /\\ fzn_cumulative(e, e, e, 1) /\\ fzn_diffn(e, e, e, e);
        constraint fzn_nvalue(a, e) /\\ among(b, e, {1}) /\\ global_cardinality(e, [1], [c]);
        constraint fzn_lex_less_int(e, [a]) /\\ fzn_lex_lesseq_int(e, e);
        constraint fzn_bin_packing(1, e, none) /\\ fzn_bin_packing_load([a], e, none);
        constraint fzn_regular(e, 1, 1, [|1|], 1, {1}) /\\ subcircuit(e) /\\ seq_precede_chain(e);
        output ["\\(a) \\(b) \\(c)"];"""
    assert answers(any_minizinc(model, "-a")) == ["0 0 0\n"]


def test_a_long_precedence_chain_is_a_running_maximum(any_minizinc):
    model = """include "globals.mzn"; array[1..150] of var 1..150: x;
        constraint seq_precede_chain(x) /\\ forall(i in 1..146)(x[i] = 1);"""
    assert any_minizinc(model, "-a").stdout.count(SEPARATOR) == 52  # the fifth Bell number


def test_a_long_chain_of_consecutive_values_may_start_anywhere(any_minizinc):
    model = """include "value_precede_chain.mzn"; array[0..149] of var 2..152: x;
        constraint value_precede_chain([v | v in 3..152], x) /\\ forall(i in 0..146)(x[i] = 2);"""
    assert any_minizinc(model, "-a").stdout.count(SEPARATOR) == 15  # the fourth Bell number


def test_a_global_brings_the_others_that_minizincs_own_file_does(any_minizinc):
    model = """include "subcircuit.mzn"; include "value_precede_chain.mzn";
        array[1..3] of var 1..3: x; output [show(x)];
        constraint subcircuit(x) /\\ alldifferent(x) /\\ seq_precede_chain(x);"""
    assert answers(any_minizinc(model, "-a")) == ["[1, 2, 3]\n"]


def test_booleans_can_differ_and_an_empty_array_is_in_order(any_minizinc):
    model = """include "globals.mzn"; array[1..2] of var bool: x; array[1..4] of var bool: b;
        array[1..0] of var 1..2: numbers; array[1..0] of var bool: flags;
        constraint all_different(x) /\\ b = [increasing(x),
            increasing(numbers), decreasing(numbers), increasing(flags)];
        output [show([bool2int(each) | each in x ++ b])];"""
    expected = ["[0, 1, 1, 1, 1, 1]\n", "[1, 0, 0, 1, 1, 1]\n"]
    assert sorted(answers(any_minizinc(model, "-a"))) == expected


def test_the_counts_of_a_value_that_is_listed_twice_add_up(any_minizinc):
    model = """include "global_cardinality.mzn"; array[1..3] of var 0..1: x; var 0..3: n;
        constraint global_cardinality(x, [1, 1], [n, n]); output [show(x ++ [n])];"""
    expected = ["[0, 0, 0, 0]\n", "[0, 0, 1, 1]\n", "[0, 1, 0, 1]\n", "[1, 0, 0, 1]\n"]
    assert sorted(answers(any_minizinc(model, "-a"))) == expected


def test_every_relation_can_be_reified(any_minizinc):
    model = """array[1..3] of var bool: x; var 0..2: n; array[1..5] of var bool: b;
        constraint b[1] <-> iffall(x);
        constraint b[2] <-> xorall(x);
        constraint b[3] <-> bool_lin_eq([1, 2, -1], x, n);
        constraint b[4] <-> bool_lin_le([1, 2, -1], x, 1);
        constraint b[5] <-> int_plus(x[1], x[2], n);
        output [show(bool2int(each)) | each in x ++ b] ++ [show(n)];"""
    expected = [
        (p, q, r, 1 - odd, odd, total == n, total <= 1, p + q == n, n)
        for p, q, r, n in product([0, 1], [0, 1], [0, 1], range(3))
        for odd, total in [(p ^ q ^ r, p + 2 * q - r)]
    ]
    found = [tuple(map(int, each.strip())) for each in answers(any_minizinc(model, "-a"))]
    assert sorted(found) == sorted(expected)


@pytest.mark.current_minizinc
def test_increasing_skips_what_is_absent(current_minizinc):
    model = """include "increasing.mzn"; array[1..3] of var opt 1..3: x; constraint increasing(x);
        output [if fix(occurs(each)) then show(deopt(each)) else "-" endif | each in x];"""
    words = ["".join(each) for each in product("-123", repeat=3)]
    expected = [f"{w}\n" for w in words if list(w.replace("-", "")) == sorted(w.replace("-", ""))]
    assert sorted(answers(current_minizinc(model, "-a"))) == expected


@pytest.mark.current_minizinc
def test_an_assumed_bound_proves_nothing(current_minizinc):
    done = current_minizinc("var int: x; constraint x >= 3000000000 \\/ x <= -3000000000;")
    assert done.stdout.strip() == UNKNOWN
    assert "x is unbounded" in done.stderr
    done = current_minizinc("var int: x; constraint x >= 0; solve maximize x;")
    assert done.stdout.strip() == "=====UNBOUNDED====="


@pytest.mark.current_minizinc
def test_the_library_names_its_parameters_as_minizinc_does(current_minizinc):
    flag = "--warn-non-authoritative-names"
    version = current_minizinc.ask(args=["--version"])[0].stdout
    if "version 2.8." in version or "version 2.9." in version:
        pytest.skip(f"{flag} came with 2.10")
    done = current_minizinc('include "globals.mzn"; var 1..2: x;', "-c", flag)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.current_minizinc
def test_optional_variables_without_bounds_can_increase(current_minizinc):
    model = """include "increasing.mzn"; array[1..3] of var opt int: x; constraint increasing(x);
        constraint forall(each in x)(absent(each) \\/ deopt(each) * deopt(each) = 1);"""
    # With 0, 1, 2 and 3 of them present, each of which is -1 or 1.
    assert current_minizinc(model, "-a").stdout.count(SEPARATOR) == 1 + 3 * 2 + 3 * 3 + 4


def test_the_driver_passes_every_flag(minizinc):
    flags = ["-n", "2", "-f", "-p", "2", "-r", "1", "-s", "--time-limit", "60000", "--learn", "off"]
    done = minizinc("var 1..9: x; solve satisfy;", *flags)
    assert (done.returncode, done.stderr, done.stdout.count(SEPARATOR)) == (0, "", 2)
    assert "%%%mzn-stat: solveTime=" in done.stdout


def test_the_driver_asks_for_the_log(minizinc):
    done = minizinc("var 1..9: x; solve maximize 2 * x;", "--verbose-solving", "-s")
    assert "optimal:   objective 18  bound 18" in done.stderr
    assert "%%%mzn-stat: objectiveBound=18" in done.stdout


def test_floats_are_refused(any_minizinc):
    done = any_minizinc("var 0.0..1.0: share; solve maximize share;")
    assert done.returncode != 0
    assert "share is a float variable" in done.stderr
