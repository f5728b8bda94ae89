"""What mypy makes of a user's script. It takes seconds, so it runs only with `pytest -m typing`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.typing
ROOT = Path(__file__).parents[3]

# Under --strict, a line that is accepted in spite of its `type: ignore` is an error too.
SCRIPT = """
from typing import Any, assert_type

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import csp
from csp import Constraint, Expression, Var, VarArray

model = csp.Model()
x, b, n = model.var(range(3)), model.bool_var(), int("3")
row = assert_type(model.vars(n, range(3)), list[Var])
assert_type(model.vars((3,), range(3)), list[Var])
grid = assert_type(model.vars((3, n), "ab"), list[list[Var]])
cube = assert_type(model.vars((3, 4, 5), range(3), "c"), list[list[list[Var]]])
assert_type(model.vars([3, 4], range(3)), list[Any])
named = assert_type(model.var_dict(["a", "b"], range(3)), dict[str, Var])
array = assert_type(model.array((3, 3), range(3)), VarArray)
flags = assert_type(model.bool_array(3), VarArray)
costs = np.arange(9).reshape(3, 3)
assert_type((2 * array + x <= costs) & ~flags, VarArray)
assert_type(array.sum(), Expression)
assert_type((array == 1).any(), Constraint)
model.var_dict(pd.Index(["a"]), range(3))

solution = model.solve().solution
assert solution is not None
assert_type(solution[x], Any)
assert_type(solution[x + 1], Any)
assert_type(solution[x == 1], bool)
assert_type(solution[model.task(range(3), 1)], csp.Interval | None)
assert_type(solution[model.set_var("ab")], frozenset[Any])
assert_type(solution[row], list[Any])
assert_type(solution[[x == 1, x == 2]], list[bool])
assert_type(solution[grid], list[list[Any]])
assert_type(solution[cube], list[list[list[Any]]])
assert_type(solution[named], dict[str, Any])
assert_type(solution[x, b], tuple[Any, ...])
assert_type(solution[array], NDArray[Any])
solution[pd.DataFrame(grid)].to_csv()

mixed = [b, x == 1]
model.add(x == 1, b, ~b, True, np.True_, n > 2, mixed, name="all kinds")
model.add([[x == 1], [b]], (x == 1, b), {"a": x == 1}, {(1, 2): [b]}, {1: b}.values(), [])
model.add(y < x for y in row)
model.add([y != x for y in line] for line in grid)
model.add(sum(row) == 1, 1 <= x, np.int64(1) <= x, costs[0, 0] * x >= 1, csp.all_different(row))
model.add(flags, array.sum(axis=0) == 1, array[:, 0] <= array[:, 1], array[0, 0] == 1)
model.add(costs @ array <= 5, array @ costs <= 5, costs <= array, (costs * array).sum() <= 5)
model.add(x <= array, (array > 0).all(axis=1), np.sum(array) == 3, np.diff(array) >= 0)
model.add(pd.Series([1, 2]) <= x, csp.if_then_else(b, x == 1, x == 2))
model.prefer(b, array == 1)
model.hint({x: 1})
model.hint(array, costs)

model.add(x + 1)  # type: ignore[arg-type]
model.add(x == 1, 2 * x)  # type: ignore[arg-type]
model.add([x + 1])  # type: ignore[list-item]
model.add(y + 1 for y in row)  # type: ignore[misc]
model.add(sum(row))  # type: ignore[arg-type]
model.add(array.sum())  # type: ignore[arg-type]
model.add(3)  # type: ignore[arg-type]
model.prefer(x + 1)  # type: ignore[arg-type]
grid[0] + 1  # type: ignore[operator]
"""


def test_mypy_knows_the_shapes_and_rejects_what_is_no_constraint(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "script.py").write_text(SCRIPT)
    options = ["--strict", "--follow-imports=silent", "--ignore-missing-imports"]
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy",
            *options,
            f"--cache-dir={ROOT / '.mypy_cache/user'}",
            "script.py",
        ],
        cwd=tmp_path,
        env={**os.environ, "MYPYPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
