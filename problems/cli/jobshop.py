"""`unchoose jobshop`."""

import json
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from problems.cli.best import print_best, verdict
from problems.cli.gantt import Bar, gantt, mark
from problems.cli.parsing import FileArgument, Format, FormatOption, TimeLimitOption
from problems.cli.workers import SchedulerOption, WorkersOption
from problems.deadline import Deadline

if TYPE_CHECKING:
    from problems.jobshop import Schedule


def command(
    file: FileArgument,
    time_limit: TimeLimitOption = None,
    output: FormatOption = Format.TEXT,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    instance: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of the file's shops to solve.")
    ] = None,
) -> None:
    """Find the shortest schedule for a job shop (OR-Library, Taillard, JSON or flexible .fjs)."""
    from problems import jobshop

    deadline = Deadline(time_limit)
    jobs = jobshop.read(file, instance=instance)

    def show(best: "Schedule") -> None:
        print(json.dumps(best._asdict()) if output is Format.JSON else text(jobs, best), flush=True)

    print_best(partial(jobshop.solve, jobs, workers=workers), show, "makespan", deadline, scheduler)


def is_flexible(jobs: list[list[Any]]) -> bool:
    return isinstance(jobs[0][0], list)


def text(jobs: list[list[Any]], best: "Schedule") -> str:
    from problems.jobshop.routing import options_of

    lanes: dict[int, list[Bar]] = {}
    listing = []
    for j, job in enumerate(options_of(jobs)):
        starts, machines = best.starts[j], best.machines[j]
        name = str(j) if mark(j) == str(j) else f"{j} ({mark(j)})"
        listing.append(f"job {name} starts its steps at {' '.join(map(str, starts))}")
        if is_flexible(jobs):
            listing[-1] += f", on machines {' '.join(map(str, machines))}"
        for durations, machine, start in zip(job, machines, starts, strict=True):
            lanes.setdefault(machine, []).append(Bar(start, start + durations[machine], j))
    chart = gantt({f"machine {m}": lanes[m] for m in sorted(lanes)}, best.makespan)
    return "\n".join(
        [f"makespan {best.makespan}, {verdict(best.optimal)}", "", *chart, "", *listing]
    )
