"""What reading and lowering merge: look-ups in a matrix, and repeated comparisons."""

from itertools import product
from random import Random

import pytest

from tests.support.effort import EFFORT
from tests.support.flatzinc import gecode, literal, needs_minizinc


def matrix_model(random):
    """As MiniZinc states `z = matrix[i, j]`, but the index may have holes or a second use."""
    entries = [
        random.choice([0, 1, 2, 3, 90, "x", "j"][: random.choice([5, 7])]) for _ in range(12)
    ]
    places = set(random.sample(range(1, 13), random.choice([8, 12])))
    second, holds = random.choice(
        [
            ("", lambda k, x: True),
            ("constraint int_lt(x, k);", lambda k, x: x < k),
            (f"constraint array_int_element(k, {[1, 2] * 6}, x);", lambda k, x: x == 2 - k % 2),
        ]
    )
    text = f"""
        var 0..3: i :: output_var; var 1..4: j :: output_var; var 0..2: x :: output_var;
        var {random.choice(["0..90", "{0, 1, 2, 3, 4, 90}"])}: z :: output_var;
        var {literal(places)}: k :: var_is_introduced;
        constraint int_lin_eq([4, 1, -1], [i, j, k], 4) :: domain;
        constraint array_var_int_element(k, {literal(entries)}, z);
        {second}
        solve satisfy;
    """
    expected = [
        (i, j, x, {"x": x, "j": j}.get(entries[k - 1], entries[k - 1]))
        for i, j, x in product(range(4), range(1, 5), range(3))
        if (k := 4 * i + j - 4) in places and holds(k, x)
    ]
    return text, expected


@pytest.mark.parametrize("flag", ["--learn=on", "--learn=off", "--presolve=off"])
def test_a_lookup_in_a_matrix_has_the_solutions_of_its_definition(flag, solver):
    random = Random(flag)
    for _ in range(20 * EFFORT):
        text, expected = matrix_model(random)
        assert sorted(solver.all(text, flag)) == expected, text


@needs_minizinc
def test_a_lookup_in_a_matrix_has_the_solutions_that_gecode_finds(solver):
    random = Random(1)
    for _ in range(5 * EFFORT):
        text, _ = matrix_model(random)
        assert sorted(solver.all(text)) == sorted(gecode(text)), text


def test_the_index_of_a_matrix_needs_no_variable(solver):
    text = """
        var 1..2: i :: output_var; var 1..2: j :: output_var; var 1..4: z :: output_var;
        var 1..4: k :: var_is_introduced;
        constraint int_lin_eq([2, 1, -1], [i, j, k], 2) :: domain;
        constraint array_int_element(k, [4, 1, 3, 2], z);
        solve satisfy;
    """
    assert "propagators=1\n" in solver.output(text, "-s")


@pytest.mark.parametrize("flag", ["--presolve=on", "--presolve=off"])
def test_repeated_comparisons_keep_their_meanings(flag, solver):
    random, meanings = Random(flag), {"eq": int.__eq__, "ne": int.__ne__, "le": int.__le__}
    for _ in range(40 * EFFORT):
        calls = [
            (random.choice(list(meanings)), *random.sample([random.choice("xy"), 1], 2), control)
            for control in [*"abcd", random.choice("abcd")]
        ]
        lines = [f"var bool: {name} :: var_is_introduced :: output_var;" for name in "abcd"]
        lines += ["var 0..1: n :: var_is_introduced :: output_var;"]
        lines += ["var 0..2: x :: output_var;", "var 0..1: y :: output_var;"]
        constraints = [f"constraint int_{how}_reif({p}, {q}, {b});" for how, p, q, b in calls]
        constraints.insert(random.randrange(5), "constraint bool2int(b, n);")
        expected = []
        for values in product(*[range(2)] * 5, range(3), range(2)):
            given = {1: 1, **dict(zip("abcdnxy", values, strict=True))}
            truths = [meanings[how](given[p], given[q]) == given[b] for how, p, q, b in calls]
            if all(truths) and given["b"] == given["n"]:
                expected.append(values)
        text = "\n".join([*lines, *constraints, "solve satisfy;"])
        assert sorted(solver.all(text, flag)) == expected, text
