"""`unchoose jobshop`."""

import json
from typing import TYPE_CHECKING

from problems.cli.best import printing_last, verdict
from problems.cli.gantt import Bar, gantt, mark
from problems.cli.parsing import FileArgument, Format, FormatOption, TimeLimitOption
from problems.cli.scoreboard import scoreboard
from problems.cli.spreading import SchedulerOption, WorkersOption, cluster

if TYPE_CHECKING:
    from problems.jobshop import Schedule


def command(
    file: FileArgument,
    time_limit: TimeLimitOption = None,
    output: FormatOption = Format.TEXT,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Find the shortest schedule for a job shop (OR-Library text)."""
    from problems import jobshop

    jobs = jobshop.read(file)

    def show(best: "Schedule") -> None:
        print(json.dumps(best._asdict()) if output is Format.JSON else text(jobs, best), flush=True)

    with (
        cluster(scheduler) as executor,
        printing_last(show) as keep,
        scoreboard("makespan") as board,
    ):

        def improve(better: "Schedule") -> None:
            keep(better)
            board.note_objective(better.makespan)

        keep(
            jobshop.solve(
                jobs,
                time_limit=time_limit,
                workers=workers,
                executor=executor,
                on_solution=improve,
                on_bound=board.note_bound,
            )
        )


def text(jobs: list[list[tuple[int, int]]], best: "Schedule") -> str:
    lanes: dict[int, list[Bar]] = {}
    listing = []
    for j, (job, starts) in enumerate(zip(jobs, best.starts, strict=True)):
        name = str(j) if mark(j) == str(j) else f"{j} ({mark(j)})"
        listing.append(f"job {name} starts its steps at {' '.join(map(str, starts))}")
        for (machine, duration), start in zip(job, starts, strict=True):
            lanes.setdefault(machine, []).append(Bar(start, start + duration, j))
    chart = gantt({f"machine {m}": lanes[m] for m in sorted(lanes)}, best.makespan)
    return "\n".join(
        [f"makespan {best.makespan}, {verdict(best.optimal)}", "", *chart, "", *listing]
    )
