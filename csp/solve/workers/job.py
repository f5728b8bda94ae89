"""What the jobs of enumerating and of optimising share."""

from typing import Any

from csp import parallel
from csp._override import override
from csp.build.problem import Problem
from csp.engine.clock import Clock
from csp.solve.monitor import Monitor
from csp.solve.options import Options


class ProblemJob(parallel.Job):
    """It is sent to each worker, which builds a store of its own from it."""

    def __init__(self, problem: Problem, options: Options, clock: Clock) -> None:
        self.problem, self.options = problem, options.for_units()
        self.clock = Clock(clock.left())  # without the caller's `stop`, which would not pickle

    @override
    def split(self) -> list[parallel.Piece]:
        return [parallel.Piece([], 1.0)]

    @override
    def news(self) -> Any:
        return self.clock.left()

    def new_monitor(self) -> Monitor:
        """For a worker's run."""
        return Monitor(Clock(self.clock.time_limit))


def allow(clock: Clock, seconds: float | None) -> None:
    """Give a worker the time that the driver had left, in case a propagation does not end."""
    clock.time_limit = None if seconds is None else clock.elapsed() + seconds


def driver_arguments(options: Options, monitor: Monitor) -> dict[str, Any]:
    """For `parallel.count` and `parallel.outcomes`."""
    return {
        "workers": options.workers,
        "executor": options.executor,
        "progress": None if monitor.progress is None else monitor.tell_progress,
        "time_limit": monitor.clock.left(),
        "stop": monitor.clock.stop,
    }
