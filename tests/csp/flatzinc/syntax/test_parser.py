"""What the reader accepts, and what it says of the rest."""

import pytest

from csp import ModelError
from csp.flatzinc import source
from tests.support.flatzinc import COMPLETE, SEPARATOR, UNSATISFIABLE

RICH = r"""% a comment; with "a quote
predicate mine(array [int] of var int: xs, set of {1, 2}: s, 0.5..1.5: f);
int: sixteen = 0x10;
float: unused = -1.5e-3;
array [1..2] of float: reals = [1.0, 2E5];
set of int: odd = {5, 1, 3, 3};
set of float: span = 0.0..1.0;
array [1..2] of set of int: sets = [{}, -0o17..-8];
array [1..0] of int: none = [];
bool: yes = true;
var -20..20: _x :: output_var :: mzn_path("é \" \\") :: var_is_introduced;
var int: alias :: output_var = _x;
var bool: b :: output_var = yes;
var 0..9: seven :: output_var = 7;
array [1..2] of var 1..2: fresh :: output_array([0..1]);
array [1..4] of var int: grid :: output_array([1..2, -1..0]) = [_x, 3, fresh[2], sixteen];
array [1..2] of var bool: flags :: output_array([1..2]) = [b, false];
array [1..0] of var int: empty :: output_array([1..0]) = [];
constraint set_in(_x, sets[2]) % in the middle
  :: mzn_constraint_name("a;b");
constraint int_lin_le([1], [alias], -15);
constraint int_lt(fresh[1], fresh[2]);
constraint set_in(fresh[1], odd);
solve satisfy; % the end"""
RICH_ANSWER = """\
_x = -15;
alias = -15;
b = true;
seven = 7;
fresh = array1d(0..1, [1, 2]);
grid = array2d(1..2, -1..0, [-15, 3, 2, 16]);
flags = array1d(1..2, [true, false]);
empty = array1d(1..0, []);
----------
==========
"""


@pytest.mark.parametrize(
    "saved",
    [
        RICH,
        RICH.replace("\n", "\r\n"),
        RICH.replace("\n", "\r"),
        "\ufeff" + RICH,
        RICH.encode("latin-1"),
    ],
    ids=["plain", "CRLF", "CR", "BOM", "Latin-1"],
)
def test_every_form_of_the_grammar(saved, solver):
    assert solver.output(saved, "-a") == RICH_ANSWER
    assert solver.warnings == ""


@pytest.mark.parametrize(
    "text",
    [
        "var 1..0: x;",
        "var {}: x;",
        "var 1..3: x = 4;",
        "var 1..3: x; var 4..5: y = x;",
        "var 1..3: x; array [1..2] of var {0, 4}: a = [x, 4];",
        "var int: x; constraint int_lin_eq([1, -1], [x, x], 1);",
    ],
)
def test_an_empty_domain_is_no_error(text, solver):
    assert solver.output(text + "solve satisfy;") == UNSATISFIABLE + "\n"


def test_a_model_of_nothing_has_one_solution(solver):
    assert solver.output("solve satisfy;", "-a").split() == [SEPARATOR, COMPLETE]


