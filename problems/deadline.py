"""One time limit for several steps: a first guess, building a model, searching."""

import math
import time


class Deadline:
    def __init__(self, time_limit: float | None) -> None:
        if time_limit is not None and not hasattr(time_limit, "__float__"):
            raise TypeError(f"the time limit must be a number of seconds, not {time_limit!r}")
        if time_limit is not None and not time_limit >= 0:  # written this way to refuse NaN too
            raise ValueError(f"the time limit must be at least 0 seconds, not {time_limit}")
        # Convert the limit first: adding a NumPy float32 would round the clock to whole seconds.
        self._end = time.monotonic() + (math.inf if time_limit is None else float(time_limit))

    def left(self) -> float | None:
        """Seconds, to pass on as a `time_limit`."""
        return None if self._end == math.inf else max(0.0, self._end - time.monotonic())

    def has_passed(self) -> bool:
        return self.left() == 0
