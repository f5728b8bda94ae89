"""What a search must offer to be spread over workers."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Piece(NamedTuple):
    """A unit of work, as data that JSON can hold, and its estimated share of the whole."""

    unit: Any
    share: float


class Outcome(NamedTuple):
    """What a worker did with a unit: how many solutions it counted, and what it left undone.

    The shares in `rest` are of that unit. `found` is for the job's caller, and is not saved.
    """

    solutions: int = 0
    rest: Sequence[Piece] = ()
    found: Any = None


class Worker:
    """A job's state in one thread, kept from unit to unit."""

    def work(self, unit: Any, seconds: float, news: Any) -> Outcome:
        """Work on a unit for about `seconds`, making some progress however few they are.

        `news` is what `Job.news` returned when the unit was sent. Handing back the rest is what
        splits long units, bounds memory, spreads news and lets a search stop.
        """
        raise NotImplementedError(f"{type(self).__name__} must define work()")


class Job:
    """A picklable search that can split, run and identify itself."""

    def split(self) -> list[Piece]:
        """Units that together cover the search, each part once."""
        raise NotImplementedError(f"{type(self).__name__} must define split()")

    def start(self) -> Worker:
        raise NotImplementedError(f"{type(self).__name__} must define start()")

    def fingerprint(self) -> str:
        """A text that differs for any job whose units or counts would mean something else."""
        raise NotImplementedError(f"{type(self).__name__} must define fingerprint()")

    def settings(self) -> dict[str, str]:
        """What else the counts depend on, by name. A checkpoint resumes only under the same."""
        return {}

    def news(self) -> Any:
        """What workers should know by now, such as the best solution."""

    def stop(self) -> None:
        """Cut short the workers that are threads of this process."""
