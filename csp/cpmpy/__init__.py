"""unchoose as a solver of CPMpy: `register()`, then `model.solve(solver="unchoose")`."""

from importlib.util import find_spec

__all__ = ["register"]


def register() -> None:
    """Make CPMpy know the solver "unchoose". Its default stays. A second call is harmless."""
    if find_spec("cpmpy") is None:
        raise ModuleNotFoundError(
            "csp.cpmpy needs CPMpy: pip install 'unchoose[cpmpy]'", name="cpmpy"
        )
    from cpmpy import SolverLookup

    from csp.cpmpy.interface import NAME, CPM_unchoose

    # CPMpy has no hook for plug-ins, but every look-up goes through this one list.
    others = SolverLookup.base_solvers
    if NAME not in dict(others()):
        SolverLookup.base_solvers = staticmethod(lambda: [*others(), (NAME, CPM_unchoose)])
