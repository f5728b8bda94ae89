"""`solve` and its options, which a `Model` and a `Solver` share."""

from collections.abc import Callable, Iterable
from typing import Any

from csp.build.rules import Rule
from csp.engine.clock import Clock, StopSignal
from csp.hooks.brancher import Brancher
from csp.hooks.hooks import Hooks
from csp.model.assuming import assumed
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Result, Solution


def options_for(
    monitor: Monitor, seed: int | None, workers: int | None, executor: Any, **steering: Any
) -> Options:
    """The options that every search of a model takes, and those that only some do."""
    has_hooks = bool(monitor.hooks)
    return Options(seed=seed, workers=workers, executor=executor, has_hooks=has_hooks, **steering)


class Solving:
    """Checks the options of `solve`. A subclass does the search, in `_optimise`."""

    def solve(
        self,
        *,
        brancher: Brancher | None = None,
        hooks: Iterable[Hooks] = (),
        time_limit: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
        executor: Any = None,
        progress: Callable[[int, int], object] | None = None,
        learn: bool | None = None,
        on_solution: Callable[[Solution], object] | None = None,
        restarts: bool | int | None = None,
        lns: bool | None = None,
        presolve: bool | None = None,
        gap: float | None = None,
        stop: StopSignal | None = None,
        log: bool = False,
        on_bound: Callable[[Any], object] | None = None,
        assume: Any = (),
    ) -> Result:
        """Find a solution, or with an objective the best. After `time_limit` seconds, give up.

        It also ends once the result's `gap` is at most `gap`, or the event `stop` is set.
        `on_solution` gets each better solution and `on_bound` each better proved bound; `log`
        writes both on standard error. A `seed` makes the solution a random one.
        Restarts and large-neighbourhood search (`lns`) are on unless a `brancher` is given; a
        number for `restarts` is the unit, in failures, of a Luby sequence. `learn` turns learning
        from failures on or off, here as in `solutions` and `count`; by default the search decides.
        `presolve` simplifies the model first; by default it is on unless there are `hooks`.
        `assume` gives constraints, or a dictionary of values, that hold for this call only.
        """
        monitor = Monitor(
            Clock(time_limit, stop),
            hooks=hooks,
            progress=progress,
            on_solution=on_solution,
            on_bound=on_bound,
            log=log,
        )
        options = options_for(
            monitor,
            seed,
            workers,
            executor,
            brancher=brancher,
            learn=learn,
            presolve=presolve,
            restarts=restarts,
            lns=lns,
            gap=gap,
        )
        return self._optimise(assumed(assume), options, monitor)

    def _optimise(self, assumptions: list[Rule], options: Options, monitor: Monitor) -> Result:
        raise NotImplementedError
