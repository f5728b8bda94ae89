"""From a user's options to the configuration of a search. All defaults are decided here."""

from csp.build.problem import Problem
from csp.search.config import SearchConfig
from csp.search.restarts import Geometric, Luby, Restarts
from csp.solve.options import Options
from csp.tuning import TUNING


def for_enumerating(options: Options) -> SearchConfig:
    return SearchConfig(learns=_learns(options))


def for_optimising(problem: Problem, options: Options) -> SearchConfig:
    is_free = options.brancher is None
    lns = is_free if options.lns is None else options.lns
    restarts = (is_free or lns) if options.restarts is None else options.restarts
    schedule = _schedule(restarts, problem, options)
    is_rare = isinstance(schedule, Geometric)
    return SearchConfig(
        learns=_learns(options),
        branches_on_activity=is_free,
        restarts=schedule,
        # A search that learns can restart often, since its nogoods outlive a restart.
        learning_restarts=Luby(TUNING.rounds.failures) if is_free and is_rare else None,
        keeps_refutations=is_rare,
        varies_phases=is_free and not problem.has_hints,
        probes_objective=is_free,
        leaps=not options.is_verbatim,
        searches_neighbourhoods=lns,
        relaxes=is_free and not options.is_verbatim,
    )


def _learns(options: Options) -> bool | None:
    """Whoever gives a brancher expects its order of solutions, which learning might change."""
    brancher = options.brancher
    may_learn = brancher is None or (brancher.keeps_order and not options.is_verbatim)
    return options.learn if may_learn else bool(options.learn)


def _schedule(restarts: bool | int | Restarts, problem: Problem, options: Options) -> Restarts:
    if isinstance(restarts, Restarts):
        return restarts
    if restarts is False:
        return Restarts()
    if restarts is not True:
        return Luby(min(restarts, 1 << 30))
    if options.is_split and (options.brancher is not None or not problem.has_objective):
        # On workers the proof comes from the units of work, so the rounds need not grow.
        return Restarts(3 * TUNING.rounds.failures)
    # A larger problem restarts less often: it takes longer to get back to where it was.
    return Geometric(TUNING.rounds.failures + problem.size // 10)
