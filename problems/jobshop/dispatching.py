"""A quick schedule without search, for the search to improve on."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush

Jobs = Sequence[Sequence[tuple[int, int]]]  # each job's (machine, duration) steps, in order
Starts = list[list[int]]  # when each of those begins

ARRIVAL, CHOICE = 0, 1


def dispatch(jobs: Jobs) -> Starts:
    """Whenever a machine is free, it takes the waiting job that has the most work left."""
    starts: Starts = [[] for _ in jobs]
    work = [sum(duration for _, duration in job) for job in jobs]
    free: defaultdict[int, int] = defaultdict(int)  # the time at which each machine becomes free
    queues: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    # Of the events at one time, jobs join a machine's queue before the machine picks one.
    events = [(0, ARRIVAL, j) for j in range(len(jobs))]
    while events:
        now, kind, who = heappop(events)
        if kind == ARRIVAL and len(starts[who]) < len(jobs[who]):
            machine = jobs[who][len(starts[who])][0]
            heappush(queues[machine], (-work[who], who))
            heappush(events, (now, CHOICE, machine))
        elif kind == CHOICE and free[who] <= now and queues[who]:
            j = heappop(queues[who])[1]
            duration = jobs[j][len(starts[j])][1]
            starts[j].append(now)
            work[j] -= duration
            free[who] = now + duration
            heappush(events, (now + duration, ARRIVAL, j))
            heappush(events, (now + duration, CHOICE, who))
    return starts


def makespan(jobs: Jobs, starts: Starts) -> int:
    ends = (times[-1] + job[-1][1] for job, times in zip(jobs, starts, strict=True) if job)
    return max(ends, default=0)
