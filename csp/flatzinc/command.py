"""`fzn-unchoose`: the solver interface of the MiniZinc handbook."""

from __future__ import annotations

import gc
import os
import signal
import sys
from contextlib import closing
from typing import TYPE_CHECKING

from csp.engine.errors import LimitReached
from csp.flatzinc.flags import USAGE, Flags
from csp.flatzinc.formatting import Formatter
from csp.flatzinc.printing import Printer, complain
from csp.flatzinc.source import read
from csp.flatzinc.translation import AnnotatedSearch, Translation, flattened
from csp.solve import enumerate as enumerating
from csp.solve import policy
from csp.solve.monitor import SearchLog
from csp.solve.optimise import Solving
from csp.solve.options import Options
from csp.solve.results import Solution, Statistics

if TYPE_CHECKING:
    from csp.engine.store import Store

FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


class Answering:
    """Searches one file and prints what it finds."""

    def __init__(self, flags: Flags, printer: Printer) -> None:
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
        is_annotated = problem.plan.stages and not flags.is_free
        self.options = Options(
            AnnotatedSearch(problem) if is_annotated else None,
            time_limit=printer.left(),
            seed=flags.seed,
            workers=flags.workers,
            learn=flags.learn,
        )
        self.is_spread = self.options.is_spread()
        if not self.is_spread:  # workers need a clock that can be sent to them
            self.options.clock = printer
        if flags.is_verbose:
            self.options.log = SearchLog(printer)
        self.found = 0
        self.bound: int | None = None
        self.best: Solution | None = None
        self.is_best_printed = True
        self.spent = Statistics()
        self.load_time = printer.elapsed()
        self.sizes: dict[str, object] = {}

    def note_built(self, store: Store) -> None:
        self.load_time = self.printer.elapsed()
        self.sizes = {"variables": len(store.vars), "propagators": len(store.slots)}
        gc.freeze()  # the collector need never walk the model
        gc.enable()

    def search(self) -> bool:
        """Returns whether the search was complete, and that proves its result."""
        if not self.exhaust():
            return False
        if not self.problem.assumed or self.is_optimal_regardless():
            return True
        self.warn_of_assumed_ranges()
        return False

    def exhaust(self) -> bool:
        if self.problem.program.is_infeasible:
            return True
        if self.problem.has_objective or self.flags.most_solutions == 1:
            return self.solve()
        return self.list_in_parallel() if self.is_spread else self.list_here()

    def solve(self) -> bool:
        kind = Solving
        if self.is_spread:
            from csp.solve.workers.optimising import SpreadSolving

            kind = SpreadSolving
        problem, plan = self.problem, self.problem.plan
        asked = (None, None) if self.flags.is_free else (plan.restarts, plan.lns)
        config = policy.for_solving(problem, self.options, *asked, in_any_order=True)
        solving = kind(problem, self.options, config)
        try:
            with closing(solving.improvements()) as improvements:
                for solution in improvements:
                    if solution is None:
                        continue
                    self.best, self.is_best_printed = solution, False
                    self.found += 1
                    if not problem.has_objective or problem.is_unbounded:
                        return False
                    if self.flags.shows_progress:
                        self.print_best()
            return True
        finally:
            self.spent, self.bound = solving.spent, solving.bound

    def list_here(self) -> bool:
        run = enumerating.new_run(self.problem, self.options)
        each = enumerating.enumeration(run)
        add, most = self.formatter.add_solution, self.flags.most_solutions
        try:
            while self.found != most and each.advance():
                add(run.solution().values)
                self.found += 1
            return self.found != most
        finally:
            self.spent = run.statistics()

    def list_in_parallel(self) -> bool:
        from csp.solve.workers import enumerating as jobs

        most = self.flags.most_solutions
        with closing(jobs.solutions(self.problem, self.options, most)) as solutions:
            for solution in solutions:
                self.formatter.add_solution(solution.values)
                self.found += 1
                self.printer.flush()
        return self.found != most

    def print_best(self) -> None:
        if self.best is not None and not self.is_best_printed:
            self.formatter.add_solution(self.best.values)
            self.is_best_printed = True
            if self.is_spread:
                self.printer.flush()

    def conclude(self, is_proved: bool) -> None:
        if self.found and self.problem.is_unbounded:
            self.best = None
            self.printer.flush("=====UNBOUNDED=====")
        self.print_best()
        self.printer.flush()
        if is_proved:
            self.bound = self.objective()
            self.printer.flush("==========" if self.found else "=====UNSATISFIABLE=====")
        elif not self.found:
            self.printer.flush("=====UNKNOWN=====")
        if self.flags.shows_statistics:
            lines = [f"%%%mzn-stat: {name}={value}" for name, value in self.statistics().items()]
            self.printer.flush(*lines, "%%%mzn-stat-end")
        if self.options.log is not None:
            self.options.log.write(self.verdict(is_proved), self.objective(), self.bound)

    def verdict(self, is_proved: bool) -> str:
        if not self.found:
            return "unsatisfiable" if is_proved else "unknown"
        if self.problem.is_unbounded:
            return "unbounded"
        return "optimal" if is_proved and self.problem.has_objective else "satisfied"

    def has_met_bound(self) -> bool:
        """That is a proof too, even if a limit then cut the search short."""
        return self.bound is not None and self.bound == self.objective()

    def is_optimal_regardless(self) -> bool:
        from csp.flatzinc.unbounded import covers_all_better

        if (objective := self.objective()) is None:
            return False
        twin, _ = flattened(self.document.source, self.printer)
        cost = twin.sign * objective
        return covers_all_better(self.problem.assumed, twin.program, cost, self.printer)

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

    def objective(self) -> int | None:
        objective, best = self.document.objective, self.best
        if objective is None or best is None:
            return None
        return self.problem.value_of(objective, best.values)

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
            "objective": self.objective(),
            "objectiveBound": self.bound,
        }
        return {name: value for name, value in facts.items() if value is not None}


def answer(flags: Flags, printer: Printer) -> Answering | None:
    """Print the whole answer. Returns None if time ran out, or a signal came, during reading."""
    answering, is_proved = None, False
    try:
        gc.disable()  # until the model is built
        answering = Answering(flags, printer)
        is_proved = answering.search()
        printer.is_over = True
    except (LimitReached, KeyboardInterrupt):
        printer.is_over = True
    if answering is None:
        printer.flush("=====UNKNOWN=====")
        if flags.is_verbose:
            SearchLog(printer).write("unknown", None, None)
    else:
        answering.conclude(is_proved or answering.has_met_bound())
    return answering


def main() -> int:
    """Run the command in `sys.argv`, and return its exit status, unless it can exit sooner."""
    # HiGHS imports NumPy, whose idle threads would spin for as long as a small model takes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        flags = Flags(sys.argv[1:])
        if flags.wants_help:
            print(USAGE, end="", flush=True)
            return 0
        printer = Printer(flags.time_limit)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, printer.interrupt)
        answering = answer(flags, printer)
        if answering is None or not answering.is_spread:
            os._exit(0)  # taking a large model apart would take as long as building it
    except ValueError as error:
        complain("error", str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except (OSError, MemoryError, RuntimeError) as error:
        complain("error", str(error) or "out of memory")
        return FAILED
    return 0
