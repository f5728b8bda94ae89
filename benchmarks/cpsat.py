"""OR-Tools CP-SAT as a peer: default settings, but one worker."""

from importlib import import_module
from typing import Any

cp_model = import_module("ortools.sat.python.cp_model")


def new_model() -> Any:
    return cp_model.CpModel()


def solved(model: Any, seconds: float = 600) -> Any:
    """The solver after its run, with the name of its verdict as `verdict`."""
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    solver.verdict = solver.status_name(solver.solve(model))
    return solver
