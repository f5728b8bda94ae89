"""The lines that `log=True` writes on standard error."""

import sys

from csp.engine.clock import Clock
from csp.solve.gaps import gap_between


class SearchLog:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock

    def write(self, event: str, objective: object, bound: object, finder: str = "") -> None:
        """`event` is "solution" or "bound", and on the last line the status."""
        facts = {
            "objective": objective,
            "bound": bound,
            "gap": _percentage(gap_between(objective, bound)),
            "by": finder or None,
        }
        known = "  ".join(f"{name} {value}" for name, value in facts.items() if value is not None)
        line = f"{self.clock.elapsed():8.3f}s  {event + ':':10} {known}"
        print(line.rstrip(": "), file=sys.stderr, flush=True)


def _percentage(gap: float | None) -> str | None:
    if gap is None:
        return None
    return "<0.01%" if 0 < gap < 0.0001 else f"{gap:.2%}"  # 0.00% would look like a proof
