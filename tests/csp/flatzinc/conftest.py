import os
import subprocess

import pytest

from csp import flatzinc
from tests.support.flatzinc import ENVIRONMENT, Solver
from tests.support.wasm_minizinc import WasmMiniZinc


@pytest.fixture
def solver(tmp_path, capfd):
    return Solver(tmp_path, capfd)


@pytest.fixture(scope="session")
def minizinc(tmp_path_factory):
    """Runs the real driver on the text of a model."""
    folder = tmp_path_factory.mktemp("solvers")
    flatzinc.install(folder)

    def run(model, *options, solver="unchoose"):
        return subprocess.run(
            ["minizinc", "--solver", solver, *options, "--input-from-stdin"],
            input=model,
            env={**ENVIRONMENT, "MZN_SOLVER_PATH": str(folder)},
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


@pytest.fixture(scope="session")
def current_minizinc(tmp_path_factory):
    package = os.environ.get("UNCHOOSE_MINIZINC_PACKAGE")
    if not package:
        pytest.fail("set UNCHOOSE_MINIZINC_PACKAGE to a node_modules/minizinc folder")
    driver = WasmMiniZinc(package, tmp_path_factory.mktemp("flattened"))
    with driver.node:
        yield driver


@pytest.fixture(
    params=["minizinc", pytest.param("current_minizinc", marks=pytest.mark.current_minizinc)]
)
def any_minizinc(request):
    """The installed MiniZinc, and under the marker a current one."""
    return request.getfixturevalue(request.param)
