"""From a user's options to the configuration of a search. All defaults are decided here."""

from __future__ import annotations

from typing import TYPE_CHECKING

from csp.expressions.values import whole
from csp.search.config import SearchConfig
from csp.search.restarts import Geometric, Luby, Restarts
from csp.tuning import TUNING

if TYPE_CHECKING:
    from csp.build.problem import Problem
    from csp.solve.options import Options


def for_listing(options: Options) -> SearchConfig:
    """Whoever gives a brancher expects its order, which learning might change."""
    brancher = options.brancher
    may_learn = brancher is None or (brancher.keeps_order and not options.is_verbatim)
    return SearchConfig(learns=options.learn if may_learn else bool(options.learn))


def for_solving(
    problem: Problem,
    options: Options,
    restarts: bool | int | Restarts | None = None,
    lns: bool | None = None,
    *,
    in_any_order: bool = False,
) -> SearchConfig:
    """With `in_any_order`, learning may change which solution a brancher comes to first."""
    is_free = options.brancher is None
    lns = is_free if lns is None else bool(lns)
    schedule = _schedule((is_free or lns) if restarts is None else restarts, problem, options)
    is_rare = isinstance(schedule, Geometric)
    return SearchConfig(
        learns=options.learn if in_any_order else for_listing(options).learns,
        branches_on_activity=is_free,
        restarts=schedule,
        # Nogoods outlive a restart, which makes it cheap.
        learning_restarts=Luby(TUNING.rounds.failures) if is_free and is_rare else None,
        keeps_refutations=is_rare,
        varies_phases=is_free and not problem.has_hints,
        probes_objective=is_free,
        searches_neighbourhoods=lns,
        relaxes=is_free and not options.is_verbatim,
    )


def _schedule(restarts: bool | int | Restarts, problem: Problem, options: Options) -> Restarts:
    if isinstance(restarts, Restarts):
        return restarts
    if restarts is False:
        return Restarts()
    if restarts is not True:
        return Luby(min(whole(restarts, "restarts", least=1), 1 << 30))
    if options.is_spread() and (options.brancher is not None or not problem.has_objective):
        # The proof comes from the units of work, so rounds need not grow.
        return Restarts(3 * TUNING.rounds.failures)
    # A larger problem takes longer to get back to where it was.
    return Geometric(TUNING.rounds.failures + problem.size // 10)
