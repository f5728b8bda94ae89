"""Proving job shops optimal with default settings, beside CP-SAT with one worker.

Needs `pip install ortools`, and a folder with the public instances in jobshop/.
Run: python -m benchmarks.jobshop_cpsat FOLDER
"""

import sys
from collections import defaultdict
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import geometric_mean

from benchmarks.cpsat import new_model, solved
from benchmarks.timing import race, timed
from problems import jobshop
from problems.jobshop.dispatching import Jobs

MIDDLING = ("la16", "la17", "la18", "la19", "la20", "abz5")


def ours(jobs: Jobs) -> tuple[int, bool]:
    schedule = jobshop.solve(jobs, time_limit=600)
    return schedule.makespan, schedule.optimal


def cpsat(jobs: Jobs) -> tuple[int, bool]:
    model = new_model()
    horizon = sum(duration for job in jobs for _, duration in job)
    makespan = model.new_int_var(0, horizon, "")
    on_machine = defaultdict(list)
    for job in jobs:
        steps = []
        for machine, duration in job:
            start = model.new_int_var(0, horizon, "")
            steps.append(model.new_fixed_size_interval_var(start, duration, ""))
            on_machine[machine].append(steps[-1])
        for first, second in pairwise(steps):
            model.add(first.end_expr() <= second.start_expr())
        model.add(steps[-1].end_expr() <= makespan)
    for sharing in on_machine.values():
        model.add_no_overlap(sharing)
    model.minimize(makespan)
    solver = solved(model)
    return round(solver.objective_value), solver.verdict == "OPTIMAL"


def compare(data: Path, name: str) -> float:
    jobs = jobshop.read(data / f"jobshop/{name}.txt")
    return race(name, timed(partial(ours, jobs)), timed(partial(cpsat, jobs)))


def main(data: Path) -> None:
    ratios = [compare(data, name) for name in MIDDLING]
    print(f"{geometric_mean(ratios):.1f}x CP-SAT (geometric mean)")
    compare(data, "ft10")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
