"""The options that every kind of search takes, checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from csp._spelling import check_method_names
from csp.engine.clock import Clock, StopSignal
from csp.expressions.values import whole
from csp.hooks.brancher import Brancher
from csp.hooks.hooks import Hooks
from csp.solve.gaps import GapLimit

if TYPE_CHECKING:
    from csp.solve.monitor import SearchLog


class Options:
    def __init__(
        self,
        brancher: Brancher | None = None,
        hooks: Iterable[Hooks] | Hooks | None = (),
        time_limit: float | None = None,
        seed: int | None = None,
        workers: int | None = None,
        executor: Any = None,
        progress: Callable[[int, int], object] | None = None,
        learn: bool | None = None,
        presolve: bool | None = None,
        *,
        gap: float | None = None,
        log: bool = False,
        stop: StopSignal | None = None,
    ) -> None:
        if brancher is not None and not isinstance(brancher, Brancher):
            raise TypeError(f"brancher must be an instance of csp.Brancher, not {brancher!r}")
        self.brancher = brancher
        hooks = () if hooks is None else hooks
        self.hooks: tuple[Any, ...] = tuple(hooks) if isinstance(hooks, Iterable) else (hooks,)
        for hook in self.hooks:
            if not isinstance(hook, Hooks):
                raise TypeError(f"hooks must be instances of csp.Hooks, not {hook!r}")
            check_method_names(hook, Hooks)
        self.seed = None if seed is None else whole(seed, "seed") % (1 << 62)
        self.clock = Clock(time_limit, stop)
        self.gap = None if gap is None else GapLimit(gap)
        self.log: SearchLog | None = None
        if _switch(log, "log"):
            from csp.solve import monitor as search_log

            self.log = search_log.SearchLog(self.clock)
        self.workers = None if workers is None else whole(workers, "workers", least=1)
        self.executor = executor
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be a function, not {progress!r}")
        self.progress = progress
        self.learn = _switch(learn, "learn")
        # By default a watched search is the model as written, in the brancher's very steps.
        self.is_verbatim = _switch(presolve, "presolve") is None and bool(self.hooks)
        self.presolve = not self.is_verbatim if presolve is None else bool(presolve)
        self.is_split = False  # into units of work, as on each worker
        if self.is_spread():
            self.refuse_hooks("several workers")

    def is_spread(self) -> bool:
        return self.executor is not None or self.workers not in (None, 1)

    def for_worker(self) -> Options:
        """Those that decide how a part of the search is done, with a clock of their own.
        That has no `stop`, since an event cannot be pickled."""
        options = Options(self.brancher, seed=self.seed, learn=self.learn, presolve=self.presolve)
        options.clock.time_limit, options.is_split = self.clock.time_limit, True
        return options

    def refuse_hooks(self, feature: str) -> None:
        if self.hooks:
            raise ValueError(
                f"hooks cannot go with {feature}: the search is then cut into units that run "
                "apart and in any order, so there is no one sequence of choices to watch"
            )

    def report_completion(self) -> None:
        if self.progress is not None:
            from csp.parallel.driver import WHOLE

            self.progress(WHOLE, WHOLE)

    def spreading(self) -> dict[str, Any]:
        """The options as `csp.parallel` takes them."""
        return {
            "workers": self.workers,
            "executor": self.executor,
            "progress": self.progress,
            "time_limit": self.clock.left(),
            "stop": self.clock.stop,
        }


def _switch(value: bool | None, name: str) -> bool | None:
    if value is not None and value not in (True, False):
        raise TypeError(f"{name} must be True, False or None, not {value!r}")
    return None if value is None else bool(value)
