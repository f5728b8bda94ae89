"""The options that every kind of search takes, checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from csp.engine.clock import Clock
from csp.model.branching import Brancher
from csp.model.hooks import Hooks
from csp.model.values import whole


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
    ) -> None:
        if brancher is not None and not isinstance(brancher, Brancher):
            raise TypeError(f"brancher must be an instance of csp.Brancher, not {brancher!r}")
        self.brancher = brancher
        hooks = () if hooks is None else hooks
        self.hooks: tuple[Any, ...] = tuple(hooks) if isinstance(hooks, Iterable) else (hooks,)
        for hook in self.hooks:
            if not isinstance(hook, Hooks):
                raise TypeError(f"hooks must be instances of csp.Hooks, not {hook!r}")
        self.seed = None if seed is None else whole(seed, "seed") % (1 << 62)
        self.clock = Clock(time_limit)
        self.workers = None if workers is None else whole(workers, "workers", least=1)
        self.executor = executor
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be a function, not {progress!r}")
        self.progress = progress
        if learn is not None and learn not in (True, False):
            raise TypeError(f"learn must be True, False or None, not {learn!r}")
        self.learn = None if learn is None else bool(learn)
        if self.is_spread():
            self.refuse_hooks("several workers or progress")

    def leaves_the_process(self) -> bool:
        return self.executor is not None or self.workers not in (None, 1)

    def is_spread(self) -> bool:
        """Whether the search runs as units of work, which are also the measure of its progress."""
        return self.leaves_the_process() or self.progress is not None

    def refuse_hooks(self, feature: str) -> None:
        if self.hooks:
            raise ValueError(
                f"hooks cannot go with {feature}: the search is then cut into units that run "
                "apart and in any order, so there is no one sequence of choices to watch"
            )

    def spreading(self) -> dict[str, Any]:
        """The options as `csp.parallel` takes them."""
        return {
            "workers": self.workers,
            "executor": self.executor,
            "progress": self.progress,
            "time_limit": self.clock.left(),
        }
