"""The cheapest roster for the staff in a CSV file, through pandas and back to CSV.

The roster then becomes each person's calendar, to see who can finish a long job first.
"""

from pathlib import Path

import pandas as pd

import csp

NEEDED = pd.Series({"Mon": 2, "Tue": 2, "Wed": 2, "Thu": 2, "Fri": 3})

staff = pd.read_csv(Path(__file__).with_name("staff.csv"), index_col="name")
available = staff[NEEDED.index]  # 1 where someone can work on that day

model = csp.Model()
works = model.bool_array(available.shape, "works")
model.add(works <= available, name="only when available")
model.add(works.sum(axis=0) == NEEDED, name="enough staff")
model.add(works.sum(axis=1) <= staff["most_shifts"], name="not too many shifts")
model.add(works[staff["senior"]].any(axis=0), name="a senior on each day")
model.minimize(staff["wage"] @ works.sum(axis=1))


def plan_stocktaking(roster: pd.DataFrame) -> tuple[str, int]:
    """Who is done first with 12 hours of work from Tuesday on, and at which hour of the week."""
    hours = range(24, 24 * 5)
    shop = csp.Calendar(closed=[(24 * day - 7, 24 * day + 9) for day in range(6)])  # 17:00 to 9:00
    plan = csp.Model()
    ways = {}
    for name, week in zip(roster.index, roster.to_numpy(), strict=True):
        away = csp.Calendar(closed=[(24 * d, 24 * d + 24) for d in range(5) if not week[d]])
        ways[name] = plan.task(hours, 12, optional=True, calendar=[shop, away], pauses=True)
    job = plan.task(hours, options=ways)
    # The job takes 80 labels as it starts. There are 30, and 60 more come on Tuesday at 11:00.
    plan.add(csp.reservoir([job.start, 24 + 11], [-80, 60], low=0, initial=30))
    plan.minimize(job.end)
    solution = plan.solve().solution
    assert solution is not None
    return next(name for name, way in ways.items() if solution[way]), solution[job.end]


if __name__ == "__main__":
    result = model.solve()
    assert result.solution is not None
    roster = pd.DataFrame(result.solution[works], index=staff.index, columns=NEEDED.index)
    print(roster.astype(int).to_csv(lineterminator="\n"))
    print(f"The wages come to {result.objective}, which is {result.status.value}.")
    name, end = plan_stocktaking(roster)
    print(f"{name} can finish the stocktaking first: {NEEDED.index[end // 24]} at {end % 24}:00.")