# ^ marks the place that the message must name.
FAULTS = {
    "var 1..3: y ^solve satisfy;": "expected ';', but found 'solve'",
    "^": "expected a solve item, but found the end of the file",
    "constraint int_le(x, ^": "expected a value, but found the end",
    "solve satisfy; ^solve satisfy;": "nothing after the solve item",
    "solve ^minimise x;": "'satisfy', 'minimize' or 'maximize'",
    "^constrain int_le(x, 1);": "a type, 'constraint' or 'solve'",
    "constraint ^frobnicate(x);": "unknown constraint frobnicate",
    "constraint ^int_times_reif(x, x, x, b);": "unknown constraint int_times_reif",
    "constraint ^float_lt(1.0, 2.0);": "integers and Booleans only",
    "constraint int_le(x, ^y);": "y is not declared",
    "constraint ^int_le(x);": "int_le takes 2 arguments, not 1",
    "constraint ^int_le(x, x, x);": "int_le takes 2 arguments, not 3",
    "constraint int_le(x, ^b);": "argument 2 of int_le must be var int, not var bool",
    "constraint int_le(^a, 1);": "must be var int, not array of var int",
    "constraint int_le(x, ^1.5);": "must be var int, not float",
    "constraint int_lin_le(^a, a, 1);": "must be array of int, not array of var int",
    "constraint bool_clause(^[[b]], []);": "must be array of var bool",
    "constraint ^int_lin_le([1], a, 1);": "1 coefficients but 2 variables",
    "constraint ^array_int_maximum(x, []); solve satisfy;": "an empty array has no maximum",
    "constraint ^unchoose_table(a, [1, 2, 3]); solve satisfy;": "3 values do not make rows of 2",
    "constraint ^unchoose_no_overlap(a, [1]); solve satisfy;": "have 2 and 1 elements",
    "constraint ^unchoose_bin_packing([1], a, [1, -1], 1); solve satisfy;": "cannot be negative",
    "constraint int_le(a[^3], 1);": r"the index 3 is outside a\[1..2\]",
    "constraint int_le(a[^0], 1);": "the index 0 is outside",
    "constraint int_le(^x[1], 1);": "x is not an array",
    "constraint set_in(x, ^{1, x});": "a set can hold only integers",
    "constraint int_le(x, ^1152921504606846977);": r"limited to 2\*\*60",
    f"constraint int_le(x, ^{'9' * 5000});": r"limited to 2\*\*60",
    "constraint int_le(x, ^-0xFFFFFFFFFFFFFFFFF);": r"limited to 2\*\*60",
    "constraint int_le(x, ^0o8);": "'0o8' is not a number",
    "constraint int_le(x, ^12ab);": "'12ab' is not a number",
    "float: f = ^1.0e;": "is not a number",
    "constraint int_le(x, 1) ^# no;": "unexpected character '#'",
    "var 1..2: ^é;": "unexpected character 'é'",
    "var 1..2: y^\0;": "unexpected character",
    'var 1..2: y :: note(^"open\n");': "does not end on its line",
    "var 1..2: ^x;": "x is already declared",
    "^var float: f;": "f is a float variable, but unchoose solves over integers",
    "^var 0.0..1.0: f;": "f is a float variable",
    "^var set of 1..3: s;": "s is a set variable: flatten the model with",
    "int: n^;": "the value of the parameter n",
    "int: n = ^x;": "the value of n must be int, not var int",
    "array [^0..1] of int: c = [1, 2];": "must start at 1",
    "array [1..3] of int: c = ^[1, 2];": "declared with 3 elements, but is given 2",
    "array [1..1000000000000] of var int: ^c;": "limited to 5,000,000",
    "array [1..2] of var int: c :: ^output_array([1..3]) = a;": "ranges that span 2 elements",
    "array [1..2] of var int: c :: ^output_var = a;": "an array takes output_array",
    f"solve :: f({'[' * 99}^{'[' * 100_000}": "brackets nest deeper than 100",
    "solve minimize ^a;": "the objective must be",
    "solve :: int_search([x, ^y], input_order, indomain, complete) satisfy;": "y is not declared",
    "solve :: ^int_search(x, input_order, indomain, complete) satisfy;": "argument 1 of int_search",
    "solve :: ^int_search(a) satisfy;": "int_search takes 4 arguments, not 1",
    "solve :: ^restart_luby(0) satisfy;": "must be at least 1",
    "solve :: ^restart_geometric(0.5, 10) satisfy;": "must be at least 1",
    "var 0..1152921504606846976: y; var 0..1152921504606846976: z; "
    "constraint ^int_lin_eq([7, -5, 1], [y, z, x], 9); solve satisfy;": r"2\*\*62",
}


@pytest.mark.parametrize("marked", FAULTS, ids=lambda text: ascii(text[:50]))
def test_a_fault_gets_its_line_column_and_cause(marked, solver):
    text = "var 1..3: x; var bool: b;\narray [1..2] of var int: a = [x, x];\n" + marked
    place = f"model.fzn, line 3, column {marked.index('^') + 1}: "
    with pytest.raises(ModelError, match=f"{place}.*{FAULTS[marked]}"):
        solver.output(text.replace("^", ""))


def test_a_file_cut_off_anywhere_is_refused(solver):
    for length in range(0, RICH.index("satisfy;") + 8, 3):
        with pytest.raises(ModelError, match=r"line \d+, column \d+"):
            solver.output(RICH[:length])


def test_a_file_that_is_too_large_or_in_utf_16_is_refused(solver, monkeypatch):
    for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        with pytest.raises(ModelError, match="must be in UTF-8"):
            solver.output(RICH.encode(encoding))
    monkeypatch.setattr(source, "MOST_BYTES", 100)
    with pytest.raises(ModelError, match="larger than the limit"):
        solver.output(RICH)


def test_an_unknown_annotation_is_one_warning(solver):
    text = """var 1..2: x :: output_var :: odd(1.5, "s", [f(x)]);
constraint int_le(2, x) :: odd :: defines_var(x);
solve :: int_search([x], cleverly, indomain_min, complete) :: other satisfy;"""
    assert solver.all(text) == [(2,)]
    assert [line.partition("model.fzn, ")[2] for line in solver.warnings.splitlines()] == [
        "line 1, column 30: the unknown annotation odd is ignored",
        "line 3, column 26: the unknown annotation cleverly is ignored",
        "line 3, column 63: the unknown annotation other is ignored",
    ]
