"""Searches one FlatZinc file, and prints what it finds as MiniZinc expects it."""

import gc
from contextlib import closing
from typing import Any

from csp._override import override
from csp.build.problem import Problem
from csp.engine.store import Store
from csp.flatzinc.flags import Flags
from csp.flatzinc.formatting import Formatter
from csp.flatzinc.printing import Printer, complain
from csp.flatzinc.source import read
from csp.flatzinc.translation import AnnotatedSearch, Translation, flattened
from csp.solve.enumerate import list_solutions
from csp.solve.findings import PROOF, Findings
from csp.solve.monitor import Monitor
from csp.solve.optimise import optimise, search_anew
from csp.solve.options import Options
from csp.solve.results import Result, Solution, Status


class Answering(Monitor):
    """It keeps what it is told, so that it can still `conclude` after a signal ends the search."""

    def __init__(self, flags: Flags, printer: Printer) -> None:
        super().__init__(printer, log=flags.is_verbose)
        self.flags, self.printer = flags, printer
        self.problem = problem = Translation(read(flags.path), flags, printer)
        self.document = document = problem.document
        for name, position in document.ignored.items():
            place = document.source.place(position)
            complain("warning", f"{place}: the unknown annotation {name} is ignored")
        problem.on_built = self.note_built
        outputs = [] if problem.program.is_infeasible else document.outputs
        self.formatter = Formatter(outputs, problem.places)
        printer.gathered = self.formatter.take
        self.options = Options(
            brancher=AnnotatedSearch(problem)
            if problem.plan.stages and not flags.is_free
            else None,
            restarts=None if flags.is_free else problem.plan.restarts,
            lns=None if flags.is_free else problem.plan.lns,
            seed=flags.seed,
            learn=flags.learn,
            workers=flags.workers,
        )
        self.found = 0
        self.objective: int | None = None
        self.bound: int | None = None
        self.unprinted: Solution | None = None  # the best solution, until it is printed
        self.load_time = printer.elapsed()
        self.sizes: dict[str, object] = {}

    def note_built(self, store: Store) -> None:
        self.load_time = self.printer.elapsed()
        self.sizes = {"variables": len(store.vars), "propagators": len(store.slots)}
        gc.freeze()  # the collector need never walk the model
        gc.enable()

    # Searching

    def search(self) -> bool:
        """Returns whether the search was complete, and that proves its result."""
        if self.problem.program.is_infeasible:
            return self.covers_all_ranges()
        if self.problem.lists():
            return self.list_all() and self.covers_all_ranges()
        result = optimise(self.problem, self.options, self, self.search_assumed_ranges)
        return result.status in (Status.OPTIMAL, Status.UNSATISFIABLE)

    def list_all(self) -> bool:
        """Returns whether the solutions ran out before the number that was asked for."""
        most, is_parallel = self.flags.most_solutions, self.options.is_parallel
        with closing(list_solutions(self.problem, self.options, self, most)) as solutions:
            for solution in solutions:
                self.formatter.add_solution(solution.values)
                self.found += 1
                if is_parallel:  # the printer's clock is not checked while this process waits
                    self.printer.flush()
        return self.found != most

    def search_assumed_ranges(
        self, problem: Problem, options: Options, monitor: Monitor
    ) -> Findings:
        """If ranges were assumed for unbounded variables, a bound or a proof holds only within
        them. Such findings are dropped."""
        with closing(search_anew(problem, options, monitor)) as findings:
            for finding in findings:
                if finding is PROOF:
                    break
                yield finding._replace(lower_bound=None) if self.problem.assumed else finding
                if self.found and self.problem.is_unbounded:
                    return
        if self.covers_all_ranges():
            yield PROOF

    def covers_all_ranges(self) -> bool:
        """After a complete search: whether no solution, or no better one, can lie outside the
        ranges that were assumed. If one might, the user is told."""
        if not self.problem.assumed:
            return True
        if self.objective is not None:
            from csp.flatzinc.unbounded import covers_all_better

            unbounded, _ = flattened(self.document.source, self.printer)
            cost = unbounded.sign * self.objective
            if covers_all_better(self.problem.assumed, unbounded.program, cost, self.printer):
                return True
        self.warn_of_assumed_ranges()
        return False

    def warn_of_assumed_ranges(self) -> None:
        (x, low, high, *_), *rest = self.problem.assumed
        arrays = (each for each in self.document.outputs if each.ranges and x in each.terms)
        name = next((f"an element of {each.name}" for each in arrays), x.name)
        others = f" (and {len(rest)} more likewise)" if rest else ""
        complain(
            "warning",
            f"{name or 'an auxiliary variable'} is unbounded, so only {low}..{high} was "
            f"searched{others}; there may be solutions beyond. Declare bounds to get a proof.",
        )

    # Printing

    @override
    def tell_solution(self, solution: Solution) -> None:
        self.unprinted, self.objective = solution, solution.objective
        self.found += 1
        if self.flags.shows_progress and not self.problem.is_unbounded:
            self.print_best()

    @override
    def tell_bound(self, bound: Any) -> None:
        self.bound = bound

    @override
    def tell_result(self, result: Result) -> None:
        """`conclude` writes the log's last line, however the search ends."""

    def print_best(self) -> None:
        if self.unprinted is not None:
            self.formatter.add_solution(self.unprinted.values)
            self.unprinted = None
            if self.options.is_parallel:
                self.printer.flush()

    def conclude(self, is_proved: bool) -> None:
        # Meeting the bound is a proof too, even if a signal then cut the search short.
        is_proved |= self.bound is not None and self.bound == self.objective
        if self.found and self.problem.is_unbounded:
            self.unprinted = self.objective = None
            self.printer.flush("=====UNBOUNDED=====")
        self.print_best()
        self.printer.flush()
        if is_proved:
            self.bound = self.objective
            self.printer.flush("==========" if self.found else "=====UNSATISFIABLE=====")
        elif not self.found:
            self.printer.flush("=====UNKNOWN=====")
        if self.flags.shows_statistics:
            lines = [f"%%%mzn-stat: {name}={value}" for name, value in self.statistics().items()]
            self.printer.flush(*lines, "%%%mzn-stat-end")
        self.log(self.verdict(is_proved), self.objective, self.bound)

    def verdict(self, is_proved: bool) -> str:
        if not self.found:
            return "unsatisfiable" if is_proved else "unknown"
        if self.problem.is_unbounded:
            return "unbounded"
        return "optimal" if is_proved and self.problem.has_objective else "satisfied"

    def statistics(self) -> dict[str, object]:
        spent, start = self.spent, self.load_time
        facts: dict[str, object] = {
            **self.sizes,
            "initTime": f"{start:.3f}",
            "solveTime": f"{self.printer.elapsed() - start:.3f}",
            "solutions": self.found,
            "nodes": spent.choices,
            "failures": spent.failures,
            "restarts": spent.restarts,
            "nogoods": spent.learned,
            "propagations": spent.propagations,
            "peakDepth": spent.max_depth,
            "objective": self.objective,
            "objectiveBound": self.bound,
        }
        return {name: value for name, value in facts.items() if value is not None}
