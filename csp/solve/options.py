"""How to search: the user's choices, checked. They never change during a run."""

from __future__ import annotations

from typing import Any, Final

from csp.build.problem import Needs
from csp.expressions.values import whole
from csp.hooks.brancher import Brancher
from csp.search.restarts import Restarts
from csp.solve.gaps import GapLimit


class Options:
    """None stands for a choice that is left to the solver. `policy.py` makes those."""

    def __init__(
        self,
        *,
        brancher: Brancher | None = None,
        seed: int | None = None,
        learn: bool | None = None,
        presolve: bool | None = None,
        restarts: bool | int | Restarts | None = None,
        lns: bool | None = None,
        gap: float | None = None,
        workers: int | None = None,
        executor: Any = None,
        has_hooks: bool = False,
        is_split: bool = False,
    ) -> None:
        if brancher is not None and not isinstance(brancher, Brancher):
            raise TypeError(f"brancher must be an instance of csp.Brancher, not {brancher!r}")
        if not isinstance(restarts, bool | Restarts | None):
            restarts = whole(restarts, "restarts", least=1)
        self.brancher: Final = brancher
        self.seed: Final = None if seed is None else whole(seed, "seed") % (1 << 62)
        self.learn: Final = switch(learn, "learn")
        self.presolve: Final = switch(presolve, "presolve")
        self.restarts: Final = restarts
        self.lns: Final = None if lns is None else bool(lns)
        self.gap: Final = None if gap is None else GapLimit(gap)
        self.workers: Final = None if workers is None else whole(workers, "workers", least=1)
        self.executor: Final = executor
        self.has_hooks: Final = has_hooks
        self.is_split: Final = is_split  # the search is done in units of work
        self.is_parallel: Final = executor is not None or self.workers not in (None, 1)
        # Unless told otherwise, hooks see the model as written, and the brancher's own steps.
        self.is_verbatim: Final = has_hooks and presolve is None
        if self.is_parallel:
            self.refuse_hooks("several workers")

    def needs(self) -> Needs:
        return Needs(
            presolve=not self.is_verbatim and self.presolve is not False,
            seed=self.seed,
            has_brancher=self.brancher is not None,
            branched_on=() if self.brancher is None else self.brancher._expressions(),
            is_split=self.is_split,
            has_hooks=self.has_hooks,
        )

    def asks_for_another_search(self) -> bool:
        """Whether it is unlike the default, which learns, presolves and restarts by itself."""
        switches = (self.learn, self.presolve, self.restarts, self.lns)
        is_switched = any(each is not None and each is not True for each in switches)
        is_steered = self.brancher is not None or self.seed is not None
        return is_switched or is_steered or self.has_hooks or self.is_parallel

    def for_units(self) -> Options:
        """Those with which a worker searches its units of work."""
        return Options(
            brancher=self.brancher,
            seed=self.seed,
            learn=self.learn,
            presolve=self.presolve,
            restarts=self.restarts,
            lns=self.lns,
            is_split=True,
        )

    def refuse_hooks(self, feature: str) -> None:
        if self.has_hooks:
            raise ValueError(
                f"hooks cannot go with {feature}: the search is then cut into units that run "
                "apart and in any order, so there is no one sequence of choices to watch"
            )


def switch(value: bool | None, name: str) -> bool | None:
    if value is not None and value not in (True, False):
        raise TypeError(f"{name} must be True, False or None, not {value!r}")
    return None if value is None else bool(value)
