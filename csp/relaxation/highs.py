"""The simplex method, by HiGHS (Huangfu and Hall, 2018). Nothing that it says is trusted."""

from array import array
from importlib import import_module
from importlib.util import find_spec
from math import copysign
from random import Random
from typing import Any, Final

from csp._signals import signals_held
from csp.tuning import TUNING

tuning: Final = TUNING.linear_program
OPTIMAL: Final = 0
INFEASIBLE: Final = 1
CUT_OFF: Final = 2  # the bound has passed the cutoff, so it stopped
UNFINISHED: Final = 3
FAILED: Final = 4
STATUSES: Final = {
    "kOptimal": OPTIMAL,
    "kInfeasible": INFEASIBLE,
    "kObjectiveBound": CUT_OFF,
    "kIterationLimit": UNFINISHED,
}


def is_installed() -> bool:
    """A browser has no HiGHS. The linear program then stays small enough for `DualSimplex`."""
    return find_spec("highspy") is not None


class Simplex:
    """Minimises, and starts each run from the basis of the last."""

    @signals_held()  # the first one imports HiGHS and NumPy
    def __init__(self, costs: list[float], lows: list[float], highs: list[float]) -> None:
        self.highs: Any = import_module("highspy").Highs()
        self.highs.setOptionValue("output_flag", False)
        self.highs.setOptionValue("presolve", "off")
        self.costs = costs
        # A program that outgrows `DualSimplex` comes here in mid-search, with some columns fixed.
        self.spans = [max(high - low, 1.0) for low, high in zip(lows, highs, strict=True)]
        self.is_perturbed = False
        self.is_slow = False  # the last run was a long one, and did not end
        self.highs.addCols(
            len(costs),
            *_arrays("d", costs, lows, highs),
            0,
            *_arrays("i", [], []),
            *_arrays("d", []),
        )

    def add_rows(
        self,
        lows: list[float],
        highs: list[float],
        starts: list[int],
        places: list[int],
        weights: list[float],
    ) -> bool:
        """Returns whether HiGHS accepted the rows."""
        count = self.highs.getNumRow() + len(lows)
        self.highs.addRows(
            len(lows),
            *_arrays("d", lows, highs),
            len(places),
            *_arrays("i", starts, places),
            *_arrays("d", weights),
        )
        return bool(self.highs.getNumRow() == count)

    def delete_rows(self, places: list[int]) -> None:
        self.highs.deleteRows(len(places), *_arrays("i", places))

    def set_bounds(self, places: list[int], lows: list[float], highs: list[float]) -> None:
        self.highs.changeColsBounds(len(places), *_arrays("i", places), *_arrays("d", lows, highs))

    def run(self, most_pivots: int, cutoff: float) -> tuple[int, int]:
        """The status, and the number of pivots."""
        if self.is_perturbed != self.is_slow:
            self._perturb(self.is_slow)
        self.highs.setOptionValue("simplex_iteration_limit", most_pivots)
        self.highs.setOptionValue("objective_bound", cutoff)
        self._run_on_callers_scheduler()
        status = STATUSES.get(self.highs.getModelStatus().name, FAILED)
        pivots = self.highs.getInfoValue("simplex_iteration_count")[1]
        self.is_slow = status == UNFINISHED and most_pivots > tuning.trial_pivots
        if self.is_perturbed and status != FAILED:
            status = UNFINISHED  # the true costs are still to come
        if status != UNFINISHED:
            # Steepest-edge pricing is best from scratch, but Devex needs no set-up after a change.
            self.highs.setOptionValue("simplex_dual_edge_weight_strategy", 1)
        if status == FAILED:
            self.highs.clearSolver()
        return status, max(pivots, 0)

    def _perturb(self, is_wanted: bool) -> None:
        """HiGHS breaks ties by small random changes to the costs, but draws new ones for each run.
        A degenerate program that takes many runs would never end, so these last until it has."""
        costs = self.costs[:]
        if is_wanted:
            random, reduced = Random(0), self.highs.getSolution().col_dual
            for place, side in enumerate(reduced):
                size = (1 + abs(costs[place])) * random.uniform(1, 2) / self.spans[place]
                costs[place] += copysign(tuning.perturbation * size, side)
        self.highs.changeColsCost(len(costs), array("i", range(len(costs))), array("d", costs))
        self.highs.setOptionValue("dual_simplex_cost_perturbation_multiplier", float(not is_wanted))
        self.is_perturbed = is_wanted

    def _run_on_callers_scheduler(self) -> None:
        """A thread's first run of HiGHS sets up a scheduler, and later runs fail if they ask for
        another number of threads. So use the caller's scheduler as it is, or else leave none."""
        callers_threads = self.highs.getThreadSchedulerNumThreads()
        self.highs.setOptionValue("threads", callers_threads or 1)
        try:
            self.highs.run()
        finally:
            if not callers_threads:
                self.highs.resetThreadScheduler(True)

    def objective(self) -> float:
        return float(self.highs.getObjectiveValue())

    def solution(self) -> tuple[list[float], list[float]]:
        """A value for each column, and a dual value for each row."""
        solution = self.highs.getSolution()
        return solution.col_value, solution.row_dual

    def ray(self) -> list[float]:
        """Dual values that show the rows to be infeasible."""
        if not self.highs.getDualRayExist()[1]:  # asking for one would start another run
            return [0.0] * int(self.highs.getNumRow())
        ray: list[float] = self.highs.getDualRay()[2].tolist()
        return ray

    def basis(self) -> list[int]:
        """For each row of the tableau the column that is basic in it; negative for a slack."""
        places: list[int] = self.highs.getBasicVariables()[1].tolist()
        return places

    def tableau_multipliers(self, place: int) -> list[float]:
        """The multipliers by which the program's rows add up to one row of the tableau."""
        multipliers: list[float] = self.highs.getBasisInverseRow(place)[1].tolist()
        return multipliers


def _arrays(kind: str, *lists: list[Any]) -> list[Any]:
    """If Ctrl-C came while HiGHS converted a list itself, it would report a `TypeError`."""
    return [array(kind, each) for each in lists]
