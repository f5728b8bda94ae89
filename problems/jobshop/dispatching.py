"""A quick schedule without search, for the search to improve on."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heapify, heappop, heappush

Jobs = Sequence[Sequence[tuple[int, int]]]  # each job's (machine, duration) steps, in order
Starts = list[list[int]]  # when each of those begins


def dispatch(jobs: Jobs) -> Starts:
    """Run whichever step can begin first; in a tie, that of the job with the most work left."""
    starts: Starts = [[] for _ in jobs]
    free: defaultdict[int, int] = defaultdict(int)  # from when on each machine is
    waiting = [(0, -sum(time for _, time in job), j) for j, job in enumerate(jobs) if job]
    heapify(waiting)
    while waiting:
        now, rank, j = heappop(waiting)
        machine, duration = jobs[j][len(starts[j])]
        if free[machine] > now:
            heappush(waiting, (free[machine], rank, j))
            continue
        starts[j].append(now)
        free[machine] = now + duration
        if len(starts[j]) < len(jobs[j]):
            heappush(waiting, (now + duration, rank + duration, j))
    return starts


def makespan(jobs: Jobs, starts: Starts) -> int:
    ends = (times[-1] + job[-1][1] for job, times in zip(jobs, starts, strict=True) if job)
    return max(ends, default=0)
