"""What changes during a run, and who is told of it: the clock, the counts, hooks and the log."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from csp._spelling import check_method_names
from csp.engine.clock import Clock
from csp.expressions.values import printable
from csp.hooks.hooks import Hooks
from csp.solve.gaps import gap_between
from csp.solve.options import switch
from csp.solve.results import Result, Solution, Statistics, Status

MOST_NAMED = 20  # rules, in the log


class Monitor:
    def __init__(
        self,
        clock: Clock,
        *,
        hooks: Iterable[Hooks] | Hooks | None = (),
        progress: Callable[[int, int], object] | None = None,
        on_solution: Callable[[Solution], object] | None = None,
        on_bound: Callable[[Any], object] | None = None,
        log: bool = False,
    ) -> None:
        hooks = () if hooks is None else hooks
        self.hooks: tuple[Any, ...] = tuple(hooks) if isinstance(hooks, Iterable) else (hooks,)
        for hook in self.hooks:
            if not isinstance(hook, Hooks):
                raise TypeError(f"hooks must be instances of csp.Hooks, not {hook!r}")
            check_method_names(hook, Hooks)
        callbacks = {"progress": progress, "on_solution": on_solution, "on_bound": on_bound}
        for name, callback in callbacks.items():
            if callback is not None and not callable(callback):
                raise TypeError(f"{name} must be a function, not {callback!r}")
        self.clock = clock
        self.progress, self.on_solution, self.on_bound = progress, on_solution, on_bound
        self.has_log = switch(log, "log")
        self.spent = Statistics()  # by all the searches that have ended
        self.stage, self.stages = 0, 1  # of the objective; each has an equal part of the progress

    def add_up(self, spent: Statistics) -> None:
        self.spent = self.spent.plus(spent)

    def tell_progress(self, done: int, total: int) -> None:
        """How far the search of the current stage has come."""
        if self.progress is not None:
            self.progress((self.stage * total + done) // self.stages, total)

    def tell_completion(self) -> None:
        if self.progress is not None:
            from csp.parallel.driver import WHOLE

            self.progress(WHOLE, WHOLE)

    def tell_solution(self, solution: Solution) -> None:
        if self.on_solution is not None:
            self.on_solution(solution)
        for hook in self.hooks:
            hook.on_solution(solution)

    def tell_bound(self, bound: Any) -> None:
        if self.on_bound is not None:
            self.on_bound(bound)
        for hook in self.hooks:
            hook.on_bound(bound)

    def tell_end(self, is_complete: bool) -> None:
        for hook in self.hooks:
            hook.on_end(is_complete)

    def tell_result(self, result: Result) -> None:
        self.tell_end(result.status in (Status.OPTIMAL, Status.UNSATISFIABLE))
        self.log(result.status.value, result.objective, result.bound)

    def log(self, event: str, objective: object, bound: object, finder: str = "") -> None:
        """Write a line on standard error. `event` is "solution", "bound" or the final status."""
        if not self.has_log:
            return
        facts = {
            "objective": objective,
            "bound": bound,
            "gap": _percentage(gap_between(objective, bound)),
            "by": finder or None,
        }
        known = "  ".join(f"{name} {value}" for name, value in facts.items() if value is not None)
        self._write(event, known)

    def log_broken(self, rules: Sequence[object]) -> None:
        """Name the rules that the hints break."""
        for rule in rules[:MOST_NAMED]:
            self._write("hint", f"breaks {printable(repr(rule))}")
        if len(rules) > MOST_NAMED:
            self._write("hint", f"breaks {len(rules) - MOST_NAMED} more rules")

    def _write(self, event: str, known: str) -> None:
        line = f"{self.clock.elapsed():8.3f}s  {event + ':':10} {known}"
        print(line.rstrip(": "), file=sys.stderr, flush=True)


def _percentage(gap: float | None) -> str | None:
    if gap is None:
        return None
    return "<0.01%" if 0 < gap < 0.0001 else f"{gap:.2%}"  # 0.00% would look like a proof
