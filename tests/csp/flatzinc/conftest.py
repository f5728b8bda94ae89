import subprocess

import pytest

from csp import flatzinc
from tests.support.flatzinc import ENVIRONMENT, Solver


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
