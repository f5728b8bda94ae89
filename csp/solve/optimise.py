"""Finding one solution of a problem, or the best. This is the one loop over a search's findings."""

from contextlib import closing
from functools import partial
from typing import Any

from csp.build.problem import Problem
from csp.engine.errors import LimitReached
from csp.solve.findings import PROOF, Findings, Incumbent, Searcher
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.portfolio_run import search_in_process
from csp.solve.results import Result
from csp.tuning import TUNING


def search_anew(problem: Problem, options: Options, monitor: Monitor) -> Findings:
    """The usual `Searcher`: it builds a store here, or one on each worker."""
    if not options.is_parallel:
        return search_in_process(problem, options, monitor)
    from csp.solve.workers.optimising import search_on_workers

    return search_on_workers(problem, options, monitor)


def optimise(
    problem: Problem, options: Options, monitor: Monitor, search: Searcher[Any] = search_anew
) -> Result:
    """Minimise each stage of the objective in turn. Without an objective, find any solution."""
    clock, best = monitor.clock, Incumbent()
    try:
        best = Incumbent(problem.scales(clock))
        monitor.stages = max(len(best.scales), 1)
        if monitor.has_log:
            monitor.log_broken(problem.broken_by_hints(clock))
        place = 0
        may_sweep = not options.has_hooks and not any(scale.rounding for scale in best.scales)
        while place < monitor.stages:
            clock.obey_stop()
            if monitor.stages - place >= TUNING.sweep.fewest_stages and may_sweep:
                place += _sweep(problem, place, best, options, monitor)
                if place == monitor.stages:
                    break
            monitor.stage, stage = place, problem.stage(place, best.solution)
            _follow(search(stage, options, monitor), stage, best, options, monitor)
            if best.solution is None:
                break
            if best.scales and best.scales[place].rounding:
                from csp.solve.refining import refine

                follow = partial(
                    _follow, problem=stage, best=best, options=options, monitor=monitor
                )
                problem = refine(
                    problem, best, monitor, lambda x: search(x, options, monitor), follow
                )
            place += 1
        monitor.tell_completion()
    except LimitReached:
        if not clock.has_expired():
            raise  # it came from a search inside the user's own code
    stats = monitor.spent._replace(seconds=clock.elapsed())
    result = Result(best.status, best.solution, best.objective, stats, best.bound)
    monitor.tell_result(result)
    return result


def _sweep(
    problem: Problem, place: int, best: Incumbent, options: Options, monitor: Monitor
) -> int:
    """Returns how many stages, from that place on, a `Sweep` has proved."""
    from csp.solve.sweep import Sweep

    stage = problem.stage(place, best.solution)
    sweep = Sweep(stage, place)
    try:
        sweep.run(options, monitor)
    finally:  # also after a limit or Ctrl-C
        if (solution := sweep.solution) is not None:
            is_better = best.take_solution(solution, stage.costs(solution, stage.cost_of(solution)))
            is_new = [best.take_bound(at, cost) for at, cost in enumerate(sweep.optima, place)]
            _report(best, is_better, any(is_new), "sweep", monitor)
    return len(sweep.optima)


def _follow(
    findings: Findings, problem: Problem, best: Incumbent, options: Options, monitor: Monitor
) -> None:
    """Take in and report one stage's findings, until there is a proof or the gap is met."""
    stage = monitor.stage
    least_cost: int | None = None  # in this stage, whatever the solution costs in the others
    with closing(findings):
        for finding in findings:
            if finding is PROOF:
                break
            solution, cost, lower_bound, finder = finding
            if cost is not None:
                least_cost = cost if least_cost is None else min(cost, least_cost)
            is_better = solution is not None and best.take_solution(
                solution, [] if cost is None else problem.costs(solution, cost), stage
            )
            _report(best, is_better, best.take_bound(stage, lower_bound), finder, monitor)
            if _is_good_enough(best, stage, lower_bound, options):
                return
            monitor.clock.obey_stop()  # a search may find much between its own looks at the clock
        else:
            return
    best.is_unsatisfiable = best.solution is None
    if best.take_bound(stage, least_cost):
        monitor.tell_bound(best.bound)


def _report(
    best: Incumbent, is_new_solution: bool, is_new_bound: bool, finder: str, monitor: Monitor
) -> None:
    if is_new_solution and best.solution is not None:
        best.solution.bound, best.solution.seconds = best.bound, monitor.clock.elapsed()
        monitor.log("solution", best.objective, best.bound, finder)
        monitor.tell_solution(best.solution)
    elif is_new_bound:
        monitor.log("bound", best.objective, best.bound, finder)
    if is_new_bound:
        monitor.tell_bound(best.bound)


def _is_good_enough(best: Incumbent, stage: int, lower_bound: int | None, options: Options) -> bool:
    if best.solution is None or not best.scales:
        return best.solution is not None
    bounds = [each for each in (lower_bound, best.bounds[stage]) if each is not None]
    if options.gap is None or not bounds:
        return False
    scale = best.scales[stage]
    return options.gap.is_met(scale.exact(best.true_costs[stage]), scale.exact(max(bounds)))
