"""The options that every kind of search takes, checked."""

from __future__ import annotations

from collections.abc import Iterable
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
